"""A marked test message to a subscription's receivers. It needs no Kafka, and changes no standing."""

import asyncio
import time
import uuid
from collections.abc import Callable

from aqalert.notifier.channels.transport import Transport
from aqalert.notifier.courier import attempt
from aqalert.notifier.message import Message
from aqalert.notifier.subscriptions import Audience, Receiver
from aqmodel.calendar import HOUR, moment_of
from aqmodel.errors import AqalertError


async def send_trial(audience: Audience, name: str, show: Callable[[str], None]) -> dict[str, str | None]:
    """Each receiver with the reason why its one attempt failed, or None."""
    receivers = {each.name: each for each in audience.receivers.values() if each.subscription_name == name}
    if not receivers:
        known = list(dict.fromkeys(each.subscription_name for each in audience.receivers.values()))
        choice = f"use one of {', '.join(known[:20])}" if known else "the settings have none"
        raise AqalertError(f"there is no subscription {name!r}: {choice}")
    Audience(receivers).require_secrets()
    first = next(iter(receivers.values()))
    subscription, identity, now = first.subscription, f"test:{uuid.uuid4().hex}", time.time() // 1
    message = Message(
        id=identity,
        kind="test",
        alert_id=identity,
        region=subscription.regions[0] if subscription.regions else name,
        standard=subscription.standards[0],
        stations=list(subscription.stations),
        simulated=False,
        issued_at=moment_of(now),
        expires=moment_of(now + HOUR),
    )
    slots = asyncio.Semaphore(first.channel.parallel)

    async def send(receiver: Receiver) -> str | None:
        async with slots:
            failure = await attempt(receiver, receiver.letter(message), transport)
        return str(failure) if failure else None

    async with Transport(show) as transport:
        return dict(zip(receivers, await asyncio.gather(*map(send, receivers.values())), strict=True))
