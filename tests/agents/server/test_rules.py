from datetime import timedelta

import pytest
import time_machine
from django.http import Http404
from django.utils import timezone

from agents import testing
from agents.protocol.actions import Step
from agents.server import installation, leases, posts, situations
from approvals import signals
from approvals.accounts.roles import Harness
from approvals.activities.manifest import Budget
from approvals.cases.access import ForbiddenTerminalError
from approvals.cases.outputs import Success
from approvals.models import Case
from approvals.services import case_controls, new_cases, sweep
from ledger.models import TrailEntry
from ledger.refusals import ForbiddenError, RefusalError, StaleError
from tests.activities import variants
from tests.activities.parts import code
from tests.activities.variants import Agent, ask, drop, finish, submit, write


def fates(results):
    return [each.fate for each in results]


def expire(case):
    past = timezone.now() - timedelta(seconds=1)
    Case.objects.filter(pk=case.pk).update(leased_until=past, wake_at=past)


def test_six_actions_at_most_and_the_trail_marks_the_rest(agent):
    assert fates(agent.turn(*[drop("identify", 9)] * 8)) == ["applied"] * 6 + ["discarded"] * 2
    recorded = TrailEntry.objects.filter(chain=str(agent.case.pk), kind="action").order_by("seq")
    assert [each.data["fate"] for each in recorded][-3:] == ["applied", "discarded", "discarded"]


def test_a_refused_action_changes_nothing_and_the_earlier_ones_stand(agent):
    half_good = write("identify", "sales.bom_line", {"line_no": 2}, mpn="B")
    half_good["rows"].append({"key": {"line_no": 3}, "patch": {"quantity": "many"}})
    results = agent.turn(write("identify", "sales.bom_line", {"line_no": 1}, mpn="A"), half_good, drop("identify", 1))
    assert fates(results) == ["applied", "refused", "discarded"]
    assert [row["mpn"] for row in agent.drafted("sales.bom_line")] == ["A"]
    assert "many" in str(agent.situation.last_refusal.message)


def test_a_card_closes_the_turn_and_its_answer_wakes_the_case(agent, sales):
    assert fates(agent.turn(ask("identify"), drop("identify", 1))) == ["applied", "discarded"]
    assert agent.case.status == "awaiting"
    with pytest.raises(StaleError):
        agent.claim()
    agent.answer(sales, values={"n": "5"})
    assert (agent.case.status, agent.situation.answer("question").values) == ("running", {"n": 5})


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (finish("identify"), "The inquiry"),
        (finish("collect"), "not yet due"),
        (finish("nowhere"), "no item"),
        ({"kind": "disable", "item": "identify", "reason": "No."}, "required"),
        ({"kind": "start", "item": "identify"}, "ready to start"),
        ({"kind": "plan", "item": "collect"}, "cannot be planned"),
        ({"kind": "tool", "item": "identify", "tool": "list_parts"}, "no tool"),
        (
            {"kind": "judge", "criterion": "count", "verdict": True, "rationale": "Trust me."},
            "not a matter of judgement",
        ),
        ({"kind": "listen", "item": "identify"}, "deadline"),
        ({"kind": "asked", "card": "x"}, "sent in this turn"),
        ({"kind": "human", "item": "identify"}, "basis"),
        ({"kind": "human", "work_order": "acceptance"}, "fails its checks"),
        (ask("identify") | {"basis": []}, "basis"),
        (ask("identify") | {"topic": "acceptance"}, "engine's own"),
        (ask("identify", {"key": "a", "label": "A"}, {"key": "a", "label": "B"}), "twice"),
        (write("identify", "auth.user", {"username": "x"}), "may not write"),
        (write("identify", "crm.company", {"name": "X"}), "entry card"),
        (submit(), "is not done"),
    ],
)
def test_a_broken_rule_is_refused_with_its_cause(agent, action, cause):
    before = agent.case
    assert cause in agent.refused(action).message
    after = agent.case
    assert (after.plan, after.draft.revisions, agent.cards) == (before.plan, {}, [])


def test_a_repeated_post_gets_the_first_reply(agent):
    job = agent.claim()
    assert agent.post(job, ask("identify")) == agent.post(job, ask("identify"))
    assert len(agent.cards) == 1
    with pytest.raises(StaleError):
        agent.post(job, drop("identify", 1))


def test_one_lease_at_a_time_and_an_expired_one_counts_for_nothing(agent):
    job = agent.claim()
    with pytest.raises(StaleError):
        agent.claim()
    expire(agent.case)
    with pytest.raises(StaleError):
        agent.post(job, ask("identify"))
    assert fates(agent.turn(ask("identify"))) == ["applied"]


def test_a_lease_serves_only_its_holder(agent, sales):
    job = agent.claim()
    agent.account = testing.member("other", "agents")
    with pytest.raises(Http404):
        agent.post(job, ask("identify"))
    with pytest.raises(ForbiddenError):
        leases.claim(agent.case.pk, sales)


