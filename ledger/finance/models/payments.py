"""Payment runs, their transfers, and what each amount of money settles of which invoice."""

from typing import Any

from django.db import models
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ledger.finance.currencies import ZERO
from ledger.finance.models.fields import currency_code, money
from ledger.finance.models.invoices import Invoice
from ledger.finance.models.journal import JournalEntry
from ledger.finance.models.suppliers import Supplier
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

# What ISO 20022 allows for an id, and SEPA for the text of a transfer.
ID_LENGTH, REMITTANCE_LENGTH = 35, 140


class PaymentRun(models.Model):
    reference = models.CharField(_("Reference"), max_length=ID_LENGTH, unique=True)
    account = models.CharField(_("Paid from"), max_length=200, blank=True)
    pay_on = models.DateField(_("Pay on"))
    due_by = models.DateField(_("Due by"))

    class Meta:
        verbose_name = _("Payment run")
        verbose_name_plural = _("Payment runs")

    def __str__(self) -> str:
        return self.reference


class PaymentFile(models.Model):
    """Written as a run's release ends, and then the run takes no more. It is no master data, so no feed carries it."""

    run = models.OneToOneField(PaymentRun, models.PROTECT, verbose_name=_("Payment run"), related_name="file")
    # Empty if no transfer goes by SEPA.
    content = models.TextField(_("Content"), blank=True)

    class Meta:
        verbose_name = _("Payment file")
        verbose_name_plural = _("Payment files")
        default_permissions = ["view"]

    def __str__(self) -> str:
        return f"{self.run}.xml"


class PaymentQuerySet(models.QuerySet["Payment"]):
    def with_state(self) -> "models.QuerySet[Any]":
        latest = PaymentStatus.objects.filter(payment=models.OuterRef("pk")).order_by("-number").values("state")[:1]
        first = models.Case(
            models.When(method=Payment.Method.NETTED, then=models.Value(Payment.State.NETTED.value)),
            default=models.Value(Payment.State.IN_TRANSIT.value),
        )
        found: models.QuerySet[Any] = self.annotate(state=Coalesce(models.Subquery(latest), first))
        return found

    def in_state(self, *states: str) -> "models.QuerySet[Any]":
        return self.with_state().filter(state__in=states)


class Payment(models.Model):
    """One transfer of a run. Its reference is the end-to-end id, which the bank's statement gives back."""

    class Method(models.TextChoices):
        SEPA = "sepa", _("In the SEPA file")
        BY_HAND = "by_hand", _("By hand")
        NETTED = "netted", _("Set off against credits")

    class State(models.TextChoices):
        IN_TRANSIT = "in_transit", _("In transit")
        NETTED = "netted", _("Set off against credits")
        BOOKED = "booked", _("Booked by the bank")
        CANCELLED = "cancelled", pgettext_lazy("payment", "Cancelled")
        RETURNED = "returned", pgettext_lazy("payment", "Returned")

    ENDED = (State.CANCELLED, State.RETURNED)

    reference = models.CharField(_("Reference"), max_length=ID_LENGTH, unique=True)
    run = models.ForeignKey(PaymentRun, models.PROTECT, verbose_name=_("Payment run"), related_name="payments")
    supplier = models.ForeignKey(Supplier, models.PROTECT, verbose_name=_("Supplier"), related_name="payments")
    method = models.CharField(_("How it is paid"), max_length=8, choices=Method)
    payee = models.TextField(_("Payee"))
    account = models.TextField(_("Bank account"), blank=True)
    currency = currency_code()
    amount = money(_("Amount"))
    base_amount = money(_("Amount in the base currency"), help_text=_("What it has put on money in transit."))
    remittance = models.CharField(_("Text for the payee"), max_length=REMITTANCE_LENGTH, blank=True)

    objects = PaymentQuerySet.as_manager()

    class Meta:
        verbose_name = _("Payment")
        verbose_name_plural = _("Payments")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(method="netted", amount=0) | ~models.Q(method="netted") & models.Q(amount__gt=0),
                name="finance_payment_pays_something",
            )
        ]

    def __str__(self) -> str:
        return self.reference


