"""Tables of past readings, and the windows that the service would have seen on each of their days."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from aqmodel import daily
from aqmodel.calendar import instant_at
from aqmodel.readings import Array, Floats, from_frame
from aqmodel.variables import COLUMNS, MEASURED, TARGETS
from aqmodel.weather import WeatherForecast, expected_weather
from aqmodel.window import HISTORY_DAYS, LEADS, Issue, Window, issue_instant, look_back, with_aqi, with_region_mean

_ROWS_PER_WINDOW = 8000
_STRAY_DAYS, _STRAY_GAP_DAYS = 90, 365


@dataclass(frozen=True)
class Dataset:
    """Valid readings, in the table that `readings.from_frame` describes, with each region's time zone."""

    readings: pd.DataFrame
    timezones: Mapping[str, str]
    weather: Sequence[WeatherForecast] = field(default=())

    @cached_property
    def _numbered(self) -> tuple[Array, Array, Array]:
        """Each station's region and name, sorted, and all merged readings with the stations numbered in that order."""
        region_numbers, regions = pd.factorize(self.readings["region"], sort=True)
        name_numbers, names = pd.factorize(self.readings["station"], sort=True)
        numbers, pairs = pd.factorize(region_numbers * len(names) + name_numbers, sort=True)
        region, name = np.divmod(pairs, max(len(names), 1))
        readings = daily.merged(from_frame(self.readings, numbers))
        return np.array(regions, object)[region], np.array(names, object)[name], readings

    def regions(self) -> Iterator[tuple[str, list[str], Array]]:
        """Each region's name, its stations' names, and its merged readings."""
        regions, names, readings = self._numbered
        edges = [*np.unique(regions, return_index=True)[1].tolist(), len(names)]
        starts = np.searchsorted(readings["station"], edges).tolist()
        for (first, last), (start, end) in zip(pairwise(edges), pairwise(starts), strict=True):
            own = readings[start:end].copy()
            own["station"] -= first
            yield regions[first], names[first:last].tolist(), own

    def _by_timezone(self) -> Iterator[tuple[str, Array]]:
        regions, _, readings = self._numbered
        zone_numbers, zones = pd.factorize(np.array([self.timezones[region] for region in regions], object))
        for number, timezone in enumerate(zones):
            yield (
                timezone,
                readings.compress(zone_numbers[readings["station"]] == number) if zones.size > 1 else readings,
            )

    def span(self) -> tuple[int, int]:
        """The first and the last local day with a reading."""
        days = np.concatenate([daily.local_days(readings, timezone) for timezone, readings in self._by_timezone()])
        return int(days.min()), int(days.max())

    def daily_table(self) -> pd.DataFrame:
        """`station`, `region`, `date` and every variable that has a value, in date order."""
        regions, names, _ = self._numbered
        parts = [daily.days_of(each, daily.hours_of(each, timezone)) for timezone, each in self._by_timezone()]
        station, day, values = (
            np.concatenate([vars(part)[name] for part in parts]) for name in ("station", "day", "values")
        )
        given = ~np.isnan(values)
        rows = np.flatnonzero(given.any(axis=1))
        rows = rows[np.lexsort((station[rows], day[rows]))]
        table = {
            "station": names[station[rows]],
            "region": regions[station[rows]],
            "date": day[rows].astype("datetime64[D]"),
        }
        for column in np.flatnonzero(given.any(axis=0)):
            table[MEASURED[column]] = values[rows, column].astype(np.float64).round(3)
        return pd.DataFrame(table)

    def histories(self, before: int | None = None, evening_hour: int = 18) -> list["History"]:
        """One for each region that has readings on days before `before`."""
        found = []
        for region, stations, readings in self.regions():
            timezone = self.timezones[region]
            days = daily.local_days(readings, timezone)
            readings = readings.compress((days >= _first_real_day(days)) & (before is None or days < before))
            if len(readings):
                weather = [each for each in self.weather if each.region == region]
                found.append(History(region, stations, readings, timezone, weather, evening_hour))
        return found


