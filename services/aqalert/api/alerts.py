"""Which of the stored alerts are still in force, and what they say today."""

from aqalert.api import shapes
from aqalert.api.region import due_day
from aqalert.notifier import wording
from aqmodel.calendar import day_at, day_of, instant_at, moment_of
from aqmodel.events import NO_ALL_CLEAR, Alert, Exceedance
from aqmodel.inputs import Rules

ENDINGS = ("cleared", *NO_ALL_CLEAR, "cancelled")


def exceedances(alert: Alert) -> list[Exceedance]:
    return [each for day in alert.days for each in day.above] if alert.level else []


def highest_aqi_limit(alert: Alert) -> float:
    return max((each.threshold for each in exceedances(alert) if each.variable == "aqi"), default=0)


def ends(alert: Alert) -> int:
    """A warning ends with the last day that is not a no. The news of its ending lasts as long as its forecast."""
    days = [day for day in alert.days if day.exceeds != "no"] if alert.level else []
    return instant_at(day_of((days or alert.days)[-1].target_date) + 1, alert.timezone)


def in_force(alert: Alert, now: int) -> bool:
    """Whether it is a warning or the ending of one, and has not run out."""
    return (alert.level > 0 or alert.change in ENDINGS) and now < ends(alert)


def active(alert: Alert, now: int, rules: Rules) -> shapes.ActiveAlert:
    today = day_at(now, alert.timezone)
    days = [day for day in alert.days if day_of(day.target_date) >= today]
    above = [each for day in days for each in day.above]
    change = alert.change if above else "unknown"
    return shapes.ActiveAlert(
        id=alert.id,
        region=alert.region,
        standard=alert.standard,
        simulated=alert.simulated,
        stale=not above or day_of(alert.days[0].target_date) <= due_day(now, alert.timezone, rules),
        change=alert.change,
        level=alert.level,
        issued_at=alert.issued_at,
        ends=moment_of(ends(alert)),
        replaces=alert.replaces,
        headline=wording.headline(change, alert.region, above),
        advice=wording.advice(change, above),
        days=days,
    )
