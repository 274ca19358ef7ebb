from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class FinanceConfig(AppConfig):
    name = "ledger.finance"
    verbose_name = _("Finance")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from ledger.dictionary import register
        from ledger.finance import checks, models

        register(models.Account, key="code", upsert=True)
        register(models.Supplier, key="code", search=["name", "vat_id", "erp_code"], upsert=True)
        register(models.Period, key="name")
        register(models.Invoice, key="reference", immutable=True, checks=[checks.invoices])
        register(models.InvoiceLine, key=["invoice", "line_no"], immutable=True, checks=[checks.invoice_parts])
        register(models.VatGroup, key=["invoice", "group_no"], immutable=True, checks=[checks.invoice_parts])
        register(models.JournalEntry, key="reference", immutable=True, checks=[checks.entries])
        register(models.JournalLine, key=["entry", "line_no"], immutable=True)
