import asyncio
import logging
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import aiokafka
import pytest
import redis as redis_py

from aqalert import connections, handshake
from aqalert.settings import Settings
from aqalert.topics import read_topic, topics_of
from aqmodel.errors import AqalertError
from tests.servers import Command, Kafka, Redis, deployment, free_port
from tests.servers.process import wait_until
from tests.servers.secured import PASSWORD, USER, make_certificate


def kafka_settings(secured, protocol="SASL_SSL", **changes):
    own = {"kafka": secured.kafka.addresses[protocol], "kafka_security": protocol}
    if "SSL" in protocol:
        own["kafka_ca_file"] = secured.certificate
    if "SASL" in protocol:
        own |= {"kafka_username": USER, "kafka_password": PASSWORD}
    return own | changes


def redis_settings(secured, **changes):
    return {"redis": secured.redis.tls_url, "redis_password": PASSWORD, "redis_ca_file": secured.certificate} | changes


@pytest.fixture
def refusal(caplog):
    """The message with which a client refuses some settings: one line, no secret, and nothing logged beside it."""

    def attempt(client, **values):
        with caplog.at_level(logging.WARNING), pytest.raises(AqalertError) as raised, client(Settings(**values)):
            pass
        message = str(raised.value)
        assert "\n" not in message
        assert "horse" not in message
        assert caplog.messages == []
        return message

    return attempt


@pytest.fixture
def silent_port(monkeypatch):
    """It accepts a connection and never answers."""
    monkeypatch.setattr(handshake, "CONNECT_SECONDS", 0.5)
    monkeypatch.setattr(connections, "CONNECT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [("SSL", "SCRAM-SHA-512"), ("SASL_SSL", "SCRAM-SHA-512"), ("SASL_PLAINTEXT", "SCRAM-SHA-256")],
)
def test_both_kafka_clients_work_through_tls_and_scram(secured, protocol, mechanism):
    values = kafka_settings(secured, protocol, kafka_mechanism=mechanism) | redis_settings(secured)
    with deployment(**values, partitions=1) as settings:
        topic = topics_of(settings).readings

        async def send():
            async with aiokafka.AIOKafkaProducer(**connections.kafka_options(settings)) as producer:
                await producer.send_and_wait(topic, b"aiokafka")

        asyncio.run(send())
        with connections.producer(settings) as producer:
            producer.send(topic, b"kafka-python").get()
        assert [record.value for record in read_topic(settings, topic)] == [b"aiokafka", b"kafka-python"]


def test_a_record_of_several_megabytes_is_read_back(settings):
    value = random.Random(0).randbytes(5 * 2**20)
    with connections.producer(settings) as producer:
        producer.send(topics_of(settings).forecasts, value).get()
    assert [record.value for record in read_topic(settings, topics_of(settings).forecasts)] == [value]


@pytest.mark.parametrize("client", [connections.producer, connections.consumer, connections.admin])
def test_a_wrong_kafka_password_is_named(secured, refusal, client):
    assert "wrong password" in refusal(client, **kafka_settings(secured, kafka_password="wrong-horse"))


def test_a_mechanism_that_the_broker_lacks_is_named(secured, refusal):
    assert "does not offer PLAIN" in refusal(connections.admin, **kafka_settings(secured, kafka_mechanism="PLAIN"))


def test_certificates_are_verified_unless_an_authority_is_named(secured, refusal, tmp_path):
    for authority in (None, make_certificate(tmp_path)[0]):
        assert "not trusted" in refusal(connections.admin, **kafka_settings(secured, kafka_ca_file=authority))
        assert "verify failed" in refusal(connections.connect_redis, **redis_settings(secured, redis_ca_file=authority))


def test_a_certificate_for_another_name_is_refused(secured, refusal):
    kafka = secured.kafka.addresses["SASL_SSL"].replace("127.0.0.1", "localhost")
    redis = secured.redis.tls_url.replace("127.0.0.1", "localhost")
    assert "mismatch" in refusal(connections.admin, **kafka_settings(secured, kafka=kafka))
    assert "mismatch" in refusal(connections.connect_redis, **redis_settings(secured, redis=redis))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("PLAINTEXT", "SSL"), ("PLAINTEXT", "SASL_PLAINTEXT"), ("SSL", "PLAINTEXT"), ("SASL_SSL", "SSL")],
)
def test_the_wrong_security_protocol_is_named(secured, refusal, ours, theirs):
    values = kafka_settings(secured, ours, kafka=secured.kafka.addresses[theirs])
    assert f"does not speak {ours}" in refusal(connections.admin, **values)


def test_one_live_broker_among_the_addresses_is_enough(kafka_address):
    assert connections.kafka_options(Settings(kafka=f"127.0.0.1:{free_port()},{kafka_address}"))


