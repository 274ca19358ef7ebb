"""The steps of a chain as rows of a form."""

from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.accounts.names import name_of
from approvals.accounts.roles import AGENTS, AUDITORS
from approvals.activities.acceptance_spec import MOST_PEOPLE, AcceptanceSpec, ChainStep
from approvals.services import absences
from ledger.refusals import RefusalError
from ledger.text import formats, spellings

Choices = list[tuple[str, Any]]


def describe(spec: AcceptanceSpec, step: ChainStep) -> str:
    teams = formats.series(spec.teams)
    match step.who:
        case "rule" if spec.decision:
            text = gettext("Team %(teams)s, as many as the decision table “%(table)s” asks for")
            return text % {"teams": teams, "table": gettext(spec.decision)}
        case "rule":
            text = gettext("The usual approvers: %(count)s from team %(teams)s")
            return text % {"count": max(spec.people, len(spec.teams)), "teams": teams}
        case "role":
            return gettext(spec.roles[step.name].label)
        case "manager":
            return gettext("The manager of whoever opened the case")
        case "team":
            return gettext("Team %(team)s") % {"team": step.name}
        case _:
            return step.name


def choices(spec: AcceptanceSpec) -> Choices:
    """Someone who has left stays on offer while the chain names them, so that the form shows the chain as it is."""
    by_case = [
        *(ChainStep(who="role", name=name) for name in spec.roles),
        ChainStep(who="manager"),
        ChainStep(who="rule"),
    ]
    names = Group.objects.exclude(name__in=[AGENTS, AUDITORS]).order_by("name").values_list("name", flat=True)
    teams = [ChainStep(who="team", name=name) for name in names]
    people = {each.username: name_of(each) for each in absences.deputies()}
    labels = {name: full if full == name else f"{full} ({name})" for name, full in people.items()}
    gone = [step.name for step in spec.steps if step.who == "person" and step.name not in people]
    labels |= {name: gettext("%(name)s (deactivated)") % {"name": name} for name in gone}
    return [
        ("", "—"),
        (gettext("Depending on the case"), [(_value(step), describe(spec, step)) for step in by_case]),
        (gettext("Teams"), [(_value(step), describe(spec, step)) for step in teams]),
        (gettext("People"), [(f"person:{name}", label) for name, label in labels.items()]),
    ]


def row_of(step: ChainStep) -> dict[str, str]:
    amount = "" if step.from_amount is None else formats.editable(f"{step.from_amount:f}")
    return {"who": _value(step), "people": str(step.people) if step.who == "team" else "", "from_amount": amount}


def _value(step: ChainStep) -> str:
    return f"{step.who}:{step.name}"


class AmountField(forms.DecimalField):
    """It takes an amount as the reader writes one, such as 10,000 or 10.000,00."""

    widget = forms.TextInput({"inputmode": "decimal", "size": 12})

    def to_python(self, value: Any) -> Any:
        if not (isinstance(value, str) and value.strip()):
            return None
        try:
            return spellings.number(formats.typed_number(value), places=2)
        except RefusalError as refusal:
            raise forms.ValidationError(formats.said(refusal.message)) from refusal


class StepForm(forms.Form):
    who = forms.ChoiceField(label=_("Who"))
    people = forms.IntegerField(label=_("How many of the team"), required=False, min_value=1, max_value=MOST_PEOPLE)
    from_amount = AmountField(
        label=_("Only from the amount"), required=False, min_value=0, max_digits=18, decimal_places=2
    )

    def __init__(self, row: dict[str, str], place: int, offered: Choices, *, has_amount: bool, check: bool) -> None:
        data = {f"{place}-{name}": value for name, value in row.items()} if check else None
        super().__init__(data, initial=row, prefix=str(place), use_required_attribute=False)
        self.fields["who"].choices = offered  # type: ignore[attr-defined]
        if not has_amount:
            del self.fields["from_amount"]

    def clean(self) -> None:
        if (self.cleaned_data.get("people") or 1) > 1 and not self.cleaned_data.get("who", "team:").startswith("team:"):
            self.add_error("people", gettext("Only a team has a number of people. Leave this empty."))

    def step(self) -> ChainStep:
        given = self.cleaned_data
        who, _colon, name = given["who"].partition(":")
        return ChainStep(who=who, name=name, people=given["people"] or 1, from_amount=given.get("from_amount"))


class TimesForm(forms.Form):
    due_days = forms.IntegerField(label=_("Working days until a card is due"), min_value=1, max_value=365)
    escalate_days = forms.IntegerField(
        label=_("Further days until it goes to a manager (0 for never)"), min_value=0, max_value=365
    )
