from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from ledger.finance.models.accounts import Account, Role
from ledger.finance.models.fields import currency_code, money
from ledger.finance.models.invoices import Invoice
from ledger.messages import msg
from ledger.refusals import RefusalError


class Period(models.Model):
    """A day is open for posting unless a closed period covers it."""

    name = models.CharField(_("Name"), max_length=64, unique=True)
    first_day = models.DateField(_("First day"))
    last_day = models.DateField(_("Last day"))
    is_closed = models.BooleanField(_("Closed"), default=False)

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
    """Posts an invoice, or reverses the entry that did."""

    reference = models.CharField(_("Reference"), max_length=64, unique=True)
    invoice = models.ForeignKey(Invoice, models.PROTECT, verbose_name=_("Supplier invoice"), related_name="entries")
    reverses = models.OneToOneField(
        "self", models.PROTECT, verbose_name=_("Reverses"), null=True, blank=True, related_name="reversal"
    )
    posting_date = models.DateField(_("Posting date"), db_index=True)
    currency = currency_code()
    description = models.TextField(_("Description"), blank=True)
    # Tells the database when the entry is whole: it must balance then, and takes no further line.
    line_count = models.PositiveIntegerField(_("Number of lines"))

    class Meta:
        verbose_name = _("Journal entry")
        verbose_name_plural = _("Journal entries")
        constraints = [
            models.UniqueConstraint(
                fields=["invoice"], condition=models.Q(reverses=None), name="finance_one_entry_per_invoice"
            )
        ]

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
        if self.reverses and (self.reverses.reverses_id or self.reverses.invoice.is_reversed):
            message = msg(
                "Invoice %(number)s is already reversed. Stop this case. To post the invoice again, open a new one.",
                number=self.reverses.invoice.number,
            )
            raise RefusalError(message, code="already_reversed")


class JournalLine(models.Model):
    entry = models.ForeignKey(JournalEntry, models.PROTECT, verbose_name=_("Journal entry"), related_name="lines")
    line_no = models.PositiveIntegerField(_("Line number"))
    role = models.CharField(_("Role"), max_length=16, choices=Role)
    account = models.ForeignKey(Account, models.PROTECT, verbose_name=_("Account"), related_name="journal_lines")
    debit = money(_("Debit"), default=Decimal("0.00"))
    credit = money(_("Credit"), default=Decimal("0.00"))

    class Meta:
        verbose_name = _("Journal line")
        verbose_name_plural = _("Journal lines")
        ordering = ["entry_id", "line_no"]
        constraints = [
            models.UniqueConstraint(fields=["entry", "line_no"], name="finance_journal_line_key"),
            models.CheckConstraint(
                condition=models.Q(debit__gt=0, credit=0) | models.Q(debit=0, credit__gt=0),
                name="finance_journal_line_has_one_side",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.line_no} {self.account}"
