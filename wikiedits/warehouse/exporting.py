"""Copying rows out of the warehouse into CSV or Parquet, in bounded memory."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from wikiedits.errors import UsageError
from wikiedits.months import Month, first_day
from wikiedits.spreadsheets import write_table
from wikiedits.warehouse.database import Warehouse
from wikiedits.warehouse.loading import ARROW_TYPES, BATCH_ROWS
from wikiedits.warehouse.schema import TABLES, VIEWS


def export(
    warehouse: Warehouse, name: str, path: Path, wiki: str | None, origin: Month | None
) -> int:
    """Write a table or view, or one wiki's or origin's part of it. Returns how many rows."""
    relation = (TABLES | VIEWS).get(name)
    if relation is None:
        raise UsageError(f"There is no table or view '{name}'. Views: {', '.join(sorted(VIEWS))}.")
    query = sa.select(relation)
    for column, value in (("wiki", wiki), ("origin", origin and first_day(origin))):
        if value is None:
            continue
        if column not in relation.c:
            raise UsageError(f"{name} has no {column} column. Leave out --{column}.")
        query = query.where(relation.c[column] == value)
    with warehouse.connect() as connection:
        if (wiki or origin) and not connection.scalar(sa.select(query.exists())):
            raise UsageError(f"{name} has no rows for that wiki or origin. See `wikiedits status`.")
        return write_rows(connection, query, path)


def write_rows(connection: sa.Connection, query: sa.Select[Any], path: Path) -> int:
    """Types come from the schema, so both databases give the same file."""
    schema = pa.schema((c.name, ARROW_TYPES[type(c.type)]) for c in query.selected_columns)
    sizes = []

    def as_batch(rows: Any) -> pa.RecordBatch:
        sizes.append(len(rows))
        return pa.record_batch(list(zip(*rows, strict=True)), schema=schema)

    batches = connection.execute(query.execution_options(yield_per=BATCH_ROWS)).partitions()
    write_table(pa.RecordBatchReader.from_batches(schema, map(as_batch, batches)), path)
    return sum(sizes)
