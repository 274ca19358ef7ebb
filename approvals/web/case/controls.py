"""Fields as form controls, and back. Checking them is the services' job."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypeAlias

from django.http import QueryDict
from django.urls import reverse
from django.utils.datastructures import MultiValueDict

from approvals.cards.bodies import CardField
from approvals.cases import documents
from approvals.cases.casework import Casework
from approvals.shapes import Values
from approvals.web.case.responses import Refused
from approvals.web.display_text import said, shown
from approvals.web.records import pickers
from ledger.dictionary import Column, Table
from ledger.drafts import overlay
from ledger.field_definitions import NUMBERS
from ledger.messages import Text, msg, render
from ledger.refusals import StaleError
from ledger.text import formats

Widget: TypeAlias = Literal["text", "textarea", "date", "checkbox", "select", "radios", "file", "one_file"]

_WIDGETS: dict[str, Widget] = {
    "long_text": "textarea",
    "json": "textarea",
    "boolean": "checkbox",
    "choice": "select",
    "currency": "select",
    "person": "select",
    "file": "file",
}
_DAY = re.compile(r"(\d{4}-\d\d-\d\d)?")
_MOST_CHOICES = 200
_SHORT_LABEL = 24
_LIST_FROM = 4
_MOST_IN_ROW = 4


@dataclass(frozen=True)
class Control:
    """`initial` is the text that the field came with, and `value` what it holds now."""

    id: str
    key: str
    label: str
    group: str
    widget: Widget
    initial: str
    value: str
    hint: str
    error: str
    required: bool
    numeric: bool
    options: list[tuple[str, str]] = field(default_factory=list)
    suggestions: str = ""
    # The id of the control that takes the name of a picked suggestion.
    fills: str = ""
    doubtful: bool = False
    doubt: str = ""
    # The page, then left, top, right and bottom.
    place: str = ""
    currency: str = ""
    # Whether it is part of a line, which goes when its fields are emptied.
    in_line: bool = False

    @property
    def file_name(self) -> str:
        return self.initial.partition("/")[2]

    @property
    def blank(self) -> bool:
        return self.required and not self.value and self.widget not in ("checkbox", "file")


class Group(NamedTuple):
    """A `listed` group is one row of a list. It `repeats` when the row above has the same labels."""

    label: str
    controls: list[Control]
    listed: bool
    repeats: bool

    @property
    def is_line(self) -> bool:
        return all(each.in_line for each in self.controls)


def draw(fields: Sequence[CardField], prefix: str, refused: Refused | None = None) -> list[Control]:
    people = pickers.people() if any(each.type == "person" for each in fields) else []
    return [_control(each, prefix, refused, people) for each in fields]


def grouped(controls: Sequence[Control]) -> list[Group]:
    runs = [(label, list(own)) for label, own in groupby(controls, lambda control: control.group)]
    is_list = sum(bool(label) for label, _own in runs) >= _LIST_FROM
    groups, above = [], None
    for label, own in runs:
        listed = is_list and bool(label) and len(own) <= _MOST_IN_ROW
        labels = [(each.label, each.widget) for each in own] if listed else None
        groups.append(Group(label, own, listed, repeats=listed and labels == above))
        above = labels
    return groups


def with_references(
    work: Casework, controls: Sequence[Control], columns: Mapping[str, Column], row: Values | None = None
) -> list[Control]:
    """Let each control that writes a reference offer the records that it may name."""
    return [
        _offering(work, each, column, column.referenced, row or {})
        if (column := columns.get(each.key)) and column.referenced
        else each
        for each in controls
    ]


def changed(fields: Sequence[CardField], posted: QueryDict) -> Values:
    """The values that the person changed. A form over data that may move says in `was.<key>` what it showed."""
    values: Values = {}
    for each in fields:
        text = _posted(each, posted)
        if text is not None and text != _was(each, posted):
            values[each.key] = _read(each, text)
    return values


def uploads(fields: Sequence[CardField], files: "MultiValueDict[str, Any]") -> dict[str, documents.Identified]:
    """The files that were chosen for cells, by field."""
    chosen = ((each.key, files.get(f"file.{each.key}")) for each in fields if each.one_file)
    return {key: documents.Identified(file) for key, file in chosen if file}


def require_unmoved(fields: Sequence[CardField], posted: QueryDict, columns: Mapping[str, Column]) -> None:
    """Nobody overwrites a value that they have not seen."""
    moved: dict[str, Text] = {
        each.key: msg("This has become “%(value)s” meanwhile.", value=shown(each.value, columns[each.key]))
        for each in fields
        if _was(each, posted) != _lines(_editable(each))
    }
    if moved:
        raise StaleError(msg("The row has changed meanwhile. Save again to keep your values."), fields=moved)


def typed(posted: QueryDict, key: str) -> str:
    """What the person wrote in one field."""
    return _lines(posted.get(f"field.{key}", "")).strip()


def as_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "on" if value else ""
    return json.dumps(value, ensure_ascii=False, sort_keys=True) if isinstance(value, dict | list) else str(value)


def _editable(field: CardField) -> str:
    text = as_text(field.value)
    return formats.editable(text) if field.type in ("decimal", "money") else text


def _read(field: CardField, text: str) -> str | bool:
    """From the reader's spelling into one that the services read the same for everybody."""
    if field.type in NUMBERS:
        return formats.typed_number(text)
    if field.type == "date":
        return formats.typed_day(text)
    return bool(text) if field.type == "boolean" else text


