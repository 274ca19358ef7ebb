"""A control for each setting of a library step, chosen by what the step says that the setting holds."""

import re
from collections.abc import Callable, Iterator
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from agents.authoring.designer.controls.conditions import ConditionField
from agents.authoring.designer.controls.formulas import FormulaField, misfit
from agents.authoring.designer.controls.plain import LinesField, PickField, TextField, TicksField
from agents.authoring.designer.controls.rows import ListField, PairsField, RowsField
from agents.authoring.designer.controls.wording import WordingField
from agents.authoring.designer.expressions import Kind, Value, Vocabulary, kind_of_formula
from agents.authoring.designer.sources import Sources, free_name
from agents.authoring.designer.vocabulary import Words
from agents.contracts import Contracts
from approvals.shapes import Values
from ledger.text import formats

# Formulas that are tests, with what it means to have none.
_CONDITIONS = {"when": gettext_lazy("Always"), "recommended": gettext_lazy("Never"), "offered": gettext_lazy("Always")}
# Formulas that name a record, with its table.
_RECORDS = {
    "account": "finance.account",
    "balance": "finance.account",
    "tax_code": "finance.tax_code",
    "cost_centre": "finance.cost_centre",
}
# Formulas that must give one kind of value.
_GIVES: dict[str, Kind] = {"debit": "number", "credit": "number", "vat": "number", "day": "date", "until": "date"}
_WAITS = {
    "P1D": gettext_lazy("A day"),
    "P3D": gettext_lazy("Three days"),
    "P7D": gettext_lazy("A week"),
    "P14D": gettext_lazy("Two weeks"),
    "P30D": gettext_lazy("Thirty days"),
}
_CHOICES = {
    "text": gettext_lazy("Text"),
    "long_text": gettext_lazy("Long text"),
    "integer": gettext_lazy("Whole number"),
    "decimal": gettext_lazy("Decimal number"),
    "boolean": gettext_lazy("Yes or no"),
    "date": gettext_lazy("Date"),
    "datetime": gettext_lazy("Date and time"),
    "choice": gettext_lazy("Choice"),
    "file": gettext_lazy("File"),
}
# A row's name in formulas, which is made from its label.
_ROW_NAMES = ("key", "value")
# The library's hints show programmers a formula, where the designer has pickers.
_EXAMPLE = re.compile(r", such as [^,]*?row\.\w+(?: \W row\.\w+)?")


