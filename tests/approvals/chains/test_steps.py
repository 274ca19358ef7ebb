"""Who a chain asks, in which order, and what happens when nobody can approve."""

import pytest
from django.contrib.auth.models import User

from agents.authoring.faults import PublishError
from approvals.activities.acceptance_spec import Chain, ChainStep
from approvals.audit import replay
from approvals.cases import held_up
from approvals.integrations.mail import notices
from approvals.models import Case, Position
from approvals.services import assignments, chain_edits, staff_changes
from ledger.messages import render
from ledger.refusals import ForbiddenError, RefusalError, StaleError
from tests.activities import variants
from tests.approvals.api.callers import Caller
from tests.approvals.chains.company import MANAGER, RULE, named, person, publish, sees, whose_inbox
from tests.approvals.web.case.screens import Screen, submitted

pytestmark = pytest.mark.django_db


def test_each_step_has_the_card_in_turn_and_the_card_says_why():
    publish(MANAGER, RULE, named("cfo", ", from_amount = 3000"))
    boss, cfo, approver, stranger = person("boss"), person("cfo"), person("approver", "approvers"), person("stranger")
    clerk = person("clerk", "sales", manager=boss)
    assert len(submitted(clerk, lines=2, company="Small Ltd").card.content.policy.seats) == 2

    driver = submitted(clerk, lines=3)
    assert (whose_inbox(driver), sees(cfo, driver), sees(stranger, driver)) == (["boss"], True, False)
    with pytest.raises(ForbiddenError):
        driver.answer(cfo)
    with pytest.raises(RefusalError, match="cannot be handed over"):
        assignments.assign_card(driver.card, boss, approver)
    driver = driver.answer(boss)
    chain = Caller(cfo).get(f"cards/{driver.card.pk}/")["chain"]
    assert [(link["state"], link["person"], link["why"]) for link in chain] == [
        ("accepted", "boss", ["Manager of clerk, who opened the case"]),
        ("current", None, ["Team approvers accepts this kind of case"]),
        ("waiting", "cfo", ["Named in the approval chain"]),
    ]
    assert whose_inbox(driver) == ["approver"]
    screen = Screen.of(cfo, driver.answer(approver))
    assert "boss has accepted Manager of clerk, who opened the case" in screen.text("cards")
    screen.press("Accept and release")
    assert driver.case.released
    assert replay.matches(driver.case)


@pytest.mark.parametrize(("lines", "asked"), [(1, ["anna"]), (5, ["anna", "ben"]), (6, ["anna", "cfo"])])
def test_above_a_limit_the_nearest_manager_who_covers_it_accepts_too(sales, lines, asked):
    publish(named("anna"))
    person("anna", limit=1000, manager=person("ben", limit=5000, manager=person("cfo")))
    assert [seat.person for seat in submitted(sales, lines=lines).card.content.policy.chain] == asked


def test_two_people_with_one_manager_need_that_manager_once(sales):
    publish(named("anna"), named("ben"))
    boss = person("boss")
    person("anna", limit=0, manager=boss), person("ben", limit=0, manager=boss)
    chain = submitted(sales).card.content.policy.chain
    assert [(seat.person, len(seat.why)) for seat in chain] == [("anna", 1), ("ben", 1), ("boss", 2)]


def test_a_teams_card_passes_over_low_limits_and_then_goes_up(sales):
    publish()
    boss = person("boss")
    junior, _ = person("junior", "approvers", limit=1000, manager=boss), person("senior", "approvers", limit=3000)
    driver = submitted(sales, lines=3)
    assert whose_inbox(driver) == ["senior"]
    with pytest.raises(ForbiddenError, match="above your limit"):
        driver.answer(junior)

    # No review has run since, so only the check at the answer can stop it.
    Position.objects.filter(person__username="senior").update(limit=2999)
    with pytest.raises(StaleError):
        driver.answer(User.objects.get(username="senior"))
    assert whose_inbox(driver) == ["boss"]
    assert driver.answer(boss).case.released


def test_someone_whom_a_later_step_needs_cannot_take_an_earlier_one(sales):
    publish(RULE, named("cfo"))
    cfo, approver = person("cfo", "approvers"), person("approver", "approvers")
    driver = submitted(sales)
    assert whose_inbox(driver) == ["approver"]
    assert driver.answer(approver).answer(cfo).case.released


def test_a_named_preparer_is_replaced_by_their_manager():
    publish(named("clerk"))
    driver = submitted(person("clerk", "sales", manager=person("boss")))
    assert whose_inbox(driver) == ["boss"]


