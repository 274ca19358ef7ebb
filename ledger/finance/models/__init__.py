"""Suppliers, their invoices, and the double-entry journal."""

from ledger.finance.models.accounts import Account, Role
from ledger.finance.models.invoices import Invoice, InvoiceLine, VatGroup
from ledger.finance.models.journal import JournalEntry, JournalLine, Period
from ledger.finance.models.suppliers import Supplier

__all__ = ["Account", "Invoice", "InvoiceLine", "JournalEntry", "JournalLine", "Period", "Role", "Supplier", "VatGroup"]
