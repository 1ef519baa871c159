"""What no single series says: how the wind turned, how a station sits among its neighbours, and the season's effect."""

import numpy as np

from aqmodel.forecast.pooled import day_features
from aqmodel.forecast.pooled.calendar_features import season_angle
from aqmodel.forecast.pooled.day_features import SERIES, Days
from aqmodel.forecast.pooled.series import mean, within
from aqmodel.readings import Array, Floats

_WIND = ("turn_sin", "turn_cos", "axis_sin", "axis_cos", "push_east", "push_north", "agreement")
_PARTICLES, _SPANS = ("pm25", "pm10"), (3, 14)
# The same wind clears the air in one season and brings smoke or dust in another.
_SEASONAL = {
    "pm25": ("change_1", "anomaly_7", "anomaly_30"),
    "no2": ("change_1",),
    "wind_speed": ("change_1", "anomaly_7"),
    "humidity": ("change_1", "level"),
    "temperature": ("change_1",),
    "pressure": ("change_1",),
    "from_east": ("level",),
    "from_north": ("level",),
}
_BY_SEASON = [(series, statistic) for series, statistics in _SEASONAL.items() for statistic in statistics]
# Ozone means a clean wind in winter, and smog in summer. For these, winter against summer is all that is learnt.
_BY_WINTER = [
    (series, statistic)
    for series in ("o3", "so2", "co", "no2", "dew_point", "temperature", "pressure", "humidity")
    for statistic in ("change_1", "anomaly_30")
    if (series, statistic) not in _BY_SEASON
]
_BY_WAVE = [*(("sin", *each) for each in _BY_SEASON), *(("cos", *each) for each in _BY_SEASON + _BY_WINTER)]
_ROWS = [day_features.NAMES.index(f"region.{series}.{statistic}") for _, series, statistic in _BY_WAVE]
_USUAL = np.array([3 * (each[1:] == ("humidity", "level")) for each in _BY_WAVE], np.float32)[:, None, None]
_IS_SINE = np.array([wave == "sin" for wave, _, _ in _BY_WAVE])[:, None, None]
_MULTIPLES = ("pm25", "no2", "co", "o3", "wind_speed")
NAMES = (
    *(f"pattern.wind.{name}" for name in _WIND),
    *(f"own.{series}.apart_{days}" for days in _SPANS for series in _PARTICLES),
    *(f"pattern.multiple.{series}" for series in _MULTIPLES),
    *(f"pattern.season.{series}_{of}_{wave}" for wave, series, of in _BY_WAVE),
)


def pattern_features(days: Days, day: Array) -> list[Floats]:
    """Blocks of [feature, region, row]."""
    angle = season_angle(day)[:, None]
    waves = np.where(_IS_SINE, np.sin(angle), np.cos(angle)).astype(np.float32)
    return [_wind(days), _apart(days), _multiples(days), (days.blocks[0][_ROWS] - _USUAL) * waves]


def _multiples(days: Days) -> Floats:
    """The last day as a multiple of the month's usual. A log hides how far the highest days have to fall."""
    chosen = [SERIES.index(name) for name in _MULTIPLES]
    anomalies = mean((days.series[chosen, -1] - days.month[chosen])[..., 1:], axis=-1)[..., None]
    return np.minimum(np.exp(anomalies), 4)


def _wind(days: Days) -> Floats:
    (east_before, east), (north_before, north) = (
        days.series[SERIES.index(name), -2:] for name in ("from_east", "from_north")
    )
    speed = SERIES.index("wind_speed")
    push = np.exp(days.series[speed, -1] - days.month[speed])
    turn = [east * north_before - north * east_before, east * east_before + north * north_before]
    stations = np.stack([*turn, east * north, east * east - north * north, east * push, north * push, east, north])
    region = mean(stations[..., 1:], axis=-1)[..., None]
    return np.concatenate([region[:-2], np.hypot(region[-2:-1], region[-1:])])


def _apart(days: Days) -> Floats:
    """A station's departure from its region, against its departure on recent days."""
    chosen = [SERIES.index(name) for name in _PARTICLES]
    anomalies = days.series[chosen, -max(_SPANS) :] - days.month[chosen, None]
    apart = within(anomalies - mean(anomalies[..., 1:], axis=-1)[..., None], 0.8)
    return np.concatenate([apart[:, -1] - mean(apart[:, -span:], axis=1) for span in _SPANS])
