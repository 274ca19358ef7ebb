import pytest

from approvals import cmmn
from tests.approvals.cmmn.drawing import Saved, item, listener, milestone, model, stage, task


def test_an_item_starts_by_itself_unless_its_manual_rule_holds():
    case = Saved(task("A"), task("B", manual=True), task("C", manual="total > 5"), variables={"total": 5})
    assert case.live() == {"A": "active", "B": "enabled", "C": "active"}


def test_the_manual_rule_is_read_at_entry_and_the_required_rule_at_creation():
    case = Saved(task("A"), task("B", entry="A.complete", manual="big", required="big"), variables={"big": False})
    case.update({"big": True})
    case.complete("A")
    assert case["B"] == "enabled"
    assert case.undone() == []


def test_disable_and_reenable():
    case = Saved(task("A"), task("B", manual=True))
    case.apply("disable", "B")
    assert case["B"] == "disabled"
    case.apply("reenable", "B")
    case.apply("start", "B")
    assert case["B"] == "active"


@pytest.mark.parametrize(
    ("transition", "item_id", "reason"),
    [
        ("start", "A", "it is active, and must be enabled"),
        ("complete", "B", "it is enabled, and must be active"),
        ("start", "S", "it is available"),
        ("complete", "C", "no instance yet"),
        ("occur", "A", "not among its transitions"),
        ("exit", "A", "not among its transitions"),
        ("", "A", "not among its transitions"),
        ("plan", "A", "not discretionary"),
        ("complete", "Z", "no item 'Z'"),
        ("complete", None, r"'A' \(active\)"),
    ],
)
def test_an_illegal_step_says_why_and_changes_nothing(transition, item_id, reason):
    case = Saved(task("A"), task("B", manual=True), stage("S", task("C"), entry="A.complete"))
    before = case.dump()
    with pytest.raises(cmmn.IllegalTransitionError, match=reason):
        case.apply(transition, item_id)
    assert case.dump() == before


def test_auto_complete_waits_only_for_active_and_required_children():
    case = Saved(task("A"), task("B", manual=True, required=True), task("C", manual=True), listener("L"), auto=True)
    case.complete("A")
    case.apply("start", "B")
    case.complete("B")
    assert (case.case_state, case["C"], case["L"]) == ("completed", "terminated", "terminated")


def test_without_auto_complete_someone_completes_the_stage_once_required_work_is_done():
    case = Saved(stage("S", task("A", manual=True, required=True), task("B", manual=True)))
    with pytest.raises(cmmn.IllegalTransitionError, match=r"'A' \(enabled\)"):
        case.complete("S")
    case.apply("start", "A")
    case.complete("A")
    assert case["S"] == "active"
    case.complete("S")
    assert case.case_state == "completed"


def test_what_needs_nobody_runs_to_the_end_at_once():
    case = Saved(milestone("M"), task("A", isBlocking="false", entry="M.occur"), stage("Empty", entry="A.complete"))
    assert case.case_state == "completed"


def test_suspension_cascades_and_resuming_restores_each_earlier_state():
    inside = task("A"), task("B", manual=True), task("C", entry="A.complete"), stage("T", listener("L")), task("D")
    case = Saved(stage("S", *inside))
    case.apply("suspend", "D")
    before = case.states()
    case.apply("suspend", None)
    assert set(case.live().values()) == {"suspended"}
    with pytest.raises(cmmn.IllegalTransitionError, match="'S' is suspended"):
        case.apply("resume", "A")
    case.apply("resume", None)
    assert case.states() == before
    case.apply("resume", "D")
    assert case["D"] == "active"


def test_a_suspended_item_hears_its_sentry_and_enters_when_resumed():
    case = Saved(task("A"), milestone("M", entry="A.complete"))
    case.apply("suspend", "M")
    case.complete("A")
    assert case["M"] == "suspended"
    case.apply("resume", "M")
    assert case.case_state == "completed"


def test_suspended_work_keeps_an_auto_complete_stage_open():
    case = Saved(task("A"), auto=True)
    case.apply("suspend", "A")
    assert case.case_state == "active"


def test_a_fault_stays_local_and_can_be_caught_and_reactivated():
    case = Saved(stage("S", task("A"), task("Mend", entry="A.fault")))
    case.apply("fault", "A")
    assert case.live() == {"S": "active", "A": "failed", "Mend": "active"}
    case.apply("reactivate", "A")
    case.complete("A", "Mend")
    assert case.case_state == "completed"


