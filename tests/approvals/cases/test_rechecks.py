"""What a case does when the ledger or another case moves on while it waits."""

import pytest

from agents import testing
from approvals.cases import rechecks
from approvals.models import Case
from approvals.services import card_answers, case_controls, reviews, sweep
from ledger import releases
from ledger.crm.models import Company
from ledger.drafts import Row
from ledger.refusals import RefusalError, StaleError
from tests.activities import chains, variants
from tests.activities.variants import BASIS, Agent, ask, submit, write
from tests.approvals.dmn import models
from tests.approvals.web.case.screens import submitted

RECHECK = """
[queries]
companies = "tests.approvals.cases.test_rechecks:companies"

[rechecks.company]
item = "identify"
label = "A company has been added."
when = "companies > 0 and size.inquiry = 0"
"""


def companies(case, facts):
    return Company.objects.count()


def add_company(name="Example Ltd", **values):
    releases.upsert("crm.company", [Row({"name": name}, values)], "test")


def entry(**more):
    values = {"name": "Example Ltd", "domain": "example.com"}
    return {"kind": "entry", "item": "identify", "address": "crm.company", "values": values, "basis": BASIS, **more}


@pytest.fixture
def asking(db, sales):
    variants.publish(more=RECHECK)
    agent = Agent(sales)
    agent.does(ask("identify"))
    return agent


def test_a_stale_card_takes_no_answer_and_its_item_is_done_again(asking, sales):
    card = asking.card
    add_company()
    with pytest.raises(StaleError, match="A company has been added"):
        card_answers.answer(card, sales, {"values": {"n": 1}})
    assert (asking.cards, asking.case.status) == ([], "running")
    assert [each.state for each in asking.situation.items if each.id == "identify"] == ["terminated", "active"]


def test_the_sweep_withdraws_a_stale_card_and_leaves_a_sound_one(asking):
    sweep.sweep()
    assert len(asking.cards) == 1
    add_company()
    sweep.sweep()
    assert asking.cards == []


@pytest.mark.parametrize(
    ("action", "typed"), [(entry(), {"company.name": "Other Ltd"}), (entry(values={"name": "Other Ltd"}, new=True), {})]
)
def test_a_card_for_a_new_record_changes_none_on_file(agent, sales, action, typed):
    add_company("Other Ltd", domain="other.example")
    agent.does(action)
    with pytest.raises(RefusalError, match="already on file") as refusal:
        agent.answer(sales, values=typed | {"company.domain": "example.com"})
    assert (refusal.value.fields.keys(), agent.drafted("crm.company")) == ({"company.name"}, [])


def test_a_record_that_came_meanwhile_is_referred_to_and_keeps_its_values(agent, sales):
    agent.does(entry())
    add_company(domain="example.com", code="C7")
    assert agent.answer(sales).drafted("crm.company")[0]["code"] == "C7"


def test_a_card_that_was_drawn_for_a_record_changes_it(agent, sales):
    add_company(domain="old.example")
    agent.does(entry())
    assert agent.answer(sales).drafted("crm.company")[0]["domain"] == "example.com"


def test_a_record_taken_from_another_case_makes_its_author_a_preparer(agent, sales):
    other = Agent(testing.member("sales2", "sales"))
    copy = {"kind": "write", "item": "identify", "address": "crm.company", "from_case": agent.case.number}
    assert "Nobody has entered" in other.refused(copy).message
    agent.does(entry())
    agent.answer(sales)
    other.does(copy)
    assert other.drafted("crm.company")[0]["domain"] == "example.com"
    assert sales.pk in other.case.preparers


def test_two_people_who_accept_the_same_card_both_count(db, sales):
    variants.publish(('teams = ["sales"]', 'teams = ["sales"]\npeople = 2'))
    second, third = testing.member("sales2", "sales"), testing.member("sales3", "sales")
    agent = Agent(sales).reach("settle")
    agent.does(submit())
    card = agent.card
    accept = {"verdict": "accept", "digest": card.content.digest}
    card_answers.answer(card, sales, accept)
    with pytest.raises(StaleError):
        card_answers.answer(card, sales, accept)
    card_answers.answer(card, second, accept)
    assert agent.case.released
    with pytest.raises(StaleError):
        card_answers.answer(card, third, accept)


def test_a_refused_release_goes_back_to_the_preparer_and_leaves_no_card(agent, sales):
    agent.reach("settle").does(submit())
    Company.objects.update(name="Renamed Ltd")
    with pytest.raises(StaleError, match="gone back"):
        agent.answer(sales)
    assert (agent.cards, agent.case.status) == ([], Case.Status.RUNNING)
    assert agent.situation.last_refusal.code == "dangling"
    agent.does(write("settle", "sales.inquiry", {}, company="Renamed Ltd"), submit())
    assert agent.answer(sales).case.released


@pytest.mark.parametrize(("before", "after"), [(2, 1), (3, 2), (2, 3)])
def test_an_acceptance_stands_when_the_books_change_how_many_people_the_rule_asks_for(db, sales, before, after):
    ann, *others = (testing.member(name, "approvers") for name in ("ann", "bob", "cat"))
    rule = models.literal(f"if companies = 0 then {before} else {after}")
    chains.publish(
        "job",
        acceptance='{ teams = ["approvers"], decision = "People" }',
        more=RECHECK.partition("[rechecks")[0],
        people=models.model(models.input_data("companies"), models.decision("People", rule, ["companies"])).decode(),
    )
    job = chains.submit(testing.CaseDriver.open(sales, "job"), sales).answer(ann)
    add_company()
    if after > 1:
        with pytest.raises(StaleError, match="The approval chain has changed"):
            job.answer(others[0])
    assert job.card.content.accepted_by == ["ann"]
    for each in others[: max(1, after - 1)]:
        job.answer(each)
    assert job.case.released


def test_a_submitted_case_that_fails_offers_no_card_until_it_goes_on(parts, sales, monkeypatch):
    def fail(work):
        raise RefusalError("It cannot go on.")

    driver = submitted(sales)
    with monkeypatch.context() as patch:
        patch.setattr(rechecks, "redo_stale", fail)
        reviews.review([driver.case.pk])
    assert (driver.case.block, driver.cards) == ("fatal", [])
    case_controls.resume(driver.case.pk, sales)
    assert driver.run().card.kind == "acceptance"
