"""A model field as the ledger sees it, and the passage of its values between JSON form and Python."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, assert_never

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import connection, models
from django.utils import translation
from django.utils.translation import gettext

from ledger.dictionary import fields
from ledger.dictionary.fields import MoneyField, Spelling, in_cents_or_finer
from ledger.field_definitions import FieldDefinition, FieldType
from ledger.messages import Message, msg, render
from ledger.refusals import RefusalError
from ledger.text import spellings

if TYPE_CHECKING:
    from ledger.dictionary import Table

Kind: TypeAlias = Literal["text", "integer", "decimal", "boolean", "date", "datetime", "choice", "reference", "json"]

MONEY_PLACES = 2
SQLITE_DIGITS = 15  # SQLite keeps a decimal as a float.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_THREE_DECIMALS = re.compile(r"-?\d+\.\d\d[1-9]")

# A subclass comes before its parent.
_KINDS: tuple[tuple[type, Kind], ...] = (
    (models.BooleanField, "boolean"),
    (models.IntegerField, "integer"),
    (models.DecimalField, "decimal"),
    (models.FloatField, "decimal"),
    (models.DateTimeField, "datetime"),
    (models.DateField, "date"),
    (models.JSONField, "json"),
)
_SCHEMAS: dict[Kind, dict[str, Any]] = {
    "text": {"type": "string"},
    "integer": {"type": "integer"},
    "decimal": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?$"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "json": {},
}


def untranslated(text: object) -> Message:
    """A lazy string of Django's as a message, so that each reader sees it in their own language."""
    with translation.override(None):
        return Message(id=str(text))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    field: "models.Field[Any, Any]"
    referenced: "Table | None" = None
    definition: FieldDefinition | None = None

    @cached_property
    def label(self) -> Message:
        return untranslated(self.field.verbose_name)

    @cached_property
    def help(self) -> Message:
        return untranslated(self.field.help_text)

    @cached_property
    def kind(self) -> Kind:
        if self.referenced:
            return "reference"
        if self.choices:
            return "choice"
        return next((kind for field_type, kind in _KINDS if isinstance(self.field, field_type)), "text")

    @property
    def type(self) -> FieldType:
        """The kind or, for a defined field, its finer type, such as `person` or `money`."""
        return self.definition.type if self.definition else self.kind

    @property
    def retired(self) -> bool:
        """Whether it only keeps the values that it has, so that no form asks for it."""
        return bool(self.definition and self.definition.retired)

    @cached_property
    def required(self) -> bool:
        """Whether a new row cannot be released without it."""
        field = self.field
        if self.definition and field.blank:
            return self.definition.needs_value and self.definition.default in (None, "")
        if field.has_default() or field.db_default is not models.NOT_PROVIDED:
            return False
        return not field.blank or not (field.null or self.is_string)

    @cached_property
    def choices(self) -> tuple[tuple[Any, Message], ...]:
        return tuple((_plain(value), untranslated(label)) for value, label in self.field.flatchoices)

    @cached_property
    def offered(self) -> tuple[tuple[Any, Message], ...]:
        """The choices without those that are only kept for stored values."""
        retired = {each.value for each in self.definition.choices if each.retired} if self.definition else set()
        return tuple(each for each in self.choices if each[0] not in retired)

    def currency(self, *rows: Mapping[str, Any]) -> str:
        """Of a defined amount, if it is known. `rows` are the cell's own and its parent."""
        if not self.definition:
            return ""
        name = self.definition.currency_field
        return self.definition.currency_code or next((str(row[name]) for row in rows if name in row), "")

    @property
    def target(self) -> str | None:
        """The address that a reference points to."""
        return self.referenced.address if self.referenced else None

    @cached_property
    def default(self) -> Any:
        """What a new row holds if nobody writes the cell. A default that is computed at release reads as None."""
        if self.definition and self.definition.default not in (None, ""):
            return self.clean(self.definition.default)
        default = self.field.default if self.field.has_default() else self.field.db_default
        if default is models.NOT_PROVIDED:
            return "" if self.is_string and not self.field.null else None
        if default is dict or default is list:
            return self.field.get_default()
        if self.referenced or callable(default) or hasattr(default, "resolve_expression"):
            return None
        return self.to_json(self.field.to_python(default))

    def schema(self) -> dict[str, Any]:
        schema = self._value_schema()
        if self.field.null and self.kind != "json":
            schema = {"anyOf": [schema, {"type": "null"}]}
        return schema | {"title": self.label.id} | ({"description": self.help.id} if self.help.id else {})

    def clean(self, value: object) -> Any:
        """The canonical JSON form of a value, or a refusal that gives the remedy."""
        if isinstance(value, str):
            value = value.strip()
            if 0 < len(value) <= self._free_length and value.isprintable():
                return value
        elif type(value) is int and value in self._free_integers:
            return value
        if value is None or value == "":
            return self._blank()
        try:
            return self._read(value)
        except ValidationError as error:
            raise RefusalError(_remedy(error), code="invalid") from None

    def checked(self, value: object) -> Any:
        """`clean`, for a new value, which must also keep to a definition's rules."""
        cleaned = self.clean(value)
        if self.definition and (fault := self.definition.fault(cleaned)):
            raise RefusalError(fault, code="invalid")
        return cleaned

    def to_json(self, value: Any) -> Any:
        """The JSON form of what a model instance holds."""
        if value is None or self.kind in ("integer", "boolean", "json"):
            return value
        if self.kind == "decimal":
            return self._decimal_text(Decimal(str(value)))
        return _plain(value)

    def to_python(self, value: Any) -> Any:
        """What a model instance holds for a canonical value that is not a reference."""
        return value if value is None or self.is_string else self.field.to_python(value)

    def typed(self, value: Any) -> Any:
        """A canonical value with numbers as `Decimal` and dates as dates."""
        if value is not None and self.kind in ("integer", "decimal"):
            return Decimal(value)
        return self.to_python(value) if self.kind in ("date", "datetime") else value

    @cached_property
    def leaves(self) -> "tuple[tuple[str, Column], ...]":
        """The plain columns that spell this one's value, each with its ORM path: a reference has its target's key."""
        if not self.referenced:
            return ((self.name, self),)
        return tuple((f"{self.name}__{path}", leaf) for path, leaf in self.referenced.key_leaves)

    def from_leaves(self, cells: Iterator[Any]) -> Any:
        """The JSON form, from as many database values as there are leaves."""
        if not self.referenced:
            return self.to_json(next(cells))
        key = {column.name: column.from_leaves(cells) for column in self.referenced.key_columns}
        return None if None in key.values() else self.referenced.reference(key)

    def to_leaves(self, value: Any) -> list[Any]:
        """The canonical value of each leaf."""
        if not self.referenced or value is None:
            return [value] * len(self.leaves)
        return self.referenced.flat_key(self.referenced.key_of(value))

    @cached_property
    def is_string(self) -> bool:
        return isinstance(self.field, models.CharField | models.TextField)

    @cached_property
    def is_plain(self) -> bool:
        """Whether what the database gives is the JSON form already."""
        return self.is_string or self.kind in ("integer", "boolean", "json")

    @cached_property
    def points_at_pk(self) -> bool:
        """False for a reference with a `to_field`."""
        return isinstance(self.field, models.ForeignKey) and self.field.target_field.primary_key

    @cached_property
    def _free_length(self) -> int:
        """The length up to which any printable text is valid. Django's validators are slow for a long document."""
        longest = self._limits(MaxLengthValidator)
        has_rules = self.choices or isinstance(self.field, Spelling) or len(longest) < len(self.field.validators)
        return min(longest, default=sys.maxsize) if self.is_string and not has_rules else 0

    @cached_property
    def _free_integers(self) -> range:
        """The same for whole numbers."""
        lowest, highest = self._limits(MinValueValidator), self._limits(MaxValueValidator)
        only_limits = lowest and highest and len(lowest) + len(highest) == len(self.field.validators)
        return range(max(lowest), min(highest) + 1) if self.kind == "integer" and only_limits else range(0)

    def _limits(self, kind: object) -> list[int]:
        limits = (getattr(each, "limit_value", None) for each in self.field.validators if type(each) is kind)
        return [limit for limit in limits if isinstance(limit, int)]

    @cached_property
    def _places(self) -> int:
        return self.field.decimal_places if isinstance(self.field, models.DecimalField) else SQLITE_DIGITS

    def _blank(self) -> Any:
        if self.field.blank and self.field.null:
            return None
        if self.field.blank and self.is_string:
            return ""
        if self.field.has_default() and not self.referenced:
            return self.to_json(self.field.to_python(self.field.get_default()))
        if self.default is None or self.required:
            raise RefusalError(msg("It cannot be empty. Fill it in."), code="invalid")
        return self.default

    def _read(self, value: object) -> Any:
        read: object
        match self.kind:
            case "reference":
                return self._reference(value)
            case "choice":
                return self._choice(value)
            case "text" if isinstance(self.field, Spelling):
                read = self.field.spell(value)
            case "text":
                read = _text(value) if self.is_string else self.field.to_python(_text(value))
            case "integer":
                read = _integer(value)
            case "decimal":
                read = self._decimal(value)
            case "boolean":
                read = spellings.flag(value)
            case "date":
                read = spellings.day(value)
            case "datetime":
                read = spellings.moment(value)
            case "json":
                read = _json(value)
            case _:
                assert_never(self.kind)
        if self.field.validators:
            self.field.run_validators(read)
        return self.to_json(read)

    def _reference(self, value: object) -> Any:
        assert self.referenced  # noqa: S101
        target = self.referenced
        if isinstance(value, str) and len(target.key_leaves) > 1:
            value = _json(value)  # A form sends `key_text`.
        whole = len(target.key) > 1 or (isinstance(value, dict) and tuple(value) == target.key)
        return target.reference(target.clean_key(value)) if whole else target.key_columns[0].clean(value)

    def _choice(self, value: object) -> Any:
        typed = str(value)
        for choice, _label in self.choices:
            if str(choice) == typed:
                return choice
        for choice, label in self.choices:
            if typed.casefold() in (each.casefold() for each in (str(choice), label.id, render(label, gettext))):
                return choice
        raise RefusalError(msg("Choose one of: %(choices)s.", choices=[choice for choice, _label in self.choices]))

    def _decimal(self, value: object) -> Decimal:
        places = self._places
        if isinstance(self.field, MoneyField) and not _THREE_DECIMALS.fullmatch(str(value)):
            places = MONEY_PLACES  # So `1,250` is a thousand and more, and `1.250` is ambiguous.
        number = Decimal(_without_zeros(spellings.number(value, places=places)))
        is_long = len(number.as_tuple().digits) > SQLITE_DIGITS
        if is_long and isinstance(self.field, models.DecimalField) and connection.vendor == "sqlite":
            raise RefusalError(msg("Use at most %(limit)s digits.", limit=SQLITE_DIGITS))
        return number

    def _decimal_text(self, number: Decimal) -> str:
        number = number or Decimal(0)  # No "-0.00".
        if isinstance(self.field, MoneyField):
            return f"{in_cents_or_finer(number):f}"
        return f"{number:.{MONEY_PLACES}f}" if self._places == MONEY_PLACES else _without_zeros(number)

    def _value_schema(self) -> dict[str, Any]:
        if self.referenced:
            parts = {column.name: column._value_schema() for column in self.referenced.key_columns}
            whole = {"type": "object", "properties": parts, "required": list(parts), "additionalProperties": False}
            return whole if len(parts) > 1 else parts[self.referenced.key[0]]
        if self.choices:
            blank = [""] if self.field.blank and self.is_string and not self.field.null else []
            values = [value for value, _label in self.choices] + blank
            return ({"type": "string"} if self.is_string else {}) | {"enum": values}
        limit = {"maxLength": self.field.max_length} if self.is_string and self.field.max_length else {}
        return _SCHEMAS[self.kind] | limit


