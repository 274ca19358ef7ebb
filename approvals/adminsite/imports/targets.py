"""What a spreadsheet can be imported into."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import NoReverseMatch, reverse
from django.utils import translation
from django.utils.text import capfirst

from ledger import releases
from ledger.db import stored
from ledger.dictionary import Column, Edit, Table, Values
from ledger.messages import Text, msg
from ledger.refusals import RefusalError
from ledger.rows import Row
from ledger.text import spellings


class Welcome(NamedTuple):
    """A new account, and the link at which its person chooses a password."""

    username: str
    url: str


class Target(ABC):
    """`table` describes the records: their columns, their key, and the model whose permissions apply."""

    def __init__(self, name: str, table: Table) -> None:
        self.name, self.table = name, table

    @property
    def meta(self) -> Any:
        return self.table.model._meta

    @property
    def label(self) -> str:
        return capfirst(str(self.meta.verbose_name_plural))

    @property
    def list_url(self) -> str:
        try:
            return reverse(f"admin:{self.meta.app_label}_{self.meta.model_name}_changelist")
        except NoReverseMatch:
            return reverse("table", args=[self.table.address])

    @property
    def permissions(self) -> list[str]:
        return [self.table.permission(verb) for verb in ("add", "change")]

    @property
    def columns(self) -> dict[str, Column]:
        return {name: column for name, column in self.table.columns.items() if column.type != "file"}

    def clean(self, column: Column, text: str) -> Any:
        """A cell's canonical value, or a refusal that gives the remedy."""
        return column.clean(_choices(column).get(text.casefold(), text) if column.choices else text)

    def objections(self, user: User, values: Values, current: Values | None) -> Iterator[tuple[str, Text]]:
        """The fields that this person may not set so, each with the reason."""
        return iter(())

    def dangling(self, rows: Sequence[Values]) -> Iterator[tuple[int, str, Text]]:
        """The references that fit neither a record nor one of these rows: the row's index, the field and the remedy."""
        return iter(())

    def records_like(self, rows: Sequence[Values], is_near: Callable[[str, str], bool]) -> list[Values]:
        """At least those of these rows. If one is new, also those of which each named text in the key is near."""
        return self.records()

    @abstractmethod
    def records(self) -> list[Values]:
        """Every record there is, in canonical form."""

    @abstractmethod
    def write(self, user: User, rows: Sequence[Values]) -> list[Welcome]:
        """Create or change these records, inside the caller's transaction."""


class LedgerTarget(Target):
    """A table that is open to upserts."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.address, table)
        self._known: dict[str, dict[str, list[Any]]] = {}

    def clean(self, column: Column, text: str) -> Any:
        """A reference may go by its record's key or, where only one has it, by a value such as its ERP code."""
        if not (other := column.referenced):
            return super().clean(column, text)
        if column.name not in self._known:
            self._known[column.name] = _references(other)
        found = self._known[column.name].get(spellings.name(text), [])
        if len(found) == 1 or text in found:
            return text if text in found else found[0]
        if found:
            raise RefusalError(
                msg("Several records fit. Give its %(key)s.", key=[*(c.label for c in other.key_columns)])
            )
        raise RefusalError(
            msg("There is no such %(table)s. Check the spelling, or import it first.", table=other.label)
        )

    def objections(self, user: User, values: Values, current: Values | None) -> Iterator[tuple[str, Text]]:
        table = self.table
        edit = Edit.of(current, values) if current else Edit.of(table.defaults, {**table.initial, **values})
        try:
            table.check_cells([edit], None)
            table.check_references([edit])
        except RefusalError as refusal:
            yield from refusal.fields.items()
        if not current:
            # A sheet has no files, and the other fields that a record needs are the plan's to name.
            for column in (each for each in table.lacking(edit.values, None) if each.name not in self.columns):
                yield column.name, msg("A new record needs its %(field)s. Fill it in.", field=column.label)

    def records(self) -> list[Values]:
        return [row.values for row in stored.read(self.table, self.table.released.order_by("pk"))]

    def records_like(self, rows: Sequence[Values], is_near: Callable[[str, str], bool]) -> list[Values]:
        """Narrows by one part of the key after another, so one supplier's price list does not read all prices."""
        table = self.table
        texts = [
            each.name
            for each in table.key_columns
            if isinstance(each.field, models.CharField) and getattr(each.field, "model", None) is table.model
        ]
        if len(texts) < 2 or table.refuse_twins:
            return self.records()
        known = stored.released(table, ({name: row[name] for name in table.key} for row in rows))
        if all(table.key_text(row) in known for row in rows):
            return [each.values for each in known.values()]
        found = [table.released.order_by()]
        for name in texts:
            found = [
                some.filter(**{f"{name}__in": batch})
                for some in found
                for batch in stored.batches(
                    [text for text in some.values_list(name, flat=True).distinct() if is_near(name, text)]
                )
            ]
        read = {pk: values for some in found for pk, values in stored.read(table, some)}
        return [read[pk] for pk in sorted(read)]

    def write(self, user: User, rows: Sequence[Values]) -> list[Welcome]:
        keyed = [Row({name: row[name] for name in self.table.key}, row) for row in rows]
        releases.upsert(self.table.address, keyed, user.username)
        return []


@lru_cache(maxsize=64)
def _choices(column: Column) -> dict[str, Any]:
    """By their labels in every language, since a colleague may have made the file."""
    choices: dict[str, Any] = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            choices |= {str(label).casefold(): value for value, label in column.field.flatchoices}
    return choices | {str(value).casefold(): value for value, _label in column.choices}


def _references(table: Table) -> dict[str, list[Any]]:
    by_key: dict[str, list[Any]] = {}
    by_other: dict[str, list[Any]] = {}
    names = [column.name for column in table.search_columns]
    for _pk, values in stored.read(table, table.released, names):
        reference = table.reference({name: values[name] for name in table.key})
        by_key.setdefault(spellings.name(table.key_label(values)), []).append(reference)
        for text in {spellings.name(str(values[name])) for name in names if name not in table.key and values[name]}:
            by_other.setdefault(text, []).append(reference)
    return by_other | by_key
