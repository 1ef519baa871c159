"""What each subscription would have been sent over a backtest, if every message had been accepted."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from aqalert.notifier.board import Board, Key
from aqalert.notifier.message import Kind, Message
from aqalert.notifier.subscriptions import Audience, Receiver
from aqmodel.events import Alert


@dataclass
class Tally:
    """For each receiver of one subscription."""

    messages: Counter[Kind] = field(default_factory=Counter)
    yes_days: set[tuple[str, dt.date]] = field(default_factory=set)
    """The regions' days that any alert forecast above a limit, at the subscription's leads and stations."""


@dataclass(frozen=True)
class Sent:
    at: float
    receiver: Receiver
    message: Message


def _yes_days(alert: Alert, receiver: Receiver) -> set[dt.date]:
    subscription = receiver.subscription
    days = [day for day in alert.days if day.lead_days in subscription.leads]
    if not subscription.stations:
        return {day.target_date for day in days if day.exceeds == "yes"}
    followed = (station for station in alert.stations if station.station in subscription.stations)
    return {each.target_date for station in followed for each in station.above} & {day.target_date for day in days}


def dry_run(audience: Audience, alerts: Iterable[Alert]) -> tuple[dict[str, Tally], list[Sent]]:
    """The tally of each subscription, and the messages that its first receiver would have had."""
    first = {each.subscription_name: each for each in reversed(list(audience.receivers.values()))}
    audience = Audience({each.name: each for each in first.values()})
    tallies = {name: Tally() for name in reversed(first)}
    board = Board(audience, {})
    sent: list[Sent] = []

    def accept(moments: Iterator[tuple[float, list[Key]]]) -> None:
        for now, keys in moments:
            for key in keys:
                if message := board.start(key, now):
                    board.finish(key, message, "sent", None, now)
                    receiver = audience.receivers[key.receiver]
                    tallies[receiver.subscription_name].messages[message.kind] += 1
                    sent.append(Sent(now, receiver, message))
        board.take_changes()

    regions, end = set(), 0.0
    for alert in alerts:
        regions.add(alert.region)
        end = max(end, alert.issued_at.timestamp())
        accept(board.replay(alert))
        if alert.change != "cancelled":
            for receiver in audience.of(alert.region, alert.standard):
                tallies[receiver.subscription_name].yes_days |= {(alert.region, d) for d in _yes_days(alert, receiver)}
    for region in sorted(regions):
        accept(board.advance(region, end))
    return tallies, sorted(sent, key=lambda each: each.at)
