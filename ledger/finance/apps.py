from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class FinanceConfig(AppConfig):
    name = "ledger.finance"
    verbose_name = _("Finance")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from django.db.models.signals import post_save, pre_save

        from ledger.dictionary import register
        from ledger.finance import (
            bank,
            checks,
            code_lists,
            coding,
            company,
            cost_centres,
            lock_rules,
            models,
            sealing,
            unit_codes,
            valuation,
        )
        from ledger.finance.payments import checks as payment_checks
        from ledger.finance.payments import holds
        from ledger.releases import usernames

        books = lock_rules.whole_books
        register(models.Company, key="number", upsert=True, use_save=True, bank_details=["bank_accounts"], lock=books)
        register(models.Account, key="code", upsert=True, refuse_twins=True, lock=books)
        register(models.CostCentre, key="code", upsert=True, refuse_twins=True, usernames=["owner"], lock=books)
        register(models.TaxCode, key="code", upsert=True, lock=books)
        register(
            models.ExchangeRate, key=["currency", "day"], upsert=True, checks=[valuation.after_new_rates], lock=books
        )
        register(
            models.Supplier,
            key="code",
            search=["name", "vat_id", "erp_code"],
            upsert=True,
            refuse_twins=True,
            checks=[coding.check_defaults],
            bank_details=["bank_accounts", "payee"],
            lock=books,
        )
        register(models.Period, key="name", lock=books)
        register(
            models.Invoice,
            key="reference",
            immutable=True,
            checks=[coding.check_costs, checks.invoices, sealing.seal, valuation.after_invoices, holds.pass_on],
            named_in={"supplier": "seller_name"},
            worded={"type_code": code_lists.document_type, "payment_means": code_lists.payment_words},
            lock=lock_rules.invoice,
        )
        register(
            models.InvoiceLine,
            key=["invoice", "line_no"],
            immutable=True,
            checks=[coding.check_costs],
            incidental=["fallback_code"],
            worded={"unit": unit_codes.name, "vat_category": code_lists.vat_category},
            lock=lock_rules.invoice_part,
        )
        register(
            models.VatGroup,
            key=["invoice", "group_no"],
            immutable=True,
            worded={"category": code_lists.vat_category},
            lock=lock_rules.invoice_part,
        )
        register(models.DepositClearing, key="entry", immutable=True, checks=[checks.clearings], lock=books)
        register(
            models.JournalEntry,
            key="reference",
            immutable=True,
            checks=[
                checks.entries,
                sealing.announce_reversals,
                valuation.after_reversals,
                payment_checks.reversals,
                holds.pass_on_reversed,
            ],
            retired=["invoice"],
            lock=lock_rules.entry,
        )
        register(models.JournalLine, key=["entry", "line_no"], immutable=True, lock=lock_rules.entry_part)
        register(models.PaymentRun, key="reference", immutable=True, checks=[payment_checks.runs], lock=books)
        register(models.Payment, key="reference", immutable=True, bank_details=["account"], lock=books)
        register(models.Allocation, key="entry", immutable=True, checks=[payment_checks.allocations], lock=books)
        register(
            models.PaymentStatus, key=["payment", "number"], immutable=True, checks=[payment_checks.ends], lock=books
        )
        register(models.PaymentHold, key="invoice", lock=lock_rules.invoice_part)
        register(models.BankStatement, key="reference", immutable=True, checks=[bank.check_statements], lock=books)
        register(models.BankEntry, key="reference", immutable=True, lock=books)
        register(
            models.BankBooking,
            key=["entry", "line_no", "version"],
            immutable=True,
            checks=[bank.check_bookings],
            lock=books,
        )
        register(
            models.LearntCoding,
            key=["supplier", "item"],
            search=["wording", "account", "cost_centres", "source"],
            checks=[cost_centres.check_lessons],
            lock=lock_rules.of_supplier,
        )
        register(models.LearntLayout, key="supplier", search=["seller_name", "source"], lock=lock_rules.of_supplier)
        usernames.follow("finance.cost_centre", "owner")
        pre_save.connect(company.before_save, sender=models.Company)
        post_save.connect(company.after_save, sender=models.Company)
