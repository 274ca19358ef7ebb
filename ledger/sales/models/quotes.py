"""A quote with its parts, what would be bought for it, and its price for each number of boards."""

from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from ledger.crm.models import Company
from ledger.dictionary.fields import AnyCurrencyField, CountsField
from ledger.sales.models import fields
from ledger.sales.models.fields import OPTIONAL
from ledger.sales.models.inquiries import Inquiry


class Quote(models.Model):
    """Its latest revision. The history has the earlier ones."""

    number = models.CharField(_("Quote number"), max_length=64, unique=True)
    revision = fields.count(_("Revision"), default=1)
    inquiry = models.ForeignKey(Inquiry, models.PROTECT, related_name="quotes", verbose_name=_("Inquiry"))
    company = models.ForeignKey(Company, models.PROTECT, related_name="quotes", verbose_name=_("Company"))
    currency = AnyCurrencyField(_("Currency"), max_length=3, help_text=_("That of the prices which the customer gets."))
    cost_currency = AnyCurrencyField(_("Currency of the costs"), max_length=3, blank=True)
    quantities = CountsField(
        _("Build quantities"), blank=True, help_text=_("The numbers of boards to quote, such as 100, 500.")
    )
    valid_until = models.DateField(_("Valid until"))
    remind_days = models.PositiveSmallIntegerField(
        _("Days until the reminder"), help_text=_("Leave it empty for no reminder."), **OPTIONAL
    )
    sender = models.TextField(_("Sender"), blank=True, help_text=_("It heads the quote, below your company's name."))
    addressee = models.TextField(_("Addressee"), blank=True)
    send_to = models.EmailField(_("Send to"), blank=True)
    language = models.CharField(
        _("Language"), max_length=10, choices=Company.Language, default=Company.Language.ENGLISH
    )
    subject = models.TextField(_("Subject"), blank=True)
    note = models.TextField(_("Note to the customer"), blank=True, help_text=_("It is printed on the quote."))
    fingerprint = models.CharField(
        _("Inquiry's fingerprint"), max_length=64, help_text=_("It shows whether the inquiry has changed since.")
    )

    class Meta:
        verbose_name = _("Quote")
        verbose_name_plural = _("Quotes")

    def __str__(self) -> str:
        return self.number


def full_number(number: str, revision: int) -> str:
    """As the customer knows it."""
    return f"{number}-R{revision}" if revision > 1 else number


class QuotePart(models.Model):
    """All fitted lines of the BOM that are one part."""

    class Kind(models.TextChoices):
        RESISTOR = "resistor", _("Resistor")
        CAPACITOR = "capacitor", _("Capacitor")
        INDUCTOR = "inductor", _("Inductor")
        OTHER = "other", _("Other")

    class Unpriced(models.TextChoices):
        NONE = "none", _("No price is on file")
        LAPSED = "lapsed", _("No price is valid today")
        UNIT = "unit", _("The prices are for another unit")
        RATE = "rate", _("No exchange rate is on file")

    quote = models.ForeignKey(Quote, models.PROTECT, related_name="parts", db_index=False, verbose_name=_("Quote"))
    part = models.CharField(_("Part"), max_length=250)
    lines = models.TextField(_("BOM lines"))
    per_board = fields.quantity(_("Per board"), **OPTIONAL)
    unit = models.TextField(_("Unit"), blank=True)
    kind = models.CharField(_("Kind"), max_length=10, choices=Kind, default=Kind.OTHER)
    chip_size = models.CharField(_("Chip size"), max_length=5, blank=True)
    attrition_percent = fields.percent(_("Attrition in percent"), **OPTIONAL)
    attrition_least = models.PositiveIntegerField(_("Fewest spares"), **OPTIONAL)
    unpriced = models.CharField(_("Why it has no price"), max_length=10, choices=Unpriced, blank=True)
    marked_supplied = models.BooleanField(_("The BOM says that the customer supplies it"), default=False)
    own_price = fields.price(_("Your price"), help_text=_("For one unit, in your base currency."), **OPTIONAL)
    own_quantity = fields.quantity(
        _("Your quantity per board"), help_text=_("For all of its lines together."), **OPTIONAL
    )
    customer_supplied = models.BooleanField(_("The customer supplies it"), default=False)
    reason = models.TextField(_("Reason"), blank=True, help_text=_("Such as where the price comes from."))
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("Quoted part")
        verbose_name_plural = _("Quoted parts")
        constraints = [models.UniqueConstraint(fields=["quote", "part"], name="quote_part_key")]

    def __str__(self) -> str:
        return self.part


