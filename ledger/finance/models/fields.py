from decimal import Decimal
from typing import Any

from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _


def money(label: Any, **options: Any) -> "models.DecimalField[Decimal, Decimal]":
    # SQLite keeps a decimal as a double, which is exact to 15 digits.
    return models.DecimalField(label, max_digits=15, decimal_places=2, **options)


def currency_code() -> "models.CharField[str, str]":
    three_letters = RegexValidator(r"\A[A-Z]{3}\Z", _("Enter an ISO 4217 code in capitals, such as EUR."))
    return models.CharField(_("Currency"), max_length=3, validators=[three_letters])


def percentage(label: Any) -> "models.DecimalField[Decimal | None, Decimal | None]":
    return models.DecimalField(label, max_digits=8, decimal_places=4, null=True, blank=True)
