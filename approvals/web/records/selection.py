"""Which rows of a released table a page or an export holds, and in what order."""

from typing import Any

from django import forms
from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from approvals.web.days import DayRangeForm
from approvals.web.display_text import said
from approvals.web.records import table_cells
from ledger.db import filters
from ledger.dictionary import Table

_MOST_PICKERS = 4


class RowFilter(DayRangeForm):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": _("Search this table")}),
    )
    dated = forms.ChoiceField(label=_("Date"), required=False)
    sort = forms.ChoiceField(label=_("Sort by"), required=False, widget=forms.HiddenInput)
    field_order = ["q", "dated"]

    def __init__(self, data: Any, table: Table) -> None:
        super().__init__(data)
        self._table = table
        self._dates = [(name, table_cells.label(each)) for name, each in table.columns.items() if each.kind == "date"]
        sortable = [name for name, each in table.columns.items() if each.kind != "json"]
        self.fields["dated"].choices = self._dates  # type: ignore[attr-defined]
        self.fields["sort"].choices = [(way + name, name) for name in sortable for way in ("", "-")]  # type: ignore[attr-defined]
        if not self._dates:
            del self.fields["dated"], self.fields["since"], self.fields["until"]
        defined = (each for each in table.columns.values() if each.definition and not each.retired)
        self._picked = [each for each in defined if each.kind in ("choice", "boolean")][:_MOST_PICKERS]
        for column in self._picked:
            yes_or_no = [("1", str(_("Yes"))), ("0", str(_("No")))]
            options = [(value, said(label)) for value, label in column.choices] or yes_or_no
            self.fields[f"is.{column.name}"] = forms.ChoiceField(
                label=table_cells.label(column), choices=[("", _("All")), *options], required=False
            )

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """The rows that match. They keep their order unless a column is chosen, or a record type's days."""
        if not self.is_valid():
            return rows.none()
        given = self.cleaned_data
        days = {lookup: day for lookup, name in (("gte", "since"), ("lte", "until")) if (day := given.get(name))}
        where = {f"{given['dated'] or self._dates[0][0]}__{lookup}": day for lookup, day in days.items()}
        where |= {each.name: value for each in self._picked if (value := given[f"is.{each.name}"])}
        rows = rows.filter(*(each.sql for each in filters.conditions(self._table, where, given["q"])))
        if not given["sort"]:
            # By the date, one index serves both the filter and the order, however wide the range is.
            return (
                rows.order_by(f"-{given['dated'] or self._dates[0][0]}", "-pk")
                if days and self._table.is_defined
                else rows
            )
        column, falling = self._table.columns[given["sort"].removeprefix("-")], given["sort"].startswith("-")
        if column.definition and not (column.referenced or column.field.null):
            # A slot's index holds only what is not null, and serves only a query that says so.
            return rows.filter(**{f"{column.name}__isnull": False}).order_by(given["sort"], "-pk" if falling else "pk")
        paths = (F(path) for path, _leaf in column.leaves)
        return rows.order_by(*((path.desc if falling else path.asc)(nulls_last=True) for path in paths), "pk")


def in_usual_order(table: Table) -> QuerySet[Any]:
    """A model's reference data goes by its key. Of all else the newest comes first, with its lines in their order."""
    head, *rest = table.key_columns
    if table.upsert and not table.is_defined:
        return table.released.order_by(*(path for path, _leaf in table.key_leaves))
    if head.referenced and rest:
        return table.released.order_by(f"-{head.field.attname}", *(each.field.attname for each in rest))
    return table.released.order_by("-pk")