def _lines(text: str) -> str:
    # A browser sends each line break as CR LF, and no database stores a NUL.
    return text.replace("\r\n", "\n").replace("\0", "")


def _was(field: CardField, posted: QueryDict) -> str:
    return _lines(posted.get(f"was.{field.key}", _editable(field)))


def _posted(field: CardField, posted: QueryDict) -> str | None:
    name = f"field.{field.key}"
    if field.type == "boolean":
        return "on" if name in posted else ""
    return _lines(posted.get(name, "")) if name in posted and (field.type != "file" or field.one_file) else None


def _control(field: CardField, prefix: str, refused: Refused | None, people: list[tuple[str, str]]) -> Control:
    initial, sent, error = _editable(field), None, ""
    if refused:
        errors = refused.refusal.fields
        sent = _posted(field, refused.posted)
        if not (isinstance(refused.refusal, StaleError) and field.key in errors):
            initial = _was(field, refused.posted)
        error = said(errors.get(field.key) or (errors.get("files", "") if field.type == "file" else ""))
    value = initial if sent is None else sent
    return Control(
        # htmx finds a preserved file input by `#id`, unescaped.
        id=f"file-{prefix}-{field.key}".replace(".", "-") if field.type == "file" else f"{prefix}-{field.key}",
        key=field.key,
        label=said(field.label),
        group=said(field.group),
        widget=_widget(field, value),
        initial=initial,
        value=value,
        hint=said(field.hint),
        error=error,
        required=field.required,
        numeric=field.type in NUMBERS,
        currency=field.currency,
        options=_options(field, initial, people),
        doubtful=field.doubtful,
        doubt=said(field.doubt),
        place=" ".join(f"{each:g}" for each in (field.place.page, *field.place.box)) if field.place else "",
    )


def _options(field: CardField, initial: str, people: list[tuple[str, str]]) -> list[tuple[str, str]]:
    if field.type not in ("person", "currency"):
        return [(option.value, said(option.label)) for option in field.options]
    options = people if field.type == "person" else pickers.currencies()
    return options if not initial or initial in dict(options) else [*options, (initial, initial)]


def _widget(field: CardField, value: str) -> Widget:
    if field.one_file:
        return "one_file"
    # A date input would blank any other spelling, and a text input would swallow line breaks.
    if field.type == "date" and _DAY.fullmatch(value):
        return "date"
    # Measured before translation, so that a card has the same controls in every language.
    lengths = [len(render(option.label)) for option in field.options]
    if field.type == "choice" and field.required and 1 < len(lengths) <= 6 and max(lengths) > _SHORT_LABEL:
        return "radios"
    return _WIDGETS.get(field.type, "textarea" if "\n" in value else "text")


def _offering(work: Casework, control: Control, column: Column, target: Table, row: Values) -> Control:
    if len(target.key_leaves) == 1:
        known = column.definition or target.address in (*work.manifest.tables, *work.manifest.reads)
        url = reverse("case_suggestions", args=[work.case.pk, target.address])
        return replace(control, suggestions=url if known else "")
    # A key of several parts cannot be typed. Those that refer to the same record as the row are the likely ones.
    shared = {name: row[name] for name in target.key if row.get(name) and target.columns[name].referenced}
    shared |= {"active": True} if column.definition and "active" in target.columns else {}
    records = overlay.read(work.case.draft, target.address, where=shared, fields=[], limit=_MOST_CHOICES).records
    references = [target.reference(record.key) for record in records]
    options = {as_text(reference): shown(reference, column) for reference in references}
    if control.value:
        options.setdefault(control.value, shown(row.get(column.name), column) or control.value)
    return replace(control, widget="select", options=list(options.items()))
