from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from ledger.dictionary.fields import CurrencyCodeField, MoneyField
from ledger.finance import currencies, splits
from ledger.refusals import RefusalError

_HOW_TO_SPLIT = _("A code, or several with their shares in percent, separated by semicolons.")


def money(label: Any, **options: Any) -> "models.DecimalField[Decimal, Decimal]":
    return MoneyField(label, **options)


def optional_money(label: Any, **options: Any) -> "models.DecimalField[Decimal | None, Decimal | None]":
    return MoneyField(label, null=True, blank=True, **options)


def validate_currency(code: str) -> None:
    if not currencies.is_known(code):
        raise ValidationError(_("Give a currency's ISO 4217 code, such as EUR."))


class CurrencyField(CurrencyCodeField):
    default_validators = [validate_currency]

    def decimals(self, code: str) -> int:
        return currencies.stated_decimals(code)

    def deconstruct(self) -> Any:
        name, _path, args, options = super().deconstruct()
        return name, "django.db.models.CharField", args, options


def currency_code(label: Any = _("Currency"), **options: Any) -> "models.CharField[str, str]":  # noqa: B008
    return CurrencyField(label, max_length=3, **options)


def percentage(label: Any, **options: Any) -> "models.DecimalField[Decimal | None, Decimal | None]":
    return models.DecimalField(label, max_digits=8, decimal_places=4, null=True, blank=True, **options)


def validate_split(text: str) -> None:
    try:
        splits.parse(text)
    except RefusalError as refusal:
        raise ValidationError(str(refusal.message)) from None


def split(help_text: Any = _HOW_TO_SPLIT) -> "models.CharField[str, str]":
    return models.CharField(
        _("Cost centres"), max_length=1000, blank=True, validators=[validate_split], help_text=help_text
    )


def exchange_rate(label: Any, **options: Any) -> "models.DecimalField[Any, Any]":
    least = MinValueValidator(Decimal("0.00000000000001"))
    return models.DecimalField(label, max_digits=24, decimal_places=14, validators=[least], **options)
