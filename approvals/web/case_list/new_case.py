"""Opening a case: a new one, or the correction of one that is released."""

from http import HTTPStatus
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_http_methods, require_safe
from django_htmx.http import HttpResponseClientRedirect

from approvals.activities import input_fields, versions
from approvals.activities.activity import Activity
from approvals.cases import access, documents
from approvals.services import corrections, new_cases
from approvals.web import visitors
from approvals.web.case_list.input_form import NewCaseForm
from approvals.web.records import pickers, row_history
from ledger import dictionary
from ledger.db import filters, stored
from ledger.refusals import RefusalError

_SUGGESTED = 20


@require_safe
def choose(request: HttpRequest) -> HttpResponse:
    activities = visitors.openable(visitors.user_of(request))
    if len(activities) == 1:
        return redirect("open_case", activities[0].manifest.name)
    return render(request, "desk/choose_activity.html", {"manifests": [each.manifest for each in activities]})


@require_http_methods(["GET", "HEAD", "POST"])
def open_case(request: HttpRequest, name: str) -> HttpResponse:
    activity, by_htmx = _activity(request, name), "HX-Request" in request.headers
    form = NewCaseForm(activity, request.POST, request.FILES) if request.method == "POST" else NewCaseForm(activity)
    if form.is_valid():
        try:
            url = _open(request, name, form)
        except RefusalError as refusal:
            form.refuse(refusal)
        else:
            return HttpResponseClientRedirect(url) if by_htmx else redirect(url)
    context = {
        "form": form,
        "manifest": activity.manifest,
        "file_limit": settings.UPLOAD_LIMIT,
        "request_limit": settings.REQUEST_LIMIT,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    # With a script only the fields are drawn again, so the chosen files stay chosen.
    template = "desk/new_case.html#fields" if by_htmx and form.is_bound else "desk/new_case.html"
    return render(request, template, context, status=HTTPStatus.BAD_REQUEST if form.is_bound else HTTPStatus.OK)


@require_safe
def suggestions(request: HttpRequest, name: str, field: str) -> HttpResponse:
    manifest = _activity(request, name).manifest
    if manifest.input.record:
        record = input_fields.of_record(manifest)
        columns = {f"{own}.{each.name}": each for own, rows in record.rows.items() for each in rows.columns}
        if column := (columns | {each.name: each for each in record.columns}).get(field):
            return pickers.suggestions(request, column)
    if not (address := manifest.input.suggestions.get(field)):
        raise Http404
    table = dictionary.table(address)
    where = {"active": True} if "active" in table.columns else {}
    conditions = filters.conditions(table, where, request.GET.get(f"input.{field}", ""))
    rows = table.released.filter(*(each.sql for each in conditions)).order_by(*table.key)[:_SUGGESTED]
    # The last part of a key is the row's own name; those before it say whose it is.
    names = dict.fromkeys(table.flat_key(row.values)[-1] for row in stored.read(table, rows, table.key))
    return render(request, "desk/new_case.html#suggestions", {"suggested": names})


@require_http_methods(["GET", "HEAD", "POST"])
def correct(request: HttpRequest, case_id: UUID) -> HttpResponse:
    case, user = visitors.case_of(request, case_id), visitors.user_of(request)
    may = case.released and access.works_on(user, case)
    barred = corrections.barred(user, case) if may else None
    if request.method == "POST" and not barred:
        return redirect(corrections.open_correction(user, case))
    manifest = versions.activity(case.version_id).manifest
    own_label, own_help = bool(manifest.correct_label), manifest.correct_help and gettext(manifest.correct_help)
    context = {"case": case, "may": may, "reverses": row_history.reverses(case), "own_label": own_label}
    return render(request, "desk/correct.html", context | {"barred": barred, "own_help": own_help})


def _open(request: HttpRequest, name: str, form: NewCaseForm) -> str:
    """Gives the address to go on to."""
    # First, so that a file past the limit cannot stop a pile halfway.
    documents.require_within_limit(form.uploads)
    user, title = visitors.user_of(request), form.cleaned_data["title"]
    piles = [[file] for file in form.uploads] if form.one_each else [[*form.uploads, *form.field_uploads]]
    cases = [new_cases.open_case(user, name, title=title, given=form.given, files=files) for files in piles]
    if not form.one_each:
        return cases[0].get_absolute_url()
    done = gettext("A case is open for each of the %(count)s files. Their cards will come to your inbox.")
    messages.success(request, done % {"count": len(cases)})
    return reverse("cases", query={"activity": name, "owner": "me", "status": "open"})


def _activity(request: HttpRequest, name: str) -> Activity:
    for activity in visitors.openable(visitors.user_of(request)):
        if activity.manifest.name == name:
            return activity
    raise Http404
