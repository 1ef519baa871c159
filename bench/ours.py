"""Real `aqalert worker` processes as a contender."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from http import HTTPStatus
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

from aqalert.registry import Registry
from aqalert.settings import Settings
from aqalert.views import Views
from bench.backlog import Contender
from bench.rig import Rig
from bench.workloads import Span
from tests.servers import Command, free_port


class Ours(Contender):
    processes: Sequence[Command]

    def finish(self, span: Span) -> None:
        self.wait_for_clock(span[-1].until)

    def wait_for_clock(self, instant: int) -> None:
        with self.rig.redis.client() as client:
            views, waiting = Views(client, self.settings.prefix), list(range(self.settings.partitions))

            def all_have() -> bool:
                while waiting and views.has_reached(waiting[-1], instant):
                    waiting.pop()
                return not waiting

            self.wait_for(all_have)

    def redis_bytes(self) -> Counter[str]:
        """Redis's own account of its memory, by kind of key."""
        sizes = Counter[str]()
        with self.rig.redis.client() as client:
            for key in client.scan_iter(f"{self.settings.prefix}:*"):
                sizes[key.decode().split(":")[1]] += client.memory_usage(key, samples=0) or 0
        return sizes


def scrape(worker: Command) -> str:
    with closing(HTTPConnection("127.0.0.1", worker.settings.worker_port, timeout=120)) as connection:
        connection.request("GET", "/metrics")
        response = connection.getresponse()
        if response.status != HTTPStatus.OK:
            raise RuntimeError(f"/metrics answered {response.status} {response.reason}")
        return response.read().decode()


def total(metrics: str, name: str) -> float:
    samples = (sample for family in text_string_to_metric_families(metrics) for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == name)


@contextmanager
def ours(rig: Rig, settings: Settings, workers: int = 1) -> Iterator[Ours]:
    registry = Registry(settings)
    registry.activate(registry.add(rig.model))
    with ExitStack() as stack:
        commands = [
            stack.enter_context(Command(settings.model_copy(update={"worker_port": free_port()}), rig.folder, "worker"))
            for _ in range(workers)
        ]
        for command in commands:
            command.wait_until_ready(command.settings.worker_port)
        contender, groups = (
            Ours(rig, settings, commands),
            [f"{settings.prefix}.{each}" for each in ("intake", "engine")],
        )
        contender.wait_for(lambda: all(rig.broker.members(group) == workers for group in groups))
        yield contender
