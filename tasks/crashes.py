"""Marking runs whose process died, in the warehouse and in Prefect."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from wikiedits.errors import WikieditsError
from wikiedits.pipeline.concerns import Concern
from wikiedits.pipeline.locking import has_died, holding
from wikiedits.settings import Settings
from wikiedits.tasks.alerts import send_alerts
from wikiedits.warehouse import runs, status
from wikiedits.warehouse.database import Warehouse
from wikiedits.warehouse.opening import open_warehouse

GRACE_SECONDS = 1


def mark_crashed(settings: Settings, warehouse: Warehouse, name: str) -> None:
    """Call it holding the wiki's lock: whatever still counts as running is dead."""
    dead = runs.mark_crashed(warehouse, name, datetime.now(UTC))
    message = "Its process died. Nothing is lost, and the next run goes on from where it was."
    if dead:
        send_alerts(settings, name, [Concern("crashed", message)], all_clear=False)
    # The last run may have died after the warehouse heard how it ended. What it published stands.
    with warehouse.connect() as connection:
        suspects = filter(None, [*dead, runs.last(connection, name)])
    with get_client(sync_client=True) as client:
        for suspect in {run.flow_run_id for run in suspects} - {flow_run.id}:
            with suppress(ObjectNotFound):  # it ran against another server
                if suspect and _stays_under_way(client, UUID(suspect)):
                    client.set_flow_run_state(suspect, Crashed(message=message), force=True)


def _stays_under_way(client: SyncPrefectClient, flow_run_id: UUID) -> bool:
    """A run that lives tells Prefect of its end just after it lets go of the lock."""
    for pause in (0, GRACE_SECONDS):
        time.sleep(pause)
        state = client.read_flow_run(flow_run_id).state
        if not state or state.is_final() or state.is_scheduled():
            return False
    return True


def sweep_crashed(settings: Settings) -> None:
    """Find dead runs now rather than at the next poll, which will report any outage itself."""
    with suppress(WikieditsError, OSError, httpx.HTTPError):
        warehouse = open_warehouse(settings)
        for name in settings.wikis:
            if has_died(settings, warehouse, status.of_wiki(warehouse, name)):
                with holding(settings, warehouse, name):
                    mark_crashed(settings, warehouse, name)
