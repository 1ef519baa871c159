"""What a person can tell the reader that a file does not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Options:
    station: str | None = None
    region: str | None = None
    timezone: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """What a column holds, by its header."""
    units: Mapping[str, str] = field(default_factory=dict)
    date_order: str | None = None
    """`dmy`, `mdy`, `ymd`, or `mixed`: month first where that is a date."""
    stamps: str | None = None
    """`start` or `end`: which end of its interval a time names."""
    times: str | None = None
    """`utc` or `local`: the clock of times whose stamp and header name none."""
    weather: Sequence[Path] = ()
    configured_timezone: Callable[[str], str | None] = lambda region: None
    """A region's zone in the settings."""
    days_only: bool = False
    """Only local days are wanted, so local times need no zone."""
