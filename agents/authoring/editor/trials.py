"""Trying a table on inputs that a person types, as published and as edited."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms
from django.forms.utils import pretty_name
from django.http import QueryDict
from django.utils.translation import gettext

from agents.authoring.editor.tables import Published
from approvals import dmn, feel
from approvals.activities.acceptance_spec import MOST_PEOPLE
from approvals.cases import acceptance_policy
from ledger.messages import render
from ledger.refusals import RefusalError
from ledger.text import spellings


class Outcome(NamedTuple):
    """`failure` is what would stop a case with these inputs, through a fault of the rules."""

    value: str
    rules: list[int]
    problems: list[str]
    failure: str


class Trial(NamedTuple):
    published: Outcome
    edited: Outcome


class NumberField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        try:
            return spellings.number(text, places=3)
        except RefusalError as refusal:
            raise forms.ValidationError(render(refusal.message, gettext)) from None


class FeelField(forms.CharField):
    """For an input of any other type."""

    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        try:
            if (result := feel.evaluate(text, {})) is not None or text == "null":
                return result
        except feel.FeelError as error:
            raise forms.ValidationError(str(error)) from None
        raise forms.ValidationError(gettext('Write a FEEL value, such as 12, "text" or date("2026-01-31").'))


class SampleForm(forms.Form):
    def __init__(self, base: Published, posted: QueryDict | None) -> None:
        super().__init__(posted, label_suffix="")
        self._base = base
        names = base.decisions.inputs(base.decision) if base.decision else ()
        self._names = {f"input{index}": name for index, name in enumerate(names)}
        self.fields |= {key: _field(base.table, name) for key, name in self._names.items()}

    def suggest(self, name: str, datalist: str) -> None:
        for key in (key for key, each in self._names.items() if each == name):
            self.fields[key].widget.attrs |= {"list": datalist, "autocomplete": "off"}

    def run(self, rules: Sequence[dmn.Rule]) -> Trial:
        inputs = {name: self.cleaned_data[key] for key, name in self._names.items()}
        models = (self._base.decisions, self._base.decisions_with(rules))
        return Trial(*(outcome(self._base, each, inputs) for each in models))


def outcome(base: Published, decisions: dmn.Decisions, inputs: dict[str, Any]) -> Outcome:
    try:
        value, trace, gaps = decisions.evaluate(base.decision, inputs)
    except feel.FeelLimitError as limit:
        return Outcome("null", [], [str(limit)], str(limit))
    rules = sorted({number for hit in trace.tables if hit.table.name == base.table.name for number in hit.rules})
    problems, acceptance = list(dict.fromkeys(trace.problems)), base.activity.manifest.acceptance
    # With no rule matched, a problem is the sample's: a value that its column does not allow.
    failure = " ".join(problems) if rules else ""
    if base.decision == acceptance.decision and not (
        problems or gaps or acceptance_policy.policy_of(acceptance, value)
    ):
        failure = _no_policy(rules, value)
        problems.append(failure)
    return Outcome(written(value), rules, problems, failure)


def _no_policy(rules: list[int], value: feel.Value) -> str:
    if not rules:
        return gettext("No rule says who must accept. Add a last rule with “anything” in every condition.")
    said = gettext("The result of rule %(numbers)s is %(value)s, not 1 to %(most)s people from the accepting teams.")
    return said % {
        "numbers": ", ".join(map(str, rules)),
        "value": written(value),
        "most": MOST_PEOPLE,
    }


def _field(table: dmn.Table, name: str) -> forms.Field:
    """An input takes its label from the column that is that input, and its type from one that at least reads it."""
    own = [each for each in table.inputs if each.expression == name]
    reading = [each for each in table.inputs if name in re.split(r"\s*\+\s*", each.expression)]
    label = gettext(own[0].label if own else pretty_name(name))
    match next((each.type.lower() for each in (*own, *reading)), ""):
        case "string":
            return forms.CharField(label=label, required=False, max_length=2000)
        case "number":
            return NumberField(label=label, required=False, widget=forms.TextInput({"inputmode": "decimal"}))
        case "boolean":
            choices = [("false", gettext("No")), ("true", gettext("Yes")), ("", gettext("Unknown"))]
            return forms.NullBooleanField(label=label, initial="false", widget=forms.Select(choices=choices))
        case "date":
            return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))
        case _:
            return FeelField(label=label, required=False, help_text=gettext("A FEEL value."))


def written(value: feel.Value) -> str:
    """Much as it would be typed into a cell."""
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {written(each)}" for name, each in value.items()) + "}"
    plain = feel.to_json(value)
    return str(plain) if isinstance(value, Decimal) else json.dumps(plain, ensure_ascii=False)