class Controls:
    """`tables` gives the address that a setting such as `table` holds now."""

    def __init__(self, sources: Sources, words: Words, tables: Callable[[str], str]) -> None:
        self._sources, self._words, self._tables = sources, words, tables

    def of(self, name: str, info: FieldInfo, in_use: list[Any]) -> forms.Field:
        """`in_use` are the setting's present values: one, or one for each row."""
        extra: Any = info.json_schema_extra or {}
        field = self._control(name, info.annotation, extra, in_use)
        field.label = gettext(info.title) if info.title else capfirst(name.replace("_", " "))
        field.help_text = gettext(_EXAMPLE.sub("", info.description)) if info.description else ""
        field.required = info.is_required() and not isinstance(field, forms.BooleanField)
        field.initial = default_of(info)
        return field

    def misfits(self, name: str, info: FieldInfo, given: Any) -> Iterator[str]:
        """Of a setting that gives a value for each of some fields: the fields that cannot hold theirs."""
        extra: Any = info.json_schema_extra or {}
        if extra.get("x-keys") != "field" or extra.get("x-holds") not in ("feel", "source_field"):
            return
        address = self._tables(extra.get("x-of", "table"))
        fields, source = self._words.row(address), self._words.row(self._tables("source") or address)
        for key in (key for key in given if key in fields):
            if extra["x-holds"] == "feel":
                kind = kind_of_formula(given[key], self._values(name, extra))
            else:
                kind = source[given[key]].kind if given[key] in source else "any"
            if problem := misfit(kind, fields[key].kind):
                yield f"{fields[key].label}: {problem}"

    def _control(self, name: str, annotation: Any, extra: Values, in_use: list[Any]) -> forms.Field:
        origin, inner, holds = get_origin(annotation), get_args(annotation), extra.get("x-holds")
        if origin in (Union, UnionType) and len(inner) == 2 and NoneType in inner:
            return self._control(name, next(each for each in inner if each is not NoneType), extra, in_use)
        if origin is Literal:
            return PickField(
                [(each, _CHOICES.get(each) or capfirst(each.replace("_", " "))) for each in inner], blank=""
            )
        if origin is list:
            return self._list(name, inner[0], extra, [each for values in in_use for each in values or ()])
        if origin is dict:
            keys = self._control(
                "", inner[0], extra | {"x-holds": extra.get("x-keys")}, [key for each in in_use for key in each or ()]
            )
            values = self._control(name, inner[1], extra, [one for each in in_use for one in (each or {}).values()])
            keys.label = gettext("Field") if isinstance(keys, PickField) else gettext("Name")
            values.label = "" if isinstance(values, FormulaField) else gettext("Value")
            return PairsField(keys, values, gettext("Add another"), ordered=holds == "feel")
        if annotation is str:
            return self._text(name, extra, in_use)
        simple: dict[Any, type[forms.Field]] = {bool: forms.BooleanField, int: forms.IntegerField}
        return simple.get(annotation, forms.JSONField)()

    def _list(self, name: str, item: Any, extra: Values, in_use: list[Any]) -> forms.Field:
        if isinstance(item, type) and issubclass(item, BaseModel):
            return self._rows(item, in_use)
        if item is not str:
            one = self._control(name, item, extra, in_use)
            one.label = ""
            return ListField(one, gettext("Add another"))
        offered = self._offered(extra)
        return LinesField() if offered is None else TicksField(offered, kept=in_use)

    def _rows(self, model: type[BaseModel], in_use: list[Values]) -> forms.Field:
        fields = model.model_fields
        # Each row may have a table of its own. Its pickers offer the fields of a line.
        lines = next((each.address for each in self._words.written if self._words.is_lines(each)), "")
        within = Controls(self._sources, self._words, lambda _setting: lines) if "table" in fields else self
        controls = {key: within.of(key, info, [row.get(key) for row in in_use]) for key, info in fields.items()}
        for key in _ROW_NAMES:
            if key in fields and "label" in fields:
                controls[key] = forms.CharField(widget=forms.HiddenInput, required=False)
        return RowsField(controls, gettext("Add another"), ordered=True)

    def _text(self, name: str, extra: Values, in_use: list[Any]) -> forms.Field:
        holds = extra.get("x-holds")
        if holds == "template":
            return WordingField(self._values(name, extra))
        if holds == "feel" and name in _CONDITIONS:
            return ConditionField(self._values(name, extra), none=_CONDITIONS[name], unset="true" * (name == "when"))
        if holds == "feel":
            return FormulaField(self._values(name, extra), gives=_GIVES.get(name, "any"))
        offered = self._offered(extra)
        return TextField() if offered is None else PickField(offered, kept=in_use)

    def _values(self, name: str, extra: Values) -> Vocabulary:
        more = []
        if name in _RECORDS and (table := self._words.table(_RECORDS[name])):
            more = [Value(key, label, table.label, "text") for key, label in self._words.records(table.address)]
        if name == "until":
            more = [Value(f'duration("{span}")', str(label), gettext("For"), "any") for span, label in _WAITS.items()]
        if name == "set":
            yes_or_no = {"true": gettext("Yes"), "false": gettext("No")}
            more = [Value(text, label, gettext("Yes or no"), "boolean") for text, label in yes_or_no.items()]
        return self._words.values(self._tables(extra.get("x-of", "table")) if extra.get("x-per-row") else "", *more)

    def _offered(self, extra: Values) -> list[tuple[str, str]] | None:
        words, activity, own = self._words, self._sources.activity, self._tables(extra.get("x-of", "table"))
        match extra.get("x-holds"):
            case "table":
                return [(each.address, each.label) for each in words.written]
            case "source":
                return [(each.address, each.label) for each in words.reachable]
            case "field":
                return words.fields(own, given=True)
            case "source_field":
                return words.fields(self._tables("source") or own)
            case "step":
                return [(name, activity.plan.items[name].name or name) for name in self._sources.steps()]
            case "decision":
                return [(name, name) for name in activity.decisions]
            case "locale":
                return [(each, formats.sample(each)) for each in formats.LOCALES]
            case "flow":
                return [(name, name) for name in Contracts(activity).flows]
            case "output":
                return [(each.get("id", ""), each.get("id", "")) for each in self._sources.manifest.outputs]
        return None


def default_of(info: FieldInfo) -> Any:
    return None if info.is_required() else to_jsonable_python(info.get_default(call_default_factory=True))


def with_row_names(value: Any) -> Any:
    """New rows get their names. A row keeps its name when its label changes, so formulas go on working."""
    rows = [row for row in value if isinstance(row, dict) and "label" in row] if isinstance(value, list) else []
    for row in rows:
        for key in (key for key in _ROW_NAMES if row.get(key) == ""):
            row[key] = free_name(row["label"], [each[key] for each in rows], "answer")
    return value
