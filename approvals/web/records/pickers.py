"""What a control offers for a person, a currency or a reference."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from approvals.accounts.names import name_of
from approvals.accounts.roles import AGENTS
from ledger.db import filters, stored
from ledger.dictionary import Column, Table, Values
from ledger.text import currency_codes

_SUGGESTED = 20


def people() -> list[tuple[str, str]]:
    named = (
        (each.username, name_of(each)) for each in User.objects.filter(is_active=True).exclude(groups__name=AGENTS)
    )
    labelled = ((username, name if name == username else f"{name} ({username})") for username, name in named)
    return sorted(labelled, key=lambda pair: pair[1].casefold())


def currencies() -> list[tuple[str, str]]:
    return [(code, code) for code in currency_codes.in_use()]


def records(table: Table, limit: int, typed: str = "") -> list[tuple[Values, str]]:
    """The first active ones, each as its key and its caption."""
    where = {"active": True} if "active" in table.columns else {}
    rows = table.released.filter(*(each.sql for each in filters.conditions(table, where, typed)))
    caption = table.caption
    names = [caption.name] if caption and caption.kind == "text" else []
    found = stored.read(table, rows.order_by(*(path for path, _leaf in table.key_leaves))[:limit], [*table.key, *names])
    return [({name: row.values[name] for name in table.key}, row.values[names[0]] if names else "") for row in found]


def suggestions(request: HttpRequest, column: Column) -> HttpResponse:
    """The options of a reference's `<datalist>`. The request has one parameter, which is what was typed."""
    target, typed = column.referenced, str(next(iter(request.GET.dict().values()), ""))
    options = (
        [(target.key_label(key), caption, "") for key, caption in records(target, _SUGGESTED, typed)] if target else []
    )
    return render(request, "case/suggestions.html", {"options": options})
