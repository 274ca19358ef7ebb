"""The company whose books these are, and the exchange rates that it has added."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from ledger.finance import ecb, vat_rates
from ledger.finance.models.fields import currency_code, exchange_rate
from ledger.finance.models.journal import JournalEntry, JournalLine


class Company(models.Model):
    """There is one, and its number is 1."""

    number = models.PositiveSmallIntegerField(_("Number"), default=1, unique=True)
    name = models.CharField(_("Name"), max_length=500)
    address = models.TextField(
        _("Address"), blank=True, help_text=_("With a phone number, if you like. Quotes show it.")
    )
    vat_id = models.CharField(_("VAT id"), max_length=100, blank=True)
    country = models.CharField(
        _("Country"), max_length=64, help_text=_("Where it accounts for VAT, as a code such as DE.")
    )
    base_currency = currency_code(
        _("Base currency"), help_text=_("The books are kept in it. It cannot change once something is posted.")
    )
    bank_accounts = models.TextField(_("Bank accounts"), blank=True, help_text=_("Separate several with commas."))
    first_month = models.PositiveSmallIntegerField(
        _("First month of the financial year"),
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(12)],
        help_text=_("1 is January."),
    )

    class Meta:
        verbose_name = _("Your company")
        verbose_name_plural = _("Your company")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(number=1),
                name="finance_one_company",
                violation_error_message=_("The books are those of one company, whose number is 1."),
            )
        ]

    def __str__(self) -> str:
        return settings.COMPANY_NAME or self.name

    def clean(self) -> None:
        self.name = str(self)
        if self.country and not vat_rates.country_code(self.country):
            raise ValidationError({"country": _("Enter a country's code, such as DE.")})
        self.country = vat_rates.country_code(self.country)
        moved = Company.objects.filter(pk=self.pk).exclude(country=self.country)
        if moved.exists() and JournalLine.objects.exclude(tax_code=None).exists():
            raise ValidationError({"country": _("Entries are posted with this country's tax codes, so it stays.")})
        changed = Company.objects.filter(pk=self.pk).exclude(base_currency=self.base_currency)
        if changed.exists() and JournalEntry.objects.exclude(exchange_rate=None).exists():
            raise ValidationError({"base_currency": _("Entries are posted in the base currency, so it cannot change.")})


class ExchangeRate(models.Model):
    """A quote in the ECB's form. It adds to the history that is shipped, and outranks it."""

    currency = currency_code()
    day = models.DateField(_("Day"))
    per_euro = exchange_rate(_("Per euro"), help_text=_("How much of the currency one euro buys."))

    class Meta:
        verbose_name = _("Exchange rate")
        verbose_name_plural = _("Exchange rates")
        ordering = ["-day", "currency"]
        constraints = [models.UniqueConstraint(fields=["currency", "day"], name="finance_exchange_rate_key")]

    def __str__(self) -> str:
        return f"{self.currency} {self.day}"

    def clean(self) -> None:
        if self.currency == ecb.EURO:
            raise ValidationError({"currency": _("Rates are per euro, so the euro itself has none.")})