class PaymentStatus(models.Model):
    """A change of a payment's state. They are numbered, so of two that follow the same state only one gets in.

    One in transit is booked or cancelled. One that is booked is returned, or in transit again if that was a mistake.
    """

    payment = models.ForeignKey(Payment, models.PROTECT, verbose_name=_("Payment"), related_name="statuses")
    number = models.PositiveSmallIntegerField(_("Number"))
    state = models.CharField(_("State"), max_length=16, choices=Payment.State)
    day = models.DateField(_("Day"))
    reason = models.TextField(_("Reason"), blank=True)
    entry = models.ForeignKey(
        JournalEntry,
        models.PROTECT,
        verbose_name=_("Journal entry"),
        null=True,
        blank=True,
        related_name="payment_statuses",
        help_text=_("The one that posts the bank's booking."),
    )

    class Meta:
        verbose_name = _("Payment status")
        verbose_name_plural = _("Payment statuses")
        ordering = ["payment_id", "number"]
        constraints = [models.UniqueConstraint(fields=["payment", "number"], name="finance_payment_status_key")]

    def __str__(self) -> str:
        return f"{self.payment} {self.state}"


class Allocation(models.Model):
    """What an entry settles of an invoice. It falls with that entry, and outlasts a reversal of the invoice."""

    entry = models.OneToOneField(
        JournalEntry, models.PROTECT, verbose_name=_("Journal entry"), related_name="allocation"
    )
    invoice = models.ForeignKey(Invoice, models.PROTECT, verbose_name=_("Supplier invoice"), related_name="allocations")
    payment = models.ForeignKey(
        Payment,
        models.PROTECT,
        verbose_name=_("Payment"),
        null=True,
        blank=True,
        related_name="allocations",
        help_text=_("Empty for money that moved without a run, such as a direct debit."),
    )
    amount = money(_("Amount"), help_text=_("In the invoice's currency, and negative for a credit."))
    discount = money(_("Early-payment discount"), default=ZERO, help_text=_("Including VAT."))
    remaining = money(_("Remaining"), help_text=_("What was open afterwards."))

    class Meta:
        verbose_name = _("Allocation")
        verbose_name_plural = _("Allocations")

    def __str__(self) -> str:
        return f"{self.entry} → {self.invoice}"

    def clean(self) -> None:
        """A release calls this under the lock and before the insert, so a person gets more than a trigger's words."""
        if self.payment_id is None:
            return
        earlier = Allocation.objects.filter(invoice=self.invoice, entry__reversal=None)
        owed = ZERO if self.invoice.is_reversed else self.invoice.signed_payable
        settled = sum(each.amount + each.discount for each in (*earlier, self))
        if (self.amount > 0 and settled > owed) or (self.amount < 0 and settled < owed <= 0):
            message = msg("Invoice %(number)s has been paid or reversed meanwhile.", number=self.invoice.number)
            raise RefusalError(message, code="paid_twice")


class PaymentHold(models.Model):
    """While it is active, no run pays the invoice."""

    # The reasons that the ledger gives by itself. They are stored in English, and shown in each reader's language.
    UPGRADE = msg("Posted before payments were recorded. Let it go if it is still unpaid.")
    AFTER_UPGRADE = msg("An earlier version of it may have been paid. Record what was paid, and let the rest go.")
    COLLECTED = msg(
        "An earlier version of it was paid by direct debit, card or cash. Let it go if it needs a transfer."
    )

    invoice = models.OneToOneField(Invoice, models.PROTECT, verbose_name=_("Supplier invoice"), related_name="hold")
    reason = models.TextField(_("Reason"))
    held_by = models.CharField(_("Held by"), max_length=200)
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("Payment hold")
        verbose_name_plural = _("Payment holds")

    def __str__(self) -> str:
        return str(self.invoice)

    @property
    def own_reason(self) -> Message | None:
        return next(
            (each for each in (self.UPGRADE, self.AFTER_UPGRADE, self.COLLECTED) if each.id == self.reason), None
        )

    @property
    def explanation(self) -> Message:
        return self.own_reason or msg("Held by %(who)s: %(reason)s", who=self.held_by, reason=self.reason)
