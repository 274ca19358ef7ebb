"""Customers' inquiries, their bills of materials, and what is remembered for each customer."""

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ledger.crm.models import Company, Contact
from ledger.dictionary.fields import AnyCurrencyField, CountsField
from ledger.models import Lesson
from ledger.text import spellings


class Inquiry(models.Model):
    class Outcome(models.TextChoices):
        QUOTE = "quote", _("Quote")
        DECLINE = "decline", _("Decline")

    number = models.CharField(_("Inquiry number"), max_length=64, unique=True)
    company = models.ForeignKey(Company, models.PROTECT, related_name="inquiries", verbose_name=_("Company"))
    contact = models.ForeignKey(
        Contact, models.PROTECT, null=True, blank=True, related_name="inquiries", verbose_name=_("Contact")
    )
    reply_to = models.EmailField(_("Reply to"), blank=True, help_text=_("The address that the request came from."))
    subject = models.TextField(_("Subject"), blank=True)
    received_on = models.DateField(_("Received on"), default=timezone.localdate, db_index=True)
    due_date = models.DateField(_("Quote wanted by"), null=True, blank=True)
    delivery_date = models.DateField(
        _("Delivery date"), null=True, blank=True, help_text=_("When the customer wants the boards.")
    )
    build_quantity = models.PositiveIntegerField(
        _("Build quantity"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("How many boards the customer wants."),
    )
    other_quantities = CountsField(
        _("Other build quantities"), blank=True, help_text=_("Further numbers of boards to quote, such as 500, 1000.")
    )
    line_total = models.PositiveIntegerField(_("Number of lines"), default=0)
    outcome = models.CharField(_("Outcome"), max_length=10, choices=Outcome, default=Outcome.QUOTE)
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("Inquiry")
        verbose_name_plural = _("Inquiries")
        constraints = [
            models.CheckConstraint(condition=~Q(number=""), name="inquiry_has_number"),
            models.CheckConstraint(condition=Q(build_quantity__gt=0), name="inquiry_build_quantity_positive"),
            models.CheckConstraint(condition=Q(outcome__in=["quote", "decline"]), name="inquiry_outcome_known"),
        ]

    def __str__(self) -> str:
        return self.number

    @property
    def build_quantities(self) -> list[int]:
        """Each number of boards to quote, smallest first."""
        return sorted(filter(None, {self.build_quantity, *spellings.counts(self.other_quantities)}))

    def clean(self) -> None:
        if self.contact and self.contact.company_id != self.company_id:
            raise ValidationError({"contact": _("This contact is another company's. Choose one of this company's.")})


class BomLine(models.Model):
    inquiry = models.ForeignKey(
        Inquiry, models.PROTECT, related_name="lines", db_index=False, verbose_name=_("Inquiry")
    )
    line_no = models.PositiveIntegerField(_("Line"))
    # The limit is what a PostgreSQL index holds of any script.
    mpn = models.CharField(
        _("Part number"),
        max_length=650,
        blank=True,
        db_index=True,
        help_text=_("The manufacturer's, exactly as the customer wrote it."),
    )
    manufacturer = models.TextField(_("Manufacturer"), blank=True)
    description = models.TextField(_("Description"), blank=True)
    value = models.TextField(_("Value"), blank=True)
    footprint = models.TextField(_("Footprint"), blank=True)
    designators = models.TextField(_("Designators"), blank=True)
    supplier_part = models.TextField(_("Distributor's number"), blank=True)
    quantity = models.DecimalField(
        _("Quantity"),
        max_digits=15,
        decimal_places=6,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("Per board. Empty if unknown."),
    )
    quantity_text = models.TextField(_("Quantity as written"), blank=True)
    unit = models.TextField(_("Unit"), blank=True, help_text=_("Empty for pieces."))
    other_columns = models.JSONField(
        _("Other columns"), default=dict, blank=True, help_text=_("What else the customer's file says, by header.")
    )
    dnp = models.BooleanField(_("Do not populate"), default=False)
    by_description = models.BooleanField(_("Quote by description"), default=False)
    remark = models.TextField(_("Remark"), blank=True)
    doubts = models.JSONField(_("Doubts"), default=list, blank=True)
    as_read = models.JSONField(
        _("As read"), default=dict, blank=True, help_text=_("The line before any answer or edit, to compare revisions.")
    )
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("BOM line")
        verbose_name_plural = _("BOM lines")
        constraints = [
            models.UniqueConstraint(fields=["inquiry", "line_no"], name="bom_line_key"),
            models.CheckConstraint(condition=Q(quantity__gte=0), name="bom_line_quantity_not_negative"),
        ]

    def __str__(self) -> str:
        return f"{self.line_no} {self.mpn or self.description}".strip()


class BomLayout(models.Model):
    """Which column is which, as confirmed for one customer's files with these headers."""

    company = models.ForeignKey(
        Company, models.PROTECT, related_name="bom_layouts", db_index=False, verbose_name=_("Company")
    )
    signature = models.CharField(_("Header signature"), max_length=255)
    mapping = models.JSONField(_("Column mapping"), default=dict, blank=True)

    class Meta:
        verbose_name = _("BOM layout")
        verbose_name_plural = _("BOM layouts")
        constraints = [models.UniqueConstraint(fields=["company", "signature"], name="bom_layout_key")]

    def __str__(self) -> str:
        return self.signature


class CustomerTerms(models.Model):
    company = models.OneToOneField(Company, models.PROTECT, related_name="terms", verbose_name=_("Company"))
    quote_by_description = models.BooleanField(
        _("Quote by description"), default=False, help_text=_("Lines without a part number need no question.")
    )
    currency = AnyCurrencyField(
        _("Currency of quotes"), max_length=3, blank=True, help_text=_("Leave it empty for your base currency.")
    )

    class Meta:
        verbose_name = _("Customer terms")
        verbose_name_plural = _("Customer terms")

    def __str__(self) -> str:
        return str(self.company)


class LearntPart(Lesson):
    """The part number that answered a gap in one customer's BOM."""

    CHANGEABLE = ("mpn",)

    company = models.ForeignKey(
        Company, models.PROTECT, related_name="learnt_parts", db_index=False, verbose_name=_("Company")
    )
    part = models.CharField(
        _("Part"), max_length=200, db_index=True, help_text=_("Its kind, value and footprint, in one spelling.")
    )
    mpn = models.CharField(_("Part number"), max_length=650)

    class Meta:
        verbose_name = _("Learnt part")
        verbose_name_plural = _("Learnt parts")
        constraints = [models.UniqueConstraint(fields=["company", "part"], name="learnt_part_key")]

    def __str__(self) -> str:
        return self.part
