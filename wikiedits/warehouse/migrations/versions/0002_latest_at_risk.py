"""Adds the view `latest_at_risk`."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Views are made anew after every migration."""
