"""What a card holds and how it was answered, in words."""

from typing import Any, assert_never

from django.utils.translation import gettext as _

from approvals.cards.bodies import (
    AcceptanceBody,
    AskBody,
    CardField,
    DecideBody,
    EntryBody,
    ExecutionBody,
    ToolApprovalBody,
)
from approvals.cases.casework import Casework
from approvals.models import Card
from approvals.web.display_text import formatted, said, shown
from ledger import dictionary
from ledger.messages import msg

BUDGET = {
    "turns": msg("Moves by the agent"),
    "model_calls": msg("Model calls"),
    "tokens": msg("Tokens"),
    "seconds": msg("Active seconds"),
}


def outcome(card: Card) -> str:
    body, answer = card.content, card.answer or {}
    match body:
        case AskBody():
            return _("Answered")
        case EntryBody() if body.proposals:
            ticks = answer["values"].values()
            return _("Confirmed %(ticked)s of %(all)s") % {"ticked": sum(ticks), "all": len(ticks)}
        case EntryBody():
            return _("Entered")
        case DecideBody():
            return next(said(option.label) for option in body.options if option.value == answer["option"])
        case ExecutionBody():
            outcomes = {"done": _("Done"), "hand_back": _("Handed back"), "set_aside": _("Set aside")}
            return outcomes[answer["outcome"]]
        case AcceptanceBody():
            return _("Accepted") if agreed(card) else _("Rejected")
        case ToolApprovalBody():
            return _("Approved") if agreed(card) else _("Denied")
        case _:
            assert_never(body)


def agreed(card: Card) -> bool:
    return (card.answer or {}).get("verdict") not in ("reject", "deny")


def remark(card: Card) -> str:
    """The person's own words."""
    answer = card.answer or {}
    return str(answer.get("comment") or answer.get("reason") or answer.get("note") or "")


def values(card: Card) -> list[tuple[str, str]]:
    """What was filled in, without the blanks."""
    body, given = card.content, (card.answer or {}).get("values", {})
    if not isinstance(body, AskBody | EntryBody):
        return []
    filled = (field for field in body.fields if field.type != "file" and given.get(field.key) not in (None, "", False))
    codes = _codes(body) if isinstance(body, EntryBody) else set()
    return [
        (" · ".join(filter(None, map(said, (each.group, each.label)))), value_of(each, given[each.key]))
        for each in filled
        if each.key not in codes or given[each.key] != each.value
    ]


def _codes(body: EntryBody) -> set[str]:
    """The fields that hold the key of a record with a name. Left as proposed, they tell a reader nothing."""
    tables = ((dictionary.table(section.address), section.fields) for section in body.sections if section.new)
    return {key for table, fields in tables for key, name in fields.items() if name in table.key and table.has_name}


def inputs(work: Casework, body: ToolApprovalBody) -> list[tuple[str, list[tuple[str, str]]]]:
    """Every part of a call's input, whole. Each value comes with the id of the case's file that it names, if any."""
    properties = work.activity.bundle.tool_schemas.get(body.tool, {}).get("properties", {})
    files = {str(pk): name for pk, name in work.case.documents.values_list("pk", "name")}
    # PostgreSQL does not keep the order of an object's keys, but a schema's `required` is a list.
    first = work.activity.bundle.tool_schemas.get(body.tool, {}).get("required", [])

    def readable(value: Any) -> list[tuple[str, str]]:
        each = map(shown, value if isinstance(value, list) else [value])
        return [(files[text], text) if text in files else (text, "") for text in each]

    return [
        (_(properties.get(name, {}).get("title") or name), readable(body.input[name]))
        for name in dict.fromkeys([*first, *body.input])
    ]


def value_of(field: CardField, value: Any) -> str:
    labels = (said(option.label) for option in field.options if option.value == value)
    return next(labels, "") or ("" if value is None else formatted(value, field.type))