def test_a_failed_child_does_not_keep_its_stage_open():
    case = Saved(task("A", required=True))
    case.apply("fault", "A")
    assert case.case_state == "completed"


def test_a_finished_case_can_be_closed_and_then_nothing_moves():
    case = Saved(task("A"))
    case.apply("terminate", None)
    case.apply("close", None)
    with pytest.raises(cmmn.IllegalTransitionError, match="it is closed"):
        case.apply("reactivate", None)


def test_transitions_are_taken_once():
    runtime = cmmn.Runtime.start(model(task("A", manual=True), listener("L")), {})
    assert runtime.take_transitions()[0] == cmmn.Transition(0, None, "create", None, "active")
    runtime.apply("start", "A")
    runtime.apply("terminate", None)
    assert runtime.take_transitions() == [
        cmmn.Transition(1, "A", "manualStart", "enabled", "active"),
        cmmn.Transition(0, None, "terminate", "active", "terminated"),
        cmmn.Transition(1, "A", "exit", "active", "terminated"),
        cmmn.Transition(2, "L", "parentTerminate", "available", "terminated"),
    ]
    assert runtime.take_transitions() == []


def test_a_gated_case_completes_only_by_release():
    case = Saved(task("A", required=True), task("B"), gated=True, auto=True)
    with pytest.raises(cmmn.IllegalTransitionError, match=r"'A' \(active\)"):
        case.release()
    case.complete("A")
    with pytest.raises(cmmn.IllegalTransitionError, match="only release"):
        case.apply("complete", None)
    case.release()
    assert (case.case_state, case["B"]) == ("completed", "terminated")
    for again in (case.release, lambda: case.apply("reactivate", None), lambda: case.reenter(["A"])):
        with pytest.raises(cmmn.IllegalTransitionError):
            again()


def test_a_gated_case_with_nothing_left_waits_but_its_exit_criterion_ends_it():
    case = Saved(task("A"), gated=True, leave="if withdrawn")
    case.complete("A")
    assert case.case_state == "active"
    case.update({"withdrawn": True})
    assert case.case_state == "terminated"


def test_an_optional_stage_hides_its_required_children_until_it_starts():
    case = Saved(stage("S", stage("T", task("A", required=True)), manual=True), gated=True)
    assert case.undone() == []
    case.apply("start", "S")
    assert [each.item.id for each in case.undone()] == ["A"]


def test_a_discretionary_item_is_planned_while_it_applies():
    case = Saved(task("A"), task("D", offered="total > 100", entry="A.complete"), variables={"total": 1}, gated=True)
    assert (case.plannable(), case["D"]) == ([], "")
    with pytest.raises(cmmn.IllegalTransitionError, match="only when total > 100"):
        case.apply("plan", "D")
    case.complete("A")
    case.update({"total": 101})
    assert [each.id for each in case.plannable()] == ["D"]
    case.apply("plan", "D")
    assert (case.plannable(), case["D"]) == ([], "active")
    case.complete("D")
    case.apply("plan", "D")
    assert case["D"] == "completed available"


def test_an_unplanned_discretionary_item_keeps_its_stage_open():
    case = Saved(stage("S", task("A"), task("D", offered=True), task("Never", offered="false")))
    case.complete("A")
    assert case["S"] == "active"
    case.apply("plan", "D")
    case.complete("D")
    assert case.case_state == "completed"


def test_a_human_task_offers_items_to_its_stage_while_it_is_active():
    case = Saved(stage("S", item("humanTask", "H", task("D", offered=True), manual=True)))
    assert case.plannable() == []
    case.apply("start", "H")
    case.apply("plan", "D")
    case.complete("H")
    assert case.live() == {"S": "active", "D": "active"}
    assert case.model.items["D"].parent == "S"


def test_a_discretionary_fragment_brings_all_its_items():
    case = Saved(item("planFragment", "F", task("A"), task("B", entry="A.complete"), offered=True))
    case.apply("plan", "F")
    assert (case["A"], case["B"]) == ("active", "available")


def test_a_dump_of_another_format_or_model_is_refused():
    case = Saved(task("A"))
    with pytest.raises(ValueError, match="format 0"):
        cmmn.Runtime.load(case.model, case.dump() | {"format": 0})
    with pytest.raises(ValueError, match="'A', which is not in this model"):
        cmmn.Runtime.load(model(task("B")), case.dump())
