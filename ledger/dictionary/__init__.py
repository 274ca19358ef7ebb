"""The ledger dictionary: which models are master data, under which address and business key."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.utils.text import camel_case_to_spaces
from pydantic_core import to_json

from ledger import locks
from ledger.dictionary.columns import Column as Column
from ledger.dictionary.columns import untranslated
from ledger.field_definitions import FieldDefinition
from ledger.messages import Message, Text, msg
from ledger.refusals import RefusalError

if TYPE_CHECKING:
    from ledger.db.filters import Condition

__all__ = ["register"]

Key: TypeAlias = dict[str, Any]
Values: TypeAlias = dict[str, Any]
Check: TypeAlias = Callable[[list[Any]], None]

_SHOWN_CHARACTERS = 80
_tables: dict[str, "Table"] = {}
_providers: dict[str, Callable[[str], Mapping[str, "Table"]]] = {}


# What a code means, or nothing.
Wording: TypeAlias = Callable[[str], Text]


class Edit(NamedTuple):
    """A row as it would be after a write, and the fields that the write changes."""

    values: Values
    changed: set[str]

    @classmethod
    def of(cls, before: Mapping[str, Any], cells: Mapping[str, Any]) -> "Edit":
        return cls({**before, **cells}, {name for name, value in cells.items() if value != before[name]})


@dataclass(frozen=True, eq=False)
class Table:
    address: str
    model: type[models.Model]
    key: tuple[str, ...]
    use_save: bool
    immutable: bool
    upsert: bool
    checks: tuple[Check, ...]
    search: tuple[str, ...]
    retired: frozenset[str] = frozenset()
    incidental: frozenset[str] = frozenset()
    named_in: tuple[tuple[str, str], ...] = ()
    codes: tuple[str, ...] = ()
    bank_details: tuple[str, ...] = ()
    usernames: tuple[str, ...] = ()
    refuse_twins: bool = False
    lock: locks.Rule = locks.whole_ledger
    # From a `ledger.spreadsheets.Sheet` as it was uploaded, to the one that is imported.
    arrange: Callable[[Any], Any] | None = None
    worded: tuple[tuple[str, Wording], ...] = ()

    @cached_property
    def label(self) -> Message:
        return untranslated(self.model._meta.verbose_name)

    @cached_property
    def columns(self) -> dict[str, Column]:
        # Built on first use, so that tables may be registered in any order.
        columns = (_column(field) for field in self.model._meta.fields)
        return {column.name: column for column in columns if column}

    @cached_property
    def key_columns(self) -> tuple[Column, ...]:
        return tuple(self.columns[name] for name in self.key)

    @cached_property
    def key_leaves(self) -> tuple[tuple[str, Column], ...]:
        return tuple(leaf for column in self.key_columns for leaf in column.leaves)

    @cached_property
    def references(self) -> "tuple[tuple[Column, Table], ...]":
        return tuple((column, column.referenced) for column in self.columns.values() if column.referenced)

    @cached_property
    def search_columns(self) -> tuple[Column, ...]:
        """The key, and the columns named at registration, or else every text column."""
        names = self.search or [name for name, column in self.columns.items() if column.kind == "text"]
        return tuple(self.columns[name] for name in dict.fromkeys([*self.key, *names]))

    @property
    def has_name(self) -> bool:
        """Whether its records have a name beside their key."""
        return "name" in self.columns and "name" not in self.key and self.columns["name"].type == "text"

    @cached_property
    def caption(self) -> Column | None:
        """The column that says in words which record a code stands for."""
        if self.has_name:
            return self.columns["name"]
        return next((each for each in self.search_columns if each.required and each.name not in self.key), None)

    @cached_property
    def defaults(self) -> Mapping[str, Any]:
        return {name: column.default for name, column in self.columns.items()}

    @property
    def released(self) -> "models.QuerySet[Any]":
        """Every released row, even those that the model's default manager hides."""
        return self.model._base_manager.all()

    def words_for(self, name: str, value: Any) -> Text:
        wording = dict(self.worded).get(name)
        return words if wording and value and (words := wording(value)) != value else ""

    def permission(self, verb: str) -> str:
        return f"{self.model._meta.app_label}.{verb}_{self.model._meta.model_name}"

    def lacking(self, values: Values, since: datetime | None) -> list[Column]:
        """What a new row needs beyond these cells. `since` is when its draft was begun, if it has one."""
        return [column for name, column in self.columns.items() if column.required and name not in values]

    # A model and its database see to the following themselves. `ledger.records.tables` does it for a record type.

    @property
    def is_defined(self) -> bool:
        return False

    @property
    def initial(self) -> Mapping[str, Any]:
        """Cells that are written into each new row that lacks them."""
        return {}

    @property
    def parent(self) -> "Table | None":
        """The table whose child rows these are."""
        return None

    @property
    def children(self) -> "dict[str, tuple[FieldDefinition, Table]]":
        """Each field of child rows, with their table."""
        return {}

    def pin(self) -> None:
        """Keep the table's definition as it is until the transaction ends. Call it before writing."""

    def check_cells(self, edits: Iterable[Edit], since: datetime | None) -> None:
        """Refuse a new value that breaks a rule. A value that stays is never refused."""

    def check_references(self, edits: Iterable[Edit]) -> None:
        """Refuse a new reference to a record that is no longer active."""

    def check_children(self, created: Sequence[Key], since: datetime | None) -> None:
        """Refuse a new record that lacks its child rows, once all rows are written."""

    def index(self, pks: Iterable[Any]) -> None:
        """Make these rows findable by their words."""

    def word_condition(self, word: str) -> "Condition | None":
        """The search for a word, where an index serves it."""
        return None

    def possible_twins(self, keys: Sequence[Key]) -> "models.QuerySet[Any] | None":
        """The rows whose keys may be twins of these, where an index tells."""
        return None

    def schema(self) -> dict[str, dict[str, Any]]:
        """The JSON Schema of each column's JSON form."""
        return {name: column.schema() for name, column in self.columns.items()}

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise RefusalError(self._no_column(name), code="unknown_field")
        return self.columns[name]

    def clean(self, values: Mapping[str, object]) -> Values:
        """Canonical values, or a refusal whose `fields` has every faulty cell."""
        cleaned: Values = {}
        faults: dict[str, Text] = {}
        for name, value in values.items():
            if (column := self.columns.get(name)) is None:
                faults[name] = self._no_column(name)
                continue
            try:
                cleaned[name] = column.clean(value)
            except RefusalError as refusal:
                faults[name] = cell_fault(column, value, refusal.message)
        if faults:
            raise RefusalError(next(iter(faults.values())), code="invalid", fields=faults)
        return cleaned

    @property
    def person_fields(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.type == "person" or name in self.usernames]

    def changes_bank_details(self, before: Values | None, patch: Values) -> bool:
        """Giving a new record some counts too."""
        named = (name for name in self.bank_details if name in patch)
        return any((patch[name] or None) != ((before or {}).get(name) or None) for name in named)

    def clean_key(self, key: object) -> Key:
        if not isinstance(key, Mapping) or key.keys() != set(self.key):
            message = msg(
                "A key of %(address)s has exactly these fields: %(fields)s. “%(key)s” does not.",
                address=self.address,
                fields=self.key,
                key=_shown(key),
            )
            missing = [name for name in self.key if not isinstance(key, Mapping) or name not in key]
            raise RefusalError(message, code="invalid", fields=dict.fromkeys(missing, message))
        return self.clean({name: key[name] for name in self.key})

    def key_text(self, key: Mapping[str, Any]) -> str:
        """One string per canonical key, whatever order its fields come in. `json.loads` gives the key back."""
        return to_json(self._ordered(key)).decode()

    def key_label(self, key: Mapping[str, Any]) -> str:
        return " / ".join(str(part) for part in self.flat_key(key) if part != "")

    def flat_key(self, key: Mapping[str, Any]) -> list[Any]:
        """The key's value for each of `key_leaves`."""
        if len(self.key_leaves) == len(self.key):
            return [key[name] for name in self.key]
        return [part for column in self.key_columns for part in column.to_leaves(key[column.name])]

    def reference(self, key: Key) -> Any:
        """How another row's cell names the row with this key."""
        return key if len(self.key) > 1 else key[self.key[0]]

    def key_of(self, reference: Any) -> Key:
        """The key of the row that a reference names."""
        return dict(reference) if len(self.key) > 1 else {self.key[0]: reference}

    def _ordered(self, key: Mapping[str, Any]) -> Key:
        ordered = {}
        for column in self.key_columns:
            value, target = key[column.name], column.referenced
            if target and isinstance(value, dict):
                value = target.reference(target._ordered(target.key_of(value)))
            ordered[column.name] = value
        return ordered

    def _no_column(self, name: str) -> Message:
        return msg(
            "%(address)s has no field “%(name)s”. Its fields are: %(fields)s.",
            address=self.address,
            name=_shown(name),
            fields=list(self.columns),
        )


