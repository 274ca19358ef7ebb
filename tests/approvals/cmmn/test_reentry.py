import pytest

from approvals import cmmn
from tests.approvals.cmmn.drawing import Saved, milestone, stage, task


def finished(*inside, order, **options):
    case = Saved(*inside, gated=True, **options)
    case.complete(*order)
    return case


def test_an_item_and_its_dependants_run_again_and_nothing_else():
    chain = task("A"), task("B", entry="A.complete"), task("C", entry="B.complete"), milestone("M", entry="C.complete")
    case = finished(*chain, order="ABC")
    case.reenter(["B"])
    assert case.live() == {"B": "active", "C": "available", "M": "available"}
    case.complete("B", "C")
    assert (case["A"], case["M"]) == ("completed", "completed completed")


def test_on_parts_of_items_that_are_not_redone_are_remembered_through_every_rejection():
    case = finished(task("A"), task("B"), task("C", entry="A.complete & B.complete"), order="ABC")
    for redone in "ABA":
        case.reenter([redone])
        assert case.waits_for(case.latest("C")) == (cmmn.Awaited(redone, "complete", ""),)
        case.complete(redone, "C")


def test_a_live_dependant_is_ended_and_its_exit_sets_nothing_off():
    case = finished(task("A"), task("B", entry="A.complete"), task("C", leave="B.exit"), order="A")
    case.reenter(["A"])
    assert (case["B"], case["C"]) == ("terminated available", "active")


def test_a_named_item_skips_its_criteria_but_not_manual_activation():
    case = Saved(stage("S", task("A"), task("B", entry="if false", manual=True), auto=True), gated=True)
    case.complete("A")
    case.reenter(["B"])
    assert case.live() == {"S": "active", "B": "enabled"}
    case.apply("start", "B")
    case.complete("B")
    assert case.live() == {}


def test_a_named_item_waits_for_another_that_is_redone():
    case = finished(task("A"), task("B", entry="A.complete"), task("C", entry="B.complete"), order="ABC")
    case.reenter(["C", "A"])
    assert case.live() == {"A": "active", "B": "available", "C": "available"}


def test_finished_stages_reopen_with_only_what_is_redone_and_later_stages_run_whole():
    case = finished(
        stage("S", stage("Inner", task("A"), task("B")), required=True),
        stage("T", task("C"), task("D", entry="B.complete"), entry="S.complete"),
        order="ABCD",
    )
    case.reenter(["A"])
    assert case.live() == {"S": "active", "Inner": "active", "A": "active", "T": "available"}
    assert [each.item.id for each in case.undone()] == ["S"]
    case.complete("A")
    assert case.live() == {"T": "active", "C": "active", "D": "active"}


def test_a_dependant_inside_a_finished_auto_complete_stage_keeps_it_open():
    case = finished(task("A"), stage("T", task("B"), task("C", entry="A.complete"), auto=True), order="ABC")
    case.reenter(["A"])
    assert case.live() == {"A": "active", "T": "active", "C": "available"}
    case.complete("A", "C")
    assert case.live() == {}


def test_a_named_stage_runs_whole():
    case = finished(stage("S", task("A"), task("B", entry="A.complete")), task("C", entry="A.complete"), order="ABC")
    case.reenter(["S"])
    assert case.live() == {"S": "active", "A": "active", "B": "available", "C": "available"}


def test_what_followed_only_a_stage_s_start_is_not_redone_when_it_reopens():
    case = finished(stage("S", task("A")), task("B", entry="S.start"), order="AB")
    case.reenter(["A"])
    assert case.live() == {"S": "active", "A": "active"}


@pytest.mark.parametrize("through_a", [True, False])
def test_another_criterion_does_not_let_a_dependant_overtake_the_rework(through_a):
    either = task("C", entry=["A.complete & if through_a", "B.complete"], repeat=True)
    case = finished(either, task("A"), task("B"), order="ABC", variables={"through_a": False})
    case.update({"through_a": False})
    case.reenter(["A"])
    case.update({"through_a": through_a})
    assert case["C"] == "completed available"
    case.complete("A")
    assert case["C"] == "completed active"


@pytest.mark.parametrize("named", [["A"], ["A", "B"]])
def test_a_rework_loop_does_not_wait_for_itself(named):
    loop = (
        task("A", entry=["if true", "B.complete & if again"], repeat=True),
        task("B", entry="A.complete", repeat=True),
    )
    case = finished(*loop, order="AB")
    case.reenter(named)
    assert case.live() == {"A": "active", "B": "available"}


def test_a_loop_back_to_the_item_s_own_stage_reopens_it():
    loop = stage("S", task("A"), task("C"), entry=["if true", "B.complete & if again"])
    case = finished(loop, task("B", entry="S.complete"), order="ACB")
    case.reenter(["A"])
    assert case.live() == {"S": "active", "A": "active", "B": "available"}


def test_an_item_that_the_case_never_reached_cannot_be_redone():
    case = Saved(stage("S", task("A"), manual=True), gated=True)
    with pytest.raises(cmmn.IllegalTransitionError, match="never reached"):
        case.reenter(["A"])
