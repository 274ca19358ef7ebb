"""Acting on the links between cases: open what is due, end what is called off, and report back what has finished.

Each step locks one case and looks again before it acts, so any number may run at once, and any may be repeated. They
run after the commit that made them due. The sweep catches what a crash left undone.
"""

import logging
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from approvals.accounts.roles import Actor, Harness, teams_of
from approvals.activities import versions
from approvals.cases import access, endings, links
from approvals.cases.casework import Casework
from approvals.cases.unit_of_work import changing
from approvals.models import ActivityVersion, Case, CaseLink
from approvals.services import corrections, next_cases
from ledger.messages import Text, msg
from ledger.refusals import ForbiddenError, RefusalError, StaleError
from ledger.releases import trail

logger = logging.getLogger(__name__)

Kind, State = CaseLink.Kind, CaseLink.State
_BATCH = 100
_FIRST_RETRY, _LAST_RETRY = timedelta(minutes=1), timedelta(hours=1)
_CORRECTED = msg("The case that led to this one has been corrected.")


def attend(case_id: UUID) -> None:
    """Do what is due for this case's links, after what is due for those of the cases that it corrects."""
    for each in _line(case_id):
        for link_id in list(_due().filter(parent=each).values_list("pk", flat=True)):
            _attend(each, link_id)


def case_changed(case: Case, entries: list[trail.Entry], **_: Any) -> None:
    kinds = {entry.kind for entry in entries}
    if "link" in kinds or ("released" in kinds and case.corrects_id):
        transaction.on_commit(partial(attend, case.pk), robust=True)
    if case.finished and case.led_from_id and "status" in kinds:
        transaction.on_commit(partial(attend, case.led_from_id), robust=True)


def sweep(**_: Any) -> None:
    for case_id in dict.fromkeys(_due().order_by("due_at").values_list("parent", flat=True)[:_BATCH]):
        try:
            attend(case_id)
        except Exception:
            # One case must not hold up the links of all others.
            logger.exception("The links of case %s could not be followed", case_id)


def activity_published(**_: Any) -> None:
    """A new version may be what a failed link lacked."""
    CaseLink.objects.filter(state=State.DUE, failures__gt=0).update(due_at=timezone.now())


def unopened(user: User) -> QuerySet[CaseLink]:
    """The cases that should have followed one of this person's, and could not be opened. Their team's, if unowned."""
    of_teams = ActivityVersion.objects.filter(teams__name__in=teams_of(user)).values("pk")
    unowned = Q(parent__owner=None) | Q(parent__owner__is_active=False)
    theirs = Q(parent__owner=user) | (unowned & Q(parent__version__in=of_teams))
    failed = CaseLink.objects.filter(theirs, state=State.DUE, failures__gt=0)
    # A case whose step waits is blocked, and is listed as that.
    return failed.exclude(kind=Kind.TASK).select_related("parent")


def open_by_hand(case_id: UUID, actor: Actor, link_id: UUID) -> Case:
    """Open a case that is offered, that failed to open, or that takes the place of one that came to nothing."""
    with changing(case_id, actor) as work:
        user, link = access.person(actor), _link(work, link_id)
        if not may_open(work, user, link):
            raise ForbiddenError(msg("Only the teams that prepare the two cases may do this."))
        newest = [each for each in work.links if (each.name, each.instance) == (link.name, link.instance)][-1]
        # The second of two clicks gets the case of the first.
        if not (newest.child and (newest.state == State.OPEN or newest.child.released)):
            if not can_be_opened(work, newest):
                raise StaleError(msg("This case can no longer be opened from here. Reload the page."))
            if standing := to_correct(work, newest):
                return corrections.open_correction(user, standing)
            if newest.child:
                newest = links.request(work, link.name, link.kind, link.item, link.instance)
            next_cases.open_for(work, newest, user)
    return Case.objects.get(pk=str(newest.child_id))


def dismiss(case_id: UUID, actor: Actor, link_id: UUID) -> None:
    """Stop trying to open a case. It stays on offer."""
    with changing(case_id, actor) as work:
        user, link = access.require_worker(work), _link(work, link_id)
        if not link.failed or link.kind == Kind.TASK:
            raise StaleError(msg("There is nothing to stop here. Reload the page."))
        reason = msg("%(who)s stopped the attempts to open it.", who=user.username)
        links.move(work, link, State.OFFERED, reason, by_harness=False)


def may_open(work: Casework, user: User, link: CaseLink) -> bool:
    if access.works_on(user, work.case):
        return True
    spec = work.manifest.cases.get(link.name)
    teams = (each.manifest.team for each in access.activities(user) if spec and each.manifest.name == spec.activity)
    return link.kind == Kind.PORT and not teams_of(user).isdisjoint(teams)


def can_be_opened(work: Casework, link: CaseLink) -> bool:
    wanting = link.state == State.OFFERED or link.failed or link.came_to_nothing
    if not wanting or link.name not in work.manifest.cases:
        return False
    if link.kind == Kind.PORT:
        return not _is_corrected(work.case)
    return link in links.awaited(work) if link.kind == Kind.TASK else link.child is None


def to_correct(work: Casework, link: CaseLink) -> Case | None:
    """The released case from before the correction, where the button corrects that and opens no other."""
    if link.state != State.OFFERED or _on_correction(work, link) != "correct":
        return None
    earlier = _earlier(work.case, link).filter(child__released=True).select_related("child").last()
    return earlier.child if earlier else None


def _on_correction(work: Casework, link: CaseLink) -> str:
    spec = work.manifest.cases.get(link.name)
    return spec.on_correction if spec and link.kind == Kind.PORT else ""


