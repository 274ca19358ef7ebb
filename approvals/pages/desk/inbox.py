"""The inbox, and what one click in it does."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import formats, timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from approvals.accounts.roles import is_auditor, is_lead, teams_of
from approvals.cases import assigning
from approvals.models import Card
from approvals.pages.desk import queues, visitors
from approvals.pages.desk.paging import Page, Pager
from approvals.pages.desk.returning import back, refusals_as_messages

_MORNING = time(8)


@require_safe
def inbox(request: HttpRequest) -> HttpResponse:
    user, blocked = visitors.user_of(request), Pager(request, "blocked")
    queue = _page(request, "queue", queues.unclaimed(user))
    context = {
        "blocked": blocked.page(list(queues.blocked(user)[blocked.window])),
        "mine": _page(request, "mine", queues.mine(user)),
        "queue": replace(queue, items=queues.answerable(user, queue.items)),
        "snoozed": _page(request, "snoozed", queues.snoozed(user)),
        "by_due_date": _by_due_date(request),
        "is_lead": is_lead(user),
        "is_auditor": is_auditor(user),
        "teams": teams_of(user),
    }
    return render(request, "desk/inbox.html", context)


@require_safe
def count(request: HttpRequest) -> HttpResponse:
    return render(request, "layout/navbar.html#count", {"waiting": queues.count(visitors.user_of(request))})


@require_POST
@refusals_as_messages
def claim(request: HttpRequest, card_id: UUID) -> HttpResponse:
    card, user = visitors.card_of(request, card_id), visitors.user_of(request)
    assigning.assign_card(card, user, user)
    messages.success(request, _("The card of %(number)s is now yours.") % {"number": card.case.number})
    return back(request)


@require_POST
@refusals_as_messages
def claim_case(request: HttpRequest, case_id: UUID) -> HttpResponse:
    case, user = visitors.case_of(request, case_id), visitors.user_of(request)
    assigning.assign_case(case.pk, user, user)
    return redirect(case)


@require_POST
@refusals_as_messages
def snooze(request: HttpRequest, card_id: UUID) -> HttpResponse:
    card, until = visitors.card_of(request, card_id), _snoozed_until(request.POST.get("until", ""))
    assigning.snooze(card, visitors.user_of(request), until)
    if until:
        about = {"number": card.case.number, "time": formats.date_format(until, "DATETIME_FORMAT")}
        messages.success(request, _("The card of %(number)s is snoozed. It comes back: %(time)s") % about)
    return back(request)


def _page(request: HttpRequest, name: str, cards: QuerySet[Card]) -> Page[Card]:
    pager = Pager(request, name)
    first = [F("case__due_on").asc(nulls_last=True)] if _by_due_date(request) else []
    return pager.page(list(cards.order_by(*first, "sent_at")[pager.window]))


def _by_due_date(request: HttpRequest) -> bool:
    return request.GET.get("order") == "due"


def _snoozed_until(choice: str) -> datetime | None:
    now = timezone.localtime()
    match choice:
        case "now":
            return None
        case "hour":
            return now + timedelta(hours=1)
        case "tomorrow" | "monday":
            days = 1 if choice == "tomorrow" else 7 - now.weekday()
            return datetime.combine(now.date() + timedelta(days=days), _MORNING, now.tzinfo)
    raise BadRequest
