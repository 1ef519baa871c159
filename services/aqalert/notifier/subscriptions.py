"""The `[notifier]` table of the settings: channels, templates and subscriptions."""

import datetime as dt
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from aqalert.notifier.channels import AnyChannel
from aqalert.notifier.channels.channel import Channel
from aqalert.notifier.message import Change, Kind, Message
from aqalert.notifier.policy import Wishes
from aqalert.notifier.templates import FIELD, Letter, Template, compose
from aqalert.notifier.wording import Language
from aqalert.settings import Settings, explained
from aqmodel.calendar import HOUR
from aqmodel.errors import AqalertError


def _hours(text: Any) -> tuple[str, ...]:
    match = re.fullmatch(r"(\d\d:\d\d)-(\d\d:\d\d)", str(text))
    if not match or match[1] == match[2]:
        raise ValueError('give two different local times, such as "22:00-07:00"')
    return match.groups()


def _with_endings(changes: frozenset[Change]) -> frozenset[Change]:
    """Whoever waits for the end of a warning must hear of the endings that take its place."""
    if "cleared" in changes:
        changes |= {"no_data"}
    if "no_data" in changes:
        changes |= {"limit_removed"}
    return changes


Changes = Annotated[frozenset[Change], AfterValidator(_with_endings)]
Name = Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]
Names = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]


class Subscription(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    channel: str
    to: Names = ()
    regions: Names = ()
    stations: Names = ()
    standards: Names = ("india-aqi",)
    # The default includes lead 0, which is today in an evening issue.
    leads: frozenset[Annotated[int, Field(ge=1, le=3)]] = Field(frozenset(range(4)), min_length=1)
    changes: Changes = frozenset({"onset", "escalated", "cleared", "no_data", "limit_removed"})
    # The last alert of an episode may be an evening's, which reaches little more than two days ahead.
    settle_hours: float = Field(36, ge=0, le=48)
    quiet_hours: Annotated[tuple[dt.time, dt.time], BeforeValidator(_hours)] | None = None
    language: Language = "en"
    template: str | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.stations and len(self.regions) != 1:
            raise ValueError("stations need exactly one entry in regions, because their names are unique only there")
        if not self.changes & {"onset", "digest"}:
            raise ValueError("changes needs onset or digest, because the other changes follow a warning")
        return self


Templates = dict[Literal[Kind, "default"], Template]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")

    channels: dict[Name, AnyChannel] = {}
    templates: dict[Name, Templates] = {}
    subscriptions: dict[Name, Subscription] = {}


@dataclass(frozen=True, slots=True)
class Receiver:
    """One address of one subscription."""

    name: str
    subscription_name: str
    subscription: Subscription
    to: str | None
    channel: Channel
    templates: Templates
    wishes: Wishes

    def template(self, kind: Kind) -> Template | None:
        return self.templates.get(kind) or self.templates.get("default")

    def letter(self, message: Message) -> Letter:
        several = len(self.subscription.standards) > 1
        return compose(message, self.template(message.kind), self.subscription.language, self.channel.sms, several)


class Audience:
    """The receivers, by what they follow."""

    def __init__(self, receivers: Mapping[str, Receiver]) -> None:
        self.receivers = receivers
        self._following: defaultdict[tuple[str | None, str], dict[str, Receiver]] = defaultdict(dict)
        for receiver in receivers.values():
            for region in receiver.subscription.regions or [None]:
                for standard in receiver.subscription.standards:
                    self._following[region, standard][receiver.name] = receiver

    def of(self, region: str, standard: str) -> list[Receiver]:
        return [each for place in (region, None) for each in self._following.get((place, standard), {}).values()]

    def follows(self, receiver: str, region: str, standard: str) -> bool:
        return any(receiver in self._following.get((place, standard), ()) for place in (region, None))

    def require_secrets(self) -> None:
        """Apart from loading, so that a dry run needs none."""
        for name, receiver in {each.subscription.channel: each for each in self.receivers.values()}.items():
            try:
                receiver.channel.check_secrets(receiver.to)
            except ValueError as error:
                raise AqalertError(f"bad settings: notifier.channels.{name}.{error}") from None


def _receivers(name: str, table: _Table, standards: list[str]) -> Iterator[Receiver]:
    """Raises ValueError, starting with the setting at fault."""
    subscription = table.subscriptions[name]
    if subscription.channel not in table.channels:
        raise ValueError(f"channel: there is no [notifier.channels.{subscription.channel}]")
    if subscription.template is not None and subscription.template not in table.templates:
        raise ValueError(f"template: there is no [notifier.templates.{subscription.template}]")
    if off := set(subscription.standards) - set(standards):
        raise ValueError(f"standards: no alerts are issued for {min(off)!r}: use one of {', '.join(standards)}")
    channel = table.channels[subscription.channel]
    wishes = Wishes(subscription.changes, subscription.settle_hours * HOUR, subscription.quiet_hours)
    templates = table.templates.get(subscription.template or "", {})
    for to in subscription.to or [None]:
        channel.check_address(to)
        # Logs and the record name an address only by its end. A new address is a new receiver, not yet warned.
        suffix = f"/{to.partition('@')[0][-4:]}-{hashlib.sha256(to.encode()).hexdigest()[:10]}" if to else ""
        receiver = Receiver(name + suffix, name, subscription, to, channel, templates, wishes)
        yield receiver
    if channel.needs_dlt_id:
        kinds: list[Kind] = [*sorted(subscription.changes), "cancelled", "test"]
        for kind in kinds:
            if not ((template := receiver.template(kind)) and template.dlt_id):
                raise ValueError(f"template: the channel sends {{dlt_id}}, but no template for {kind} has one")


def load_audience(settings: Settings, *, or_default: bool = False) -> Audience:
    """With `or_default`, no subscriptions means one with the default wishes, for every region, on the terminal."""
    standards = [*settings.standards, *settings.limits]
    given = settings.notifier
    if or_default and not given.get("subscriptions"):
        default = {"channel": "terminal", "standards": "india-aqi" if "india-aqi" in standards else standards[0]}
        given = given | {"channels": {"terminal": {"type": "terminal"}}, "subscriptions": {"default": default}}
    try:
        table = _Table.model_validate(given)
    except ValidationError as error:
        raise AqalertError(f"bad settings: {explained(error, 'notifier')}") from None
    for name, templates in table.templates.items():
        if "default" in templates and not {"title", "headline"} & set(FIELD.findall(templates["default"].text)):
            raise AqalertError(
                f"bad settings: notifier.templates.{name}.default: "
                "it needs {title} or {headline}, or an all-clear would read like a warning"
            )
    receivers: dict[str, Receiver] = {}
    for name in table.subscriptions:
        try:
            receivers |= {each.name: each for each in _receivers(name, table, standards)}
        except ValueError as error:
            raise AqalertError(f"bad settings: notifier.subscriptions.{name}.{error}") from None
    return Audience(receivers)