def _due() -> QuerySet[CaseLink]:
    corrected = Exists(Case.objects.filter(corrects=OuterRef("parent"), released=True))
    unheard = Q(kind=Kind.PORT) & (Q(state=State.DUE) | Q(state=State.OPEN, reason="")) & corrected
    return CaseLink.objects.filter(state__in=[State.DUE, State.OPEN, State.ENDING]).filter(
        Q(state=State.DUE, due_at__lte=timezone.now())
        | Q(state=State.ENDING)
        | Q(state=State.OPEN, child__status=Case.Status.FINISHED)
        | unheard
    )


def _line(case_id: UUID) -> list[UUID]:
    """The released cases that this one corrects, oldest first, and then itself."""
    first = Case.objects.filter(pk=case_id).values("first_number")
    line = Case.objects.filter(Q(released=True) | Q(pk=case_id), first_number__in=first, links__isnull=False)
    return list(dict.fromkeys(line.order_by("opened_at").values_list("pk", flat=True)))


def _attend(case_id: UUID, link_id: UUID) -> None:
    try:
        for each in _superseded(link_id):
            _end(each, _CORRECTED)
        with changing(case_id, Harness()) as work:
            work.settled = True
            _step(work, link_id)
    except Exception as error:
        logger.exception("Link %s of case %s could not be followed", link_id, case_id)
        with changing(case_id, Harness()) as work:
            if (link := _link(work, link_id)).state == State.DUE:
                _fail(work, link, msg("It raised %(error)s. The log has the details.", error=type(error).__name__))
        return
    link = _link(work, link_id)
    if link.state == State.ENDING and link.child_id:
        _end(link.child_id, link.why)
        with changing(case_id, Harness()) as work:
            _step(work, link_id)


def _end(case_id: UUID, reason: Text) -> None:
    with changing(case_id, Harness()) as work:
        if not work.case.finished:
            endings.terminate_as_harness(work, reason)


def _superseded(link_id: UUID) -> list[UUID]:
    """What still carries on the job that this link renews: corrections of the earlier cases, and their like sequels."""
    link = CaseLink.objects.select_related("parent").get(pk=link_id)
    spec = versions.activity(link.parent.version_id).manifest.cases.get(link.name)
    if not (spec and spec.on_correction == "renew" and (link.kind, link.state) == (Kind.PORT, State.DUE)):
        return []
    alike = Case.objects.filter(activity=spec.activity, opened_at__lt=link.made_at)
    found: list[UUID] = []
    firsts = [*_earlier(link.parent, link).filter(child__released=True).values_list("child__number", flat=True)]
    while firsts:
        lines = alike.filter(first_number__in=firsts)
        found += lines.exclude(status=Case.Status.FINISHED).values_list("pk", flat=True)
        firsts = [*alike.filter(led_from__in=lines).values_list("number", flat=True)]
    return found


def _step(work: Casework, link_id: UUID) -> None:
    link = _link(work, link_id)
    if link.kind == Kind.PORT and link.state in (State.DUE, State.OPEN) and _is_corrected(work.case):
        if link.state == State.DUE or _on_correction(work, link) != "keep":
            links.call_off(work, link, _CORRECTED)
        else:
            links.move(work, link, State.OPEN, _CORRECTED)
    if link.state == State.DUE and link.due_at <= work.now:
        try:
            with work.attempt():
                _open(work, link)
        except RefusalError as refusal:
            _fail(work, _link(work, link_id), refusal.message)
            return
    if link.state in (State.OPEN, State.ENDING) and link.child and link.child.finished:
        links.move(work, link, State.DONE, link.why if link.state == State.ENDING else "")
        if link.kind == Kind.TASK and not work.case.finished:
            work.wake()


def _open(work: Casework, link: CaseLink) -> None:
    spec = next_cases.spec_of(work, link)
    stands = Q(state=State.OPEN) if spec.on_correction == "renew" else Q(state=State.OPEN) | Q(child__released=True)
    if link.kind != Kind.PORT:
        next_cases.open_for(work, link)
    elif _earlier(work.case, link).filter(Q(state=State.DUE) | Q(state=State.ENDING)).exists():
        raise RefusalError(msg("The case from before the correction has yet to be ended."))
    elif _earlier(work.case, link).filter(stands).exists():
        reason = msg("A case was opened before the correction, and it stands. Check it before you open another.")
        links.move(work, link, State.OFFERED, reason)
    elif work.facts.holds(spec.when):
        next_cases.open_for(work, link)
    else:
        links.move(work, link, State.OFFERED if spec.otherwise == "button" else State.CANCELLED)


def _earlier(case: Case, link: CaseLink) -> QuerySet[CaseLink]:
    """The same link of the cases that this one corrects."""
    line = CaseLink.objects.filter(parent__first_number=case.first_number, kind=Kind.PORT, name=link.name)
    return line.exclude(parent=case) if case.corrects_id else line.none()


def _fail(work: Casework, link: CaseLink, reason: Text) -> None:
    link.due_at = work.now + min(_FIRST_RETRY * 2 ** min(link.failures, 10), _LAST_RETRY)
    link.failures += 1
    links.move(work, link, State.DUE, reason)


def _is_corrected(case: Case) -> bool:
    return case.corrections.filter(released=True).exists()


def _link(work: Casework, link_id: UUID) -> CaseLink:
    if link := next((each for each in work.links if each.pk == link_id), None):
        return link
    raise StaleError(msg("This case leads to no such case. Reload the page."))
