"""Every receiver's standing and next step, and the entries that say what became of each alert. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from aqalert.notifier import policy
from aqalert.notifier.message import Kind, Message
from aqalert.notifier.policy import Plan, Standing
from aqalert.notifier.subscriptions import Audience, Receiver
from aqalert.notifier.view import Order, View, order_of, region_view, station_view
from aqmodel.calendar import moment_of
from aqmodel.events import Alert, StationAlert

Outcome = Literal["sent", "retried", "failed", "waiting", "skipped", "expired", "superseded", "cancelled"]
DROPPED = ("expired", "superseded", "cancelled")
"""The ends of a message that was planned and never sent."""


class Key(NamedTuple):
    receiver: str
    region: str
    standard: str


class Entry(NamedTuple):
    alert_id: str
    at: float
    outcome: Outcome
    kind: Kind | None
    detail: str
    """The text that was sent, or the reason why none was."""


class Board:
    def __init__(self, audience: Audience, standings: Mapping[Key, Standing], now: float | None = None) -> None:
        """Without `now`, each region goes on from the time of its last alert."""
        self.receivers = audience.receivers
        self._audience = audience
        self._standings = dict(standings)
        self._plans: defaultdict[str, dict[Key, Plan]] = defaultdict(dict)
        self._newest: dict[tuple[str, str], Order] = {}
        self._times: dict[str, float] = {}
        self._changed: dict[Key, Standing] = {}
        self._entries: defaultdict[Entry, list[str]] = defaultdict(list)
        self._in_flight: set[Key] = set()
        for key, standing in standings.items():
            order = standing.view.order
            self._newest[key[1:]] = max(order, self._newest.get(key[1:], order))
            self._times[key.region] = max(standing.view.issued_at, self._times.get(key.region, 0))
        for key in standings:
            if audience.follows(*key):
                self._replan(key, self._times[key.region] if now is None else now)

    def receive(self, alert: Alert, now: float) -> None:
        receivers = self._audience.of(alert.region, alert.standard)
        if not receivers or alert.expires.timestamp() <= now:
            return
        if alert.change == "cancelled":
            for receiver in receivers:
                self._cancel(Key(receiver.name, alert.region, alert.standard), alert, now)
            return
        order = order_of(alert)
        # Per region, not per receiver, so that a replay of old alerts does not reach a new subscription either.
        if order < self._newest.get((alert.region, alert.standard), order):
            return
        self._newest[alert.region, alert.standard] = order
        listed = {station.station: station for station in alert.stations}
        views = {leads: region_view(alert, leads) for leads in {each.subscription.leads for each in receivers}}
        for receiver in receivers:
            key = Key(receiver.name, alert.region, alert.standard)
            standing = self._standings.get(key)
            if standing and standing.view.order >= order:
                continue
            if receiver.subscription.stations:
                view = self._station_view(alert, listed, receiver, standing)
            else:
                view = views[receiver.subscription.leads]
            if view:
                self._observe(key, view, now)

    def replay(self, alert: Alert) -> Iterator[tuple[float, list[Key]]]:
        """Take in an alert on the data's clock, pausing at each time when something is due, for it to be sent."""
        issued_at = alert.issued_at.timestamp()
        yield from self.advance(alert.region, issued_at)
        self.receive(alert, self._times[alert.region])
        yield from self.advance(alert.region, issued_at)

    def advance(self, region: str, until: float) -> Iterator[tuple[float, list[Key]]]:
        until = max(until, self._times.get(region, 0))
        plans = self._plans[region]
        while plans and (at := min(plan.at for plan in plans.values())) <= until:
            yield at, [key for key, plan in plans.items() if plan.at <= at]
        self._times[region] = until

    def due(self, now: float) -> list[Key]:
        return [key for plans in self._plans.values() for key, plan in plans.items() if plan.at <= now]

    def start(self, key: Key, now: float) -> Message | None:
        """The message to send now, if there still is one. Follow it with `finish`."""
        if (plan := self._plans[key.region].get(key)) and plan.until <= now:
            self._drop(key, "expired", now, "its days ended while it waited")
        plan = self._replan(key, now)
        if plan is None or plan.at > now:
            return None
        self._in_flight.add(key)
        return policy.message(self._standings[key], plan.kind, key.region, key.standard, now)

    def finish(self, key: Key, told: Message, outcome: Outcome, detail: str | None, now: float) -> None:
        """`outcome` is `sent`, `failed` or `retried`. With no detail, no entry is made."""
        self._in_flight.discard(key)
        if detail is not None:
            self._entries[Entry(told.alert_id, now // 1, outcome, told.kind, detail)].append(key.receiver)
        if outcome == "sent":
            self._store(key, policy.delivered(self._standings[key], told, now))
        elif outcome == "failed":
            self._store(key, policy.refused(self._standings[key], told))
        self._replan(key, now)

    def take_changes(self) -> tuple[dict[Key, Standing], dict[Entry, list[str]]]:
        """What has changed since the last call, and each new entry with its receivers."""
        changes = self._changed, self._entries
        self._changed, self._entries = {}, defaultdict(list)
        return changes

    def _station_view(
        self, alert: Alert, listed: Mapping[str, StationAlert], receiver: Receiver, standing: Standing | None
    ) -> View | None:
        own = [listed[name] for name in receiver.subscription.stations if name in listed]
        earlier = standing.view.stations if standing and standing.known.level else {}
        if standing and standing.known.stale and any(station.above for station in own):
            earlier = {}  # A new episode: a station that never came back must not hold up its all-clear.
        return station_view(alert, receiver.subscription.leads, own, earlier)

    def _observe(self, key: Key, view: View, now: float) -> None:
        self._drop(key, "superseded", now, f"by {view.alert_id}")
        self._store(key, policy.observe(self._standings.get(key), view))
        plan = self._replan(key, now)
        if plan is None or not self._awaited(key, plan):
            entry = Entry(view.alert_id, now // 1, "skipped", None, policy.why_silent(self._standings[key]))
        elif plan.waits_for:
            reason = f"for {plan.waits_for}, until {moment_of(plan.at):%Y-%m-%d %H:%M} UTC"
            entry = Entry(view.alert_id, now // 1, "waiting", plan.kind, reason)
        else:
            return
        self._entries[entry].append(key.receiver)

    def _cancel(self, key: Key, alert: Alert, now: float) -> None:
        standing = self._standings.get(key)
        if standing is None or alert.replaces is None or alert.replaces in standing.cancelled:
            return
        if standing.view.alert_id == alert.replaces:
            self._drop(key, "cancelled", now, f"by {alert.id}")
        self._store(key, policy.cancel(standing, alert.replaces, alert.id))
        self._replan(key, now)

    def _awaited(self, key: Key, plan: Plan) -> bool:
        """Whether the plan is for a message from the current view, rather than for that view running out."""
        standing = self._standings[key]
        lapse = plan.kind == "no_data" and standing.answer != "unknown" and not standing.view.retired
        return plan.wanted and not lapse

    def _drop(self, key: Key, outcome: Outcome, now: float, reason: str) -> None:
        plan = self._plans[key.region].get(key)
        if plan and plan.kind != "cancelled" and self._awaited(key, plan) and key not in self._in_flight:
            alert_id = self._standings[key].view.alert_id
            self._entries[Entry(alert_id, now // 1, outcome, plan.kind, reason)].append(key.receiver)

    def _store(self, key: Key, standing: Standing) -> None:
        self._standings[key] = self._changed[key] = standing

    def _replan(self, key: Key, now: float) -> Plan | None:
        wishes = self.receivers[key.receiver].wishes
        while (plan := policy.plan(self._standings[key], wishes, now)) and not plan.wanted and plan.at <= now:
            standing = self._standings[key]
            self._store(key, policy.noted(standing, policy.message(standing, plan.kind, key.region, key.standard, now)))
        if plan:
            self._plans[key.region][key] = plan
        else:
            self._plans[key.region].pop(key, None)
        return plan