def test_an_outside_agent_cannot_post_a_tool_result(agent):
    with pytest.raises(ForbiddenError):
        posts.report(agent.claim().id, agent.account, Success(text="Forged."))


def test_only_the_owner_terminates_and_that_revokes_the_lease(agent, sales):
    job = agent.claim()
    for other in (agent.account, testing.member("sales2", "sales")):
        with pytest.raises(ForbiddenTerminalError, match=other.username):
            case_controls.terminate(agent.case.pk, other, "Mine now.")
    assert TrailEntry.objects.filter(chain=str(agent.case.pk), kind="refused").count() == 2
    case_controls.terminate(agent.case.pk, sales, "Withdrawn.")
    assert (agent.case.status, agent.case.released) == ("finished", False)
    with pytest.raises(StaleError):
        agent.post(job, ask("identify"))


def test_the_same_refusal_three_times_blocks_until_the_owner_resumes(agent, sales):
    for line in range(3):
        assert agent.case.status == "running"
        agent.turn(write("identify", "sales.bom_line", {"line_no": line + 1}), finish("identify"))
    assert agent.case.block == "breaker"
    case_controls.resume(agent.case.pk, sales)
    assert agent.case.status == "running"


def test_three_turns_without_progress_block(agent):
    for _ in range(3):
        agent.does(drop("identify", 99))
    assert agent.case.block == "breaker"


@pytest.mark.parametrize("budget", ["turns = 1", "seconds = 0"])
def test_a_spent_budget_blocks_until_the_owner_adds_some(db, sales, budget):
    variants.publish(more=f"[budget]\n{budget}\n")
    driver = testing.CaseDriver.open(sales, "parts")
    if driver.cards:
        driver.answer(sales)
    assert driver.case.block == "budget"
    case_controls.add_budget(driver.case.pk, sales, Budget(turns=10, seconds=60))
    assert driver.run().case.status in ("awaiting", "submitted")


def test_an_open_loop_meets_the_same_rules(agent):
    job = agent.claim()

    def step(step_id, action):
        return posts.take_step(job.id, agent.account, Step(id=step_id, action=action), "")

    assert not step("a", write("identify", "sales.bom_line", {"line_no": 1})).closed
    sent = step("b", ask("identify"))
    assert sent.closed
    assert step("b", ask("identify")).result == sent.result
    assert step("c", drop("identify", 1)).result.fate == "discarded"
    assert fates(agent.post(job, {"kind": "asked", "card": sent.result.card}).results) == ["applied"]
    assert (len(agent.cards), agent.case.status) == (1, "awaiting")


def test_the_sweep_rings_again_for_a_lost_message_or_lease(parts, sales):
    case, rung = new_cases.open_case(sales, "parts"), []

    def listen(case_id, **_):
        rung.append(case_id)

    signals.worker_wanted.connect(listen)
    leases.claim(case.pk, Harness())
    sweep.sweep()
    assert rung == []
    expire(case)
    sweep.sweep()
    sweep.sweep()
    assert rung == [case.pk]
    assert testing.CaseDriver(case).run().card.kind == "entry"


def test_a_case_whose_turns_keep_dying_blocks(parts, sales):
    case = new_cases.open_case(sales, "parts")
    for _ in range(5):
        leases.claim(case.pk, Harness())
        expire(case)
    assert testing.CaseDriver(case).run().case.block == "breaker"


def test_a_server_that_takes_longer_than_a_lease_for_each_job_still_gets_on(parts, sales, settings, monkeypatch):
    build = situations.build
    with time_machine.travel(timezone.now()) as clock:

        def build_slowly(*args, **kwargs):
            clock.shift(settings.LEASE_SECONDS + 1)
            return build(*args, **kwargs)

        monkeypatch.setattr(situations, "build", build_slowly)
        assert testing.CaseDriver.open(sales, "parts").card.kind == "entry"


def test_an_upgrade_that_removes_a_routine_blocks_the_case_and_names_it(parts, sales, monkeypatch):
    case = new_cases.open_case(sales, "parts")
    monkeypatch.delattr(code, "collect")
    installation.lacks.cache_clear()
    case = testing.CaseDriver(case).run().case
    assert case.block == "upgrade"
    assert "code:collect" in str(case.why)


def test_a_case_keeps_the_version_that_it_began_with(agent, sales):
    variants.publish(("Identify the customer", "Find the customer"))
    assert str(agent.situation.items[0].name) == "Identify the customer"
    assert str(Agent(sales).situation.items[0].name) == "Find the customer"


def test_a_job_that_cannot_be_built_spends_no_turn(agent, monkeypatch):
    def refuse(*_args, **_options):
        raise RefusalError("No situation.")

    monkeypatch.setattr(situations, "build", refuse)
    with pytest.raises(StaleError):
        agent.claim()
    assert (agent.case.block, agent.case.turns, agent.case.lease) == ("fatal", 0, None)
