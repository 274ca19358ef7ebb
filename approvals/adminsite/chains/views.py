"""The overview of the approval chains, and the editor of one."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_http_methods, require_safe

from approvals.activities import versions
from approvals.activities.acceptance_spec import MOST_STEPS, Chain
from approvals.activities.activity import Activity
from approvals.activities.manifest import Manifest
from approvals.adminsite import activities, pages
from approvals.adminsite.chains import forms, weak_spots
from approvals.cases import access, held_up
from approvals.cases.roster import Roster
from approvals.models import ActivityVersion
from approvals.services import chain_edits
from ledger.refusals import StaleError
from ledger.text import formats

VIEW, PUBLISH = "approvals.view_activityversion", "approvals.add_activityversion"
_EMPTY_ROW = {"who": "", "people": "", "from_amount": ""}

Rows = list[dict[str, str]]


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    user, roster, waiting = pages.user_of(request, VIEW), Roster(), held_up.cases()
    visible = set(access.visible(user).filter(pk__in=[each.case.pk for each in waiting]).values_list("pk", flat=True))
    chains = [
        {
            "manifest": each,
            "steps": [(forms.describe(each.acceptance, step), step) for step in each.acceptance.steps],
            "cautions": _cautions(each, roster),
        }
        for each in activities.manifests()
    ]
    context = {"chains": chains, "held_up": [each for each in waiting if each.case.pk in visible]}
    return pages.show(request, "admin/chains/overview.html", gettext("Approval chains"), context)


@require_http_methods(["GET", "HEAD", "POST"])
def editor(request: HttpRequest, activity: str) -> HttpResponse:
    pages.user_of(request, VIEW)
    current = _found(activity)
    if request.method != "POST":
        return _showing(request, current, chain_edits.of(current))
    user, button = pages.user_of(request, PUBLISH), request.POST.get("do", "")
    if button == "reset":
        return _showing(request, current, current.written_chain)
    based_on = _found(activity, request.POST.get("version", "")).number
    rows, times = _rearranged(_rows(request.POST), button), forms.TimesForm(request.POST)
    if button != "publish":
        return _page(request, current, _steps(current, rows, check=False), times, based_on)
    steps = _steps(current, [row for row in rows if any(row.values())] or [_EMPTY_ROW], check=True)
    if not all(form.is_valid() for form in (*steps, times)):
        messages.error(request, gettext("Nothing is published yet. Mend what is marked below."))
        return _page(request, current, steps, times, based_on)
    chain = Chain(steps=[form.step() for form in steps], **times.cleaned_data)
    try:
        version, is_new = chain_edits.publish(activity, chain, based_on=based_on, publisher=user.username)
    except StaleError as refusal:
        messages.error(request, formats.said(refusal.message))
        return _page(request, current, steps, times, current.number)
    published = gettext("Version %(number)s is published. It is for new cases, and for those that the old rules block.")
    messages.success(request, published % {"number": version.number} if is_new else gettext("Nothing has changed."))
    return redirect(request.path)


def _found(name: str, number: str | None = None) -> Activity:
    known = ActivityVersion.objects.filter(name=name).order_by("-number")
    if number is not None:
        known = known.filter(number=int(number)) if number.isdecimal() and len(number) < 9 else known.none()
    if (key := known.values_list("pk", flat=True).first()) is None:
        raise Http404
    return versions.activity(key)


def _rows(posted: QueryDict) -> Rows:
    places = (place for place in range(MOST_STEPS) if f"{place}-who" in posted)
    return [{name: posted.get(f"{place}-{name}", "") for name in _EMPTY_ROW} for place in places]


def _rearranged(rows: Rows, button: str) -> Rows:
    """A row's buttons are `up:N`, `down:N` and `remove:N`."""
    if button == "add":
        return [*rows, _EMPTY_ROW][:MOST_STEPS]
    action, _colon, number = button.partition(":")
    if place := [each for each in range(len(rows)) if str(each) == number]:
        row = rows.pop(place[0])
        if action != "remove":
            rows.insert(max(place[0] + (-1 if action == "up" else 1), 0), row)
    return rows


def _steps(activity: Activity, rows: Rows, *, check: bool) -> list[forms.StepForm]:
    spec = activity.manifest.acceptance
    offered = forms.choices(spec)
    return [
        forms.StepForm(row, place, offered, has_amount=bool(spec.amount), check=check) for place, row in enumerate(rows)
    ]


def _showing(request: HttpRequest, activity: Activity, chain: Chain) -> HttpResponse:
    steps = _steps(activity, [forms.row_of(step) for step in chain.steps], check=False)
    return _page(request, activity, steps, forms.TimesForm(initial=chain.stored()), activity.number)


def _page(
    request: HttpRequest, activity: Activity, steps: list[forms.StepForm], times: forms.TimesForm, based_on: int
) -> HttpResponse:
    manifest = activity.manifest
    context: dict[str, Any] = {
        "manifest": manifest,
        "steps": steps,
        "times": times,
        "version": based_on,
        "is_full": len(steps) >= MOST_STEPS,
        "is_edited": chain_edits.of(activity) != activity.written_chain,
        "cautions": _cautions(manifest, Roster()),
    }
    title = gettext("Approval chain: %(activity)s") % {"activity": gettext(manifest.label)}
    return pages.show(request, "admin/chains/editor.html", title, context)


def _cautions(manifest: Manifest, roster: Roster) -> list[str]:
    spec = manifest.acceptance
    cautions = [*weak_spots.of(manifest, roster), *weak_spots.of_limits(manifest, roster)]
    if spec.decision and not any(step.who == "rule" and not step.from_amount for step in spec.steps):
        text = gettext("The decision table “%(table)s” does not apply to every case, so nor do the checks in it.")
        cautions.append(text % {"table": gettext(spec.decision)})
    return cautions
