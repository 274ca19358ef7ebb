from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from ledger.finance import currencies


def money(label: Any, **options: Any) -> "models.DecimalField[Decimal, Decimal]":
    # SQLite keeps a decimal as a double, which is exact to 15 digits.
    return models.DecimalField(label, max_digits=15, decimal_places=2, **options)


def validate_currency(code: str) -> None:
    if not currencies.is_known(code):
        raise ValidationError(_("Enter an ISO 4217 code in capitals, such as EUR."))


def currency_code() -> "models.CharField[str, str]":
    return models.CharField(_("Currency"), max_length=3, validators=[validate_currency])


def percentage(label: Any) -> "models.DecimalField[Decimal | None, Decimal | None]":
    return models.DecimalField(label, max_digits=8, decimal_places=4, null=True, blank=True)
