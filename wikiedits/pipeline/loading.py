"""Histories for analysts' one-off questions, with no home and no warehouse."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wikiedits.errors import SourceError, UsageError
from wikiedits.evaluation.silence import is_oddly_silent
from wikiedits.features import Activity, History
from wikiedits.months import HORIZON_MONTHS, Month, parse_month
from wikiedits.settings import SourceSettings, load_settings
from wikiedits.sources import Coverage, Snapshot, from_frame, pull
from wikiedits.sources.repeats import repeats_in_snapshot


@dataclass(frozen=True)
class Loaded:
    history: History
    coverage: Coverage
    accounts: pa.Table | None  # `editor` and `name`, where the source has both

    def origin(self, given: str | date | Month | None) -> Month:
        if given is None and (doubt := self._doubt_about_last_edit()):
            raise SourceError(
                f"The last edit is dated {self.coverage.last_edit:%Y-%m-%d}, {doubt}. "
                "Mend the dates, or choose an origin."
            )
        return self.coverage.resolve(None if given is None else parse_month(given))

    def _doubt_about_last_edit(self) -> str | None:
        if self.coverage.last_edit > datetime.now(UTC):
            return "in the future"
        origin, monthly = self.coverage.default_origin, self.history.monthly
        if self.coverage.rests_on_last_edit(origin) and is_oddly_silent(monthly, origin):
            return "long after all the others"
        return None

    def past_origin(self, given: str | date | Month) -> Month:
        """An origin whose outcome the history holds in full."""
        origin, latest = parse_month(given), self.coverage.default_origin - HORIZON_MONTHS
        if origin > latest:
            raise UsageError(
                f"The outcome from {origin} is not known yet: the last complete month is "
                f"{self.coverage.default_origin - 1}. Choose {latest} or earlier, or say how far "
                "the history is complete with --complete-until."
            )
        if not self.history.cohort_size(origin):
            raise UsageError(f"Nobody edited in the year before {origin}. Choose another origin.")
        return origin


@contextmanager
def pulled(source: SourceSettings) -> Iterator[Snapshot]:
    with TemporaryDirectory(prefix="wikiedits-") as store:
        yield pull(source, Path(store), load_settings())


@contextmanager
def load_source(source: SourceSettings) -> Iterator[Loaded]:
    """Two shards at a time, so that a history need not fit in memory."""
    with pulled(source) as snapshot:

        def tally(buckets: range) -> Path:
            path = snapshot.folder / f"tally-{buckets.start}.zip"
            Activity.from_edits(snapshot.read_edits(buckets)).save(path)
            return path

        repeats_in_snapshot(snapshot).refuse(snapshot.source)
        with ThreadPoolExecutor(2) as pool:
            tallies = list(pool.map(tally, snapshot.shards()))
        yield Loaded(History(tallies), snapshot.coverage, _named_accounts(snapshot))


def _named_accounts(snapshot: Snapshot) -> pa.Table | None:
    if "name" not in snapshot.facts:
        return None
    shards = map(snapshot.read_accounts, snapshot.shards())
    return pa.concat_tables(accounts.select(["editor", "name"]) for accounts in shards)


def names_of(editors: pa.ChunkedArray | pa.Array, accounts: pa.Table) -> pa.ChunkedArray:
    return accounts["name"].take(pc.index_in(editors, accounts["editor"].combine_chunks()))


def frame_of(snapshot: Snapshot) -> pd.DataFrame:
    """The edits in time order, with the columns that the source has."""
    edits = snapshot.read_edits()
    order = [(name, "ascending") for name in ("timestamp", "revision_id", "editor", "page")]
    edits = _without_empty_columns(edits.sort_by(order))
    if accounts := _named_accounts(snapshot):
        edits = edits.append_column("name", names_of(edits["editor"], accounts))
    frame = edits.to_pandas()
    frame.attrs["coverage"] = [str(each or "") for each in astuple(snapshot.coverage)[1:]]
    return frame


def load_frame(frame: pd.DataFrame, complete_until: str | date | None) -> Loaded:
    if not isinstance(frame, pd.DataFrame):
        raise UsageError("`edits` must be a DataFrame. Get one from wikiedits.read_edits(source).")
    edits = _without_empty_columns(from_frame(frame))
    first, last = (each.astimezone(UTC) for each in pc.min_max(edits["timestamp"]).as_py().values())
    # What the source declared holds for a frame only while its end has not been cut off.
    last_read, declared = frame.attrs.get("coverage", ("", ""))
    complete_until = complete_until or (declared if last_read == str(last) else None)
    until = _instant(complete_until) if complete_until else None
    accounts = None
    if "name" in edits.column_names:
        names = edits.group_by("editor").aggregate([("name", "max")])  # whatever the rows' order
        accounts = names.rename_columns({"name_max": "name"})
    return Loaded(History.from_edits(edits), Coverage(first, last, until), accounts)


def _instant(given: str | date) -> datetime:
    try:
        instant: datetime = pd.to_datetime(str(given), format="ISO8601", utc=True).to_pydatetime()
    except ValueError:
        raise UsageError(f"complete_until is '{given}'. Write it as YYYY-MM-DD.") from None
    return instant


def _without_empty_columns(edits: pa.Table) -> pa.Table:
    return edits.select(
        [name for name in edits.column_names if edits[name].null_count < len(edits)]
    )
