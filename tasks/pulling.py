"""Getting a snapshot, and deciding which origins to forecast from it."""

import math
import re
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from prefect import get_run_logger

from wikiedits.errors import UsageError
from wikiedits.months import Month, month_of, months_between, parse_month
from wikiedits.sources import Snapshot, prune, pull
from wikiedits.tasks.attempt import Attempt
from wikiedits.tasks.session import current_session
from wikiedits.tasks.shell import ProgressBar, announce, gather, step
from wikiedits.warehouse import privacy, status

LOG_SECONDS = 30


@step("pull")
def pull_snapshot(attempt: Attempt) -> Snapshot:
    """Fetch and convert what is new, and delete the files that it replaces."""
    announce("Pulling")
    snapshot = pull(
        attempt.wiki,
        attempt.folder.store,
        attempt.settings,
        _progress(),
        forgotten=privacy.forgotten(attempt.warehouse, attempt.name),
        spread=_convert_files,
    )
    # Now and not after publishing, or a wiki that is blocked day after day would fill the disk.
    prune(attempt.folder.store)
    attempt.folder.clear_work(keep=attempt.work(snapshot))
    return snapshot


def _progress() -> Callable[[str], None]:
    """A source may speak once per request. The terminal shows it all, and the log a sample."""
    logger, show, logged_at = get_run_logger(), current_session().on_progress, -math.inf
    bar = ProgressBar()

    def report(activity: str) -> None:
        nonlocal logged_at
        show(activity)
        if place := re.search(r"\((\d+) of (\d+)\)$", activity):
            bar.show(activity, int(place[1]), int(place[2]))
        if time.monotonic() - logged_at > LOG_SECONDS:
            logged_at = time.monotonic()
            logger.info(activity)

    return report


def _convert_files(convert: Callable[[Path], Any], files: Sequence[Path]) -> list[Any]:
    return gather("Converting files", (convert_file.submit(convert, file) for file in files))


@step("convert {file.name}")
def convert_file(convert: Callable[[Path], Any], file: Path) -> Any:
    """One input file to one part of the snapshot."""
    return convert(file)


def has_this_month(attempt: Attempt) -> bool:
    """If so, no source can have a new origin, and a poll need not ask."""
    return status.was_reported(attempt.warehouse, attempt.name, month_of(datetime.now(UTC)))


def new_origins(attempt: Attempt, snapshot: Snapshot) -> list[Month]:
    """The snapshot's origin if it is new, after any that were missed since the current one."""
    newest, state = snapshot.coverage.resolve(None), status.of_wiki(attempt.warehouse, attempt.name)
    # A date in the future is about to be blocked, and one run can say so.
    if not state.origin or month_of(snapshot.coverage.last_edit) > month_of(datetime.now(UTC)):
        return [newest]
    reported = status.was_reported(attempt.warehouse, attempt.name, newest)
    if newest == state.origin and not reported:
        return [newest]
    return [] if reported and state.rolled_back else months_between(state.origin + 1, newest)


def chosen_origins(snapshot: Snapshot, first: str | None, last: str | None) -> list[Month]:
    ends = [snapshot.coverage.resolve(parse_month(end) if end else None) for end in (first, last)]
    if ends[0] > ends[1]:
        raise UsageError(f"The first origin, {first}, is after the last, {last}. Swap them.")
    return months_between(*ends)
