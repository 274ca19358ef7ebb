"""The cases that this one leads to and comes from. One that the reader may not see is neither named nor linked."""

from typing import Any, NamedTuple
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from approvals.cases import access
from approvals.models import Case, CaseLink
from approvals.services import corrections, linked_cases
from approvals.web.case import responses
from approvals.web.case.responses import Reading
from ledger.messages import Message


class Shown(NamedTuple):
    link: CaseLink
    # The child, if the reader may see it.
    case: Case | None
    can_open: bool
    can_dismiss: bool
    standing: "Standing | None"


class Standing(NamedTuple):
    """The newest of the line that the link's button corrects."""

    case: Case
    is_visible: bool
    # Whether it is still the one from before this case's release.
    is_outdated: bool
    barred: Message | None


def context(work: Reading) -> dict[str, Any]:
    case = work.case
    if not (work.links or case.led_from_id):
        return {}
    ids = [each for each in (case.led_from_id, *(link.child_id for link in work.links)) if each]
    seen = {each.pk: each for each in access.visible(work.user).filter(pk__in=ids)}
    newest = {(each.name, each.instance): each for each in work.links}.values()
    shown = {}
    for link in work.links:
        can_open = link in newest and linked_cases.can_be_opened(work, link)
        if link.child_id or can_open or link.state == CaseLink.State.DUE:
            shown[link.child_id or link.pk] = Shown(
                link,
                seen.get(link.child_id) if link.child_id else None,
                can_open and linked_cases.may_open(work, work.user, link),
                link.failed and link.kind != CaseLink.Kind.TASK and work.works_on,
                _standing(work, link),
            )
    followed = CaseLink.objects.filter(child=case, kind=CaseLink.Kind.PORT, parent__corrections__released=True)
    return {
        "linked": list(shown.values()),
        "led_from": seen.get(case.led_from_id) if case.led_from_id else None,
        "origin_corrected": bool(case.led_from_id) and followed.exists(),
    }


def _standing(work: Reading, link: CaseLink) -> Standing | None:
    if not (first := linked_cases.to_correct(work, link)):
        return None
    case = corrections.newest(first)
    is_outdated = case.released and case.draft.release.at < link.made_at
    barred = corrections.barred(work.user, case) if is_outdated else None
    return Standing(case, access.visible(work.user).filter(pk=case.pk).exists(), is_outdated, barred)


@require_POST
def open_case(request: HttpRequest, case_id: UUID, link_id: UUID) -> HttpResponse:
    work = responses.reading(request, case_id)
    child = linked_cases.open_by_hand(work.case.pk, work.user, link_id)
    return redirect(child if access.visible(work.user).filter(pk=child.pk).exists() else work.case)


@require_POST
def dismiss(request: HttpRequest, case_id: UUID, link_id: UUID) -> HttpResponse:
    work = responses.reading(request, case_id)
    linked_cases.dismiss(work.case.pk, work.user, link_id)
    return redirect(work.case)
