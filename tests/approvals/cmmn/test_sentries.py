from datetime import UTC, datetime
from decimal import Decimal

import pytest

from approvals import cmmn
from tests.approvals.cmmn.drawing import Saved, listener, milestone, model, stage, task


def test_parts_are_anded_and_remembered_and_criteria_are_ored():
    case = Saved(
        task("A", name="Read"),
        task("B", name="Check"),
        task("Both", entry="A.complete & B.complete & if total > 1"),
        task("Either", entry=["A.complete", "B.complete"]),
    )
    case.complete("A")
    assert (case["Both"], case["Either"]) == ("available", "active")
    assert case.waits_for(case.latest("Both")) == (
        cmmn.Awaited("Check", "complete", ""),
        cmmn.Awaited("", "", "total > 1"),
    )
    case.complete("B")
    case.update({"total": 2})
    assert (case["Both"], case["Either"]) == ("active", "active")
    assert case.waits_for(case.latest("Both")) == ()


@pytest.mark.parametrize(
    ("condition", "value", "state"),
    [("x", None, "available"), ("x", "true", "available"), ("${x}", "true", "active"), ("#{x > 1}", 2, "active")],
)
def test_only_true_satisfies_a_condition(condition, value, state):
    assert Saved(task("A", entry=f"if {condition}"), variables={"x": value})["A"] == state


def test_variables_are_copied_exactly_and_read_only():
    lines = [Decimal("0.10")]
    runtime = cmmn.Runtime.start(model(task("A")), {"lines": lines})
    lines.clear()
    runtime.update({"other": True})
    assert runtime.variables == {"lines": [Decimal("0.10")], "other": True}
    with pytest.raises(TypeError):
        runtime.variables["other"] = False


def test_conditions_read_the_clock_that_is_passed_in():
    case = Saved(task("A", entry='if today() > date("2026-01-31")'), now=datetime(2026, 1, 31, tzinfo=UTC))
    before = case.dump()
    case.runtime.now = datetime(2026, 2, 1, tzinfo=UTC)
    assert case.dump() == before
    case.update({})
    assert case["A"] == "active"


@pytest.mark.parametrize("leave", ["A.complete", "B.start"])
def test_exit_goes_before_entry(leave):
    runtime = cmmn.Runtime.start(
        model(task("A"), task("B", entry="A.complete"), task("C", entry="A.complete", leave=leave)), {}
    )
    runtime.apply("complete", "A")
    assert [each.name for each in runtime.take_transitions() if each.item == "C"] == ["create", "exit"]


def test_ending_a_stage_exits_its_subtree_which_is_not_terminate():
    case = Saved(
        listener("Stop"),
        stage("S", stage("T", task("A")), leave="Stop.occur"),
        task("OnExit", entry="A.exit"),
        task("OnTerminate", entry="A.terminate"),
    )
    case.apply("occur", "Stop")
    assert case.live() == {"OnExit": "active", "OnTerminate": "available"}


@pytest.mark.parametrize(("fired", "state"), [("late", "active"), ("withdrawn", "available")])
def test_an_on_part_may_name_the_exit_criterion(fired, state):
    case = Saved(
        '<planItem id="A" definitionRef="t"><exitCriterion id="x1" sentryRef="s1"/><exitCriterion sentryRef="s2"/>'
        '</planItem><planItem id="B" definitionRef="t"><entryCriterion sentryRef="s3"/></planItem><task id="t"/>'
        '<sentry id="s1"><ifPart><condition>late</condition></ifPart></sentry>'
        '<sentry id="s2"><ifPart><condition>withdrawn</condition></ifPart></sentry>'
        '<sentry id="s3"><planItemOnPart sourceRef="A" exitCriterionRef="x1"/></sentry>'
    )
    case.update({fired: True})
    assert (case["A"], case["B"]) == ("terminated", state)


def test_an_event_before_its_stage_starts_is_kept():
    case = Saved(task("A"), task("B"), stage("S", stage("T", task("C", entry="A.complete")), entry="B.complete"))
    case.complete("A", "B")
    assert case["C"] == "active"


