from dataclasses import replace
from datetime import UTC, datetime

import pytest

from wikiedits.months import parse_month
from wikiedits.pipeline.concerns import Concern, concerns
from wikiedits.settings import Settings, WikiSettings
from wikiedits.tasks.alerts import check_settings, send_alerts
from wikiedits.warehouse.status import Score, WikiStatus

pytestmark = pytest.mark.xdist_group("flows")
ORIGIN = parse_month("2026-08")
WELL = WikiStatus(
    "wiki",
    None,
    origin=ORIGIN,
    model="pooled",
    verdict="watch",
    causes="A rise.",
)


@pytest.mark.parametrize(
    ("changes", "day", "kinds"),
    [
        ({}, 20, []),
        ({}, 21, ["overdue"]),
        ({"verdict": "alarm"}, 1, ["drift"]),
        ({"score": Score(ORIGIN - 5, "live", 1.2, 1.0, 0.05)}, 1, ["accuracy"]),
        ({"score": Score(ORIGIN - 5, "live", 1.2, 1.0, -0.05)}, 1, []),
    ],
)
def test_what_needs_a_person(changes, day, kinds):
    now = datetime(2026, 9, day, 6, tzinfo=UTC)
    found = concerns(replace(WELL, **changes), WikiSettings(source="x"), now)
    assert [each.kind for each in found] == kinds


def test_a_file_that_was_run_once_is_never_overdue():
    assert not concerns(WELL, None, datetime(2030, 1, 1, tzinfo=UTC))


def test_an_event_is_sent_once_and_a_new_one_again(inbox, tmp_path):
    settings = Settings(home=tmp_path, alert_url=inbox.url)
    failed, august = Concern("failed", "No."), Concern("drift", "A fall.", "2026-08")
    september = replace(august, occasion="2026-09")
    for found in ([august], [failed], [failed], [august], [failed], [september], [august]):
        send_alerts(settings, "wiki", found, all_clear=failed not in found)
    assert inbox.kinds == ["drift", "failed", "failed", "drift"]
    assert inbox.alerts[0] == {"wiki": "wiki", "kind": "drift", "text": "wiki: drift. A fall."}


def test_a_settings_file_that_breaks_while_serving_is_reported(inbox, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    last_good = Settings(home=tmp_path, alert_url=inbox.url, wikis={"wiki": {"source": "x"}})
    check_settings(last_good)
    assert not inbox.alerts
    (tmp_path / "wikiedits.toml").write_text("shedule = 1")
    check_settings(last_good)
    assert "unknown key, 'shedule'" in inbox.alerts[0]["text"]


def test_a_notification_block_gets_alerts(install, inbox):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    body = {"text": "{{subject}}|{{body}}"}
    block = CustomWebhookNotificationBlock(name="operators", url=inbox.url, json_data=body)
    block.save("operators")
    settings = Settings(home=install().home, alert_block="custom-webhook/operators")
    send_alerts(settings, "wiki", [Concern("failed", "No.")], all_clear=False)
    assert inbox.alerts == [{"text": "wiki: failed|No."}]
