"""The list of decision tables, and the editor."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from agents.authoring.editor import columns, review, tables
from agents.authoring.editor.grid import MAX_CELL, Grid, Row
from agents.authoring.editor.precedents import Effect, History
from agents.authoring.editor.tables import Published
from agents.authoring.editor.trials import SampleForm
from approvals import dmn
from approvals.activities import versions
from approvals.adminsite import pages
from ledger.messages import render
from ledger.refusals import RefusalError, StaleError

VIEW, PUBLISH = "approvals.view_activityversion", "approvals.add_activityversion"
_POLICIES = {
    "FIRST": _("The first rule that matches gives the result, so the order counts."),
    "UNIQUE": _("Only one rule may match. If two do, there is no result."),
    "ANY": _("Several rules may match if they give the same result."),
    "PRIORITY": _("Of the rules that match, the one whose result is listed first wins."),
}
_COLLECTING = _("Every rule that matches adds to the result.")


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    user = pages.user_of(request, VIEW)
    found = [each for version in versions.current() for each in tables.of(version)]
    return pages.show(
        request,
        "admin/editor/tables.html",
        gettext("Decision tables"),
        {"tables": [(each, History(each, user).proposals) for each in found]},
    )


@require_http_methods(["GET", "HEAD", "POST"])
def editor(request: HttpRequest, activity: str, name: str) -> HttpResponse:
    """Whoever may view a table may try changes on it. Only publishing takes more."""
    user = pages.user_of(request, VIEW)
    if request.method != "POST":
        base = _found(activity, name)
        start = _found(activity, name, request.GET["from"]) if "from" in request.GET else base
        if not tables.has_same_columns(start.table, base.table):
            raise Http404
        # Master data may have changed since the rules were published.
        findings = review.Review(base, start.table.rules).of_cells()
        proposals = History(base, user).proposals
        return _page(request, base, start.table.rules, SampleForm(base, None), findings, proposals=proposals)
    base, button = _found(activity, name, request.POST.get("version", "")), request.POST.get("do", "")
    grid = Grid(base.table, columns.of(base))
    rows = grid.rearranged(grid.read(request.POST), button)
    rules, samples, history = [row.rule for row in rows], SampleForm(base, request.POST), History(base, user)
    if not (button in ("try", "publish") or button.startswith("propose:")):
        return _page(request, base, rows, samples)
    if unread := {(at, index): each.fault for at, row in enumerate(rows) for index, each in row.unread.items()}:
        return _page(request, base, rows, samples, review.Review(base, rules).of_cells(unread))
    if button.startswith("propose:"):
        rules = history.with_proposal(rules, button.partition(":")[2])
        findings = review.Review(base, rules).of_table()
        return _page(request, base, rules, SampleForm(base, None), findings, effect=_effect(history, rules, findings))
    findings = review.Review(base, rules).of_table()
    trial = samples.run(rules) if base.decision and not findings.faults and samples.is_valid() else None
    if trial and trial.edited.failure and not findings.problems:
        findings.problems.append(gettext("Your trial fails. %(failure)s") % {"failure": trial.edited.failure})
    if button == "try" or findings.problems:
        return _page(request, base, rules, samples, findings, trial=trial, effect=_effect(history, rules, findings))
    return _publish(request, base, rules, samples)


def _effect(history: History, rules: list[dmn.Rule], findings: review.Findings) -> Effect | None:
    is_edited = list(map(tables.content, rules)) != list(map(tables.content, history.base.table.rules))
    return history.effect(rules) if is_edited and not findings.faults else None


def _publish(request: HttpRequest, base: Published, rules: list[dmn.Rule], samples: SampleForm) -> HttpResponse:
    try:
        version = tables.publish(base, rules, pages.user_of(request, PUBLISH).username)
    except RefusalError as refusal:
        messages.error(request, render(refusal.message, gettext))
        latest = _found(base.version.name, base.table.name)
        can_rebase = isinstance(refusal, StaleError) and tables.has_same_columns(latest.table, base.table)
        return _page(request, latest if can_rebase else base, rules, samples)
    said = gettext("Version %(number)s is published. It is for new cases, and for those that the old rules block.")
    messages.success(request, said % {"number": version.number})
    return redirect(request.path)


def _found(activity: str, name: str, number: str | None = None) -> Published:
    if number is not None and not (number.isdecimal() and len(number) < 9):
        raise Http404
    if found := tables.find(activity, name, None if number is None else int(number)):
        return found
    raise Http404


def _page(
    request: HttpRequest,
    base: Published,
    shown: Sequence[dmn.Rule | Row],
    samples: SampleForm,
    findings: review.Findings | None = None,
    **more: Any,
) -> HttpResponse:
    table, findings = base.table, findings or review.Findings()
    grid, held = Grid(table, columns.of(base)), [each if isinstance(each, Row) else Row(each) for each in shown]
    published, edited = list(map(tables.content, table.rules)), [tables.content(row.rule) for row in held]
    rows = [
        {
            "rule": row.rule,
            "note": row.note,
            "is_changed": edited[at] not in published,
            "cells": grid.controls(at, row, findings.faults),
        }
        for at, row in enumerate(held)
    ]
    suggested = {index: picker for index, picker in enumerate(grid.pickers) if picker.names}
    for index in suggested:
        samples.suggest(grid.columns[index].name, f"values-{index}")
    context = {
        "base": base,
        "table": table,
        "policy": _POLICIES.get(table.hit_policy, _COLLECTING),
        "rows": rows,
        "is_edited": edited != published,
        "gone": [[*grid.in_words(each), Row(each).note] for each in table.rules if tables.content(each) not in edited],
        "proposed": [(each, grid.in_words(each.rule)) for each in more.get("proposals", [])],
        "suggested": suggested,
        "next_rule": grid.place_to_add(held) + 1,
        "faults": findings.faults,
        "problems": findings.problems,
        "warnings": findings.warnings,
        "samples": samples,
        "history": tables.history(base),
        "may_publish": pages.user_of(request).has_perm(PUBLISH),
        "longest": MAX_CELL,
    }
    return pages.show(request, "admin/editor/table.html", base.title, context | more)
