"""Granting leases, and knowing who holds one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from agents.protocol.jobs import Call, Job
from agents.server import installation, preloads, situations
from agents.server.turns.models import Lease
from approvals.accounts.roles import Actor, Harness, is_agent
from approvals.cases import budgets, calls, engine, message_queue, messages, status
from approvals.cases.casework import Casework
from approvals.cases.roster import has_absence
from approvals.cases.unit_of_work import changing, changing_locked
from approvals.cases.working_days import has_holidays
from approvals.models import Case, ToolCall
from ledger.db import bulk
from ledger.db.statements import statement
from ledger.messages import msg
from ledger.refusals import ForbiddenError, RefusalError, StaleError

_MOST_LAPSES = 5


class Grant(NamedTuple):
    lease: Lease
    job: Job


def claim(case_id: UUID, actor: Actor) -> Job:
    """The harness gets a worker's turns and every tool call. An outside agent gets the turns of an external case."""
    with changing(case_id, actor) as work:
        if not (isinstance(actor, Harness) or (is_agent(actor) and work.case.driver == Case.Driver.EXTERNAL)):
            raise ForbiddenError(msg("Only an agent's account takes turns, and only in a case with an outside driver."))
        if work.leased:
            raise StaleError(msg("Another turn holds this case. Try again when it has ended."), code="leased")
        # Whatever last changed the case also settled it.
        work.settled = True
        if granted := grant(work):
            store([granted.lease])
    if granted is None:
        raise StaleError(msg("The case has no turn to take now. Its status is %(status)s.", status=work.case.status))
    return granted.job


def grant(work: Casework) -> Grant | None:
    """Lease the next job, if the case has one for this actor. The caller must `store` the lease."""
    case, harness = work.case, isinstance(work.actor, Harness)
    if messages.having(work, messages.Status.READING):
        return _grant_message(work) if harness else None
    if case.status != Case.Status.RUNNING or not _fit_to_run(work):
        return None
    call = calls.next_due(work) if harness else None
    engine.settle(work)
    if call is None:
        others_turn = harness != (case.driver == Case.Driver.WORKER)
        if case.status != Case.Status.RUNNING or others_turn or any(each.due for each in work.calls):
            return None
        if spent := budgets.exhausted(case):
            status.block(work, Case.Block.BUDGET, spent)
            return None
    try:
        return _hand_out(work, _lease(work, call, is_turn=call is None))
    except RefusalError as refusal:
        status.block(work, Case.Block.FATAL, refusal.message)
        return None


def _grant_message(work: Casework) -> Grant | None:
    """A message is read whatever the case's status, and takes none of its turns."""
    lease = _lease(work, None, is_turn=False)
    message = messages.having(work, messages.Status.READING)[0]
    try:
        message_queue.start_reading(message, lease.pk)
        return _hand_out(work, lease)
    except RefusalError as refusal:
        status.revoke_lease(work)
        messages.conclude(work, message, left=refusal.message)
        engine.settle(work)
        return grant(work)


def _hand_out(work: Casework, lease: Lease) -> Grant:
    """Building the job may be refused, so the case changes only after that."""
    job = job_of(work, lease, until=work.now)
    # From now, and not from when the change began: a slow one would hand out a lease that is already over.
    job = job.model_copy(update={"expires_at": timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)})
    work.case.turns, work.case.lease, work.case.leased_until = lease.number, lease.pk, job.expires_at
    return Grant(lease, job)


def store(leases: list[Lease]) -> None:
    """New and changed ones alike, in one statement."""
    bulk.upsert(Lease, leases)


def job_of(work: Casework, lease: Lease, until: datetime) -> Job:
    call = calls.find(work, str(lease.call_id)) if lease.call_id else None
    return Job(
        id=str(lease.pk),
        expires_at=until,
        situation=situations.build(work, turn=lease.number),
        call=_call(work, call) if call else None,
        message=next((str(each.pk) for each in work.messages if each.lease == lease.pk), None),
    )


