"""How a quote ended, and the order that a won one became."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ledger.crm.models import Company
from ledger.dictionary.fields import AnyCurrencyField
from ledger.sales.models import fields
from ledger.sales.models.inquiries import Inquiry
from ledger.sales.models.quotes import Quote


class QuoteOutcome(models.Model):
    class Result(models.TextChoices):
        WON = "won", _("Won")
        LOST = "lost", _("Lost")
        EXPIRED = "expired", _("Lost, as it expired")
        UNDECIDED = "undecided", _("Not decided yet")

    quote = models.OneToOneField(
        Quote, models.PROTECT, related_name="outcome", verbose_name=pgettext_lazy("document", "Quote")
    )
    revision = fields.count(_("Revision"))
    result = models.CharField(_("Outcome"), max_length=10, choices=Result)
    reason = models.TextField(_("Reason"), blank=True)

    class Meta:
        verbose_name = _("Quote's outcome")
        verbose_name_plural = _("Quotes' outcomes")

    def __str__(self) -> str:
        return str(self.quote)


class Order(models.Model):
    quote = models.OneToOneField(
        Quote, models.PROTECT, related_name="order", verbose_name=pgettext_lazy("document", "Quote")
    )
    revision = fields.count(_("Revision"))
    inquiry = models.ForeignKey(Inquiry, models.PROTECT, related_name="orders", verbose_name=_("Inquiry"))
    company = models.ForeignKey(Company, models.PROTECT, related_name="orders", verbose_name=_("Company"))
    customer_reference = models.TextField(_("Customer's order number"), blank=True)
    boards = fields.count(_("Boards"))
    currency = AnyCurrencyField(_("Currency"), max_length=3)
    unit_price = fields.money(_("Price per board"))
    total_price = fields.money(_("Total price"))
    is_cancelled = models.BooleanField(_("Cancelled"), default=False)

    class Meta:
        verbose_name = _("Customer order")
        verbose_name_plural = _("Customer orders")

    def __str__(self) -> str:
        return str(self.quote)
