"""The form for a new case, drawn from the columns of its activity's input."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy

from approvals.activities import input_fields
from approvals.activities.activity import Activity
from approvals.activities.input_fields import FlowField
from approvals.cases import documents
from approvals.shapes import Values
from approvals.web.display_text import said
from approvals.web.records.column_fields import ColumnField, suggesting, uploads_of
from ledger.dictionary import Column
from ledger.messages import Message, msg
from ledger.refusals import RefusalError
from ledger.text import spellings

# What a JSON number is sure to hold unchanged.
_MOST_DIGITS = 15
_MOST_ROWS = 100
_EMPTY: tuple[Any, ...] = (None, "", [])


class FlowInputField(ColumnField):
    """A Flow type also has lists and a third state beside yes and no, and its numbers are JSON's."""

    def __init__(self, field: FlowField) -> None:
        super().__init__(field.column, required=field.column.required)
        self._is_list, kind = field.is_list, field.column.type
        if kind == "boolean":
            self.widget = forms.Select(choices=[("", ""), ("true", gettext("Yes")), ("false", gettext("No"))])
            self.required = bool(field.column.definition and field.column.definition.required)
        elif field.is_list and kind == "integer":
            self.widget = forms.TextInput()
        elif field.is_list:
            self.widget, self.help_text = forms.Textarea({"rows": 3}), self.help_text or gettext("One on each line.")
        elif kind == "json":
            self.help_text = self.help_text or gettext("As JSON.")

    def to_python(self, value: Any) -> Any:
        text = value or ""
        try:
            if not self._is_list:
                return self._one(text)
            if self.column.type == "integer":
                return spellings.counts(text)
            return [self._one(line) for line in text.splitlines() if line.strip()]
        except RefusalError as refusal:
            raise ValidationError(said(refusal.message)) from refusal

    def _one(self, text: str) -> Any:
        if self.column.type == "long_text":
            # As it came: the first cell of a pasted table may be empty.
            return forms.CharField(strip=False, required=False).clean(text)
        if self.column.type == "json":
            return forms.JSONField(required=False).clean(text)
        value = super().to_python(text)
        if value is None or self.column.kind != "decimal":
            return value
        if len((number := Decimal(value)).as_tuple().digits) > _MOST_DIGITS:
            raise RefusalError(msg("Use at most %(limit)s digits.", limit=_MOST_DIGITS))
        return int(number) if number == int(number) else float(number)


class RowForm(forms.Form):
    def __init__(self, *args: Any, fields: dict[str, ColumnField], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields |= {name: field.for_row(str(self.prefix)) for name, field in fields.items()}

    @property
    def is_shown(self) -> bool:
        """A row that was removed from the page sends nothing."""
        return not self.is_bound or any(
            name in self.data or name in self.files for name in map(self.add_prefix, self.fields)
        )

    def has_changed(self) -> bool:
        return self.is_bound and self.is_shown and super().has_changed()


@dataclass(frozen=True)
class RowsInput:
    label: str
    hint: str
    formset: Any

    @property
    def filled(self) -> list[RowForm]:
        return [form for form in self.formset if form.has_changed()]


class NewCaseForm(forms.Form):
    title = forms.CharField(
        label=gettext_lazy("Title"),
        help_text=gettext_lazy("Left empty, it is the names of the files."),
        max_length=200,
        required=False,
    )

    def __init__(self, activity: Activity, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files)
        self._manifest = activity.manifest
        self.uploads = files.getlist("files") if files else []
        self.file_errors: list[str] = []
        self.one_each = bool(data and data.get("one_each")) and len(self.uploads) > 1
        self.rows: dict[str, RowsInput] = {}
        own = self._of_record() if self._manifest.input.record else self._of_flow(activity)
        self._paths = {f"input.{'.'.join(path)}": path for path in own}
        self.fields = dict(zip(self._paths, own.values(), strict=True)) | self.fields
        if not self._manifest.input.files:
            self.fields["title"].help_text = ""
        if self.rows:
            self.order_fields(["title"])  # It must not part the record from its rows.

    @property
    def given(self) -> Values:
        """The input as JSON. What was left blank is left out."""
        given: Values = {}
        for name, path in self._paths.items():
            if (value := self.cleaned_data.get(name)) not in _EMPTY:
                holder = given
                for step in path[:-1]:
                    holder = holder.setdefault(step, {})
                holder[path[-1]] = value
        return given | {
            name: [form.cleaned_data for form in rows.filled] for name, rows in self.rows.items() if rows.filled
        }

    @property
    def field_uploads(self) -> list[documents.Identified]:
        """The files that were chosen for a field."""
        return [
            each
            for form in (self, *(row for rows in self.rows.values() for row in rows.filled))
            for each in uploads_of(form)
        ]

    def clean(self) -> None:
        if not all(rows.formset.is_valid() for rows in self.rows.values()):
            raise ValidationError(gettext("Please check the rows."))
        if self.one_each and self.field_uploads:
            raise ValidationError(
                gettext("A file in a field belongs to one case. Open one case, or leave the field empty.")
            )
        spec = self._manifest.input
        if spec.files and not (spec.files_optional or self.uploads or self.given or self.errors):
            raise ValidationError(
                gettext("There is nothing to work on yet. Add a file, or fill in the details.")
                if self._paths or self.rows
                else gettext("There is nothing to work on yet. Add a file.")
            )

    def refuse(self, refusal: RefusalError) -> None:
        of_rows = {
            f"input.{name}.{number}.{field}": (form, field)
            for name, rows in self.rows.items()
            for number, form in enumerate(rows.filled)
            for field in form.fields
        }
        for name, problem in (refusal.fields or {"": refusal.message}).items():
            if name == "files":
                self.file_errors.append(said(problem))
            elif name in of_rows:
                of_rows[name][0].add_error(of_rows[name][1], said(problem))
            else:
                field = next((each for each in self.fields if f"{name}.".startswith(f"{each}.")), None)
                self.add_error(field, said(problem))

    def _of_flow(self, activity: Activity) -> dict[tuple[str, ...], forms.Field]:
        own: dict[tuple[str, ...], forms.Field] = {}
        for each in input_fields.of_flow(activity):
            own[each.path], name = FlowInputField(each), each.column.name
            if name in self._manifest.input.suggestions:
                own[each.path].widget.attrs |= suggesting(name, self._suggestions(name))
        return own

    def _of_record(self) -> dict[tuple[str, ...], forms.Field]:
        record = input_fields.of_record(self._manifest)
        factory = forms.formset_factory(
            RowForm, extra=1, max_num=_MOST_ROWS, absolute_max=_MOST_ROWS, validate_max=True
        )
        for name, rows in record.rows.items():
            fields = {each.name: self._field(each, f"{name}.{each.name}", each.required) for each in rows.columns}
            data, files = (self.data, self.files) if self.is_bound else (None, None)
            formset = factory(data, files, prefix=f"input.{name}", form_kwargs={"fields": fields})
            self.rows[name] = RowsInput(gettext(rows.definition.title), said(Message(id=rows.definition.help)), formset)
        # What the files may say need not be typed.
        may_lack = bool(self._manifest.input.files)
        return {(each.name,): self._field(each, each.name, each.required and not may_lack) for each in record.columns}

    def _field(self, column: Column, place: str, required: bool) -> ColumnField:
        return ColumnField(column, column.default, required=required, suggestions=self._suggestions(place))

    def _suggestions(self, place: str) -> str:
        return reverse("suggestions", args=[self._manifest.name, place])
