"""A late card is reminded of once, and then goes up."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest
import time_machine
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from agents.testing import CaseDriver
from approvals.integrations.mail import background_jobs, notices
from approvals.services import assignments, staff_changes, sweep
from tests.approvals.chains.company import RULE, away, entries, named, person, publish, sees, whose_inbox
from tests.approvals.web.case.screens import submitted

pytestmark = pytest.mark.django_db
THURSDAY = datetime(2031, 1, 2, 10, tzinfo=UTC)


@pytest.fixture
def on(settings, monkeypatch):
    """Go to noon of a day in January, sweep twice, and send the mail."""
    settings.SMTP_CONFIGURED, settings.TIME_ZONE = True, "UTC"
    monkeypatch.setattr(background_jobs, "_start", lambda *_: background_jobs._telling.release())
    with time_machine.travel(THURSDAY) as clock:

        def go(day):
            clock.move_to(THURSDAY.replace(day=day, hour=11) + timedelta(minutes=day))
            for user in User.objects.all():
                User.objects.filter(pk=user.pk).update(email=f"{user}@example.com")
            sweep.sweep(), sweep.sweep()
            notices.send_due()

        yield go


def told(mailoutbox):
    return [(mail.to[0].partition("@")[0], mail.subject.removeprefix("Countersign: ")) for mail in mailoutbox]


def test_one_reminder_then_the_manager_then_the_admins(on, sales, admin_user, mailoutbox):
    publish(named("anna"), RULE)
    boss, _ = person("boss"), person("approver", "approvers")
    anna = person("anna", manager=person("too_low", limit=1, manager=boss))
    driver = submitted(sales)
    assert driver.card.due_at.date().isoformat() == "2031-01-07"
    on(6), on(7), on(9)
    assignments.snooze(driver.card, anna, timezone.now() + timedelta(days=30))
    on(10)
    assert (whose_inbox(driver), driver.card.is_overdue) == (["boss"], False)
    on(15), on(20), on(31)
    assert told(mailoutbox) == [
        ("anna", "1 card waits for you"),
        ("anna", "1 card waits for you, 1 overdue"),
        ("boss", "1 card waits for you"),
        ("boss", "1 card waits for you, 1 overdue"),
        ("admin", "1 case needs your attention"),
    ]
    assert [each.data["step"] for each in entries(driver, "chased")] == ["reminded", "reminded", "stalled"]
    top = person("top")
    person("boss", manager=top)
    staff_changes.review()
    assert whose_inbox(driver.answer(top)) == ["approver"]


@pytest.mark.django_db(transaction=True)
def test_sweeps_that_run_together_remind_once(parts, sales):
    driver, start = CaseDriver.open(sales, "parts"), Barrier(3)
    driver.case.cards.update(chase_at=timezone.now())

    def run(_):
        with closing(connection):
            start.wait()
            sweep.sweep()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(run, range(3)))
    assert [each.data["step"] for each in entries(driver, "chased")] == ["reminded"]


def test_a_teams_card_goes_to_a_manager_and_the_team_can_take_it_back(on, sales):
    publish()
    boss = person("boss")
    approver, driver = person("approver", "approvers", manager=boss), submitted(sales)
    on(7), on(10)
    assert whose_inbox(driver) == ["boss"]
    assignments.assign_card(driver.card, approver, approver, holder="boss")
    assert (whose_inbox(driver), sees(boss, driver)) == (["approver"], False)


def test_escalation_can_be_turned_off_and_a_snoozed_question_waits(on, sales):
    publish(named("anna"), more="escalate_days = 0")
    person("anna", manager=person("boss"))
    accepting, asking = submitted(sales), CaseDriver.open(sales, "parts", {"company": "Other Ltd"})
    assignments.snooze(asking.card, sales, THURSDAY.replace(day=30))
    on(7), on(20)
    assert (whose_inbox(accepting), entries(asking, "chased")) == (["anna"], [])


def test_someone_who_is_away_gets_no_mail(on, sales, mailoutbox):
    publish()
    away(person("anna", "approvers"), person("deputy")), person("ben", "approvers")
    submitted(sales)
    on(3)
    assert told(mailoutbox) == [("ben", "1 card waits for you")]


def test_holidays_count_neither_for_new_cards_nor_for_those_that_wait(
    on, sales, client, admin_user, django_capture_on_commit_callbacks
):
    def listed(first, last=""):
        client.force_login(admin_user)
        with django_capture_on_commit_callbacks(execute=True):
            return client.post("/admin/approvals/holiday/add/", {"name": "Off", "first_day": first, "last_day": last})

    publish(named("anna"))
    person("anna", manager=person("boss")), person("approver", "approvers")
    early = submitted(sales)
    assert "Check the year" in listed("2031-01-06", "2032-01-06").text
    assert "cannot be before" in listed("2031-01-06", "2031-01-05").text
    listed("2031-01-06")
    assert [each.card.due_at.day for each in (early, CaseDriver.open(sales, "parts"))] == [8, 8]
    on(7)
    assert not early.card.is_overdue
    on(8)
    listed("2031-01-09", "2031-01-14")
    on(16)
    assert (whose_inbox(early), early.card.is_overdue) == (["anna"], True)
    on(17)
    assert whose_inbox(early) == ["boss"]
