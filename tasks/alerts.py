"""Telling the operator, once for each event."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx
from prefect.blocks.core import Block
from prefect.logging import get_logger

from wikiedits.errors import UsageError
from wikiedits.pipeline.concerns import ALARMS, Concern, read_events, write_events
from wikiedits.pipeline.faults import explain
from wikiedits.pipeline.home import WikiFolder
from wikiedits.settings import Settings, load_settings

TIMEOUT_SECONDS = 10


def send_alerts(
    settings: Settings, wiki: str, concerns: Sequence[Concern], *, all_clear: bool
) -> None:
    """Send what has not been sent. `all_clear` ends every event that is not among `concerns`.

    The record is a file, because an unreachable warehouse must also be reported only once.
    """
    if not (settings.alert_url or settings.alert_block):
        return
    record = WikiFolder.of(settings, wiki).alerts
    sent = read_events(record)
    if all_clear:
        standing = {concern.event for concern in concerns}
        # A rollback can bring back an earlier forecast, and its alarm is then no news.
        sent = {event for event in sent if event in standing or event.startswith(ALARMS)}
    for concern in concerns:
        if concern.event not in sent and _deliver(settings, wiki, concern):
            sent.add(concern.event)
    write_events(record, sent)


def check_settings(last_good: Settings) -> None:
    """A run that cannot read wikiedits.toml would not know where to send its alert."""
    try:
        load_settings()
    except (UsageError, OSError) as error:
        fault = Concern("failed", f"No wiki can run. {explain(error)}")
        send_alerts(last_good, next(iter(last_good.wikis)), [fault], all_clear=False)


def send_heartbeat(settings: Settings) -> None:
    if settings.heartbeat_url:
        with suppress(httpx.HTTPError, httpx.InvalidURL):  # its absence is the alert
            httpx.get(settings.heartbeat_url.get_secret_value(), timeout=TIMEOUT_SECONDS)


def _deliver(settings: Settings, wiki: str, concern: Concern) -> bool:
    subject = f"{wiki}: {concern.kind}"
    try:
        if settings.alert_url:
            body = {"wiki": wiki, "kind": concern.kind, "text": f"{subject}. {concern.message}"}
            address = settings.alert_url.get_secret_value()
            httpx.post(address, json=body, timeout=TIMEOUT_SECONDS).raise_for_status()
        if settings.alert_block:
            block: Any = Block.load(settings.alert_block)
            block.notify(body=concern.message, subject=subject)
    except Exception as error:
        # Only the type: the message would quote the address, which holds the webhook's secret.
        get_logger("wikiedits").warning(
            "The alert '%s' was not delivered (%s). The next run tries again.",
            subject,
            type(error).__name__,
        )
        return False
    return True