def test_case_file_events_go_by_name_or_id():
    case = Saved(task("A", entry="@quote.create & @folder.addChild"), task("B", entry="@quote.update", repeat=True))
    assert case.model.case_file_items == {"folder": "Folder", "quote": "Quote"}
    case.file_event("Quote", "create")
    case.file_event("unknown", "addChild")
    assert case.waits_for(case.latest("A")) == (cmmn.Awaited("Folder", "addChild", ""),)
    for name, event in (("folder", "addChild"), ("quote", "update"), ("quote", "update")):
        case.file_event(name, event)
    assert (case["A"], case["B"]) == ("active", "active active")
    with pytest.raises(ValueError, match="'changed' is not one of"):
        case.file_event("quote", "changed")


def test_camunda_s_variable_on_parts():
    case = Saved(
        '<planItem id="A" definitionRef="t"><entryCriterion sentryRef="s"/></planItem><task id="t"/>'
        '<sentry id="s"><extensionElements><variableOnPart xmlns="http://camunda.org/schema/1.0/cmmn" '
        'variableName="x"><variableEvent>update</variableEvent></variableOnPart></extensionElements></sentry>'
    )
    for value, state in ((1, "available"), (1, "available"), (2, "active")):
        case.update({"x": value})
        assert case["A"] == state


def test_without_criteria_an_item_repeats_when_it_completes_or_terminates():
    case = Saved(task("A", repeat="more"), variables={"more": True})
    case.complete("A")
    case.apply("terminate", "A")
    case.update({"more": False})
    case.complete("A")
    assert (case["A"], case.case_state) == ("completed terminated completed", "completed")


def test_an_exit_does_not_repeat():
    case = Saved(task("A", repeat=True, leave="B.complete"), task("B"))
    case.complete("B")
    assert case["A"] == "terminated"


def test_with_criteria_an_item_repeats_each_time_one_fires_while_its_rule_holds():
    case = Saved(listener("L", repeat=True), milestone("M", entry="L.occur", repeat="more"))
    for more, count in ((False, 1), (True, 2), (False, 2), (True, 3)):
        case.update({"more": more})
        case.apply("occur", "L")
        assert case.states()["M"] == ["completed"] * count


def test_parallel_instances_of_a_stage_do_not_hear_each_other():
    inside = task("A"), task("B", entry="A.complete"), task("C", leave="A.complete")
    case = Saved(listener("L", repeat=True), stage("S", *inside, entry="L.occur", repeat=True))
    case.apply("occur", "L")
    case.apply("occur", "L")
    case.apply("complete", "A", instance=case.latest("A"))
    assert (case["A"], case["B"], case["C"]) == ("active completed", "available active", "active terminated")
    with pytest.raises(cmmn.IllegalTransitionError, match="no instance 999"):
        case.apply("complete", "A", instance=999)


@pytest.mark.parametrize(
    "loop",
    [
        [task("A", isBlocking="false", repeat="go", manual="not(go)")],
        [stage("A", milestone("M", entry="if go"), repeat=True)],
        [milestone("A", entry=["if go", "B.occur"], repeat=True), milestone("B", entry="A.occur", repeat=True)],
    ],
    ids=["task", "stage", "pair"],
)
def test_endless_repetition_is_refused_and_rolled_back(loop):
    runtime = cmmn.Runtime.start(model(*loop), {"go": False})
    runtime.take_transitions()
    before = runtime.dump()

    def set_off():
        runtime.update({"go": True})
        runtime.apply("start", "A")

    with pytest.raises(cmmn.RunawayError, match=r"'A' \(line \d+\) repeats without end"):
        set_off()
    assert runtime.dump()["instances"] == before["instances"]
    assert runtime.take_transitions() == []


def test_many_instances_ending_at_once_are_no_runaway(monkeypatch):
    monkeypatch.setattr("approvals.cmmn.agenda.SPARE_INSTANCES", 2)
    runtime = cmmn.Runtime.start(model(task("A", entry="@quote.create", repeat=True)), {}, gated=True)
    for _ in range(30):
        runtime.file_event("quote", "create")
    runtime.release()
    assert runtime.states() == {"A": ["terminated"] * 30}


def test_a_condition_is_read_afresh_when_data_or_the_clock_changes():
    rule = 'wanted and today() > date("2026-01-31")'
    runtime = cmmn.Runtime.start(
        model(task("D", offered=rule)), {"wanted": True}, gated=True, now=datetime(2026, 1, 1, tzinfo=UTC)
    )
    assert runtime.plannable() == []
    runtime.now = datetime(2026, 2, 1, tzinfo=UTC)
    assert [each.id for each in runtime.plannable()] == ["D"]
    runtime.update({"wanted": False})
    assert runtime.plannable() == []
