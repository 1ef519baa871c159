"""What the date says: the season, the weekday, and the days around Diwali's fireworks."""

import numpy as np

from aqmodel.readings import Array, Floats

_HARMONICS = np.arange(1, 4)[:, None]
_WEEKDAYS = ("thursday", "friday", "saturday", "sunday", "monday", "tuesday", "wednesday")
_AROUND_DIWALI = np.arange(-3, 3)
_DIWALI = np.array(
    """2010-11-05 2011-10-26 2012-11-13 2013-11-03 2014-10-23 2015-11-11 2016-10-30 2017-10-19 2018-11-07 2019-10-27
    2020-11-14 2021-11-04 2022-10-24 2023-11-12 2024-10-31 2025-10-20 2026-11-08 2027-10-29 2028-10-17 2029-11-05
    2030-10-26 2031-11-14 2032-11-02 2033-10-22 2034-11-10 2035-10-30""".split(),  # noqa: SIM905
    "datetime64[D]",
).astype(np.int64)
NAMES = (
    *(f"calendar.season.{wave}_{harmonic}" for wave in ("sin", "cos") for harmonic in _HARMONICS.ravel()),
    *(f"calendar.weekday.{name}" for name in _WEEKDAYS),
    *(f"calendar.diwali.{offset:+}" for offset in _AROUND_DIWALI),
)


def season_angle(day: Array) -> Array:
    """One turn a year, with its cosine highest at the new year."""
    angle: Array = 2 * np.pi * day / 365.25
    return angle


def calendar_features(day: Array) -> Floats:
    """[feature, region, 1]"""
    angle = season_angle(_HARMONICS * day)
    weekday = day % 7 == np.arange(7)[:, None]
    nearest = _DIWALI[np.searchsorted(_DIWALI[:-1], day - _AROUND_DIWALI[-1])]
    diwali = day - nearest == _AROUND_DIWALI[:, None]
    return np.concatenate([np.sin(angle), np.cos(angle), weekday, diwali], dtype=np.float32)[..., None]
