"""Adds `stored_exclusions`, and the view `latest_at_risk`."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "stored_exclusions",
        sa.Column(
            "snapshot_id", sa.Integer, sa.ForeignKey("snapshots.snapshot_id"), primary_key=True
        ),
        sa.Column("editor", NAME, primary_key=True),
        sa.Column("wiki", NAME, nullable=False),
    )
