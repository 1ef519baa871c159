"""One thing that a receiver is to be told, before it is put into words."""

import datetime as dt
from typing import Literal

import msgspec

from aqmodel.events import Exceedance

Change = Literal["onset", "escalated", "eased", "digest", "cleared", "no_data", "limit_removed"]
"""What a subscription can ask for."""
Kind = Literal[Change, "cancelled", "test"]
WARNINGS = ("onset", "escalated", "eased", "digest")


class Message(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    id: str
    """The same on every attempt, and different for each message to a receiver."""
    kind: Kind
    alert_id: str
    region: str
    standard: str
    stations: list[str]
    simulated: bool
    issued_at: dt.datetime
    expires: dt.datetime
    level: int = 0
    dates: list[dt.date] = []
    above: list[Exceedance] = []
    limits: list[tuple[str, float]] = []
    """The variable and threshold of each limit that a warning rests on."""
    cancels: str | None = None
    """The id of the message that was wrong."""
