from datetime import timedelta

from tests.support.made_up import NOW
from tests.support.warehouses import EDITS
from wikiedits.warehouse import privacy
from wikiedits.warehouse.previous import Previous, before


def test_the_previous_snapshot_is_the_same_before_and_after_publishing(warehouse, snapshot):
    april, june = snapshot("2020-04"), snapshot("2020-06")
    assert before(warehouse, "demo", april.snapshot, ()) == Previous()
    for published in (april, june):
        published.publish(warehouse)
        previous = before(warehouse, "demo", june.snapshot, ())
        assert previous.community["edits"].tolist() == [19, 18, 18]


def test_only_edits_that_were_counted_are_excused_by_the_exclude_list(warehouse, snapshot):
    snapshot("2020-04", ann=[0] * 14).publish(warehouse, exclude=["ann"])
    june = snapshot("2020-06").snapshot
    june.excluded["exclude list"] = 1000  # ann goes on editing
    for exclude, excused in ((["ann"], 0), (["User bob"], sum(EDITS["bob"][:3]))):
        assert before(warehouse, "demo", june, exclude).newly_excluded == excused


def test_a_forgotten_editors_edits_are_excused_only_once(warehouse, snapshot):
    snapshot("2020-04").publish(warehouse)
    june = snapshot("2020-06").snapshot
    june.excluded["forgotten"] = 30
    for days_later, excused in ((-1, 0), (1, 30)):
        privacy.forget(warehouse, "demo", "ann", NOW + timedelta(days_later))
        assert before(warehouse, "demo", june, ()).newly_excluded == excused
