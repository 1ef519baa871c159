"""Training the starter. It must work in a city that it has never seen, on networks far poorer than its sources."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from aqmodel.forecast.pooled import features, hour_features
from aqmodel.forecast.pooled.examples import examples_of
from aqmodel.forecast.pooled.expert import first_estimate
from aqmodel.forecast.pooled.fitting import Recipe, fit_expert
from aqmodel.forecast.pooled.forecaster import DAYS, HOURLY, to_file
from aqmodel.forecast.pooled.selection import is_portable
from aqmodel.history import Dataset, History
from aqmodel.variables import POLLUTANTS, WEATHER
from aqmodel.window import LEADS, Issue

_NETWORKS = 28
_SIZES = (1, 2, 3, 1, 4, 2, 8)
_NOISE = 0.12
_PENALTY = 3000
_CAUTION = 0.7
"""What is learnt in two cities holds only in part in a third."""


def train_starter(sources: Sequence[Dataset], credit: str) -> bytes:
    """Each source holds one region."""
    random = np.random.default_rng(0)
    networks = [history for source in sources for history in _poorer_networks(source, random)]
    hourly = [history for history in networks if history.has_hours]
    plan: list[tuple[str, Issue, list[History]]] = [(DAYS, "daily", networks)]
    plan += [(situation, issue, hourly) for issue, situation in HOURLY.items()]
    experts = {}
    with threadpool_limits(1):
        for situation, issue, histories in plan:
            if not (examples := examples_of(histories, issue)):
                continue
            names = features.DAILY
            if situation != DAYS:
                names, examples = (*names, *hour_features.NAMES), examples.rows(examples.facts["has_hours"])
            portable = list(filter(is_portable, names))
            recipe = Recipe(portable, [_PENALTY], volatility_power=1, caution=_CAUTION, second_opinion=False)
            start = first_estimate(examples.features, LEADS[issue])
            if fitted := fit_expert(f"starter-{situation}", examples, recipe, None, start):
                experts[situation] = fitted[0]

    trained_until: dict[str, int] = {}
    stations: dict[str, list[str]] = {}
    for history in (history for source in sources for history in source.histories()):
        trained_until[history.region] = max(history.last_day, trained_until.get(history.region, history.last_day))
        stations[history.region] = sorted({*history.stations, *stations.get(history.region, ())})
    return to_file("starter", experts, trained_until, {"credit": credit, "stations": stations})


def _poorer_networks(source: Dataset, random: np.random.Generator) -> Iterator[History]:
    """A few of the source's stations at a time: noisier, with fewer instruments, and with gaps."""
    stations = sorted(source.readings["station"].unique())
    for number in range(_NETWORKS):
        chosen = random.choice(stations, min(_SIZES[number % len(_SIZES)], len(stations)), replace=False)
        readings = source.readings[source.readings["station"].isin(chosen)].copy()
        station = pd.factorize(readings["station"], sort=True)[0]
        local = readings["time"].dt.tz_convert(source.timezones[readings["region"].iloc[0]]).dt.tz_localize(None)
        day = readings["date"].fillna(local).to_numpy("datetime64[D]").astype(np.int64)
        day -= day.min()

        noise = random.standard_t(4, (len(chosen), day.max() + 1)) * random.uniform(0, _NOISE, (len(chosen), 1))
        for pollutant in readings.columns.intersection(list(POLLUTANTS)):
            own = noise if pollutant.startswith("pm") else random.permuted(noise, axis=1)
            readings[pollutant] *= np.exp(np.clip(own, -1, 1))[station, day]

        kind = number % 6
        dropped = {1: WEATHER, 3: (*WEATHER, *POLLUTANTS[2:])}.get(kind, ())
        twice_a_week = np.isin((day + station) % 7, (0, 3))
        # After a month's silence a station starts anew, as on its first day.
        kept = {4: day % 60 < 25, 5: twice_a_week}.get(kind, np.ones(len(day), bool))
        yield from Dataset(readings[kept].drop(columns=list(dropped), errors="ignore"), source.timezones).histories()
