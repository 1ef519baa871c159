"""A window as one row of numbers for each station. Training and serving both come through here."""

from dataclasses import dataclass

import numpy as np

from aqmodel.forecast.pooled import calendar_features, day_features, hour_features, pattern_features, weather_features
from aqmodel.readings import Array, Floats
from aqmodel.window import Window

VERSION = 1
"""Raise it when a feature changes its meaning but not its name: older model files are then refused."""

DAILY = (*day_features.NAMES, *calendar_features.NAMES, *pattern_features.NAMES)
NAMES = (*DAILY, *hour_features.NAMES, *weather_features.NAMES)
"""Each is `scope.series.statistic`."""
INDEX = {name: index for index, name in enumerate(NAMES)}


@dataclass(frozen=True)
class Features:
    """Rows are the window's regions and rows, flattened."""

    values: Floats
    """[feature of `NAMES`, row]; NaN is missing. Hours and weather are NaN unless they were asked for."""
    now: Floats
    """[row, target]"""
    midway: Floats
    """Halfway from `now` back to the month's mean."""
    volatility: Floats

    def rows(self, chosen: Array | slice) -> "Features":
        return Features(self.values[:, chosen], self.now[chosen], self.midway[chosen], self.volatility[chosen])


def features_of(window: Window, hours: bool, weather: bool) -> Features:
    days = day_features.day_features(window)
    missing = np.full((len(NAMES), 1, 1), np.nan, np.float32)
    blocks = [*days.blocks, calendar_features.calendar_features(window.day)]
    blocks += pattern_features.pattern_features(days, window.day)
    blocks += hour_features.hour_features(window, days) if hours else [missing[: len(hour_features.NAMES)]]
    blocks += [weather_features.weather_features(window) if weather else missing[: len(weather_features.NAMES)]]
    values, start = np.empty((len(NAMES), *days.now.shape[1:]), np.float32), 0
    for block in blocks:
        values[start : start + len(block)] = block
        start += len(block)
    month = days.month[: len(days.now)]
    by_target = (days.now, np.where(np.isnan(month), days.now, (days.now + month) / 2), days.volatility)
    now, midway, volatility = (np.ascontiguousarray(each.reshape(len(each), -1).T) for each in by_target)
    return Features(values.reshape(len(NAMES), -1), now, midway, volatility)
