from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ledger.finance.models.accounts import Account, Role
from ledger.finance.models.cost_centres import CostCentre
from ledger.finance.models.fields import currency_code, exchange_rate, money, optional_money
from ledger.finance.models.taxes import TaxCode
from ledger.messages import msg
from ledger.refusals import RefusalError


class Period(models.Model):
    """A day is open for posting unless a closed period covers it."""

    name = models.CharField(_("Name"), max_length=64, unique=True)
    first_day = models.DateField(_("First day"))
    last_day = models.DateField(_("Last day"))
    is_closed = models.BooleanField(pgettext_lazy("period", "Closed"), default=False)

    class Meta:
        verbose_name = _("Period")
        verbose_name_plural = _("Periods")
        ordering = ["-first_day"]
        permissions = [("close_period", "Can close and reopen a period")]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(first_day__lte=models.F("last_day")),
                name="finance_period_in_order",
                violation_error_message=_("The last day must not be before the first."),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        days = Period.objects.filter(pk=self.pk, is_closed=True).values_list("first_day", "last_day").first()
        if self.is_closed != bool(days):
            raise ValidationError(_("Close or reopen a period on the page of periods, and not by editing it."))
        if days and days != (self.first_day, self.last_day):
            raise ValidationError(_("This period is closed. Reopen it before you change its days."))


class JournalEntry(models.Model):
    """Amounts in one currency that balance. It knows no document: an invoice, say, points at its entry."""

    class RateSource(models.TextChoices):
        BASE = "base", _("The base currency")
        DOCUMENT = "document", _("The document")
        ECB = "ecb", _("The ECB")
        PERSON = "person", _("A person")

    reference = models.CharField(_("Reference"), max_length=64, unique=True)
    reverses = models.OneToOneField(
        "self", models.PROTECT, verbose_name=_("Reverses"), null=True, blank=True, related_name="reversal"
    )
    posting_date = models.DateField(_("Posting date"), db_index=True)
    currency = currency_code()
    # Empty on an entry from before the company was set up, until `valuation` fills it in with the base amounts.
    exchange_rate = exchange_rate(
        _("Exchange rate"), null=True, blank=True, help_text=_("What one unit is worth in the base currency.")
    )
    rate_source = models.CharField(_("Rate given by"), max_length=8, choices=RateSource, blank=True)
    rate_date = models.DateField(_("Date of the rate"), null=True, blank=True)
    description = models.TextField(_("Description"), blank=True)
    # Tells the database when the entry is whole: it must balance then, and takes no further line.
    line_count = models.PositiveIntegerField(_("Number of lines"))

    class Meta:
        verbose_name = _("Journal entry")
        verbose_name_plural = _("Journal entries")

    def __str__(self) -> str:
        return self.reference

    def clean(self) -> None:
        """A release calls this under the lock and before the insert, so a person gets more than a trigger's words."""
        covering = Period.objects.filter(first_day__lte=self.posting_date, last_day__gte=self.posting_date)
        if period := covering.filter(is_closed=True).order_by("last_day").last():
            message = msg(
                "The posting date %(date)s is in period %(period)s, which is closed up to %(last_day)s."
                " Choose a date in an open period, or have this one reopened.",
                date=self.posting_date,
                period=period.name,
                last_day=period.last_day,
            )
            raise RefusalError(message, code="closed_period", fields={"posting_date": message})
        if self.reverses and (
            self.reverses.reverses_id or JournalEntry.objects.filter(reverses=self.reverses).exists()
        ):
            message = msg(
                "Entry %(entry)s is already reversed. Stop this case. To post the invoice again, open a new one.",
                entry=self.reverses.reference,
            )
            raise RefusalError(message, code="already_reversed")


class JournalLine(models.Model):
    entry = models.ForeignKey(JournalEntry, models.PROTECT, verbose_name=_("Journal entry"), related_name="lines")
    line_no = models.PositiveIntegerField(_("Line number"))
    role = models.CharField(_("Role"), max_length=16, choices=[*Role.choices, ("other", _("Other"))])
    account = models.ForeignKey(Account, models.PROTECT, verbose_name=_("Account"), related_name="journal_lines")
    debit = money(_("Debit"), default=Decimal("0.00"))
    credit = money(_("Credit"), default=Decimal("0.00"))
    base_debit = optional_money(_("Debit in the base currency"))
    base_credit = optional_money(_("Credit in the base currency"))
    tax_code = models.ForeignKey(
        TaxCode, models.PROTECT, verbose_name=_("Tax code"), null=True, blank=True, related_name="journal_lines"
    )
    cost_centre = models.ForeignKey(
        CostCentre, models.PROTECT, verbose_name=_("Cost centre"), null=True, blank=True, related_name="journal_lines"
    )

    class Meta:
        verbose_name = _("Journal line")
        verbose_name_plural = _("Journal lines")
        ordering = ["entry_id", "line_no"]
        constraints = [
            models.UniqueConstraint(fields=["entry", "line_no"], name="finance_journal_line_key"),
            # A line may hold nothing but a difference between two exchange rates.
            models.CheckConstraint(
                condition=models.Q(debit__gt=0, credit=0)
                | models.Q(debit=0, credit__gt=0)
                | models.Q(debit=0, credit=0, base_debit__isnull=False) & ~models.Q(base_debit=0, base_credit=0),
                name="finance_journal_line_has_one_side",
            ),
            models.CheckConstraint(
                condition=models.Q(base_debit=None, base_credit=None)
                | models.Q(base_debit__isnull=False, base_credit__isnull=False)
                & (models.Q(base_debit__gte=0, base_credit=0) | models.Q(base_debit=0, base_credit__gte=0)),
                name="finance_journal_line_has_one_base_side",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.line_no} {self.account}"
