"""Putting a step's expressions together, for the server to evaluate in one go.

They are joined in lists. In a context, an entry's name would hide a fact of that name from the entries after it.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from agents.steps.tables import Table
from approvals import feel
from ledger.messages import Message, Text, day, money, msg, number

_PART = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_FIELD = re.compile(r"(?P<row>row|(?P<table>\w+)\[1\])\.(?P<field>\w+)")
_TOTAL = re.compile(r"(?P<row>)(?:sum|max|min)\((?P<table>\w+)\.(?P<field>\w+)(?:\[item != null\])?\)")
# The entries of an amount with its currency. No fact can have such a name.
AMOUNT, _CURRENCY = "#amount", "#currency"
# The fact with the names that the draft's codes stand for.
NAMES = "names_in_draft"


def enclosed(expression: str) -> str:
    """The line break ends a comment."""
    return f"({expression}\n)" if expression.strip() else "null"


def listed(expressions: Iterable[str]) -> str:
    return f"[{', '.join(map(enclosed, expressions))}]"


def cell(field: str) -> str:
    return f"get value(row, {json.dumps(field)})"


def rows_of(table: Table) -> str:
    """The one row of a table whose key is bound counts before it is written."""
    return table.rows if table.free_key else f"(if size.{table.name} = 0 then [{{}}] else {table.rows})"


def for_each_row(table: Table, expressions: Iterable[str]) -> str:
    """Gives, for each row, the values of its free key and those of the expressions."""
    return f"for row in {rows_of(table)} return [{listed(map(cell, table.free_key))}, {listed(expressions)}]"


def in_template(template: str) -> list[str]:
    return [part[1] for part in _PART.finditer(template) if part[1] is not None]


def displayed(expression: str, tables: Mapping[str, Table], row: str = "") -> str:
    """For reading: an amount gets its currency, a choice its label, and a file, a record or a person the name."""
    found = _FIELD.fullmatch(expression.strip()) or _TOTAL.fullmatch(expression.strip())
    named = (each for each in tables.values() if found and each.name == found["table"])
    table = next(named, None) if found and found["table"] else tables.get(row)
    if not (found and table and (column := table.columns.get(found["field"]))):
        return expression
    if column.currency:
        currency = f"(for row in [{found['row'] or 'null'}] return {column.currency})[1]"
        return f'if {expression} = null then null else {{"{AMOUNT}": {expression}, "{_CURRENCY}": {currency}}}'
    if column.has_names:
        return f'get value(get value({NAMES}, "{table.address}.{found["field"]}"), string({expression}))'
    if column.choices:
        return f"get value({json.dumps(column.choices, ensure_ascii=False)}, {expression})"
    return f'substring after({expression}, "/")' if column.type == "file" else expression


def has_stray_brace(template: str) -> bool:
    return bool({"{", "}"}.intersection(_PART.sub("", template)))


def with_slots(template: str, form: str, *, keep_doubled: bool = False) -> str:
    """The template with a numbered slot of this form, such as `%%(v%d)s`, for each expression."""
    numbers = iter(range(len(template)))

    def slot(part: re.Match[str]) -> str:
        return form % next(numbers) if part[1] is not None else part[0] if keep_doubled else part[0][0]

    return _PART.sub(slot, template)


def message_id(template: str) -> str:
    return with_slots(template, "%%(v%d)s")


def filled(template: str, values: Sequence[object]) -> Message:
    """A value is only ever text in it."""
    return Message(id=message_id(template), params={f"v{at}": worded(value) for at, value in enumerate(values)})


def written(template: str, values: Sequence[object]) -> str:
    """For a name or an entry, which is the same in every locale."""
    return str(filled(template, [*map(as_text, values)]))


def as_text(value: object) -> str:
    return str(worded(value))


def worded(value: object) -> Text:
    match value:
        case None:
            return ""
        case bool():
            return msg("Yes") if value else msg("No")
        case list():
            return msg("%(list)s", list=[worded(each) for each in value])
        case Decimal():
            return number(f"{value:f}") if value != value.to_integral() or "." in str(value) else f"{value:f}"
        case dict() if AMOUNT in value:
            return money(f"{value[AMOUNT]:f}", value[_CURRENCY] or "")
        case feel.Date():
            return day(str(value))
        case {"id": str(), "params": dict()}:
            # A query's sentence, which each reader sees in their language.
            return Message.model_validate(feel.to_json(value))
    return str(feel.to_json(value))
