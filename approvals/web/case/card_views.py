"""Opening, answering, claiming, handing over and snoozing a card."""

from datetime import datetime, time, timedelta
from typing import Any, assert_never
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event
from pydantic import ValidationError

from approvals.cards import fields
from approvals.cards.bodies import AcceptanceBody, AskBody, DecideBody, EntryBody, ExecutionBody, ToolApprovalBody
from approvals.cases import entry_answers
from approvals.models import Card, Case
from approvals.services import assignments, card_answers, draft_edits
from approvals.shapes import Values
from approvals.web.case import acceptance, cards, column_pickers, controls, page, responses, summaries
from approvals.web.case.responses import Reading, Refused
from approvals.web.display_text import said
from ledger.refusals import RefusalError, StaleError
from ledger.text import formats

_SNOOZE_DAYS = ("0", "1", "3", "7")
_DOUBLE_CLICK = timedelta(seconds=3)


@require_safe
def open_card(request: HttpRequest, card_id: UUID) -> HttpResponse:
    """A link only ever opens a card."""
    work, card = responses.card_of(request, card_id)
    if card.is_open:
        return redirect(f"{responses.back(request, work.case)}#card-{card.pk}")
    if card.answered_by:
        messages.info(request, _("%(who)s has already answered this card.") % {"who": card.answered_by})
    elif not work.open_cards:
        messages.info(request, _("This card is no longer open: the case has moved on."))
    return redirect(responses.back(request, work.case))


@require_POST
def answer(request: HttpRequest, card_id: UUID) -> HttpResponse:
    work, card = responses.card_of(request, card_id)
    try:
        send(work, card, request.POST, request.FILES)
    except ValidationError as malformed:
        raise BadRequest from malformed
    except RefusalError as refusal:
        work, card = responses.card_of(request, card_id)
        if _gave_way_to_conflict(work, card, request.POST):
            return responses.done(request, work.case)
        if not (isinstance(refusal, StaleError) and _just_answered(work, card)):
            return _refuse(request, work, card, Refused(request.POST, refusal))
    if not responses.is_htmx(request):
        return responses.done(request, work.case)
    card.refresh_from_db()
    context = {"card": card, "outcome": summaries.outcome(card) if card.answered_by else _("Saved")}
    return trigger_client_event(render(request, "cards/answered.html", context), "case-changed", after="swap")


@require_safe
def picked_value(request: HttpRequest, card_id: UUID) -> JsonResponse:
    """What the words that someone picked on a page come to in one of the card's fields."""
    _work, card = responses.card_of(request, card_id)
    body, key = card.content, request.GET.get("field")
    if not (isinstance(body, EntryBody) and (field := next((each for each in body.fields if each.key == key), None))):
        raise BadRequest
    try:
        value = fields.printed(field, request.GET.get("text", ""), entry_answers.columns(body).get(field.key))
        return JsonResponse({"value": formats.editable(value) if field.type in ("decimal", "money") else value})
    except RefusalError as refusal:
        return JsonResponse({"problem": said(refusal.message)})


@require_POST
def assign(request: HttpRequest, card_id: UUID) -> HttpResponse:
    work, card = responses.card_of(request, card_id)
    name = request.POST.get("to", "")
    if "\0" in name:
        raise BadRequest
    to = get_object_or_404(User, username=name) if name else None
    assignments.assign_card(card, work.user, to, holder=request.POST.get("holder"))
    return responses.done(request, work.case)


@require_POST
def snooze(request: HttpRequest, card_id: UUID) -> HttpResponse:
    """Until the start of a later day. No days at all ends a snooze."""
    work, card = responses.card_of(request, card_id)
    if (days := request.POST.get("days")) not in _SNOOZE_DAYS:
        raise BadRequest
    day = timezone.localdate() + timedelta(days=int(days))
    assignments.snooze(card, work.user, None if days == "0" else timezone.make_aware(datetime.combine(day, time.min)))
    return responses.done(request, work.case)


def _just_answered(work: Reading, card: Card) -> bool:
    """The second half of a double click finds its own answer. One from a forgotten tab must not pass for taken."""
    return card.answered_by == work.user.username and bool(card.closed_at and work.now - card.closed_at < _DOUBLE_CLICK)


def _gave_way_to_conflict(work: Reading, card: Card, posted: QueryDict) -> bool:
    """The conflict takes the card's place and says why, unless the card holds something that the person typed."""
    if not (isinstance(body := card.content, AcceptanceBody) and work.case.block == Case.Block.CONFLICT):
        return False
    return posted.get("verdict") == "accept" and not ("edits" in posted and controls.changed(body.fields, posted))


def send(work: Reading, card: Card, posted: QueryDict, files: "MultiValueDict[str, Any]") -> None:
    """Hand a card's form to its service."""
    body = card.content
    if isinstance(body, AcceptanceBody) and "save" in posted:
        draft_edits.edit_fields(work.case.pk, work.user, controls.changed(body.fields, posted))
    elif isinstance(body, EntryBody):
        uploads = controls.uploads(body.fields, files)
        values = _given(work, card, posted)["values"] | {key: each.cell for key, each in uploads.items()}
        card_answers.answer(card, work.user, {"values": values}, [*uploads.values()])
    else:
        card_answers.answer(card, work.user, _given(work, card, posted), files.getlist("files"))


def _given(work: Reading, card: Card, posted: QueryDict) -> Values:
    """The form as the answer that its kind of card takes."""
    body = card.content
    match body:
        case AskBody():
            return {"values": controls.changed(body.fields, posted) | column_pickers.answers(body, posted)}
        case EntryBody():
            return {"values": controls.changed(body.fields, posted)}
        case DecideBody():
            return {"option": posted.get("option", ""), "reason": controls.typed(posted, "reason")}
        case ExecutionBody():
            verdicts = {name: controls.typed(posted, f"verdict.{name}") for name in body.judgements}
            return {
                "outcome": posted.get("outcome"),
                "note": controls.typed(posted, "note"),
                "verdicts": {name: verdict == "yes" for name, verdict in verdicts.items() if verdict},
            }
        case ToolApprovalBody():
            return {"verdict": posted.get("verdict"), "comment": controls.typed(posted, "comment")}
        case AcceptanceBody():
            return _verdict(work, body, posted)
        case _:
            assert_never(body)


def _verdict(work: Reading, body: AcceptanceBody, posted: QueryDict) -> Values:
    verdict = posted.get("verdict")
    values = {"values": controls.changed(body.fields, posted)} if "edits" in posted else {}
    if verdict == "read":
        return {"verdict": "reject", **values}
    if verdict == "reject":
        items = acceptance.items_to_redo(work, posted)
        return {"verdict": verdict, "comment": controls.typed(posted, "comment"), "items": items, **values}
    ports = {"ports": posted.getlist("ports")} if "edits" in posted else {}
    return {"verdict": verdict, "digest": posted.get("digest", ""), **values, **ports}


def _refuse(request: HttpRequest, work: Reading, card: Card, refused: Refused) -> HttpResponse:
    """The card comes back as it was filled in, even if it has closed meanwhile, so that nothing typed is lost."""
    shown = cards.present(work, card, refused)
    if not responses.is_htmx(request):
        return page.whole(request, work, status=responses.status(refused), refused_card=shown)
    context = {"work": work, "case": work.case, "place": responses.place(request), "shown": shown}
    reply = render(request, shown["template"], context, status=responses.status(refused))
    return reply if card.is_open else trigger_client_event(reply, "case-changed", after="swap")
