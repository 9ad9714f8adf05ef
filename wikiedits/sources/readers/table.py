"""A CSV, TSV or Parquet file with a row for each edit."""

import hashlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from wikiedits.errors import SourceError
from wikiedits.sources.archives import read_head
from wikiedits.sources.csv_files import read_csv
from wikiedits.sources.job import Converted, Findings, Job, Reader
from wikiedits.sources.locations import newest_dump, without_credentials
from wikiedits.sources.parquet_files import read_parquet
from wikiedits.sources.parts import CALENDAR, Part
from wikiedits.sources.tables import to_edits

RESTATED_START = timedelta(days=31)  # how far deletions may move the first edit between exports
_HOLDS_ADDRESS = r"(\d{1,3}\.){3}\d|([[:xdigit:]]{1,4}:){4}|[[:xdigit:]]::"


def read(job: Job) -> Converted:
    edits = partial(_edits, job.source.columns, job.source.date_format, job.store.scratch)

    # Dated tables are either periods of one history, or exports that each restate all of it.
    newest = newest_dump(job.files)
    parts = job.part_for_each(newest, edits)
    if earlier := [file for file in job.files if file not in newest]:
        start, _ = _span(parts)
        earlier_start, earlier_end = _span(job.part_for_each(newest_dump(earlier), edits))
        if start >= earlier_end:
            parts = job.part_for_each(job.files, edits)
        elif start > earlier_start + RESTATED_START:
            raise _overlap(job)
    starts = [part.first_edit for part in parts if part.first_edit]
    if len(set(starts)) < len(starts):
        raise _overlap(job)
    return Converted(parts)


def _span(parts: list[Part]) -> tuple[datetime, datetime]:
    """The first and last edit. Parts without any come after, and before, every other."""
    return (
        min((part.first_edit for part in parts if part.first_edit), default=CALENDAR[1]),
        max((part.last_edit for part in parts if part.last_edit), default=CALENDAR[0]),
    )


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
