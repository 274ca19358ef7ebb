"""The periodic pass over due timers, overdue cards, lost messages and expired leases."""

import logging

from django.utils import timezone

from approvals import signals
from approvals.accounts.roles import Harness
from approvals.cases import due_times, events
from approvals.cases.unit_of_work import RING_AGAIN_AFTER, changing
from approvals.models import Card, Case, Wait
from approvals.services import assignments

logger = logging.getLogger(__name__)
_BATCH = 500
_CHASED_AT_ONCE = 50


def sweep() -> None:
    """One pass. Any number may run at once."""
    _fire_timers()
    _chase_cards()
    _ring_again()
    signals.sweeping.send_robust(None)


def _fire_timers() -> None:
    for case_id in set(Wait.objects.filter(due_at__lte=timezone.now()).values_list("case", flat=True)[:_BATCH]):
        try:
            with changing(case_id, Harness()) as work:
                events.fire_due(work)
        except Exception:
            # One case must not hold up the timers of all others.
            logger.exception("The timers of case %s could not be fired", case_id)


def _chase_cards() -> None:
    late = Card.objects.filter(status=Card.Status.OPEN, chase_at__lte=timezone.now()).order_by("chase_at")
    for case_id in set(late.values_list("case", flat=True)[:_CHASED_AT_ONCE]):
        try:
            with changing(case_id, Harness()) as work:
                for card in work.open_cards:
                    if card.chase_at and card.chase_at <= work.now:
                        due_times.chase(work, card, assignments.route_of(work, card))
        except Exception:
            # One case must not hold up the reminders of all others.
            logger.exception("The overdue cards of case %s could not be chased", case_id)


def _ring_again() -> None:
    now = timezone.now()
    overdue = Case.objects.filter(wake_at__lte=now)
    for case_id in list(overdue.order_by("wake_at").values_list("pk", flat=True)[:_BATCH]):
        if overdue.filter(pk=case_id).update(wake_at=now + RING_AGAIN_AFTER):
            signals.worker_wanted.send_robust(Case, case_id=case_id)


def forget_rings() -> None:
    """Have the next pass ring for every case that needs a worker, however lately it was rung for or leased."""
    Case.objects.exclude(wake_at=None).update(wake_at=timezone.now())
