"""The values that the editor offers for a column: records, teams, people, currencies and choices."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from django.utils.translation import gettext

from agents.authoring.editor.columns import Column, people, teams
from approvals.accounts.names import name_of
from ledger import dictionary
from ledger.db import filters
from ledger.dictionary import Values
from ledger.dictionary.fields import CurrencyCodeField
from ledger.messages import render
from ledger.text import currency_codes, formats

_MOST_OFFERED = 5000
_MOST_IN_MENU = 30


class Picker:
    """`names` has each value with what it stands for, or with nothing if it speaks for itself."""

    def __init__(self, names: Mapping[str, str], *, shows_values: bool = True) -> None:
        self.names, self._shows_values = names, shows_values

    @property
    def is_menu(self) -> bool:
        """A few values make a menu. More are suggested as one types, from one list for the whole column."""
        return 0 < len(self.names) <= _MOST_IN_MENU

    @cached_property
    def options(self) -> list[tuple[str, str]]:
        return [
            (value, f"{value} {name}".strip() if self._shows_values else name or value)
            for value, name in self.names.items()
        ]

    def value_of(self, typed: str) -> str:
        """The one value that these words mean, in any letter case or by its name. Other words stay as they are."""
        return typed if typed in self.names else self._by_words.get(typed.casefold(), typed)

    @cached_property
    def _by_words(self) -> dict[str, str]:
        pairs = {(words.casefold(), value) for value, name in self.names.items() for words in (value, name)}
        times = Counter(words for words, _ in pairs)
        return {words: value for words, value in pairs if times[words] == 1}


def of(column: Column) -> Picker:
    """It has no names if the column takes any value."""
    if column.allowed:
        return Picker(
            {value: gettext(name) if name else "" for value, name in column.allowed.items()}, shows_values=False
        )
    if column.spec.names == "teams":
        return Picker(dict.fromkeys(teams().order_by("name").values_list("name", flat=True)[:_MOST_OFFERED], ""))
    if column.spec.names == "people":
        found = people().filter(is_active=True).order_by("username")[:_MOST_OFFERED]
        return Picker({each.username: "" if name_of(each) == each.username else name_of(each) for each in found})
    if (field := column.field) is None:
        return Picker({})
    if field.referenced:
        return Picker(records(field.referenced, column.spec.where))
    if isinstance(field.field, CurrencyCodeField):
        return Picker({code: formats.currency_name(code) or name for code, name in currency_codes.names().items()})
    return Picker({str(value): render(label, gettext) for value, label in field.choices}, shows_values=False)


def records(table: dictionary.Table, where: Values | None = None) -> dict[str, str]:
    """The active ones. A key of several parts is no plain value."""
    if len(table.key_leaves) > 1:
        return {}
    key = table.key_leaves[0][0]
    captions = (each for each in table.search_columns if each.required and each.is_string)
    caption = next((each.name for each in captions if each.name not in table.key), key)
    rows = table.released.filter(**({"active": True} if "active" in table.columns else {})).order_by(key)
    rows = rows.filter(*(each.sql for each in filters.conditions(table, where or {}, "")))
    return {str(value): "" if name == value else name for value, name in rows.values_list(key, caption)[:_MOST_OFFERED]}
