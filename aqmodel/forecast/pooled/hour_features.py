"""What the last hours say. A day's mean hides whether the air was clearing or thickening as it ended."""

import numpy as np

from aqmodel.forecast.pooled.calendar_features import season_angle
from aqmodel.forecast.pooled.day_features import SERIES, Days
from aqmodel.forecast.pooled.series import WEATHER_SERIES, mean, weather_series, within
from aqmodel.forecast.scale import OFFSETS
from aqmodel.readings import Array, Floats
from aqmodel.variables import POLLUTANTS
from aqmodel.window import Window

_POLLUTANTS = POLLUTANTS[: POLLUTANTS.index("pb")]
_STATISTICS = ("last_1", "last_3", "last_6", "last_12", "trend_3", "trend_24")
_SERIES = (*_POLLUTANTS, *WEATHER_SERIES)
_WINDS = ("wind_east", "wind_north")
_TELLING = (
    "pm25",
    "pm10",
    "no2",
    "co",
    "o3",
    "wind_speed",
    "humidity",
    "temperature",
    "pressure",
    "dew_point",
    *_WINDS,
)
_MULTIPLES = _TELLING[:6]
_TURNS = ((1, 2), (1, 7), (1, 13), (7, 13), (13, 24))
"""Pairs of hours, counted back."""
NAMES = (
    *(f"region_hours.{series}.{each}" for each in _STATISTICS for series in _SERIES),
    *(f"own_hours.{pollutant}.{each}" for each in _STATISTICS for pollutant in _POLLUTANTS),
    "doubt.network.no_hours",
    *(f"pattern.hours.{series}_{kind}" for kind in ("by_season", "by_pm25") for series in _TELLING),
    *(f"pattern.hours.{series}_multiple" for series in _MULTIPLES),
    *(f"pattern.hours.{series}_turn_{late}_{early}" for late, early in _TURNS for series in _WINDS),
)

_P = len(_POLLUTANTS)
_ABSOLUTE = [_P + WEATHER_SERIES.index(name) for name in ("rainfall", "wind_east", "wind_north")]
_TELLING_HOURS, _TELLING_DAYS = ([names.index(name) for name in _TELLING] for names in (_SERIES, SERIES))
_FRESH_HOURS = 3
_LARGEST_MOVE = 2


def has_hours(window: Window) -> Array:
    """[region]: whether any station gave a pollutant in the last few hours."""
    if window.hours is None:
        return np.zeros(len(window.day), bool)
    return np.asarray(~np.isnan(window.hours[:, :, -_FRESH_HOURS:, :_P]).all(axis=(1, 2, 3)))


def hour_features(window: Window, days: Days) -> list[Floats]:
    """Blocks of [feature, region, row]."""
    assert window.hours is not None
    # Row 0 is made as a copy, so that a lone station is summed in the same order as any other.
    hours = np.concatenate([window.hours[:, :1], window.hours], axis=1)
    columns = np.ascontiguousarray(hours.transpose(3, 2, 0, 1))
    logs = np.log(np.maximum(columns[:_P], 0) + OFFSETS[:_P, None, None, None])
    np.copyto(logs[..., 1:], np.nan, where=window.flags[:, :, -1, :_P].transpose(2, 0, 1)[:, None] > 0)
    series = np.concatenate([logs, weather_series(columns[len(POLLUTANTS) :])])

    base = np.concatenate([days.now[:_P], mean(series[_P:], axis=1)])
    base[_ABSOLUTE] = 0
    last_3, last_6, last_12 = (mean(series[:, -length:], axis=1) for length in (_FRESH_HOURS, 6, 12))
    last_1 = np.where(np.isnan(series[:, -1]), last_3, series[:, -1])
    trends = [last_1 - mean(series[:, -5:-2], axis=1), mean(series[:, -2:], axis=1) - mean(series[:, :2], axis=1)]
    statistics = within(np.concatenate([np.stack([last_1, last_3, last_6, last_12]) - base, trends]), _LARGEST_MOVE)

    region = mean(statistics[..., 1:], axis=-1)[..., None]
    own = statistics[:, :_P] - region[:, :_P]
    own[..., 0] = 0
    lacking = np.isnan(own[0]).all(axis=0, keepdims=True).astype(np.float32)
    blocks = [region.reshape(-1, *region.shape[2:]), own.reshape(-1, *own.shape[2:]), lacking]
    return [*blocks, _patterns(series[_TELLING_HOURS], days.month[_TELLING_DAYS], window.day)]


def _patterns(series: Floats, month: Floats, day: Array) -> Floats:
    """How unusual the last two hours are, set against the season and the haze, and how the wind came round."""
    anomalies = within(mean((mean(series[:, -2:], axis=1) - month)[..., 1:], axis=-1), _LARGEST_MOVE)
    winter = np.cos(season_angle(day)).astype(np.float32)
    wind = mean(series[-len(_WINDS) :, ..., 1:], axis=-1)
    turns = [wind[:, -late] - wind[:, -early] for late, early in _TURNS]
    multiples = np.exp(anomalies[: len(_MULTIPLES)])
    return np.concatenate([anomalies * winter, anomalies * anomalies[0], multiples, *turns])[..., None]
