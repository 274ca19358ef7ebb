"""Lets a case's page show a table's rules in the editor's words."""

from collections.abc import Mapping

from django import template

from agents.authoring.editor import columns, plain_cells
from approvals import dmn
from approvals.activities.manifest import ColumnSpec

register = template.Library()


@register.simple_tag
def cells_in_words(
    table: dmn.Table, specs: Mapping[str, ColumnSpec], rule: dmn.Rule
) -> list[tuple[columns.Column, str]]:
    cells = zip(columns.of_table(table, specs), (*rule.inputs, *rule.outputs), strict=True)
    return [(column, plain_cells.in_words(column, text)) for column, text in cells]
