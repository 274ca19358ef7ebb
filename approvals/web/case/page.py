"""The case page: cards and conversation on one side, a panel on the other."""

from http import HTTPStatus
from typing import Any, Literal, TypeAlias, assert_never
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe
from django_htmx.http import replace_url

from approvals.activities import extensions
from approvals.cards.bodies import AskBody
from approvals.cases import access, item_status, next_steps
from approvals.models import Card, Case
from approvals.services import reviews
from approvals.web.case import (
    cards,
    case_actions,
    conflicts,
    conversation,
    decisions,
    documents,
    grid,
    history,
    linked,
    notices,
    phases,
    plan,
    responses,
    summary_panel,
)
from approvals.web.case.responses import Reading
from ledger.messages import Text

Panel: TypeAlias = Literal["summary", "plan", "draft", "documents", "decisions", "trail"]

_PANELS: dict[Panel, tuple[str, object]] = {
    "summary": ("eye", _("Summary")),
    "plan": ("git-branch", _("Plan")),
    "draft": ("table", _("Draft")),
    "documents": ("file", _("Documents")),
    "decisions": ("list-check", _("Decisions")),
    "trail": ("history", _("Trail")),
}
_FIRST: Panel = "plan"


@require_safe
def case(request: HttpRequest, case_id: UUID) -> HttpResponse:
    work = responses.reading(request, case_id)
    if request.headers.get("HX-Target") in ("panel", "grid"):
        reply = render(request, "case/panel.html", _shared(request, work) | _panel(work, responses.place(request)))
        return replace_url(reply, responses.back(request, work.case))
    if any(access.can_answer(work.user, card) for card in work.open_cards) and reviews.catch_up(work):
        work = responses.reading(request, case_id)
    return whole(request, work)


def whole(
    request: HttpRequest, work: Reading, status: int = HTTPStatus.OK, refused_card: dict[str, Any] | None = None
) -> HttpResponse:
    case, offered = work.case, case_actions.offered(work)
    shown = [refused_card] if refused_card else []
    shown += [
        cards.present(work, card) for card in work.open_cards if not (refused_card and refused_card["card"] == card)
    ]
    context = {
        "phases": phases.bar(work),
        "links": extensions.case_links(case, work.user),
        "reversal": extensions.reversals([case]).get(case.pk),
        "corrections": case.corrections.order_by("opened_at") if case.released else [],
        "ways": offered,
        "ways_out": case_actions.out_of_block(work, offered),
        "cards": shown,
        "my_turn": bool(refused_card) or any(each["can_answer"] for each in shown),
        "notices": notices.standing(work),
        "awaited": [] if shown or case.status != Case.Status.AWAITING else _awaited(work),
        "conflicts": conflicts.present(work) if case.block == Case.Block.CONFLICT and not case.finished else None,
        **linked.context(work),
        **conversation.standing(work),
        **history.conversation(work),
        **_panel(work, responses.place(request)),
    }
    return render(request, "case/page.html", _shared(request, work) | context, status=status)


def _shared(request: HttpRequest, work: Reading) -> dict[str, Any]:
    return {"work": work, "case": work.case, "place": responses.place(request)}


def _awaited(work: Reading) -> list[Text]:
    return next_steps.navigate(work, item_status.enabled_set(work)).awaited


def _panel(work: Reading, query: QueryDict) -> dict[str, Any]:
    offered = {name: look for name, look in _PANELS.items() if name != "decisions" or work.activity.decisions}
    wanted = query.get("panel") or ("draft" if "table" in query or "q" in query else _fitting(work))
    name: Panel = next((each for each in offered if each == wanted), _FIRST)
    content = _content(work, name, query)
    # The panel's own links stay with what it shows, though the query may have left that to the default.
    here = query.copy()
    for key, value in {"panel": name, **content.get("pinned", {})}.items():
        here[key] = value
    return {
        "here": here,
        "panels": offered,
        "panel_name": name,
        "panel_template": f"case/panels/{name}.html",
        "panel": content,
    }


def _fitting(work: Reading) -> str | None:
    """Until the person picks a panel, it is the one that goes with what they are asked, or else the agent's choice."""
    if documents.repeats_card(work):
        return None
    previews = (isinstance(card.content, AskBody) and card.content.preview for card in work.open_cards)
    if documents.beside_card(work) or any(previews):
        return "documents"
    if any(card.kind == Card.Kind.EXECUTION for card in work.open_cards):
        return "draft"
    if work.case.submission or work.case.released:
        return "summary"
    fallback = "draft" if _has_doubts(work) else "summary" if work.facts.counts else None
    return history.latest_view(work.case) or fallback


def _has_doubts(work: Reading) -> bool:
    return bool(work.open_cards) and any(count.doubtful for count in work.facts.counts.values())


def _content(work: Reading, name: Panel, query: QueryDict) -> dict[str, Any]:
    match name:
        case "summary":
            return summary_panel.panel(work)
        case "plan":
            return plan.panel(work)
        case "draft":
            return grid.panel(work, query)
        case "documents":
            return documents.panel(work, query)
        case "decisions":
            return decisions.panel(work)
        case "trail":
            return history.panel(work, query)
        case _:
            assert_never(name)
