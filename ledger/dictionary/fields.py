"""Model fields that the ledger's columns treat in their own way."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import DecimalValidator, MaxLengthValidator
from django.db import models
from django.db.models.lookups import BuiltinLookup
from django.utils.translation import gettext, gettext_lazy

from ledger.field_definitions import LONGEST_LONG_TEXT, LONGEST_TEXT, FieldDefinition
from ledger.messages import msg, render
from ledger.refusals import RefusalError
from ledger.text import currency_codes, spellings

_MOST_COUNTS = 20
_LONGEST_EMAIL = 254
_LONGEST_ANSWER = 2000
_MOST_DIGITS = 28
_FILE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(/[^/\0]+)?")
_CENTS = Decimal("0.01")


def in_cents_or_finer(amount: Decimal) -> Decimal:
    """Two decimals, and more only where they are not zero: 19.00 and 19.024."""
    cents = amount.quantize(_CENTS)
    return cents + 0 if cents == amount else amount.normalize()  # Adding zero turns -0.00 into 0.00.


class MoneyField(models.DecimalField):  # type: ignore[type-arg]
    """An amount of any currency. It holds the third decimal that a few have, and shows it only where it is used."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"max_digits": 16, "decimal_places": 3} | options)

    def from_db_value(self, value: Decimal | None, *_: object) -> Decimal | None:
        return None if value is None else in_cents_or_finer(value)

    def deconstruct(self) -> Any:
        name, _path, args, options = super().deconstruct()
        return name, "django.db.models.DecimalField", args, options


class Spelling:
    """A text field that has one way to spell each of its values."""

    def spell(self, value: object) -> str:
        """The stored spelling of what was typed, or a refusal."""
        raise NotImplementedError


class CountsField(Spelling, models.TextField):  # type: ignore[type-arg]
    """A few whole numbers, kept as text so that they are shown and typed like any cell: `500, 1000`."""

    def clean(self, value: Any, model_instance: models.Model | None) -> Any:
        try:
            return super().clean(self.spell(value), model_instance)
        except RefusalError as refusal:
            raise ValidationError(render(refusal.message, gettext)) from refusal

    def spell(self, value: object) -> str:
        counts = dict.fromkeys(spellings.counts(value))
        if len(counts) > _MOST_COUNTS:
            raise RefusalError(msg("Give at most %(limit)s numbers.", limit=_MOST_COUNTS))
        return ", ".join(map(str, counts))

    def deconstruct(self) -> Any:
        name, _path, args, options = super().deconstruct()
        return name, "django.db.models.TextField", args, options


class _CurrencyFormField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return currency_codes.typed(super().to_python(value) or "")


class CurrencyCodeField(Spelling, models.CharField):  # type: ignore[type-arg]
    """The currency of the amounts beside it. On a card, it settles whether a typed `1.522` can be a fraction."""

    def spell(self, value: object) -> str:
        return currency_codes.typed(str(value))

    def formfield(self, *args: Any, **options: Any) -> Any:
        # A currency's name may be longer than its code.
        return super().formfield(*args, **options | {"form_class": _CurrencyFormField, "max_length": None})

    def decimals(self, code: str) -> int:
        """How many an amount in this currency may have."""
        raise NotImplementedError


class AnyCurrencyField(CurrencyCodeField):
    def spell(self, value: object) -> str:
        if not currency_codes.is_known(code := super().spell(value)):
            raise RefusalError(msg("Give a currency's code, such as EUR."))
        return code

    def decimals(self, code: str) -> int:
        return currency_codes.decimals(code)


class IbanField(Spelling, models.CharField):  # type: ignore[type-arg]
    def spell(self, value: object) -> str:
        from stdnum import iban

        if not iban.is_valid(account := re.sub(r"[\W_]", "", str(value)).upper().removeprefix("IBAN")):
            raise RefusalError(msg("This is no valid IBAN. Check each character."))
        return account


class StoredFileField(Spelling, models.CharField):  # type: ignore[type-arg]
    """A file's id and, after a slash, its name."""

    def spell(self, value: object) -> str:
        if not _FILE.fullmatch(text := str(value)):
            raise RefusalError(msg("Choose a file."))
        return text


class IndexedFlagField(models.BooleanField):  # type: ignore[type-arg]
    pass


@IndexedFlagField.register_lookup
class _Equal(BuiltinLookup):  # type: ignore[type-arg]
    """Django's own writes the bare column, for which SQLite uses no index."""

    lookup_name = "exact"


def labels_of(field: FieldDefinition) -> dict[str, Any]:
    return {"verbose_name": gettext_lazy(field.title), "help_text": gettext_lazy(field.help) if field.help else ""}


def of_definition(field: FieldDefinition, *, is_key: bool = False, **options: Any) -> "models.Field[Any, Any]":
    """The model field that can hold each value which was ever valid. The rules are `FieldDefinition.fault`."""
    options |= labels_of(field)
    text: dict[str, Any] = {"blank": not is_key, "max_length": LONGEST_TEXT} | options
    other: dict[str, Any] = {"blank": not is_key, "null": not is_key} | options
    match field.type:
        case "long_text":
            return models.TextField(blank=True, validators=[MaxLengthValidator(LONGEST_LONG_TEXT)], **options)
        case "email":
            return models.EmailField(**text | {"max_length": _LONGEST_EMAIL})
        case "choice":
            return models.CharField(choices=[(each.value, gettext_lazy(each.title)) for each in field.choices], **text)
        case "currency":
            return AnyCurrencyField(**text)
        case "iban":
            return IbanField(**text)
        case "file":
            return StoredFileField(**text)
        case "text" | "person":
            return models.CharField(**text)
        case "integer":
            return models.BigIntegerField(**other)
        case "decimal":
            return models.DecimalField(max_digits=24, decimal_places=6, **other)
        case "money":
            return MoneyField(**other)
        case "date":
            return models.DateField(**other)
        case "datetime":
            return models.DateTimeField(**other)
        case "boolean":
            return IndexedFlagField(default=False, **options)
        case "json" | "reference" | "rows":
            return models.JSONField(**other)


def of_form(field: FieldDefinition) -> "models.Field[Any, Any]":
    """For a value that is only kept on a card or as a case's input, where there is more room."""
    labels = labels_of(field)
    if field.type == "text":
        return models.CharField(max_length=_LONGEST_ANSWER, blank=True, **labels)
    if field.type == "decimal":
        return models.FloatField(null=True, blank=True, validators=[DecimalValidator(_MOST_DIGITS, None)], **labels)
    return of_definition(field)
