"""Loading Parquet into tables a batch at a time, and storing only the rows that changed."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import sqlalchemy as sa

from wikiedits.spreadsheets import rows_of
from wikiedits.warehouse.database import is_postgres
from wikiedits.warehouse.schema.columns import Instant

BATCH_ROWS = 100_000
ARROW_TYPES = {
    sa.Text: pa.string(),
    sa.Integer: pa.int64(),
    sa.BigInteger: pa.int64(),
    sa.Double: pa.float64(),
    sa.Boolean: pa.bool_(),
    sa.Date: pa.date32(),
    Instant: pa.timestamp("s", tz="UTC"),
}


def load(
    connection: sa.Connection,
    table: sa.Table,
    path: Path,
    only: pc.Expression | None = None,
    **constants: Any,
) -> None:
    """Append a Parquet file, or a folder of them. `constants` fill the columns it lacks."""
    append = _copy if is_postgres(connection) else _insert
    target = f"{table.name} ({', '.join(table.c.keys())})"
    with closing(connection.connection.cursor()) as cursor:
        for file in sorted(path.glob("[!.]*.parquet")) if path.is_dir() else [path]:
            for batch in pq.ParquetFile(file).iter_batches(BATCH_ROWS):
                rows = batch if only is None else batch.filter(only)
                append(cursor, target, _conform(rows, table, constants))


def _copy(cursor: Any, target: str, batch: pa.RecordBatch) -> None:
    text = io.BytesIO()
    pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
    text.seek(0)
    cursor.copy_expert(f"COPY {target} FROM STDIN CSV", text, size=1 << 20)


def _insert(cursor: Any, target: str, batch: pa.RecordBatch) -> None:
    marks = ", ".join("?" * batch.num_columns)
    cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows_of(batch))


def _conform(batch: pa.RecordBatch, table: sa.Table, constants: dict[str, Any]) -> pa.RecordBatch:
    """The table's columns in its order, with NaN as null and dates and instants as UTC text."""
    columns = {}
    for column in table.c:
        kind = ARROW_TYPES[type(column.type)]
        if column.name in constants:
            values = pa.repeat(pa.scalar(constants[column.name], kind), len(batch))
        else:
            values = batch[column.name].cast(kind, safe=not pa.types.is_timestamp(kind))
        if pa.types.is_floating(kind):
            values = pc.if_else(pc.is_nan(values), None, values)
        if pa.types.is_timestamp(kind):
            values = values.cast(pa.timestamp("s"))
        columns[column.name] = values.cast(pa.string()) if pa.types.is_temporal(kind) else values
    return pa.record_batch(columns)


def _within(table: sa.Table, scope: dict[str, Any]) -> list[sa.ColumnElement[bool]]:
    return [table.c[name] == value for name, value in scope.items()]


def load_version(
    connection: sa.Connection,
    table: sa.Table,
    path: Path,
    version: int,
    only: pc.Expression | None = None,
    **scope: Any,
) -> None:
    """Make the rows at `path` the newest version of those in `scope`."""
    if connection.scalar(sa.select(sa.exists().where(*_within(table, scope)))):
        with new_version(connection, table, version, **scope) as draft:
            load(connection, draft, path, only)
    else:
        load(connection, table, path, only, added_in=version, removed_in=None, **scope)


@contextmanager
def new_version(
    connection: sa.Connection, table: sa.Table, version: int, **scope: Any
) -> Iterator[sa.Table]:
    """Yield a temporary table to fill with all the rows of `scope`; then store what differs.

    Earlier versions read the same afterwards.
    """
    content = [c for c in table.c if c.name not in (*scope, "added_in", "removed_in")]
    keys = [column.name for column in content if column.primary_key]
    draft = sa.Table(
        "draft",
        sa.MetaData(),
        *(sa.Column(column.name, column.type) for column in content),
        prefixes=["TEMPORARY"],
    )
    connection.execute(sa.schema.CreateTable(draft))
    yield draft
    if is_postgres(connection):
        analyze(connection, draft)
        connection.exec_driver_sql("SET LOCAL work_mem = '64MB'")  # at 4 MB the joins go to disk
    else:  # SQLite has no hash join
        sa.Index("draft_by_key", *draft.c[*keys]).create(connection)

    standing = [*_within(table, scope), table.c.removed_in.is_(None)]
    same_key = [table.c[name] == draft.c[name] for name in keys]
    same_values = [c.is_not_distinct_from(draft.c[c.name]) for c in content if not c.primary_key]
    connection.execute(
        table.update()
        .where(*standing, ~sa.exists().where(*same_key, *same_values))
        .values(removed_in=version)
    )
    constants = scope | {"added_in": version}
    added = sa.select(draft, *map(sa.literal, constants.values())).where(
        ~sa.exists().where(*standing, *same_key)
    )
    connection.execute(table.insert().from_select([*draft.c.keys(), *constants], added))
    connection.execute(sa.schema.DropTable(draft))


def analyze(connection: sa.Connection, *tables: sa.Table) -> None:
    """Tell Postgres' planner about rows just loaded, which it would learn of only minutes later."""
    if is_postgres(connection):
        names = ", ".join(table.name for table in tables)
        # Another wiki's publishing may hold the lock, and is no reason to wait.
        connection.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {names}")
