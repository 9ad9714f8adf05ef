"""A CSV, TSV or Parquet file with a row for each edit."""

import hashlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from wikiedits.errors import SourceError
from wikiedits.sources.archives import read_head
from wikiedits.sources.csv_files import read_csv
from wikiedits.sources.job import Converted, Findings, Job, Reader
from wikiedits.sources.locations import by_date, without_credentials
from wikiedits.sources.parquet_files import read_parquet
from wikiedits.sources.parts import Part
from wikiedits.sources.tables import to_edits

MOVED_BY_DELETIONS = timedelta(days=31)  # the most that an export's first or last edit may shift
_HOLDS_ADDRESS = r"(\d{1,3}\.){3}\d|([[:xdigit:]]{1,4}:){4}|[[:xdigit:]]::"


def read(job: Job) -> Converted:
    edits = partial(_edits, job.source.columns, job.source.date_format, job.store.scratch)

    def convert(files: list[Path]) -> list[Part]:
        return job.part_for_each(files, edits)

    # Dated tables are either periods of one history, or exports that each restate all of it.
    *earlier, newest = by_date(job.files)
    parts = convert(newest)
    # The two ends stand for the rest, so that years of exports are not all read.
    if not all(_restates(parts, convert(files)) for files in earlier[-1:] + earlier[:1]):
        parts = convert(job.files)
        periods = sorted(filter(None, (_span(convert(files)) for files in [*earlier, newest])))
        if any(later.start < one.end for one, later in pairwise(periods)):
            raise _overlap(job)
    starts = [part.first_edit for part in parts if part.first_edit]
    if len(set(starts)) < len(starts):
        raise _overlap(job)
    return Converted(parts)


class _Span(NamedTuple):
    start: datetime
    end: datetime


def _span(parts: list[Part]) -> _Span | None:
    instants = [at for part in parts for at in (part.first_edit, part.last_edit) if at]
    return _Span(min(instants), max(instants)) if instants else None


def _restates(later: list[Part], earlier: list[Part]) -> bool:
    if not (new := _span(later)) or not (old := _span(earlier)):
        return False
    slack = min(MOVED_BY_DELETIONS, (old.end - old.start) / 10)
    return new.start <= old.start + slack and new.end >= old.end - slack


def _overlap(job: Job) -> SourceError:
    return SourceError(
        f"The tables in {without_credentials(job.source.source)} overlap in time, so edits could "
        "count twice. Name one file, or join them into one without repeats."
    )


def _edits(
    columns: dict[str, str], date_format: str | None, scratch: Path, file: Path, _: Findings
) -> Iterator[pa.Table]:
    with TemporaryDirectory(dir=scratch) as own:
        is_parquet = read_head(file).startswith(b"PAR1")
        batches = read_parquet(file, columns) if is_parquet else read_csv(file, columns, Path(own))
        for rows in to_edits(batches, file.name, date_format, Path(own)):
            yield _without_addresses(rows) if "page" in rows.column_names else rows


def _without_addresses(rows: pa.Table) -> pa.Table:
    """Titles such as `User talk:192.0.2.1` are stored as a digest."""
    pages = rows["page"].combine_chunks()
    if pc.all(pc.ascii_is_alnum(pages)).as_py():
        return rows
    telling = pc.match_substring_regex(pages, _HOLDS_ADDRESS).fill_null(False)
    titles = pages.filter(telling).to_pylist()
    digests = pa.array(
        [hashlib.sha1(each.encode()).hexdigest()[:16] for each in titles], pa.string()
    )
    masked = pc.replace_with_mask(pages, telling, digests)
    return rows.set_column(rows.column_names.index("page"), "page", masked)


READER = Reader("table", read, suffixes=("csv", "tsv", "parquet"))
