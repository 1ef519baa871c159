import asyncio
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from aqalert.api.server import serve_api
from aqalert.settings import Settings
from aqmodel.errors import AqalertError
from tests.aqalert.api.cities import CLEAN, POOR, ZONE, Service
from tests.servers import Command, Redis, free_port

SECONDS_TO_REFUSE = 8
REAL = {"region": "Delhi", "station": "B"}
CHECKS = [not_a_server_error, checks.status_code_conformance, checks.response_schema_conformance]


@pytest.fixture(scope="module")
def service():
    return Service({"Delhi": {"A": [POOR] * 5, "B": [CLEAN, POOR, None, None, None]}})


@pytest.fixture(scope="module")
def description(service):
    return schemathesis.openapi.from_asgi("/openapi.json", service.app)


def test_no_request_fails_and_every_answer_is_as_described(description):
    operations = [each.ok() for each in description.get_all_operations()]
    assert len(operations) == len(description.raw_schema["paths"]) > 0
    for operation in operations:

        @hypothesis.settings(max_examples=15, suppress_health_check=list(hypothesis.HealthCheck))
        @hypothesis.given(operation.as_strategy())
        def check(case):
            case.call_and_validate(checks=CHECKS)
            # Invented names only ever reach a 404.
            if real := {name: value for name, value in REAL.items() if name in (case.query or {})}:
                case.query = case.query | real
                case.call_and_validate(checks=CHECKS)

        check()


def test_before_any_reading_the_page_says_so():
    assert "No readings have arrived" in Service().get("/").text


def test_without_redis_it_is_alive_but_unavailable():
    service = Service({"Delhi": {"A": [CLEAN] * 2}})
    service.redis.connection_pool.connection_kwargs["server"].connected = False
    paths = "/healthz", "/readyz", "/", "/v1/alerts", "/cap/feed.atom"
    assert [service.http.get(path).status_code for path in paths] == [200, 503, 503, 503, 503]
    assert "says nothing about the air" in service.http.get("/").text


def test_a_port_in_use_is_named(service):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = service.settings.model_copy(update={"api_port": taken.getsockname()[1]})
        with pytest.raises(AqalertError, match="cannot listen on"):
            asyncio.run(serve_api(settings, service.redis, asyncio.Event()))


@pytest.mark.skipif(bool(Redis.missing()), reason="redis-server is not on the PATH")
def test_with_redis_frozen_every_request_gets_a_503_within_seconds_even_in_a_crowd(tmp_path):
    port = free_port()

    def ask(path):
        with closing(HTTPConnection("127.0.0.1", port, timeout=SECONDS_TO_REFUSE)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, "says nothing about the air" in response.read().decode()

    with (
        Redis(tmp_path) as server,
        Command(Settings(timezone=ZONE, redis=server.url, api_port=port), tmp_path, "api") as api,
    ):
        api.wait_until_ready(port)
        server.signal(signal.SIGSTOP)
        # Four times as many as the server has threads, with the probe behind them.
        paths = ["/", "/v1/alerts", "/v1/regions", "/cap/feed.atom"] * 40 + ["/readyz"]
        with ThreadPoolExecutor(len(paths)) as crowd:
            assert set(crowd.map(ask, paths)) == {(503, True)}
        assert ask("/healthz") == (200, False)
        server.signal(signal.SIGCONT)
        api.wait_until_ready(port)
        assert ask("/v1/alerts") == (200, False)
