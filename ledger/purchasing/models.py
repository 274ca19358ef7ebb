"""What was ordered, what was received, and what invoices have billed of it."""

from collections.abc import Collection
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ledger.finance.models import Account, Invoice, Supplier
from ledger.finance.models.fields import currency_code, money, split
from ledger.purchasing import numbers, units

QUANTITY_STEP = Decimal("0.0001")


class OrderLine(models.Model):
    """An order is the lines that share a number. Each repeats its heading, as a row of an exported sheet does."""

    order = models.CharField(_("Order"), max_length=64)
    line = models.PositiveIntegerField(_("Line"))
    order_key = models.CharField(max_length=64, editable=False)
    supplier = models.ForeignKey(Supplier, models.PROTECT, verbose_name=_("Supplier"), related_name="+")
    # A name and no foreign key, so that a change of buyer is in the feed and on the trail, and can be imported.
    buyer = models.CharField(
        _("Ordered by"),
        max_length=150,
        blank=True,
        db_index=True,
        help_text=_("The username of the person who is asked when an invoice differs."),
    )
    ordered_on = models.DateField(_("Order date"), null=True, blank=True)
    item_code = models.CharField(_("Our item code"), max_length=200, blank=True)
    supplier_item_code = models.CharField(_("Supplier's item code"), max_length=200, blank=True)
    description = models.CharField(_("Description"), max_length=1000, blank=True)
    quantity = models.DecimalField(_("Quantity"), max_digits=15, decimal_places=4, validators=[MinValueValidator(0)])
    unit = models.CharField(_("Unit"), max_length=32, blank=True)
    unit_price = models.DecimalField(
        _("Unit price"), max_digits=15, decimal_places=6, validators=[MinValueValidator(0)], help_text=_("Without VAT.")
    )
    price_per = models.PositiveIntegerField(
        _("Price per"), default=1, validators=[MinValueValidator(1)], help_text=_("How many units the price is for.")
    )
    currency = currency_code()
    account = models.ForeignKey(
        Account, models.PROTECT, verbose_name=_("Account"), null=True, blank=True, related_name="+"
    )
    cost_centres = split()
    needs_receipt = models.BooleanField(
        _("Needs a receipt"), default=True, help_text=_("Untick it for a service that nobody books in.")
    )
    is_closed = models.BooleanField(_("Closed"), default=False)

    class Meta:
        verbose_name = _("Purchase order line")
        verbose_name_plural = _("Purchase order lines")
        ordering = ["order", "line"]
        constraints = [
            models.UniqueConstraint(fields=["order", "line"], name="purchasing_order_line_key"),
            models.UniqueConstraint(
                fields=["order_key", "line"],
                name="purchasing_order_line_once",
                violation_error_message=_("This order is on file in another spelling. Use that one."),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.order} / {self.line}"

    def clean(self) -> None:
        self.order_key = numbers.key(self.order)
        if self.pk:
            self._keep_measures()

    def _keep_measures(self) -> None:
        """What is received and billed is stored in the line's unit and currency. Mending only a label is fine."""
        before = OrderLine.objects.get(pk=self.pk)
        billings = self.billings.filter(invoice__is_reversed=False)
        if self.currency != before.currency and billings.exists():
            raise ValidationError({"currency": _("It is billed in its present currency. Close it, and add another.")})
        is_recounted = units.factor(before.unit, self.unit) != 1 and self.quantity != before.quantity
        if is_recounted and (billings.exists() or self.receipts.filter(unit="").exists()):
            raise ValidationError(
                {"unit": _("It is received or billed in its present unit. Keep that, or close it and add another.")}
            )

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        """A form leaves out the fields that it does not show, and another spelling would then reach the database."""
        super().validate_constraints({*(exclude or ())} - {"order_key"})

    @property
    def price(self) -> Decimal:
        """Of one unit."""
        return self.unit_price / self.price_per

    @property
    def name(self) -> str:
        return self.description or self.item_code or self.supplier_item_code


class GoodsReceipt(models.Model):
    """What one delivery brought of one order line. It names that line as a sheet does, in any spelling."""

    number = models.CharField(
        _("Receipt number"), max_length=64, help_text=_("Its own number, or the delivery note's.")
    )
    order = models.CharField(_("Order"), max_length=64)
    line = models.PositiveIntegerField(_("Line"))
    number_key = models.CharField(max_length=64, editable=False)
    order_line = models.ForeignKey(OrderLine, models.PROTECT, editable=False, related_name="receipts", db_index=False)
    received_on = models.DateField(pgettext_lazy("goods", "Received on"), null=True, blank=True)
    quantity = models.DecimalField(
        _("Quantity"), max_digits=15, decimal_places=4, help_text=_("Negative for goods that went back.")
    )
    unit = models.CharField(_("Unit"), max_length=32, blank=True, help_text=_("By default, the order's."))

    class Meta:
        verbose_name = _("Goods receipt")
        verbose_name_plural = _("Goods receipts")
        constraints = [
            models.UniqueConstraint(fields=["number", "order", "line"], name="purchasing_receipt_key"),
            models.UniqueConstraint(fields=["order_line", "number_key"], name="purchasing_receipt_once"),
        ]

    def __str__(self) -> str:
        return f"{self.number} ({self.order} / {self.line})"

    def clean(self) -> None:
        if self.line is None or self.quantity is None:  # A form has already said what is missing.
            return
        if not (ordered := OrderLine.objects.filter(order_key=numbers.key(self.order), line=self.line).first()):
            raise ValidationError(_("There is no such order line. Check its number, or import the order first."))
        self.order_line, self.number_key = ordered, numbers.key(self.number)
        earlier = ordered.receipts.filter(number_key=self.number_key).first()
        if earlier and earlier.pk != self.pk:
            raise ValidationError(_("This receipt is on file in another spelling. Use that one."))
        if earlier and earlier.quantity * self.quantity < 0:
            raise ValidationError(_("A return and its receipt need different numbers, or one would replace the other."))

    @property
    def in_order_units(self) -> Decimal:
        return (self.quantity * (units.factor(self.unit, self.order_line.unit) or 0)).quantize(QUANTITY_STEP)


class Billing(models.Model):
    """What a posted invoice bills of an order line. It stops counting once that invoice is reversed."""

    invoice = models.ForeignKey(
        Invoice, models.PROTECT, verbose_name=_("Supplier invoice"), related_name="+", db_index=False
    )
    number = models.PositiveIntegerField(_("Number"))
    invoice_line = models.PositiveIntegerField(_("Invoice line"), null=True, blank=True)
    order_line = models.ForeignKey(OrderLine, models.PROTECT, verbose_name=_("Order line"), related_name="billings")
    quantity = models.DecimalField(
        _("Quantity"),
        max_digits=15,
        decimal_places=4,
        help_text=_("In the order's unit. Negative for a credit, and zero if only the price changes."),
    )
    amount = money(_("Amount"), help_text=_("Without VAT, in the order's currency."))

    class Meta:
        verbose_name = _("Billed quantity")
        verbose_name_plural = _("Billed quantities")
        constraints = [models.UniqueConstraint(fields=["invoice", "number"], name="purchasing_billing_key")]

    def __str__(self) -> str:
        return f"{self.invoice}: {self.order_line}"
