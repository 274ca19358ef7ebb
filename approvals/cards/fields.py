"""The fields of a card: drawn from the dictionary, and checked when they come back."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

from approvals.cards.bodies import CardField, Option
from approvals.shapes import Values
from ledger.db import people
from ledger.dictionary import Column
from ledger.dictionary.columns import SQLITE_DIGITS, of_definition
from ledger.dictionary.fields import CurrencyCodeField, MoneyField
from ledger.field_definitions import NUMBERS, FieldDefinition, FieldType
from ledger.messages import Text, msg
from ledger.provenance import AuthorKind
from ledger.refusals import RefusalError
from ledger.text import printed_values, spellings

_BLANK = (None, "")


def of_column(column: Column, key: str, value: Any, group: Text = "", author: AuthorKind | None = None) -> CardField:
    offered = dict(column.offered) | {choice: label for choice, label in column.choices if choice == value}
    return CardField(
        key=key,
        label=column.label,
        hint=column.help if column.help.id else "",
        type=column.type,
        value=value,
        author=author,
        required=column.required,
        options=[Option(value=str(choice), label=label) for choice, label in offered.items()],
        currency=column.currency(),
        one_file=column.type == "file",
        group=group,
    )


def require_distinct(keys: Sequence[str]) -> None:
    if not keys:
        raise RefusalError(msg("A card needs at least one field or option."))
    if twice := [key for key, times in Counter(keys).items() if times > 1]:
        raise RefusalError(msg("Each field and option of a card needs its own key. Used twice: %(keys)s.", keys=twice))


def clean(fields: Sequence[CardField], given: Values, columns: Mapping[str, Column] | None = None) -> Values:
    """Every field's value in JSON form. A field with a column is checked as the ledger checks it."""
    known = {field.key for field in fields}
    problems: dict[str, Text] = {key: msg("This card has no such field.") for key in given if key not in known}
    cleaned: Values = {}
    columns = columns or {}
    decimals = _currency_decimals(fields, given, columns)
    for field in fields:
        if field.type == "file" and not field.one_file:
            continue
        try:
            cleaned[field.key] = _value(field, given.get(field.key, field.value), columns.get(field.key), decimals)
        except RefusalError as refusal:
            problems[field.key] = refusal.message
    if problems:
        times = Counter(str(field.label) for field in fields)
        labels = {field.key: _told_apart(field) if times[str(field.label)] > 1 else field.label for field in fields}
        named = [labels.get(key, key) for key in problems]
        raise RefusalError(msg("Please check: %(fields)s.", fields=named), code="invalid", fields=problems)
    return cleaned


def _told_apart(field: CardField) -> Text:
    return msg("%(field)s (%(group)s)", field=field.label, group=field.group) if field.group else field.label


def typed(kind: str, value: Any) -> Any:
    """A cleaned value as expressions take it."""
    read: dict[str, Callable[[str], Any]] = {
        "decimal": Decimal,
        "money": Decimal,
        "date": date.fromisoformat,
        "datetime": datetime.fromisoformat,
    }
    return read[kind](value) if value and kind in read else value


def listed(text: str) -> list[str]:
    """The words of a list, however people part them."""
    return re.findall(r"[^\s,;，；、]+", text)


def printed(field: CardField, words: str, column: Column | None) -> str:
    """The field's value in words of a document, which may bring a label or a unit along."""
    if field.type == "date":
        return printed_values.day(words).isoformat()
    if field.type in NUMBERS:
        return f"{printed_values.number(words):f}"
    if column and isinstance(column.field, CurrencyCodeField):
        return printed_values.currency(words)
    return " ".join(words.split()).strip(",;: ")


def _currency_decimals(fields: Sequence[CardField], given: Values, columns: Mapping[str, Column]) -> int | None:
    """Those of the card's currency, if it has exactly one."""
    found = [
        column.field.decimals(str(given.get(field.key, field.value)).strip().upper())
        for field in fields
        if (column := columns.get(field.key)) and isinstance(column.field, CurrencyCodeField)
    ]
    return found[0] if len(found) == 1 else None


def _amount(raw: Any, decimals: int) -> Decimal:
    amount = spellings.number(raw, places=decimals)
    if -int(amount.normalize().as_tuple().exponent) > decimals:
        raise RefusalError(msg("An amount in this currency has at most %(count)s decimals.", count=decimals))
    return amount


def _value(field: CardField, raw: Any, column: Column | None, decimals: int | None) -> Any:
    raw = raw.strip() if isinstance(raw, str) else raw
    if raw in _BLANK:
        if field.type == "boolean":
            return False
        if field.required:
            raise RefusalError(msg("This needs a value."))
        return None
    if column:
        return column.clean(_amount(raw, decimals) if decimals and isinstance(column.field, MoneyField) else raw)
    if field.type == "choice":
        if (chosen := str(raw)) not in (offered := [option.value for option in field.options]):
            raise RefusalError(msg("Choose one of: %(options)s.", options=offered))
        return chosen
    value = _plain_column(field.type).clean(raw)
    if field.type == "text" and (known := {each.casefold() for each in field.among}):
        words = listed(value) or [value]
        if unknown := [each for each in words if each.casefold() not in known]:
            raise RefusalError(msg("There is no %(words)s to choose here.", words=unknown))
    if field.type == "person" and not people.active([value]):
        raise RefusalError(people.UNKNOWN)
    # With no table to say how many places it has, a number keeps those that were given.
    return f"{spellings.number(raw, places=SQLITE_DIGITS):f}" if field.type == "decimal" else value


@cache
def _plain_column(kind: FieldType) -> Column:
    return of_definition(FieldDefinition(name="answer", type=kind))
