"""The list of cases, with its search and filters, and the auditor's export."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from approvals.audit import export as audit
from approvals.models import Case
from approvals.pages.desk import visitors
from approvals.pages.desk.paging import Pager
from approvals.search import finding

_STANDINGS: list[tuple[finding.Standing | str, Any]] = [
    ("", _("Any status")),
    ("open", _("Not finished")),
    *(choice for choice in Case.Status.choices if choice[0] != Case.Status.FINISHED),
    ("released", _("Released")),
    ("ended", _("Ended without release")),
]
_SHOWN = ("number", "version", "title", "party", "reference", "status", "released", "due_on", "opened_at")
_OWNER = ("owner__username", "owner__first_name", "owner__last_name")


class CaseFilter(forms.Form):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": _("Party, number or part number")}),
    )
    activity = forms.ChoiceField(label=_("Activity"), required=False)
    status = forms.ChoiceField(label=_("Status"), required=False, choices=_STANDINGS)
    owner = forms.ChoiceField(label=_("Owner"), required=False, choices=[("", _("Anyone")), ("me", _("Me"))])
    since = forms.DateField(label=_("Opened from"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=_("Opened until"), required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        activities = [(each.manifest.name, gettext(each.manifest.label)) for each in visitors.activities()]
        self.fields["activity"].choices = [("", _("Any activity")), *activities]  # type: ignore[attr-defined]

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            self.add_error("until", gettext("This is before the first day."))


@require_safe
def cases(request: HttpRequest) -> HttpResponse:
    user, form, pager = visitors.user_of(request), CaseFilter(request.GET), Pager(request)
    found = Case.objects.none()
    if form.is_valid():
        given = dict(form.cleaned_data)
        found = finding.cases(user, given.pop("q"), owner=user if given.pop("owner") else None, **given)
    page = pager.page(list(found.select_related("owner").only(*_SHOWN, *_OWNER)[pager.window]))
    return render(request, "desk/cases.html", {"form": form, "page": page})


@require_safe
def export(request: HttpRequest, case_id: UUID) -> FileResponse:
    return audit.response(visitors.user_of(request), visitors.case_of(request, case_id))
