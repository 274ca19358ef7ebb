"""Stored sentences and values as a reader sees them."""

import json
import re
import textwrap
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext
from pydantic import ValidationError

from ledger.dictionary import Column, Table
from ledger.messages import Message, Text
from ledger.text import formats

_LEADING_SLOT = re.compile(r"%\((\w+)\)s")
_FORMATTED: dict[str, Callable[[Any], str]] = {
    # Four digits may be a year.
    "integer": lambda value: formats.number(value) if len(str(value)) > 4 else str(value),
    "decimal": formats.number,
    "money": formats.number,
    "date": formats.day,
    "datetime": formats.moment,
}


def said(text: Text) -> str:
    return formats.said(text)


def heading(text: Text) -> str:
    """With a capital, unless it starts with someone's own words, such as a file's name or an address."""
    start = text
    while isinstance(start, Message) and (slot := _LEADING_SLOT.match(gettext(start.id))):
        start = first if isinstance(first := start.params.get(slot[1]), Message) else ""
    return capfirst(said(text)) if isinstance(start, Message) else said(text)


def shown(value: Any, column: Column | None = None, *rows: Mapping[str, Any]) -> str:
    """A value in JSON form, or a message, in words. An amount finds its currency in `rows`."""
    if value is None:
        return ""
    if isinstance(value, Message):
        return said(value)
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    if column and column.choices:
        return said(dict(column.choices).get(value, str(value)))
    if column and column.referenced:
        return column.referenced.key_label(column.referenced.key_of(value))
    if column and column.type == "file":
        return str(value).partition("/")[2]
    if column and column.type == "iban":
        return " ".join(textwrap.wrap(value, 4))
    if column and (code := column.currency(*rows)):
        return formats.money(value, code)
    if column and column.kind in _FORMATTED:
        return formatted(value, column.kind)
    if isinstance(value, list):
        return (" " if is_sentences(value) else ", ").join(map(_item, value))
    if isinstance(value, dict) and all(isinstance(each, str) for each in value.values()):
        return "; ".join(f"{name}: {each}" for name, each in value.items())
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)


def formatted(value: Any, kind: str) -> str:
    """A number or a date in the reader's formats, by the kind of its field."""
    return _FORMATTED.get(kind, shown)(value)


def is_sentences(value: Any) -> bool:
    """Whether a value is a list of stored messages, such as the doubts about a row."""
    return isinstance(value, list) and bool(value) and all(_message(each) for each in value)


def named(identifier: str) -> str:
    """A name from an activity's files that has no label, such as a decision's."""
    return capfirst(gettext(identifier).replace("_", " "))


def plural(table: Table) -> str:
    return str(table.model._meta.verbose_name_plural)


def _item(value: Any) -> str:
    return said(_message(value) or shown(value))


def _message(value: Any) -> Message | None:
    with suppress(ValidationError):
        return Message.model_validate(value) if isinstance(value, dict) and "params" in value else None
    return None