def register(
    model: type[models.Model],
    *,
    key: str | Sequence[str],
    use_save: bool = False,
    immutable: bool = False,
    upsert: bool = False,
    checks: Sequence[Check] = (),
    search: Sequence[str] = (),
    retired: Sequence[str] = (),
    incidental: Sequence[str] = (),
    named_in: Mapping[str, str] | None = None,
    codes: Sequence[str] = (),
    bank_details: Sequence[str] = (),
    usernames: Sequence[str] = (),
    refuse_twins: bool = False,
    lock: locks.Rule = locks.whole_ledger,
    arrange: Callable[[Any], Any] | None = None,
    worded: Mapping[str, Wording] | None = None,
) -> Table:
    """Make a model master data. Call it in `AppConfig.ready`."""
    address = f"{model._meta.app_label}.{camel_case_to_spaces(model.__name__).replace(' ', '_')}"
    names = (key,) if isinstance(key, str) else tuple(key)
    usable = {field.name for field in model._meta.fields if _is_editable(field) and not field.null}
    if not names or not usable.issuperset(names):
        raise ImproperlyConfigured(f"The key of {address} must be editable fields that cannot be null, not {names}.")
    if immutable and upsert:
        raise ImproperlyConfigured(f"{address} is immutable, so only a release may write it. Leave out `upsert`.")
    # Django cannot write a child of a concrete model in bulk.
    use_save = use_save or bool(model._meta.get_parent_list())
    _tables[address] = Table(
        address,
        model,
        names,
        use_save,
        immutable,
        upsert,
        tuple(checks),
        tuple(search),
        retired=frozenset(retired),
        incidental=frozenset(incidental),
        named_in=tuple((named_in or {}).items()),
        codes=tuple(codes),
        bank_details=tuple(bank_details),
        usernames=tuple(usernames),
        refuse_twins=refuse_twins,
        lock=lock,
        arrange=arrange,
        worded=tuple((worded or {}).items()),
    )
    return _tables[address]