def test_a_new_manager_replaces_the_old_ones_acceptance_and_no_other():
    publish(RULE, MANAGER, named("cfo"))
    old, new, cfo, approver = person("old"), person("new"), person("cfo"), person("approver", "approvers")
    driver = submitted(person("clerk", "sales", manager=old)).answer(approver).answer(old)
    person("clerk", manager=new)
    with pytest.raises(StaleError, match="chain has changed"):
        driver.answer(cfo)
    assert (driver.card.content.accepted_by, whose_inbox(driver), sees(old, driver)) == (["approver"], ["new"], False)
    assert driver.answer(new).answer(cfo).case.released


def _leave(name):
    User.objects.filter(username=name).update(is_active=False)


def test_a_leavers_step_goes_to_their_manager_unless_they_have_accepted(sales):
    publish(named("anna"), named("ben"), named("cfo"))
    anna, cfo = person("anna", manager=person("upper")), person("cfo")
    person("ben", manager=(boss := person("boss")))
    driver = submitted(sales).answer(anna)
    _leave("anna"), _leave("ben")
    staff_changes.review()
    assert (whose_inbox(driver), driver.card.content.accepted_by) == (["boss"], ["anna"])
    assert "In place of ben, who has no active account" in Screen.of(boss, driver).text("cards")
    assert driver.answer(boss).answer(cfo).case.released


@pytest.mark.parametrize(
    ("step", "cause", "reason", "mend"),
    [
        (RULE, lambda: None, "too few people", lambda: person("new", "approvers")),
        (RULE, lambda: person("clerk", "approvers"), "too few people", lambda: person("new", "approvers")),
        (RULE, lambda: person("new", "approvers", limit=1), "limit that covers", lambda: person("new")),
        (MANAGER, lambda: None, "has no manager", lambda: person("clerk", manager=person("new"))),
        (named("new"), lambda: None, "no active account", lambda: person("new")),
        (named("new"), lambda: person("new", limit=1), "above the limit of new", lambda: person("new", limit=3000)),
        (named("clerk"), lambda: None, "prepared this", lambda: person("clerk", manager=person("new"))),
    ],
)
def test_the_admin_is_told_once_before_anyone_accepts_and_mending_frees_the_case(
    admin_user, settings, mailoutbox, django_capture_on_commit_callbacks, step, cause, reason, mend
):
    settings.SMTP_CONFIGURED = True
    publish(named("first"), step)
    first, clerk = person("first"), person("clerk", "sales")
    cause()
    driver = submitted(clerk)
    staff_changes.review()
    notices.send_due()
    assert (driver.case.block, driver.cards) == ("approvers", [])
    assert [reason in str(each.why) for each in held_up.cases()] == [True]
    assert [(mail.to, mail.body.count(reason)) for mail in mailoutbox] == [([admin_user.email], 1)]
    with django_capture_on_commit_callbacks(execute=True):
        mend()
    assert driver.answer(first).answer(User.objects.get(username="new")).case.released


def test_a_later_approver_who_leaves_is_noticed_and_a_changed_chain_frees_the_case(
    sales, django_capture_on_commit_callbacks
):
    publish(RULE, named("second"), named("cfo"))
    approver, second, _, heir = (
        person("approver", "approvers"),
        person("second"),
        person("cfo"),
        person("heir", "board"),
    )
    driver = submitted(sales).answer(approver)
    _leave("cfo")
    staff_changes.review()
    assert driver.case.block == "approvers"
    steps = [ChainStep(who="rule"), ChainStep(who="person", name="second"), ChainStep(who="team", name="board")]
    with django_capture_on_commit_callbacks(execute=True):
        chain_edits.publish("parts", Chain(steps=steps), based_on=1, publisher="admin")
    assert (driver.card.content.accepted_by, sees(heir, driver)) == (["approver"], True)
    assert driver.answer(second).answer(heir).case.released


def test_a_submission_as_the_first_release_stored_it_goes_on(sales):
    variants.publish(('teams = ["sales"]', 'teams = ["approvers"]\npeople = 2'))
    first, second = person("first", "approvers"), person("second", "approvers")
    driver = submitted(sales).answer(first)
    stored = driver.case.submission
    shown = {name: value for name, value in stored["shown"].items() if name != "approvals"}
    shown["policy"] = {"seats": ["approvers"] * 2, "separation": False}
    Case.objects.update(submission={"shown": shown, "draft_digest": stored["draft_digest"], "accepted": [first.pk]})
    driver.case.cards.filter(status="open").update(body=shown)
    assert whose_inbox(driver) == ["second"]
    assert driver.answer(second).case.released


@pytest.mark.parametrize("step", ['{ who = "role", name = "unknown" }', '{ who = "team" }'])
def test_publishing_refuses_a_faulty_step(step):
    with pytest.raises(PublishError, match=r"unknown|take a `name`"):
        publish(step)


def test_a_blocked_case_counts_only_the_seats_of_the_team_that_is_short(sales):
    publish(RULE, named("cfo"), people=2)
    person("cfo"), person("approver", "approvers")
    assert "needs 2 more from team approvers" in render(submitted(sales).case.why)