@contextmanager
def holding(lease_id: UUID, actor: Actor) -> Iterator[tuple[Casework, Lease]]:
    """Lock the case of one of this actor's leases. The lease may be over: see `require_live`."""
    locked: list[Lease] = []

    def lock() -> Case:
        locked.extend(_locked(UUID(str(lease_id)), actor.username))
        if not locked:
            raise Http404
        vars(locked[0].case).update({name: vars(locked[0])[name] for name in ("owner_has_absence", "has_holidays")})
        return locked[0].case

    with changing_locked(lock, actor) as work:
        yield work, locked[0]


def held(lease_id: UUID, actor: Actor) -> Lease:
    """One of this actor's leases, which may be over."""
    if not (found := _held(UUID(str(lease_id)), actor.username)):
        raise Http404
    return found[0]


def live(lease_id: UUID, actor: Actor) -> Lease:
    """For reading under a lease, which takes no lock."""
    lease = held(lease_id, actor)
    require_live(lease.case, lease)
    return lease


def require_live(case: Case, lease: Lease) -> None:
    if case.lease != lease.pk or case.leased_until is None or case.leased_until <= timezone.now():
        raise StaleError(msg("This lease has expired, or was revoked. Claim a new turn."), code="lease_over")


def renew(lease_id: UUID, actor: Actor) -> None:
    """Keep a lease for a while longer, as far as the case's time allows."""
    with holding(lease_id, actor) as (work, lease):
        require_live(work.case, lease)
        if (work.now - lease.granted_at).total_seconds() <= budgets.left(work.case).seconds:
            work.case.leased_until = work.now + timedelta(seconds=settings.LEASE_SECONDS)
        work.settled = True


def close(work: Casework, lease: Lease) -> None:
    lease.closed_at = work.now
    work.case.active_ms += max(0, round((work.now - lease.granted_at).total_seconds() * 1000) - lease.excused_ms)
    work.case.lapsed_leases = 0
    status.revoke_lease(work)


@statement
def _held(lease_id: UUID, holder: str) -> QuerySet[Lease]:
    return Lease.objects.select_related("case__draft").filter(pk=lease_id, holder=holder)


@statement
def _locked(lease_id: UUID, holder: str) -> QuerySet[Lease]:
    # The lease is locked too, so that a post which waited for its twin sees what that one made of it.
    leases = Lease.objects.select_for_update(no_key=True, of=("case", "case__draft", "self"))
    known = {"owner_has_absence": has_absence("case__owner"), "has_holidays": has_holidays()}
    return leases.select_related("case__draft", "case__owner").annotate(**known).filter(pk=lease_id, holder=holder)


def _call(work: Casework, call: ToolCall) -> Call:
    preload = work.manifest.tools[call.tool].preload
    files, reads = preloads.files(work, preload), list(preloads.reads(work, preload))
    return Call(id=str(call.pk), tool=call.tool, instance=call.instance, input=call.input, files=files, reads=reads)


def _fit_to_run(work: Casework) -> bool:
    case = work.case
    if case.lease:
        case.lapsed_leases += 1
        status.revoke_lease(work)
    if case.lapsed_leases >= _MOST_LAPSES:
        reason = msg(
            "%(count)s attempts in a row were begun and never finished. Resume, take over, or end the case.",
            count=_MOST_LAPSES,
        )
        status.block(work, Case.Block.BREAKER, reason)
    elif gone := installation.lacks(work.activity):
        reason = msg(
            "This case needs what is no longer installed: %(gone)s Put it back and resume, or end the case.", gone=gone
        )
        status.block(work, Case.Block.UPGRADE, reason)
    return case.status == Case.Status.RUNNING


def _lease(work: Casework, call: ToolCall | None, *, is_turn: bool) -> Lease:
    return Lease(
        case=work.case,
        call=call,
        number=work.case.turns + is_turn,
        holder=work.actor.username,
        seen_event=work.case.last_event,
        granted_at=work.now,
    )
