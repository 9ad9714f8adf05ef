"""Every wiki's state in a few lines, for `wikiedits status`, and what a person has seen of it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from wikiedits.errors import UsageError
from wikiedits.pipeline.concerns import ALARMS, Concern, concerns, read_events, write_events
from wikiedits.pipeline.home import WikiFolder
from wikiedits.pipeline.locking import has_died
from wikiedits.settings import Settings
from wikiedits.warehouse import status
from wikiedits.warehouse.database import Warehouse
from wikiedits.warehouse.opening import open_warehouse
from wikiedits.warehouse.status import WikiStatus


@dataclass(frozen=True)
class Overview:
    headline: str
    facts: list[tuple[str, str]]  # label, text
    concerns: list[Concern]


def overviews(settings: Settings, now: datetime) -> list[Overview]:
    warehouse, found = open_warehouse(settings), []
    for name in sorted({*settings.wikis, *status.wikis(warehouse)}):
        state = status.of_wiki(warehouse, name)
        if state.last_run and has_died(settings, warehouse, state):
            state = replace(state, last_run=replace(state.last_run, status="crashed"))
        # A mistyped source has left a failed run under a name that nobody will use again.
        if name in settings.wikis or state.origin or (state.last_run and state.last_run.origin):
            found.append(_overview(settings, state, now))
    return found


def acknowledge_alarms(
    settings: Settings, warehouse: Warehouse, wiki: str, now: datetime
) -> list[Concern]:
    """An alarm about the current forecast has no mending: it only asks that a person look."""
    found = concerns(status.of_wiki(warehouse, wiki), None, now)
    if not (alarms := [each for each in found if each.kind in ALARMS]):
        raise UsageError(f"{wiki} has no drift or accuracy alarm. See `wikiedits status`.")
    write_events(WikiFolder.of(settings, wiki).seen, (alarm.event for alarm in alarms))
    return alarms


def _overview(settings: Settings, state: WikiStatus, now: datetime) -> Overview:
    found = concerns(state, settings.wikis.get(state.wiki), now)
    seen = read_events(WikiFolder.of(settings, state.wiki).seen)
    needs = [each for each in found if each.event not in seen]
    title = f"{state.wiki} (simulated)" if state.simulated else state.wiki
    notices = [(each.kind.upper() if each in needs else "Seen", each.message) for each in found]
    verdict = "needs a person" if needs else "ok" if state.origin else "nothing published yet"
    return Overview(f"{title}: {verdict}", _facts(state, now) + notices, needs)


def _facts(state: WikiStatus, now: datetime) -> list[tuple[str, str]]:
    run, score = state.last_run, state.score
    if not run:
        return [("Last run", "none yet")]
    began = f"{run.started_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    facts = [("Last run", f"{run.run_id}, {run.status}, began {began}")]
    if state.published_at:
        current = (
            f"run {state.run_id}, origin {state.origin} ({state.kind}), {state.editors:,} editors, "
            f"published {(now - state.published_at).days} days ago"
        )
        facts.append(("Current", current + ("; a rollback holds" if state.rolled_back else "")))
        scored = score and (
            f", RMSLE {score.rmsle:.3f} against {score.persistence_rmsle:.3f} for persistence "
            f"({score.kind}, origin {score.origin})"
        )
        facts += [("Model", f"{state.model}{scored or ''}"), ("Drift", str(state.verdict))]
    return facts
