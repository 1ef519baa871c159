"""What the service publishes. Ids come from names and dates, so a repeat has the same id and the same bytes."""

import datetime as dt
from functools import lru_cache
from typing import Literal
from urllib.parse import quote, unquote

import msgspec

Answer = Literal["yes", "no", "unknown"]
Change = Literal[
    "onset", "escalated", "continuing", "eased", "cleared", "unknown", "no_data", "limit_removed", "none", "cancelled"
]
"""`unknown`: data is missing, and any warning stands. `no_data`, `limit_removed`: it ends with no all-clear."""
NO_ALL_CLEAR = ("no_data", "limit_removed")
Values = list[float | None]

FORMAT = 1


@lru_cache(maxsize=65536)
def _quoted(region: str) -> str:
    return quote(region, safe="")


def event_id(region: str, what: str) -> str:
    """Such as `Delhi:alert:india-aqi:daily:2023-11-02:1`, which ends with the date and revision. Safe in a header."""
    return f"{_quoted(region)}:{what}"


def region_of_id(identifier: str) -> str:
    return unquote(identifier.partition(":")[0])


class Event(msgspec.Struct, kw_only=True, gc=False):
    format: int = FORMAT
    id: str
    region: str
    date: dt.date
    """The local day that closed or, for the evening issue, the day under way."""
    revision: int
    simulated: bool


class Issued(Event, kw_only=True):
    issue: Literal["daily", "evening"]
    issued_at: dt.datetime
    model: str
    model_id: str


class ForecastLimit(msgspec.Struct, gc=False):
    """A limit, and for each lead the probability from which the answer is yes."""

    standard: str
    variable: str
    threshold: float
    cutoff: list[float]


class Outlook(msgspec.Struct, gc=False):
    """One place's forecast. Tables are [lead][variable] or [lead][limit]; null means not measured."""

    station: str | None
    persistence: Values
    value: list[Values]
    low: list[Values]
    high: list[Values]
    probability: list[Values]
    exceeds: list[list[Answer | None]]
    fallback: list[str]
    """Variables for which persistence stood in for the model."""


class Forecast(Issued, kw_only=True):
    """A region's forecasts from one issue, on `aq.forecasts`."""

    weather_forecast_used: bool
    scored: bool
    """False for later revisions, and where the model was trained on the target days."""
    target_dates: list[dt.date]
    variables: tuple[str, ...]
    limits: list[ForecastLimit]
    mean: Outlook
    stations: list[Outlook]


class Flag(msgspec.Struct, gc=False):
    """A doubtful value, kept out of the features."""

    station: str
    variable: str
    value: float
    reason: str


class Observation(Event, kw_only=True):
    """A region's day as observed, on `aq.observations`. The highest revision is what forecasts are scored against."""

    variables: tuple[str, ...]
    mean: Values
    stations: dict[str, Values]
    flags: list[Flag]


class Exceedance(msgspec.Struct, gc=False):
    """The highest limit of one variable that is forecast to be exceeded on a day."""

    target_date: dt.date
    variable: str
    forecast: float
    threshold: float
    unit: str
    probability: float
    cutoff: float


class AlertDay(msgspec.Struct, gc=False):
    """The region's answer for one day. `level` counts the limits at yes: for `india-aqi` it is the stage."""

    target_date: dt.date
    lead_days: int
    exceeds: Answer
    level: int
    above: list[Exceedance]
    unknown: list[str]
    """Variables with a limit that cannot be answered."""


class StationAlert(msgspec.Struct, gc=False):
    """A station that is above a limit, or whose state has changed."""

    station: str
    exceeds: Answer
    change: Change
    above: list[Exceedance]
    unanswered: list[str] = []
    """As in the alert, for this station."""


class Alert(Issued, kw_only=True):
    """A region's standing under one standard, on `aq.alerts`. It replaces the one before it.

    An evening alert has a new forecast for tomorrow, and repeats the daily issue for today (lead 0) and lead 2.
    """

    standard: str
    timezone: str
    expires: dt.datetime
    """The end of the last target day."""
    replaces: str | None
    replaces_issued_at: dt.datetime | None
    exceeds: Answer
    """Yes if any day is; no only if every day is."""
    change: Change
    level: int
    """How many limits the region is warned of, on any day."""
    days: list[AlertDay]
    stations: list[StationAlert]
    limits: dict[str, list[float]] = {}
    """The standard's thresholds at this issue, by variable. The answers say nothing about any other."""
    unanswered: list[str] = []
    """Variables with a limit that is at neither yes nor no on some day, those that are not measured included."""


class Rejection(msgspec.Struct, kw_only=True, gc=False):
    """A record, or some of its values, that could not be used, on `aq.rejected`."""

    format: int = FORMAT
    id: str
    """The topic, partition and offset of the record."""
    reason: str
    detail: str
    kept: bool
    """True if only the named values were dropped."""
    region: str | None = None
    station: str | None = None
    date: dt.date | None = None
    original: bytes
    """The record's bytes, in base64."""