def test_a_broker_that_advertises_a_dead_address_is_named(refusal, tmp_path):
    if reason := Kafka.missing():
        pytest.skip(reason)
    dead = f"127.0.0.1:{free_port()}"
    with Kafka(tmp_path, {"advertised.listeners": f"PLAINTEXT://{dead}"}) as kafka:
        assert f"sends clients on to {dead}" in refusal(connections.admin, kafka=kafka.address)


def test_a_wrong_or_missing_redis_password_is_named(secured, refusal):
    wrong_in_url = secured.redis.tls_url.replace("//", "//:wrong-horse@")
    for changes in ({"redis_password": "wrong-horse"}, {"redis_password": None}, {"redis": wrong_in_url}):
        assert "password" in refusal(connections.connect_redis, **redis_settings(secured, **changes))


@pytest.mark.parametrize("password", ["horse/1", "horse#1", "horse?1", "1[horse]2", "1/horse"])
def test_a_password_that_breaks_the_redis_url_is_not_quoted(refusal, password):
    message = refusal(connections.connect_redis, redis=f"redis://127.0.0.1:{password}@127.0.0.1:{free_port()}")
    assert message == "the Redis URL cannot be read: percent-encode its password, or give it as redis_password"


def test_a_closed_port_is_named(refusal):
    address = f"127.0.0.1:{free_port()}"
    assert refusal(connections.producer, kafka=address) == f"Kafka at {address}: connection refused"
    assert "refused" in refusal(connections.connect_redis, redis=f"redis://{address}")


def test_a_server_that_never_answers_is_given_up_on(refusal, silent_port):
    assert "no answer" in refusal(connections.producer, kafka=f"127.0.0.1:{silent_port}")
    for scheme in ("redis", "rediss"):
        assert "Timeout" in refusal(connections.connect_redis, redis=f"{scheme}://127.0.0.1:{silent_port}")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"kafka_security": "SASL_SSL"}, "needs kafka_username and kafka_password"),
        ({"kafka_password": "a-horse"}, "SASL is off"),
        ({"kafka_ca_file": "ca.pem"}, "TLS is off"),
        ({"kafka_security": "SSL", "kafka_ca_file": "no-such.pem"}, "cannot read kafka_ca_file"),
        ({"kafka": "127.0.0.1:port"}, "host:port"),
    ],
)
def test_kafka_settings_that_contradict_each_other_are_named(refusal, values, words):
    assert words in refusal(connections.admin, **{"kafka": f"127.0.0.1:{free_port()}"} | values)


def test_an_authority_for_a_redis_without_tls_is_refused(refusal):
    url = f"redis://127.0.0.1:{free_port()}"
    assert "rediss://" in refusal(connections.connect_redis, redis=url, redis_ca_file="ca.pem")


@pytest.mark.parametrize(
    ("server", "command"),
    [
        *(("Kafka", each) for each in ("worker", "notifier", "publish --simulated", "train --activate", "model list")),
        *(("Redis", each) for each in ("worker", "api", "status", "rebuild")),
    ],
)
def test_a_command_with_a_wrong_password_ends_with_one_line(secured, tmp_path, server, command):
    values = kafka_settings(secured) | redis_settings(secured) | {f"{server.lower()}_password": "wrong-horse"}
    ports = {name: free_port() for name in ("worker_port", "notifier_port", "api_port")}
    subscriptions = {"channels": {"log": {"type": "terminal"}}, "subscriptions": {"all": {"channel": "log"}}}
    settings = Settings(**values, **ports, timezone="Asia/Kolkata", simulated=True, notifier=subscriptions)
    with Command(settings, tmp_path, *command.split()) as process:
        assert process.wait() == 1
    [line] = [each for each in process.log.splitlines() if " INFO " not in each]
    assert line.startswith(f"aqalert: {server} at ")
    assert "password" in line
    assert "horse" not in process.log


def test_a_client_that_retries_says_so_once_a_minute(kafka_address):
    connections.kafka_options(Settings(kafka=kafka_address))

    def logged(line, second):
        record = {"levelno": logging.ERROR, "pathname": __file__, "lineno": line, "created": second}
        return bool(logging.getLogger("aiokafka").filter(logging.makeLogRecord(record)))

    assert [second for second in range(150) if logged(1, second)] == [0, 60, 120]
    assert logged(2, 150)


@pytest.mark.skipif(bool(Redis.missing()), reason="redis-server is not on the PATH")
def test_one_silent_connection_does_not_make_a_healthy_redis_count_as_away(tmp_path):
    with (
        Redis(tmp_path) as server,
        connections.connect_redis(Settings(redis=server.url), impatient=True) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        silent = pool.submit(client.blpop, ["never written"])
        wait_until(lambda: client.info("clients")["blocked_clients"])
        assert isinstance(silent.exception(), redis_py.TimeoutError)
        assert client.ping()
