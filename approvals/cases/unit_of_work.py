"""The one path by which a case changes: lock it, change it, settle it, and append to its trail, in one transaction."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from approvals import logs, signals
from approvals.accounts.roles import Actor
from approvals.cases.casework import Casework
from approvals.cases.engine import settle
from approvals.cases.roster import has_absence
from approvals.cases.trail_entries import Refused
from approvals.cases.working_days import has_holidays
from approvals.models import Case, CaseMessage
from ledger import drafts
from ledger.db import bulk
from ledger.db.statements import statement
from ledger.refusals import RefusalError, StaleError
from ledger.releases import trail

# How long a message to the workers may go unanswered before the sweep sends another.
RING_AGAIN_AFTER = timedelta(seconds=10)


def changing(case_id: UUID | str, actor: Actor) -> AbstractContextManager[Casework]:
    return changing_locked(partial(_lock, UUID(str(case_id))), actor)


@contextmanager
def changing_locked(lock: Callable[[], Case], actor: Actor) -> Iterator[Casework]:
    """As `changing`, for a caller whose own query locks the case and its draft, in that order, and joins its owner."""
    refusal: RefusalError | None = None
    with ExitStack() as logging, transaction.atomic():
        work = Casework(_with_present_owner(lock()), actor)
        logging.enter_context(logs.about(work.case.pk))
        before = work.snapshot()
        with drafts.holding(work.case.draft):
            try:
                yield work
            except StaleError:
                raise
            except RefusalError as refused:
                refusal = refused
                transaction.set_rollback(True)
            else:
                settle(work)
                save(work, before)
    if refusal:
        # In a change of its own, so that the many changes that succeed need no savepoint.
        with changing(work.case.pk, actor) as noting:
            noting.record(Refused(code=refusal.code, message=refusal.message))
            noting.settled = True
    if refusal := refusal or work.late_refusal:
        raise refusal


def save(work: Casework, before: dict[str, Any]) -> None:
    case = work.case
    _call_worker(work)
    if work.entries:
        case.changed_at = work.now
        head = trail.Head(*case.trail_head) if case.trail_head else None
        case.trail_head = trail.append(str(case.pk), work.entries, head=head)
    if changed := [name for name, value in work.snapshot().items() if value != before[name]]:
        bulk.update(case, changed)
    if work.entries:
        signals.recorded.send(Case, case=case, entries=work.entries)


def _lock(case_id: UUID) -> Case:
    if not (found := _locked(case_id)):
        raise Case.DoesNotExist(f"There is no case {case_id}.")
    return found[0]


@statement
def _locked(case_id: UUID) -> QuerySet[Case]:
    cases = Case.objects.select_for_update(no_key=True, of=("self", "draft"))
    known = {"owner_has_absence": has_absence("owner"), "has_holidays": has_holidays()}
    return cases.select_related("draft", "owner").annotate(**known).filter(pk=case_id)


def _with_present_owner(case: Case) -> Case:
    """After waiting for a lock, PostgreSQL reads only the locked rows again, and so misses a new owner's."""
    if case.owner_id and case.owner is None:
        case.owner = User.objects.get(pk=case.owner_id)
    return case


def _call_worker(work: Casework) -> None:
    case = work.case
    running = case.status == Case.Status.RUNNING
    reading = any(each.status == CaseMessage.Status.READING for each in work.messages)
    if not (reading or (running and (case.driver == Case.Driver.WORKER or any(call.due for call in work.calls)))):
        case.wake_at = None
    elif work.leased:
        case.wake_at = case.leased_until
    else:
        case.wake_at = work.now + RING_AGAIN_AFTER
        # Robust: with the broker down the change still stands, and the sweep rings again.
        transaction.on_commit(partial(signals.worker_wanted.send_robust, Case, case_id=case.pk))