def _first_real_day(days: Array) -> int:
    """A logger that has lost its clock starts again in 1970 or 2000. Training would hold every hour since in memory."""
    distinct = np.unique(days)
    gaps = np.flatnonzero(np.diff(distinct[: _STRAY_DAYS + 1]) > _STRAY_GAP_DAYS) + 1
    # A short record is no stray where what follows it is shorter still.
    return int(distinct[gaps[2 * gaps <= len(distinct)].max(initial=0)])


class History:
    """One region's days from `first_day` to `last_day`, gaps included."""

    def __init__(
        self,
        region: str,
        stations: list[str],
        readings: Array,
        timezone: str,
        weather: Sequence[WeatherForecast],
        evening_hour: int,
    ) -> None:
        self.region, self.stations, self.timezone, self.evening_hour = region, stations, timezone, evening_hour
        hours = daily.hours_of(readings, timezone)
        table = daily.days_of(readings, hours)
        self.first_day, self.last_day = int(table.day.min()), int(table.day.max())
        self._origin = self.first_day - HISTORY_DAYS + 1
        length = self.last_day + LEADS["daily"] + 1 - self._origin
        self._days = np.full((len(stations), length, len(COLUMNS)), np.nan, np.float32)
        self._days[table.station, table.day - self._origin] = with_aqi(table.values)
        self._end = instant_at(self.last_day + 1, timezone)
        hour_count = 24 * (self.last_day - self.first_day + 3)
        self._hours = hours.ending_at(self._end, len(stations), hour_count) if hours else None
        self._weather: dict[int, list[WeatherForecast]] = defaultdict(list)
        for forecast in weather:
            self._weather[forecast.day].append(forecast)

    @property
    def has_hours(self) -> bool:
        return self._hours is not None

    def windows(self, issue: Issue, first_day: int | None = None, last_day: int | None = None) -> Iterator[Window]:
        """Each day as one of a window's regions, a few thousand rows at a time."""
        first = self.first_day if first_day is None else max(first_day, self.first_day)
        last = self.last_day if last_day is None else min(last_day, self.last_day)
        step = max(1, _ROWS_PER_WINDOW // len(self.stations))
        for start in range(first, last + 1, step):
            yield self._window(issue, np.arange(start, min(start + step, last + 1)))

    def outcomes(self, window: Window) -> Floats:
        """[region, row, lead, target]: what was then observed."""
        targets = window.day[:, None] + np.arange(1, LEADS[window.issue] + 1) - self._origin
        return self._observed[:, targets].swapaxes(0, 1)

    @cached_property
    def _observed(self) -> Floats:
        observed: Floats = with_region_mean(self._days[None])[0, :, :, : len(TARGETS)]
        return observed

    def _window(self, issue: Issue, days: Array) -> Window:
        ends = [issue_instant(issue, day, self.timezone, self.evening_hour) for day in days.tolist()]
        recent = self._days[:, days[:, None] - self._origin + np.arange(1 - HISTORY_DAYS, 1)].swapaxes(0, 1)
        hours = weather = None
        if self._hours is not None:
            slots = (np.array(ends) - self._end) // 3600 + self._hours.shape[1]
            hours = np.ascontiguousarray(self._hours[:, slots[:, None] + np.arange(-24, 0)].swapaxes(0, 1))
        if self._weather:
            weather = np.stack([self._expected(issue, day, end) for day, end in zip(days.tolist(), ends, strict=True)])
        names = [self.region] * len(days), [self.stations] * len(days)
        return look_back(issue, *names, days, np.ascontiguousarray(recent), hours, weather)

    def _expected(self, issue: Issue, day: int, before: int) -> Floats:
        nearby = [each for lead in range(1, LEADS[issue] + 1) for each in self._weather.get(day + lead, ())]
        return expected_weather(nearby, day, LEADS[issue], before)
