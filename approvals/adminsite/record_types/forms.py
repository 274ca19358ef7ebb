"""The parts of a definition as forms: the record type's own settings, and one field."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ledger.field_definitions import LONGEST_TEXT, TYPE_LABELS, FieldDefinition
from ledger.records import checks
from ledger.text import currency_codes

TYPES = {name: _(label.id) for name, label in TYPE_LABELS.items()}
_BETWEEN = " = "


def _words(label: Any, help_text: Any = "", *, required: bool = False) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=required, max_length=LONGEST_TEXT)


def name_from(label: str) -> str:
    """Empty for a label without Latin letters."""
    return re.sub(r"[-_]+", "_", slugify(label)).lstrip("_0123456789")[:50].rstrip("_")


class _Named(forms.Form):
    label = _words(_("Label"), required=True)
    name = _words(
        pgettext_lazy("in formulas", "Name"), _("For formulas and REST. Left empty, it is made from the label.")
    )
    help = _words(_("Hint"))

    def __init__(self, *args: Any, is_stored: bool, **options: Any) -> None:
        super().__init__(*args, **options | {"use_required_attribute": False, "label_suffix": ""})
        if is_stored:
            # Under another name it would be a new one, without the values.
            self.fields["name"].widget.attrs["readonly"] = True
            self.fields["name"].help_text = ""

    def clean_name(self) -> str:
        return str(self.cleaned_data["name"] or name_from(self.cleaned_data.get("label", "")))


class TypeForm(_Named):
    plural = _words(_("Label of the list"))
    upsert = forms.BooleanField(
        label=_("Can be edited and imported"),
        help_text=_("By whoever has the permissions. Otherwise only an accepted case writes to it."),
        required=False,
        initial=True,
    )
    field_order = ["label", "plural", "name", "help", "upsert"]


class FieldForm(_Named):
    """`parent` is the number of the child rows' form that this field belongs to."""

    parent = forms.CharField(required=False, widget=forms.HiddenInput)
    type = forms.ChoiceField(label=_("Type"), choices=TYPES.items())
    required = forms.BooleanField(label=_("Required"), required=False)
    is_key = forms.BooleanField(label=_("Part of the key"), required=False)
    choices = forms.CharField(
        label=_("Choices"),
        help_text=_("One on each line. To store a code, write: code = Label"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    target = forms.ChoiceField(label=_("Points to"), required=False)
    currency = _words(_("Currency"), _("A code such as EUR, or the name of a currency field."))
    default = _words(_("Default"))
    min = _words(_("At least"))
    max = _words(_("At most"))
    max_length = forms.IntegerField(label=_("Most characters"), required=False, min_value=1)
    pattern = _words(_("Pattern"), _("A regular expression, such as P-[0-9]{4}."))
    table = _words(_("Name of the rows' table"))

    def __init__(self, *args: Any, targets: Sequence[tuple[str, str]], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["target"].choices = [("", "—"), *targets]  # type: ignore[attr-defined]
        self.children: list[FieldForm] = []

    def clean_currency(self) -> str:
        return currency_codes.SIGNS.get(typed := str(self.cleaned_data["currency"]), typed)

    @property
    def number(self) -> str:
        return str(self.prefix).rpartition("-")[2]

    @property
    def main(self) -> list[tuple[forms.BoundField, str]]:
        """Each control with the types that it is for. With none, it is for all."""
        return self._with_types("label", "type", "choices", "target", "currency", "required", "is_key")

    @property
    def further(self) -> list[tuple[forms.BoundField, str]]:
        return self._with_types("name", "help", "default", "min", "max", "max_length", "pattern", "table")

    @property
    def values(self) -> dict[str, Any]:
        """For a `FieldDefinition`. What was typed under another type is left out."""
        given = dict(self.cleaned_data)
        lines = (line.partition(_BETWEEN) for line in given["choices"].splitlines() if line.strip())
        given["choices"] = [{"value": value, "label": label} for value, _between, label in lines]
        own = (name for name in FieldDefinition.model_fields if given.get(name))
        return {name: given[name] for name in own if given["type"] in checks.OPTIONS.get(name, TYPES)}

    def _with_types(self, *names: str) -> list[tuple[forms.BoundField, str]]:
        types = {**checks.OPTIONS, "is_key": {*checks.KEY_TYPES}, "required": TYPES.keys() - {"boolean"}}
        return [(self[name], " ".join(sorted(types.get(name, ())))) for name in names]


def initial_of(field: FieldDefinition) -> dict[str, Any]:
    offered = (each for each in field.choices if not each.retired)
    choices = "\n".join(f"{each.value}{_BETWEEN}{each.label}" if each.label else each.value for each in offered)
    default = {True: "yes", False: ""}[field.default] if isinstance(field.default, bool) else field.default
    return dict(field) | {"label": field.title, "choices": choices, "default": default}
