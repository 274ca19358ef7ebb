"""Approving several cases together: the page that counts and sums them, and what came of each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext, ngettext
from django.views.decorators.http import require_http_methods

from approvals.cases import access
from approvals.models import Card, Case
from approvals.services import batch_approval
from approvals.services.batch_approval import MOST
from approvals.web import visitors
from approvals.web.inbox import queues
from approvals.web.inbox.filters import InboxFilter
from ledger.messages import Text
from ledger.text import formats


class Total(NamedTuple):
    """`amount` is None for the cases that have none."""

    cases: int
    amount: Decimal | None
    currency: str


@require_http_methods(["GET", "HEAD", "POST"])
def approve(request: HttpRequest) -> HttpResponse:
    user = visitors.user_of(request)
    filters = InboxFilter(request.GET, user)
    if request.method == "POST":
        return _approve(request, user, filters)
    if "all" in request.GET:
        ids = [each.pk for each in queues.approvable(user, filters, MOST)]
        return redirect(reverse("inbox_approve", query={**filters.query, "card": ids}))
    return _page(request, filters, _cards(user, request.GET.getlist("card")), {})


def _approve(request: HttpRequest, user: User, filters: InboxFilter) -> HttpResponse:
    digests = dict(zip(request.POST.getlist("card"), request.POST.getlist("digest"), strict=False))
    cards = _cards(user, request.POST.getlist("card"))
    outcomes = batch_approval.approve(user, [(each, digests.get(str(each.pk), "")) for each in cards])
    _tell(request, [each.card.case_id for each in outcomes if each.refusal is None])
    if refusals := {each.card.pk: each.refusal for each in outcomes if each.refusal is not None}:
        return _page(request, filters, _cards(user, map(str, refusals)), refusals)
    return redirect(reverse("inbox", query=filters.query))


def _page(
    request: HttpRequest, filters: InboxFilter, cards: Sequence[Card], refusals: Mapping[UUID, Text]
) -> HttpResponse:
    """A case that was refused for now, as for want of a second factor, is offered again."""
    obstacles = batch_approval.obstacles(visitors.user_of(request), cards)
    ready = [each for each in cards if not obstacles[each.pk]]

    def without(card: Card) -> str:
        return reverse("inbox_approve", query={**filters.query, "card": [each.pk for each in ready if each != card]})

    context = {
        "ready": [(each, without(each)) for each in ready],
        "left": [
            (each, [refusals[each.pk]] if each.pk in refusals else obstacles[each.pk])
            for each in cards
            if each.pk in refusals or obstacles[each.pk]
        ],
        "totals": _totals(each.case for each in ready),
        "is_full": len(ready) == MOST,
        "is_after": bool(refusals),
        "inbox": reverse("inbox", query=filters.query),
    }
    return render(request, "desk/approve.html", context)


def _cards(user: User, given: Iterable[str]) -> list[Card]:
    try:
        ids = {UUID(each) for each in given}
    except ValueError:
        raise BadRequest("That is not the id of a card.") from None
    # Each of the inbox's lists can be ticked in full.
    if len(ids) > 2 * MOST:
        raise BadRequest("There are too many cards.")
    found = Card.objects.filter(pk__in=ids, case__in=access.visible(user))
    return list(found.select_related("case", "on_behalf_of").order_by("case__number"))


def _totals(cases: Iterable[Case]) -> list[Total]:
    """For each currency. Credits are summed apart, so that they hide no amount."""
    groups: dict[tuple[str, bool], list[Decimal]] = defaultdict(list)
    for case in cases:
        amount, currency = formats.amount_of(case.figure) or (Decimal(0), "")
        groups[currency, amount < 0].append(amount)
    return [
        Total(len(amounts), sum(amounts, Decimal(0)) if currency else None, currency)
        for (currency, _), amounts in sorted(groups.items())
    ]


def _tell(request: HttpRequest, approved: list[UUID]) -> None:
    cases = list(Case.objects.filter(pk__in=approved).order_by("number").values_list("number", "released"))
    if done := [number for number, released in cases if released]:
        said = ngettext(
            "%(count)s case is approved: %(numbers)s.", "%(count)s cases are approved: %(numbers)s.", len(done)
        )
        messages.success(request, said % {"count": len(done), "numbers": formats.series(done)})
    if waiting := [number for number, released in cases if not released]:
        said = gettext("Approved by you, and waiting for the next person: %(numbers)s.")
        messages.success(request, said % {"numbers": formats.series(waiting)})
