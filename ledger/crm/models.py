"""Customers, and the people who write for them."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class Company(models.Model):
    class Language(models.TextChoices):
        ENGLISH = "en", _("English")
        CHINESE = "zh-hans", _("Simplified Chinese")

    name = models.CharField(_("Company name"), max_length=200, unique=True)
    code = models.CharField(_("ERP code"), max_length=64, blank=True, help_text=_("Its number in your ERP, if any."))
    domain = models.CharField(
        _("Mail domain"), max_length=253, blank=True, db_index=True, help_text=_("What follows the @ in its addresses.")
    )
    language = models.CharField(
        _("Language"), max_length=10, choices=Language, default=Language.ENGLISH, help_text=_("For letters.")
    )
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("Company")
        verbose_name_plural = _("Companies")
        constraints = [
            models.CheckConstraint(condition=~Q(name=""), name="company_has_name"),
            models.CheckConstraint(condition=Q(language__in=["en", "zh-hans"]), name="company_language_known"),
            models.UniqueConstraint(
                fields=["code"],
                condition=~Q(code=""),
                name="company_code_unique",
                violation_error_message=_("Another company has this ERP code. Use that company, or change the code."),
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Contact(models.Model):
    company = models.ForeignKey(
        Company, models.PROTECT, related_name="contacts", db_index=False, verbose_name=_("Company")
    )
    name = models.CharField(_("Contact name"), max_length=200)
    email = models.EmailField(_("Email"), blank=True, db_index=True)
    phone = models.CharField(_("Phone"), max_length=64, blank=True)
    active = models.BooleanField(_("Active"), default=True)

    class Meta:
        verbose_name = _("Contact")
        verbose_name_plural = _("Contacts")
        constraints = [
            models.UniqueConstraint(fields=["company", "name"], name="contact_key"),
            models.CheckConstraint(condition=~Q(name=""), name="contact_has_name"),
        ]

    def __str__(self) -> str:
        return self.name
