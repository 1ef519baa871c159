"""Times the API and the status page over HTTP, on a Redis of its own: `python -m bench.api`.

The engine plays one simulated region, which is then stored under as many names as the workload has regions.
"""

import statistics
import tempfile
import time
from pathlib import Path

import httpx
import msgspec
import redis

from aqalert.connections import connect_redis
from aqalert.settings import Settings
from aqalert.store import PartitionStore, Results
from aqmodel.calendar import day_at
from aqmodel.engine.region import Region
from aqmodel.engine.state import State
from aqmodel.engine.step import step
from aqmodel.engine.verification import Tally
from aqmodel.events import Alert, event_id
from aqmodel.forecast import methods, model_file
from aqmodel.inputs import Configure
from aqmodel.replay import Replay
from aqmodel.simulation import CITY, TIMEZONE, simulate
from bench.table import print_table
from tests.servers import Redis
from tests.servers.command import Command
from tests.servers.process import free_port

WORKLOADS = {"1 x 8": (1, 8, 365), "1,000 x 100": (1000, 100, 5), "20 x 5,000": (20, 5000, 2)}
"""Regions, stations in each, and days that are scored after a full window of history."""
WINTER_DAY = day_at(1_700_000_000, TIMEZONE)
REQUESTS = 11
PATHS = (
    "/",
    "/warnings",
    "/region?region={region}",
    "/station?region={region}&station=Central",
    "/v1/regions",
    "/v1/stations?region={region}",
    "/v1/forecast?region={region}&station=Central",
    "/v1/history?region={region}&station=Central",
    "/v1/alerts",
    "/v1/scores?region={region}",
    "/cap/feed.atom",
)


def fill(client: redis.Redis, settings: Settings, regions: int, stations: int, days: int) -> None:
    rules, model = settings.rules(), model_file.load(methods.train("persistence", []))
    replay = Replay(simulate(WINTER_DAY, days + 30, stations=stations), rules, WINTER_DAY - days + 1)
    state, results, tallies, alerts = State(), Results(), [], {}
    for output in step(state, [Configure(rules), *replay.log()], lambda _: model):
        if isinstance(output, Tally):
            tallies.append(output)
        elif isinstance(output, Alert):
            alerts[output.standard] = output
    played = state.regions.pop(CITY)
    for name in (f"Region{number}" for number in range(regions)):
        state.regions[name] = Region(
            msgspec.structs.replace(played.head, name=name), played.mean, played.squeezed_places
        )
        state.touch(name)
        results.tallies += [msgspec.structs.replace(tally, region=name) for tally in tallies]
        for alert in alerts.values():
            own_id = event_id(name, alert.id.partition(":")[2])
            # The API reads only an alert's headline.
            results.add_alert(msgspec.structs.replace(alert, id=own_id, region=name), b"", is_latest=True)
    PartitionStore(client, settings.prefix, 0).commit(0, 1, state, results, None)


def milliseconds(http: httpx.Client, path: str) -> float:
    start = time.perf_counter()
    http.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    rows = {path: {"path": path} for path in PATHS}
    with tempfile.TemporaryDirectory() as folder, Redis(Path(folder)) as server:
        for workload, shape in WORKLOADS.items():
            own = {"clock": "data", "simulated": True, "api_port": free_port()}
            settings = Settings(timezone=TIMEZONE, redis=server.url, **own)
            with connect_redis(settings) as client:
                client.flushall()
                fill(client, settings, *shape)
            address = f"http://127.0.0.1:{settings.api_port}"
            with Command(settings, Path(folder), "api") as api, httpx.Client(base_url=address, timeout=60) as http:
                api.wait_until_ready(settings.api_port)
                for path in PATHS:
                    times = [milliseconds(http, path.format(region="Region0")) for _ in range(REQUESTS)]
                    rows[path][workload] = f"{statistics.median(times):.0f} ({times[0]:.0f})"
    title = f"Milliseconds by regions x stations: the median of {REQUESTS} requests (and the first)"
    print_table(title, list(rows.values()))


if __name__ == "__main__":
    main()
