"""Choosing the file, and saying how its columns are to be read."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.adminsite.imports import headers
from approvals.adminsite.imports.headers import Layout
from approvals.adminsite.imports.targets import Target
from approvals.web.display_text import said
from ledger import spreadsheets
from ledger.refusals import RefusalError
from ledger.spreadsheets import Sheet, column_letter
from ledger.text import charsets


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        max_length=255,
        allow_empty_file=True,
        widget=forms.FileInput({"accept": ".xlsx,.xls,.ods,.csv,.tsv,.txt"}),
    )


class SourceColumn(NamedTuple):
    letter: str
    header: str
    sample: str
    hidden: bool
    use: str
    choice: forms.BoundField


class LayoutForm(forms.Form):
    """Whatever is not given, or cannot be used, is guessed. So there is always a layout, and never an error."""

    header = forms.IntegerField(label=_("Header row"), min_value=1)
    # The sheet, header row and encoding that the columns were chosen for.
    chosen_for = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, target: Target, sheets: list[Sheet], given: Mapping[str, Any]) -> None:
        sheets = [*map(target.table.arrange, sheets)] if target.table.arrange else sheets
        layout = _layout(target, sheets, given)
        # What each record needs and the sheet lacks, such as the source of a price list, can be typed once.
        whole = {name for at, name in layout.fields.items() if not _has_holes(layout, at)}
        self._lacking = {
            f"all_{name}": column for name, column in target.columns.items() if column.required and name not in whole
        }
        typed = {name: text for name in self._lacking if (text := given.get(name, "").strip())}
        self.layout = layout = replace(layout, fixed={self._lacking[name].name: typed[name] for name in typed})
        index = sheets.index(layout.sheet)
        columns = {f"column{at}": layout.fields.get(at, "") for at in range(layout.width)}
        place = {"sheet": index, "header": layout.header.number, "chosen_for": f"{index}:{_place(layout)}"}
        super().__init__(initial=place | columns | typed, label_suffix="")
        self.has_sheets = len(sheets) > 1
        widget = forms.Select if self.has_sheets else forms.HiddenInput
        titles = [(at, sheet.name) for at, sheet in enumerate(sheets)]
        self.fields["sheet"] = forms.ChoiceField(label=gettext("Sheet"), choices=titles, widget=widget)
        if encoding := layout.sheet.encoding:
            labels = [(name, said(charsets.label(name, sample))) for name, sample in encoding.samples.items()]
            self.fields["encoding"] = forms.ChoiceField(label=gettext("Encoding"), choices=labels)
            self.initial["encoding"] = encoding.name
        fields = [(name, capfirst(column.field.verbose_name)) for name, column in target.columns.items()]
        for name in columns:
            self.fields[name] = forms.ChoiceField(required=False, choices=[("", gettext("(leave out)")), *fields])
        for name, column in self._lacking.items():
            is_partly_read = column.name in layout.fields.values()
            label = gettext("%(field)s, for rows with none") if is_partly_read else gettext("%(field)s, for all rows")
            self.fields[name] = forms.CharField(
                label=label % {"field": capfirst(column.field.verbose_name)},
                help_text=column.field.help_text,
                required=False,
            )

    def for_all_rows(self) -> list[forms.BoundField]:
        return [self[name] for name in self._lacking]

    def columns(self) -> list[SourceColumn]:
        rows, (written, uses, *_rest) = self.layout.body[:50], self.layout.arrangement
        return [
            SourceColumn(
                "" if self.layout.is_added(at) else column_letter(at),
                gettext("Worked out from the sheet") if self.layout.is_added(at) else written.cells[at],
                next((cell for row in rows for cell in row.cells[at : at + 1] if cell), ""),
                at in self.layout.sheet.hidden_columns,
                said(uses.get(at, "")),
                self[f"column{at}"],
            )
            for at in range(self.layout.width)
        ]


def sheets_of(name: str, content: bytes, given: Mapping[str, Any]) -> list[Sheet]:
    """The file in the encoding that was chosen, if that is one of those offered."""
    sheets = spreadsheets.read(name, content)
    guessed, chosen = sheets[0].encoding, given.get("encoding", "")
    if guessed and chosen != guessed.name and chosen in guessed.samples:
        with suppress(RefusalError):
            return spreadsheets.read(name, content, chosen)
    return sheets


def _has_holes(layout: Layout, at: int) -> bool:
    """Whether a column that was worked out, such as a currency from the prices' signs, is empty in some rows."""
    rows = (row for row in layout.body if row.number not in layout.arrangement.skipped)
    return layout.is_added(at) and not all(any(row.cells[at : at + 1]) for row in rows)


def _place(layout: Layout) -> str:
    encoding = layout.sheet.encoding
    return f"{layout.header.number}:{encoding.name}" if encoding else str(layout.header.number)


def _layout(target: Target, sheets: list[Sheet], given: Mapping[str, Any]) -> Layout:
    sheet = {str(at): each for at, each in enumerate(sheets)}.get(given.get("sheet", ""))
    if sheet is None:
        guesses = (headers.guess(target, each) for each in sheets)
        return max(guesses, key=lambda each: (not each.sheet.hidden, len(each.fields)))
    earlier_sheet, _colon, earlier_header = given.get("chosen_for", "").partition(":")
    if earlier_sheet != given["sheet"]:
        return headers.guess(target, sheet)
    typed = given.get("header", "")
    layout = headers.guess(target, sheet, int(typed) if typed.isdecimal() and len(typed) < 9 else None)
    if earlier_header != _place(layout):
        return layout
    chosen = {at: given.get(f"column{at}") for at in range(layout.width)}
    return Layout(sheet, layout.header, {at: str(name) for at, name in chosen.items() if name in target.columns})
