"""Who approves a case, in which order, and from which amount."""

from decimal import Decimal

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from agents.authoring.designer.controls.formulas import FormulaField
from agents.authoring.designer.controls.plain import AmountField, PickField
from agents.authoring.designer.controls.rows import RowsField
from agents.authoring.designer.forms.base import PartForm, teams
from agents.authoring.designer.sources import Sources, put
from approvals.accounts.names import name_of
from approvals.activities.acceptance_spec import MOST_PEOPLE, MOST_STEPS, AcceptanceSpec, Chain, ChainStep
from approvals.cases import roster
from approvals.shapes import Values
from ledger.text import formats

_DAYS = ("due_days", "escalate_days")


class ApproversForm(PartForm):
    rarely_needed = _DAYS

    def make_fields(self) -> dict[str, forms.Field]:
        spec = self.sources.manifest.acceptance
        rows = [
            {"who": f"{step.who}:{step.name}", "people": step.people, "from_amount": step.from_amount}
            for step in steps_of(spec)
        ]
        step = {
            "who": PickField(_approvers(spec), kept=[str(row["who"]) for row in rows], label=gettext("Who")),
            "people": forms.IntegerField(
                label=gettext("How many people"), initial=1, min_value=1, max_value=MOST_PEOPLE
            ),
            "from_amount": AmountField(label=gettext("Only from the amount"), required=False),
        }
        return {
            "steps": RowsField(
                step,
                gettext("Add an approver"),
                ordered=True,
                label=gettext("Approvers"),
                help_text=gettext("They approve in this order, and each approval is by a different person."),
                initial=rows,
                error_messages={"required": gettext("Someone must approve.")},
            ),
            "amount": FormulaField(
                self.words.values(),
                gives="number",
                label=gettext("The amount of a case"),
                help_text=gettext("In the base currency. It is also compared with each person's approval limit."),
                initial=spec.amount,
                required=False,
            ),
            "separation": forms.BooleanField(
                label=gettext("Whoever prepares a case may not approve it"), initial=spec.separation, required=False
            ),
            "due_days": forms.IntegerField(
                label=gettext("Working days until a card is due"), initial=spec.due_days, min_value=1, max_value=365
            ),
            "escalate_days": forms.IntegerField(
                label=gettext("Further days until it goes to a manager"),
                help_text=gettext("With 0 it never does."),
                initial=spec.escalate_days,
                min_value=0,
                max_value=365,
            ),
        }

    def clean_steps(self) -> list[ChainStep]:
        rows = self.cleaned_data["steps"]
        if len(rows) > MOST_STEPS:
            raise ValidationError(gettext("A list may have %(limit)s rows.") % {"limit": MOST_STEPS})
        if any(row["people"] > 1 and not row["who"].startswith("team:") for row in rows):
            raise ValidationError(gettext("Only a team can give several people."))
        if any(row["from_amount"].startswith("-") for row in rows):
            raise ValidationError(gettext("An amount cannot be negative."))
        return [*map(_step, rows)]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("amount") == "" and any(step.from_amount is not None for step in given.get("steps", ())):
            self.add_error("amount", gettext("Choose the amount, since an approver depends on it."))

    def applied(self) -> Sources:
        data, given = self.sources.data(), self.cleaned_data
        spec = data["acceptance"]
        if given["steps"] != steps_of(self.sources.manifest.acceptance):
            _put_steps(spec, given["steps"])
        put(spec, "amount", given["amount"])
        put(spec, "separation", given["separation"], False)
        for name in _DAYS:
            put(spec, name, given[name], Chain.model_fields[name].default)
        return self.sources.with_data(data)


def steps_of(spec: AcceptanceSpec) -> list[ChainStep]:
    """A rule that only says how many of one team is shown as that team."""
    if spec.decision or len(spec.teams) > 1 or spec.people > MOST_PEOPLE or spec.steps != Chain().steps:
        return spec.steps
    return [ChainStep(who="team", name=spec.teams[0], people=spec.people)]


def in_words(spec: AcceptanceSpec) -> list[str]:
    said = []
    for step in steps_of(spec):
        who = _named(spec, step) + (f" ({step.people})" if step.people > 1 else "")
        words = {"who": who, "amount": formats.number(step.from_amount)}
        said.append(who if step.from_amount is None else gettext("%(who)s, from %(amount)s") % words)
    return said


def _named(spec: AcceptanceSpec, step: ChainStep) -> str:
    rule = gettext("As the table “%(name)s” says") % {"name": spec.decision}
    return {
        "team": gettext("Team %(team)s") % {"team": step.name},
        "manager": gettext("The opener's manager"),
        "role": spec.roles[step.name].label if step.name in spec.roles else step.name,
        "rule": rule if spec.decision else gettext("Team %(team)s") % {"team": ", ".join(spec.teams)},
    }.get(step.who, step.name)


def _approvers(spec: AcceptanceSpec) -> list[tuple[str, str]]:
    has_rule = spec.decision or any(step.who == "rule" for step in steps_of(spec))
    steps = [
        *(ChainStep(who="team", name=name) for name in dict.fromkeys([*dict(teams()), *spec.all_teams])),
        ChainStep(who="manager"),
        *(ChainStep(who="role", name=name) for name in spec.roles),
        *([ChainStep(who="rule")] if has_rule else []),
    ]
    people = [(f"person:{each.username}", name_of(each)) for each in roster.people().order_by("username")]
    return [*((f"{step.who}:{step.name}", _named(spec, step)) for step in steps), *people]


def _step(row: Values) -> ChainStep:
    who, _, name = row["who"].partition(":")
    amount = Decimal(row["from_amount"]) if row["from_amount"] else None
    return ChainStep(who=who, name=name, people=row["people"], from_amount=amount)


def _put_steps(spec: Values, steps: list[ChainStep]) -> None:
    """`teams` and `people` also say who steps in when the steps name nobody."""
    first = next((step for step in steps if step.who == "team"), None)
    if first and not (spec.get("decision") or any(step.who == "rule" for step in steps)):
        is_all = steps == [first] and first.from_amount is None
        spec["teams"] = [first.name]
        put(spec, "people", first.people if is_all else 1, 1)
        steps = [] if is_all else steps
    put(spec, "steps", [step.model_dump(mode="json", exclude_defaults=True) for step in steps])
