from dataclasses import replace
from datetime import date
from itertools import dropwhile
from typing import Any, get_args

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from approvals.activities import visibility
from approvals.activities.extensions import Link
from approvals.cases import access
from approvals.results import parties, selections
from approvals.results.models import Correction, Result
from approvals.results.selections import Figure, Selection
from approvals.web import visitors
from approvals.web.charts import duration, grouped
from approvals.web.pagination import Pager
from approvals.web.results import figures
from approvals.web.results.figures import Group
from ledger.text import formats

_PERIODS = (4, selections.USUAL_WEEKS, 26, selections.MOST_WEEKS)
_HEADINGS: dict[Figure, Any] = {
    "released": _("Cases released"),
    "untouched": _("Cases with nothing typed or changed"),
    "touched": _("Cases with something typed or changed"),
    "corrected": _("Cases with corrections"),
    "cost": _("Cases with a model cost"),
}
_OPPOSITES: dict[Figure, Figure] = {"untouched": "touched", "touched": "untouched"}


class SelectionForm(forms.Form):
    team = forms.ChoiceField(label=_("Team"))
    activity = forms.ChoiceField(label=_("Activity"), required=False)
    weeks = forms.TypedChoiceField(
        label=pgettext_lazy("time span", "Period"),
        coerce=int,
        choices=lambda: [(each, gettext("Last %(count)s weeks") % {"count": each}) for each in _PERIODS],
    )
    party = forms.CharField(required=False, strip=False, max_length=500, widget=forms.HiddenInput)
    week = forms.DateField(required=False, input_formats=["%Y-%m-%d"], widget=forms.HiddenInput)
    figure = forms.ChoiceField(
        required=False, choices=[(each, each) for each in get_args(Figure)], widget=forms.HiddenInput
    )
    author = forms.ChoiceField(required=False, choices=Correction.Author.choices, widget=forms.HiddenInput)
    address = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)
    field = forms.CharField(required=False, strip=False, max_length=200, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        self.user = visitors.user_of(request)
        teams = selections.teams(self.user)
        team = request.GET.get("team") or next(iter(teams), "")
        if team not in teams:
            raise Http404
        self.manifests = {
            each.manifest.name: each.manifest
            for each in access.activities(self.user)
            if team in visibility.seeing_teams(each.manifest)
        }
        given = {"weeks": selections.USUAL_WEEKS, **request.GET.dict(), "team": team}
        # Choosing another team sends along the activity of the one before.
        super().__init__(given | ({} if given.get("activity") in self.manifests else {"activity": ""}))
        activities = [(name, gettext(each.label)) for name, each in self.manifests.items()]
        self.fields["team"].choices = [(each, each) for each in teams]  # type: ignore[attr-defined]
        self.fields["activity"].choices = [("", gettext("All activities")), *activities]  # type: ignore[attr-defined]
        for name, choices in (("team", teams), ("activity", activities)):
            if len(choices) == 1:
                self.fields[name].widget = forms.HiddenInput()

    def selection(self) -> Selection:
        if not self.is_valid():
            raise BadRequest
        given = self.cleaned_data
        selection = Selection(self.user, *(given[name] for name in ("team", "weeks", "activity", "party", "week")))
        if selection.week and not 1 < selection.week.year < date.max.year:
            raise BadRequest
        return selection

    def party_label(self) -> str:
        chosen = self.cleaned_data["activity"]
        labels = {each.party.label for name, each in self.manifests.items() if chosen in ("", name)}
        return gettext(labels.pop()) if len(labels) == 1 and all(labels) else gettext("Party")


def menu(user: User) -> list[Link]:
    return [Link(_heading(team), reverse("results", query={"team": team})) for team in selections.teams(user)]


@require_safe
def team(request: HttpRequest) -> HttpResponse:
    form, pager = SelectionForm(request), Pager(request)
    selection = replace(form.selection(), week=None)
    totals, page = selection.totals(), None
    if request.GET.get("by") == "party":
        page = pager.page(selection.by_party(pager.window))
        names = parties.names(party for party, _totals in page.items)
        groups = [Group(_named(names[key]), replace(selection, party=key), each) for key, each in page.items]
    else:
        groups = [
            Group(formats.day_of_year(monday), replace(selection, week=monday), each)
            for monday, each in dropwhile(lambda week: not week[1].cases, selection.by_week().items())
        ]
    context: dict[str, Any] = {
        "form": form,
        "kept": {name: request.GET[name] for name in ("by", "party") if name in request.GET},
        "heading": _heading(selection.team),
        "party": _party(selection),
        "party_label": form.party_label(),
        "page": page,
        "is_behind": selection.is_behind,
    }
    if totals.cases:
        charts = [*figures.charts(groups), *figures.correction_charts(selection)]
        context |= {"headlines": figures.headlines(selection, totals), "charts": charts}
    return render(request, "results/team.html", context)


@require_safe
def cases(request: HttpRequest) -> HttpResponse:
    form, pager = SelectionForm(request), Pager(request)
    selection = form.selection()
    figure: Figure = form.cleaned_data["figure"] or "released"
    correction = {name: form.cleaned_data[name] for name in ("author", "address", "field") if name in request.GET}
    found = selection.results(figure, **correction)
    shown = found.select_related("case").defer("case__plan", "case__decisions", "case__input")
    page = pager.page(list(shown.order_by("-released_at", "-pk")[pager.window]))
    whole = replace(selection, week=None)
    links = [Link(_party(selection), figures.link("results", whole))] if selection.party else []
    if other := _OPPOSITES.get(figure):
        links.append(Link(_HEADINGS[other], figures.link("result_cases", selection, figure=other)))
    context = {
        "heading": _HEADINGS[figure],
        "team_heading": _heading(selection.team),
        "back": figures.link("results", replace(whole, party="")),
        "links": links,
        "scope": _scope(selection, correction),
        "total": found.count(),
        "page": page,
        "rows": [(each, _figures_of(each)) for each in page.items],
    }
    return render(request, "results/cases.html", context)


def _heading(team: str) -> str:
    return gettext("Results of team %(team)s") % {"team": team}


def _named(name: str) -> str:
    return name or gettext("Not named")


def _party(selection: Selection) -> str:
    """Only a party of the reader's own cases is named."""
    if not selection.party:
        return ""
    is_theirs = replace(selection, week=None).results().exists()
    return _named(parties.names([selection.party])[selection.party] if is_theirs else "")


def _scope(selection: Selection, correction: dict[str, str]) -> list[str]:
    if selection.week:
        period = gettext("Week from %(day)s") % {"day": formats.day(selection.week)}
    else:
        period = gettext("Last %(count)s weeks") % {"count": selection.weeks}
    scope = [period, _party(selection)]
    if correction.get("author"):
        scope.append(str(Correction.Author(correction["author"]).label))
    if "field" in correction:
        scope.append(selections.field_label(correction.get("address", ""), correction["field"]))
    return [each for each in scope if each]


def _figures_of(result: Result) -> dict[str, str]:
    return {
        gettext("Cards"): grouped(result.cards),
        gettext("Typed"): grouped(result.typed),
        gettext("Corrections"): grouped(result.corrected),
        gettext("Waiting"): duration(result.seconds_waited),
        gettext("Model cost"): figures.cost(result.cost, is_known=result.is_cost_known),
    }
