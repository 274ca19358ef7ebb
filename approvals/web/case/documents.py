"""The documents panel, and a case's files as downloads or in the browser's own viewer."""

from typing import Any
from uuid import UUID

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from approvals.cards.bodies import AcceptanceBody, AskBody, EntryBody
from approvals.cases import access, downloads, pages
from approvals.cases.casework import Casework
from approvals.models import Document
from approvals.web.case import column_pickers, previews, responses
from ledger.refusals import RefusalError

# A browser's PDF viewer does not start in a sandbox. It is a plug-in in a page that the browser styles itself.
_VIEWER_POLICY = "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'self'"


def panel(work: responses.Reading, query: QueryDict) -> dict[str, Any]:
    documents = list(access.listed_files(work.user, work.case))
    if not documents:
        return {}
    wanted = query.get("file") or beside_card(work)
    chosen = next((each for each in documents if str(each.pk) == wanted), documents[-1])
    is_picked_from = any(
        isinstance(body := card.content, EntryBody) and body.document == str(chosen.pk) for card in work.open_cards
    )
    as_pages = str(chosen.pk) == beside_card(work) or not previews.inline_type(chosen)
    preview = (as_pages and previews.paged(chosen, with_words=is_picked_from)) or previews.whole(work, chosen, query)
    return {"documents": documents, "document": chosen, "preview": preview, "pinned": {"file": str(chosen.pk)}}


def beside_card(work: Casework) -> str:
    """The id of the file that an open card is to be answered from."""
    bodies = (card.content for card in work.open_cards)
    named = (body.document for body in bodies if isinstance(body, AskBody | EntryBody | AcceptanceBody))
    return next(filter(None, named), "")


def repeats_card(work: Casework) -> bool:
    """Whether the file would only show the table that a card has already. A page or a scan is there to compare."""
    bodies = (card.content for card in work.open_cards)
    mapped = {body.document for body in bodies if isinstance(body, AskBody) and column_pickers.roles(body)}
    return bool(mapped) and not any(previews.has_pages(each) for each in work.documents if str(each.pk) in mapped)


@require_safe
def download(request: HttpRequest, case_id: UUID, file_id: UUID) -> FileResponse:
    return downloads.response(_document(request, case_id, file_id))


@require_safe
@xframe_options_sameorigin
def view(request: HttpRequest, case_id: UUID, file_id: UUID) -> FileResponse:
    document = _document(request, case_id, file_id)
    if not (content_type := previews.inline_type(document)):
        return downloads.response(document)
    reply = FileResponse(document.file.open("rb"), filename=document.name, content_type=content_type)
    reply["Content-Security-Policy"] = _VIEWER_POLICY
    return reply


@require_safe
def page_image(request: HttpRequest, case_id: UUID, file_id: UUID, number: int) -> HttpResponse:
    document = _document(request, case_id, file_id)
    try:
        return HttpResponse(pages.image(document, number), content_type="image/jpeg")
    except RefusalError as refusal:
        raise Http404 from refusal


def _document(request: HttpRequest, case_id: UUID, file_id: UUID) -> Document:
    work = responses.reading(request, case_id)
    return get_object_or_404(access.files(work.user, work.case), pk=file_id)
