"""`wikiedits serve` as a process of its own, with Postgres and a mirror of Wikimedia's dumps."""

import json
import signal
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime

import httpx
import psutil
import pytest

from tests.support.operating import Installation, prefect_records, running, wait_for
from tests.support.postgres import PASSWORD, free_port
from tests.support.wiki_servers import Site, serving
from wikiedits.simulation import write_dump
from wikiedits.warehouse import runs

SETTINGS = """
schedule = "* * * * * */15"  # the sixth field counts seconds

[wikis.simulated]
source = "simulatedwiki"
overdue_days = 36500
"""


@pytest.fixture
def mirror(tmp_path):
    with serving(Site()) as site:

        def publish(origin):
            dump = write_dump(tmp_path / "dumps", seed=1, rows=3000, months=14, cut=origin)
            folder = f"/other/mediawiki_history/{dump.name[:7]}/simulatedwiki"
            site.files[f"{folder}/{dump.name}"] = dump.read_bytes()

        site.publish = publish
        yield site


def test_serve_forecasts_a_new_snapshot_unasked(tmp_path, postgres_url, mirror, inbox):
    wikiedits = Installation(
        tmp_path,
        postgres_url,
        WIKIEDITS_DUMPS_URL=mirror.url,
        WIKIEDITS_ALERT_URL=inbox.url,
        WIKIEDITS_HEARTBEAT_URL=inbox.url,
        PREFECT_RUNNER_POLL_FREQUENCY="1",
    )
    wikiedits.configure(SETTINGS)
    runs.begin(wikiedits.warehouse, "simulated", datetime.now(UTC))  # as if it had been killed
    mirror.publish("2026-06")
    port = free_port()
    api = f"http://127.0.0.1:{port}/api"

    def records(kind):
        return prefect_records(api, kind, login)

    with running(wikiedits, "serve", "--port", port) as serve:
        wait_for(lambda: wikiedits.statuses()[:2] == ["crashed", "published"])
        secret = wikiedits.home / "prefect" / "login"
        assert secret.stat().st_mode & 0o077 == 0
        login = tuple(secret.read_text().strip().split(":"))
        mirror.publish("2026-08")
        wait_for(lambda: wikiedits.statuses().count("published") == 3)
        downloads, attempts = len(mirror.downloads()), len(wikiedits.statuses())
        wait_for(lambda: "unchanged" in wikiedits.statuses()[attempts:])
        assert len(mirror.downloads()) == downloads == 2
        published = wikiedits.ask("SELECT DISTINCT origin, kind FROM editor_forecasts ORDER BY 1")
        assert published == [
            ("2026-06-01", "live"),
            ("2026-07-01", "backtest"),
            ("2026-08-01", "live"),
        ]

        flow_runs = {each["name"]: each for each in records("flow_runs")}
        assert flow_runs["simulated 2026-07 to 2026-08"]["auto_scheduled"]
        assert "simulated: nothing new" in flow_runs
        deployments = {each["name"]: each for each in records("deployments")}
        assert set(deployments) == {"simulated", "backfill"}
        for deployment in deployments.values():
            parameters = deployment["parameter_openapi_schema"]["properties"]
            assert all(each["description"] for each in parameters.values())
        kinds = ("flow_runs", "task_runs", "logs", "artifacts", "deployments", "automations")
        stored = json.dumps([records(kind) for kind in kinds])

        assert httpx.post(f"{api}/flow_runs/filter").status_code == 401
        elsewhere = httpx.get(f"{api}/health", headers={"Origin": "https://elsewhere.example"})
        assert "access-control-allow-origin" not in elsewhere.headers
        assert "Another `wikiedits serve`" in wikiedits("serve").err
        assert inbox.kinds.count("crashed") == 1 and "failed" not in inbox.kinds and inbox.beats

        by_hand = wikiedits.start("run", "absent.csv", "--wiki", "by-hand").communicate()[0]
        assert "absent.csv does not exist" in by_hand
        assert "by-hand" in {each["name"] for each in records("flow_runs")}

        family = psutil.Process(serve.pid).children(recursive=True)
        serve.send_signal(signal.SIGTERM)
        assert serve.wait(120) == 0
        wait_for(lambda: not any(map(is_alive, family)), 10)

    with closing(sqlite3.connect(wikiedits.home / "prefect" / "prefect.db")) as prefect:
        assert prefect.execute("SELECT active FROM deployment_schedule").fetchall() == [(1,)]
        assert prefect.execute("SELECT paused FROM deployment").fetchall() == [(0,), (0,)]
    logs = "".join(path.read_text() for path in tmp_path.rglob("*.log"))
    for secret in (PASSWORD, login[1], "secret-token"):
        assert secret not in stored + logs


def test_serve_demands_the_login_that_the_operator_chose(tmp_path):
    login, port = ("operator", "chosen-s3cret"), free_port()
    wikiedits = Installation(tmp_path, PREFECT_SERVER_API_AUTH_STRING=":".join(login))
    wikiedits.configure('[wikis.wiki]\nsource = "absent.csv"')
    api = f"http://127.0.0.1:{port}/api"
    with running(wikiedits, "serve", "--port", port):
        wait_for((wikiedits.home / "prefect" / "address").exists)
        assert wait_for(lambda: prefect_records(api, "deployments", login))
        for other in (None, ("operator", "a guess")):
            assert httpx.post(f"{api}/deployments/filter", auth=other).status_code == 401
    assert not (wikiedits.home / "prefect" / "login").exists()
    assert not any(login[1] in log.read_text() for log in tmp_path.rglob("*.log"))


def test_a_killed_run_leaves_no_server_behind(tmp_path):
    wikiedits = Installation(tmp_path)
    with running(wikiedits, "run", "absent.csv") as run:
        servers = wait_for(psutil.Process(run.pid).children)
        run.kill()
    wait_for(lambda: not any(map(is_alive, servers)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
