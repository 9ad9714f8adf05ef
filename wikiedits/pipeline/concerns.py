"""What needs a person. `wikiedits status` lists it, and each item is sent once as an alert."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from wikiedits.files import written_whole
from wikiedits.months import month_of
from wikiedits.settings import WikiSettings
from wikiedits.warehouse.status import WikiStatus

ALARMS = ("drift", "accuracy")  # facts about one forecast, which no later run mends


@dataclass(frozen=True)
class Concern:
    kind: str  # failed, crashed, blocked, overdue, accuracy or drift
    message: str
    occasion: str = ""  # tells one event of a kind from the next

    @property
    def event(self) -> str:
        return f"{self.kind} {self.occasion}".strip()


def concerns(state: WikiStatus, scheduled: WikiSettings | None, now: datetime) -> list[Concern]:
    """`scheduled` is the wiki's table in wikiedits.toml: a wiki that has none is never overdue."""
    found = []
    if (run := state.last_run) and run.status in ("failed", "blocked", "crashed"):
        found.append(Concern(run.status, run.error or "The last run did not finish."))
    if scheduled and state.origin:
        due = month_of(now - timedelta(days=scheduled.overdue_days))
        if state.origin < due:
            remedy = "A rollback still holds." if state.rolled_back else "Check the source."
            message = f"The forecast from {state.origin + 1} is overdue. {remedy}"
            found.append(Concern("overdue", message, str(state.origin)))
    if (score := state.score) and (score.difference_low or 0) > 0:  # worse beyond chance
        message = (
            f"{state.model} scored an RMSLE of {score.rmsle:.2f} from {score.origin}, worse than "
            f"the {score.persistence_rmsle:.2f} of repeating the five months before."
        )
        found.append(Concern("accuracy", message, str(state.origin)))
    if state.verdict == "alarm":
        found.append(Concern("drift", str(state.causes), str(state.origin)))
    return found


def read_events(record: Path) -> set[str]:
    return set(json.loads(record.read_bytes())) if record.exists() else set()


def write_events(record: Path, events: Iterable[str]) -> None:
    with written_whole(record) as draft:
        draft.write_text(json.dumps(sorted(events)))


def rearm(record: Path, event: str) -> None:
    """Have an alert sent again the next time that its cause is met."""
    if event in (sent := read_events(record)):
        write_events(record, sent - {event})