def of_definition(definition: FieldDefinition, *, is_stored: bool = False) -> Column:
    """A column of no table, to read a form's values as the ledger would. One that `is_stored` has a slot's limits."""
    model_field = fields.of_definition(definition) if is_stored else fields.of_form(definition)
    return Column(definition.name, model_field, definition=definition)


def _plain(value: Any) -> Any:
    if isinstance(value, models.Choices):
        return value.value
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    return value.isoformat() if isinstance(value, date) else str(value)


def _without_zeros(number: Decimal) -> str:
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _text(value: object) -> str:
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise RefusalError(msg("It holds a character that is not text. Type it again."))
        return value
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise RefusalError(msg("Give text."))
    return _without_zeros(Decimal(str(value))) if isinstance(value, float) else str(value)


def _integer(value: object) -> int:
    if type(value) is int:
        return value
    number = spellings.number(value, places=0)
    if number != number.to_integral_value():
        raise RefusalError(msg("Give a whole number."))
    return int(number)


def _json(value: object) -> Any:
    """Text that starts like an object or a list is JSON typed into a form."""
    if type(value) is dict and all(type(each) is str and each.isprintable() for pair in value.items() for each in pair):
        return dict(value)
    try:
        typed = isinstance(value, str) and value.startswith(("{", "["))
        text = json.dumps(json.loads(str(value)) if typed else value, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        raise RefusalError(msg("Give valid JSON.")) from None
    _text(text.replace("\\\\", "").replace("\\u0000", "\x00"))
    return json.loads(text)


def _remedy(error: ValidationError) -> Message:
    first = error.error_list[0]
    params = first.params or {}
    limit = params.get("limit_value", params.get("max"))
    is_least_step = isinstance(limit, Decimal) and 0 < limit <= Decimal("0.001")
    remedies = {
        "max_length": msg("Use at most %(limit)s characters.", limit=limit),
        "min_value": msg("Give more than 0.") if is_least_step else msg("Give %(limit)s or more.", limit=limit),
        "max_value": msg("Give %(limit)s or less.", limit=limit),
        "max_digits": msg("Use at most %(limit)s digits.", limit=limit),
        "max_decimal_places": msg("Use at most %(limit)s decimal places.", limit=limit),
        "max_whole_digits": msg("Use at most %(limit)s digits before the point.", limit=limit),
    }
    with translation.override(None):
        return remedies.get(first.code or "") or Message(id=first.messages[0])
