"""The monthly flow and its plausibility checks on real histories."""

import pytest

from wikiedits.expectations.snapshot import check_snapshot
from wikiedits.features import History
from wikiedits.months import months_between
from wikiedits.settings import Settings, WikiSettings
from wikiedits.sources import pull


@pytest.fixture
def histories(data_folder):
    found = sorted((data_folder / "histories").glob("*.csv.gz"))
    assert found
    return found


def test_every_history_is_published_on_both_databases(install, histories, postgres_url):
    wikiedits = install()
    tables = (f"[wikis.{path.name.split('.')[0]}]\nsource = '{path}'\n" for path in histories)
    wikiedits.configure("".join(tables))
    for database_url in ("", postgres_url):
        wikiedits.environment["WIKIEDITS_DATABASE_URL"] = database_url
        wikiedits.succeed("run")
        assert wikiedits.statuses() == ["published"] * len(histories)
        for table in ("latest_forecasts", "backtest_scores", "drift_reports", "model_versions"):
            assert wikiedits.ask(f"SELECT count(DISTINCT wiki) FROM {table}") == [(len(histories),)]


def test_no_origin_of_any_history_is_implausible(histories, tmp_path):
    blocked = {}
    for path in histories:
        wiki = WikiSettings(source=str(path))
        snapshot = pull(wiki, tmp_path / path.name, Settings())
        monthly = History.from_edits(snapshot.read_edits()).monthly
        origins = months_between(monthly.index[1], snapshot.coverage.default_origin)
        for check in check_snapshot(monthly, monthly["edits"].iloc[:0], origins, wiki, 0, True):
            if check.blocking and not check.success:
                blocked[path.name] = check
    assert not blocked
