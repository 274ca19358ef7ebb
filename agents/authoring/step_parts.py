"""What an activity's steps add to its bundle: their routines, tools and rechecks, and the tables that they know."""

import json

from django.db import models

from agents.steps import expressions
from agents.steps import settings as step_settings
from agents.steps.base import Scope, Step
from agents.steps.tables import Column, Table
from approvals.activities.activity import Activity, Bundle, merged
from approvals.activities.manifest import TableSpec, short_name
from approvals.cases import record_names
from approvals.shapes import Values
from ledger import dictionary
from ledger.dictionary.fields import MoneyField
from ledger.messages import msg
from ledger.text import currency_codes

_OUT_OF_DATE = msg("What this step worked from has changed.")


def scope_of(activity: Activity, steps: dict[str, Step]) -> Scope:
    """Tables that the ledger lacks are left out."""
    manifest = activity.manifest
    addresses = {*manifest.tables, *(each.address for each in manifest.lookups.values())}
    for step in steps.values():
        addresses |= {*step.own_tables, *_sources(step)}
    known = {each.address: each for each in dictionary.tables_for(addresses)}
    # A record's child rows count too, although the manifest may have left them out.
    addresses |= {child.address for each in addresses & known.keys() for _rows, child in known[each].children.values()}
    tables = {
        each: _table(known[each], manifest.tables.get(each, TableSpec())) for each in sorted(addresses & known.keys())
    }
    return Scope(activity, tables, steps)


def completed(bundle: Bundle, scope: Scope) -> Bundle:
    implied: Values = {}
    for name, step in scope.steps.items():
        implied = merged(merged(implied, _common(step, scope.at(name))), step.implies(scope.at(name)))
    tables = {address: table.stored() for address, table in scope.tables.items()}
    flows = {key: each for name, step in scope.steps.items() for key, each in step.workflows(scope.at(name)).items()}
    return bundle.model_copy(update={"implied": implied, "step_tables": tables, "step_flows": flows})


def _common(step: Step, scope: Scope) -> Values:
    tool = {
        "label": scope.label.id,
        "description": f"{step.help.id} Its result's `next` says what to do then.",
        "function": "agents.steps.running:make_pass",
        "bound": {"given": step.if_due(step.given(scope)), "shown": step.if_due(step.shown(scope))},
    }
    recheck = {"item": scope.id, "label": _OUT_OF_DATE.id, "when": "false", "input": "given"}
    tells_names = any(expressions.NAMES in each(scope) for each in (step.given, step.shown))
    return {
        "queries": {expressions.NAMES: "approvals.cases.record_names:of_draft"} if tells_names else {},
        "items": {scope.id: {"routine": "agents.steps.running:routine", "tools": [scope.id]}},
        "tools": {scope.id: tool},
        "rechecks": {scope.id: recheck},
        "reads": [each for each in _sources(step) if each not in scope.activity.manifest.tables],
    }


def _sources(step: Step) -> list[str]:
    return [each.text for each in step_settings.texts(step) if each.holds == "source"]


def _table(table: dictionary.Table, spec: TableSpec) -> Table:
    columns = {
        name: Column(
            label=column.label,
            kind=column.kind,
            type=column.type,
            required=column.required,
            has_default=column.default not in (None, "", False),
            places=_places(column),
            places_by=_places_by(table, column),
            currency=_currency(table, column),
            choices={each.value: each.title for each in column.definition.choices} if column.definition else {},
            has_names=record_names.has_names(column),
        )
        for name, column in table.columns.items()
        if name not in table.retired and not column.retired
    }
    fixed = {*spec.fixed, *spec.default_key}
    return Table(
        address=table.address,
        label=table.label,
        key=list(table.key),
        free_key=[name for name in table.key if name not in fixed],
        fixed=sorted(fixed),
        order=[*columns],
        columns=columns,
        caption=table.caption.name if table.caption else "",
        needed_by=_needed_by(table),
    )


def _places(column: dictionary.Column) -> int | None:
    if isinstance(column.field, MoneyField) and not (column.definition and column.definition.currency_field):
        return currency_codes.decimals(column.currency())
    if isinstance(column.field, models.DecimalField):
        return column.field.decimal_places
    return 0 if column.kind == "integer" else None


def _currency(table: dictionary.Table, column: dictionary.Column) -> str:
    if not (column.definition and (field := column.definition.currency_field)):
        return json.dumps(code) if (code := column.currency()) else ""
    row = "row" if field in table.columns or not table.parent else f"{short_name(table.parent.address)}[1]"
    return f'get value({row}, "{field}")'


def _places_by(table: dictionary.Table, column: dictionary.Column) -> str:
    if not (column.definition and column.definition.currency_field):
        return ""
    codes = {
        places: [each for each in currency_codes.in_use() if currency_codes.decimals(each) == places]
        for places in (0, 3)
    }
    tests = (
        f"if list contains({json.dumps(own)}, {_currency(table, column)}) then {places} else "
        for places, own in codes.items()
    )
    return f"{''.join(tests)}{currency_codes.CENTS}"


def _needed_by(table: dictionary.Table) -> str:
    siblings = table.parent.children.values() if table.parent else ()
    is_needed = any(rows.needs_value and child.address == table.address for rows, child in siblings)
    return table.parent.address if table.parent and is_needed else ""
