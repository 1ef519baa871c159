"""Past windows as rows to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aqmodel.forecast.pooled.features import Features, features_of
from aqmodel.forecast.pooled.hour_features import has_hours
from aqmodel.forecast.pooled.weather_features import has_weather
from aqmodel.history import History
from aqmodel.readings import Array, Floats
from aqmodel.window import Issue

MAX_ROWS = 100_000
"""Bounds time and memory. More stations on the same days add little, since they share their weather."""
_DAYS_FOR_SEASONS = 300


@dataclass(frozen=True)
class Examples:
    """In order of day."""

    features: Features
    observed: Floats
    """[row, lead, target]"""
    latest: Floats
    """[row, target]: the persistence forecast."""
    facts: Array
    """[row], with the fields `day`, `region`, `has_hours` and `has_weather`."""

    def rows(self, chosen: Array) -> "Examples":
        if chosen.dtype == bool and chosen.all():
            return self
        return Examples(self.features.rows(chosen), self.observed[chosen], self.latest[chosen], self.facts[chosen])

    def spans_seasons(self) -> bool:
        return len(np.unique(self.facts["day"])) >= _DAYS_FOR_SEASONS

    def region_days(self, chosen: Array | slice = slice(None)) -> int:
        """The real size of a sample: a day's stations err together."""
        return len(np.unique(((self.facts["region"].astype(np.int64) << 32) + self.facts["day"])[chosen]))


_FACTS = np.dtype([("day", "i4"), ("region", "i4"), ("has_hours", "?"), ("has_weather", "?")])


def examples_of(histories: Sequence[History], issue: Issue) -> Examples | None:
    """Rows that have a value to start from and one to aim at; None if there are none."""
    total = sum((len(each.stations) + 1) * (each.last_day - each.first_day + 1) for each in histories)
    random, pieces = np.random.default_rng(0), []
    for number, history in enumerate(histories):
        for window in history.windows(issue):
            hours, weather = has_hours(window), has_weather(window)
            facts = np.empty(window.latest.shape[:2], _FACTS)
            facts["day"], facts["region"] = window.day[:, None], number
            facts["has_hours"], facts["has_weather"] = hours[:, None], weather[:, None]
            observed = history.outcomes(window)
            observed, latest = observed.reshape(facts.size, *observed.shape[2:]), window.latest.reshape(facts.size, -1)
            usable = ~np.isnan(observed + latest[:, None]).all(axis=(1, 2))
            usable &= random.random(facts.size) < MAX_ROWS / total
            if usable.any():
                features = features_of(window, bool(hours.any()), bool(weather.any()))
                pieces.append(Examples(features, observed, latest, facts.ravel()).rows(usable))
    if not pieces:
        return None
    features = Features(
        np.concatenate([each.features.values for each in pieces], axis=1),
        np.concatenate([each.features.now for each in pieces]),
        np.concatenate([each.features.midway for each in pieces]),
        np.concatenate([each.features.volatility for each in pieces]),
    )
    rest = (np.concatenate([getattr(each, name) for each in pieces]) for name in ("observed", "latest", "facts"))
    joined = Examples(features, *rest)
    return joined.rows(np.argsort(joined.facts["day"], kind="stable")) if len(histories) > 1 else joined
