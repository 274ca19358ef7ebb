from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from approvals.cases import access
from approvals.models import Card


@require_safe
def case(request: HttpRequest, case_id: UUID) -> HttpResponse:
    found = get_object_or_404(access.visible(access.person(request.user)), pk=case_id)
    return render(request, "case/page.html", {"case": found})


@require_safe
def card(request: HttpRequest, card_id: UUID) -> HttpResponse:
    """A link only ever opens a card."""
    return redirect(get_object_or_404(Card, pk=card_id, case__in=access.visible(access.person(request.user))))