class QuotePurchase(models.Model):
    """What would be bought from one offer, for one number of boards."""

    class Origin(models.TextChoices):
        LIST = "list", _("Price list")
        INVOICE = "invoice", _("Paid on an invoice")
        OWN = "own", _("Entered by hand")

    quote = models.ForeignKey(Quote, models.PROTECT, related_name="purchases", db_index=False, verbose_name=_("Quote"))
    line_no = models.PositiveIntegerField(_("Line"))
    boards = fields.count(_("Boards"))
    part = models.CharField(_("Part"), max_length=250)
    needed = fields.quantity(_("Quantity needed"), places=3, help_text=_("Of the part in all, with attrition."))
    bought = fields.quantity(_("Bought"), places=3)
    origin = models.CharField(_("Kind of source"), max_length=10, choices=Origin)
    source = models.TextField(_("Source"), blank=True)
    stated_price = models.TextField(_("Price as stated"))
    cost = fields.money(_("Cost"))
    lead_days = models.PositiveSmallIntegerField(_("Lead time in days"), **OPTIONAL)
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("Planned purchase")
        verbose_name_plural = _("Planned purchases")
        constraints = [models.UniqueConstraint(fields=["quote", "line_no"], name="quote_purchase_key")]

    def __str__(self) -> str:
        return f"{self.boards} {self.part}"


class QuoteBreak(models.Model):
    """One number of boards. For the whole batch, it has costs in the base currency, and a total in the quote's."""

    quote = models.ForeignKey(Quote, models.PROTECT, related_name="breaks", db_index=False, verbose_name=_("Quote"))
    boards = fields.count(_("Boards"))
    placements = models.PositiveBigIntegerField(_("Placements"), **OPTIONAL)
    lead_days = models.PositiveSmallIntegerField(_("Longest lead time in days"), **OPTIONAL)
    setup_per_job = fields.money(_("Set-up for the job"), **OPTIONAL)
    setup_per_part = fields.money(_("Set-up for each part"), **OPTIONAL)
    labour_per_placement = fields.quantity(_("Labour for each placement"), **OPTIONAL)
    labour_per_board = fields.money(_("Labour for each board"), **OPTIONAL)
    target_margin = fields.percent(_("Target margin in percent"), most=95, **OPTIONAL)
    material_cost = fields.money(_("Material"))
    setup_cost = fields.money(_("Set-up"))
    labour_cost = fields.money(_("Labour"))
    other_cost = fields.money(
        _("Other costs"),
        help_text=_("For the batch, in your base currency: bare boards, a stencil, tests or freight."),
        **OPTIONAL,
    )
    other_reason = models.TextField(_("What the other costs are for"), blank=True)
    total_cost = fields.money(_("Total cost"))
    exchange_rate = models.DecimalField(
        _("Exchange rate"),
        max_digits=24,
        decimal_places=14,
        default=Decimal(1),
        help_text=_("What one unit of the quote's currency is worth in the base currency."),
    )
    rate_day = models.DateField(_("Day of the rate"), **OPTIONAL)
    own_unit_price = fields.money(
        _("Your price per board"),
        help_text=_("In the quote's currency."),
        validators=[MinValueValidator(Decimal("0.001"))],
        **OPTIONAL,
    )
    reason = models.TextField(_("Reason"), blank=True)
    unit_price = fields.money(_("Price per board"))
    total_price = fields.money(_("Total price"))
    margin = models.DecimalField(_("Margin in percent"), max_digits=15, decimal_places=2)
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("Quoted quantity")
        verbose_name_plural = _("Quoted quantities")
        constraints = [models.UniqueConstraint(fields=["quote", "boards"], name="quote_break_key")]

    def __str__(self) -> str:
        return str(self.boards)