def provide(app_label: str, source: Callable[[str], Mapping[str, Table]]) -> None:
    """Name where an app's tables come from, if they are defined at run time. `source` gets the address in question."""
    _providers[app_label] = source


def find(address: str) -> Table | None:
    source = _providers.get(address.partition(".")[0])
    return (source(address) if source else _tables).get(address)


def table(address: str) -> Table:
    if found := find(address):
        return found
    message = msg(
        "The ledger has no table “%(address)s”. Its tables are: %(tables)s.",
        address=_shown(address),
        tables=sorted(each.address for each in tables_for([address])),
    )
    raise RefusalError(message, code="unknown_table")


def table_of(model: object) -> Table | None:
    return next((each for each in _tables.values() if each.model is model), None)


def registered() -> list[Table]:
    """The models' tables, in the order of registration."""
    return list(_tables.values())


def tables() -> list[Table]:
    """Those, and then the record types'. This asks the database, which `find` does only for a record type."""
    return [*_tables.values(), *(each for source in _providers.values() for each in source("").values())]


def tables_for(addresses: Iterable[str]) -> list[Table]:
    """The tables among which to look for these: with the record types only if one of them may be such."""
    return tables() if any(address.partition(".")[0] in _providers for address in addresses) else registered()


def _is_editable(field: "models.Field[Any, Any]") -> bool:
    unwritable = (models.AutoField, models.FileField, models.BinaryField)
    return field.editable and not field.auto_created and not isinstance(field, unwritable)


def _column(field: "models.Field[Any, Any]") -> Column | None:
    referenced = table_of(field.related_model)
    if not _is_editable(field) or (field.is_relation and not referenced):
        return None
    return Column(field.name, field, referenced)


def cell_fault(column: Column, value: object, remedy: Text) -> Message:
    if value is None or not str(value).strip():
        return msg("%(field)s: %(remedy)s", field=column.label, remedy=remedy)
    return msg("%(field)s cannot be “%(value)s”. %(remedy)s", field=column.label, value=_shown(value), remedy=remedy)


def _shown(value: object) -> str:
    """Enough of a value to recognise it, in characters that a database can store."""
    text = str(value)
    shown = "".join(character if character.isprintable() else "�" for character in text[:_SHOWN_CHARACTERS])
    return shown + ("…" if len(text) > _SHOWN_CHARACTERS else "")
