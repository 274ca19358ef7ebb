"""The reports over REST. `report_pages` has the page beside each."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Self, TypeVar

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from pydantic import Field, model_validator
from rest_framework.request import Request

from agents.activities.supplier_invoice.web import exports, finance_access, review
from approvals.api.routes import Download, Page, Paged, PersonView, route
from approvals.shapes import Shape
from ledger.finance.models import JournalLine, Supplier
from ledger.finance.reports import journal, statement, trial_balances, vat
from ledger.finance.reports.payables import Payables, described
from ledger.messages import Text

_Shape = TypeVar("_Shape", bound=Shape)
_Code = Annotated[str, Field(pattern=r"^[^\x00]*$")]
_AS_OF = "Count what was posted up to this day, and age it on this day. By default all that is posted, aged today."


class PostingDays(Shape):
    first_day: date = Field(default=date.min, description="The first posting date to include.")
    last_day: date = Field(default=date.max, description="The last posting date to include.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last_day < self.first_day:
            raise ValueError("last_day must not be before first_day")
        return self


class JournalQuery(PostingDays):
    supplier: _Code = Field(default="", description="A supplier's code.")
    account: _Code = Field(default="", description="An account's code.")
    cost_centre: _Code = Field(default="", description="A cost centre's code.")
    tax_code: _Code = ""
    currency: str = Field(default="", pattern=r"^([A-Z]{3})?$", description="The one that the document states.")

    def lines(self) -> QuerySet[JournalLine]:
        return journal.lines(**self.model_dump(include=set(JournalQuery.model_fields)))


class ExportQuery(JournalQuery):
    type: exports.FileType = Field(default="xlsx", description="`zip` holds the CSV and the invoices' documents.")


class OpenItemsQuery(Paged):
    last_day: date | None = Field(default=None, description=_AS_OF)
    supplier: _Code = Field(default="", description="A supplier's code.")


class SuppliersQuery(OpenItemsQuery):
    search: _Code = Field(default="", max_length=200, description="A part of the name, code or VAT id.")


class DocumentsQuery(Paged):
    supplier: _Code = Field(description="A supplier's code.")


class AccountBalance(Shape):
    """`opening` and `balance` are positive for a debit."""

    code: str
    name: str
    opening: Decimal
    debit: Decimal
    credit: Decimal
    balance: Decimal


class JournalTotal(Shape):
    currency: str
    is_base: bool = Field(description="False for entries that have no base amounts yet, and are counted as stated.")
    debit: Decimal
    credit: Decimal


class CurrencyBalance(JournalTotal):
    accounts: list[AccountBalance]


class TaxCodeTotal(Shape):
    code: str | None = Field(description="Null for the lines that have no tax code.")
    name: str | None
    treatment: str | None
    rate: Decimal | None
    net: Decimal = Field(description="Where the VAT is a cost, this includes it.")
    input_vat: Decimal
    output_vat: Decimal


class ControlAccount(Shape):
    """The movement on an account, positive for a debit."""

    code: str
    name: str
    in_report: Decimal
    in_journal: Decimal
    difference: Decimal


class VatReport(Shape):
    currency: str
    codes: list[TaxCodeTotal]
    net: Decimal
    input_vat: Decimal
    output_vat: Decimal
    reclaimable: Decimal = Field(description="Input VAT less output VAT.")
    accounts: list[ControlAccount]
    unconverted_entries: int = Field(description="These have no base amounts yet, and are left out.")


class PostedInvoice(Shape):
    invoice: str = Field(description="Its key in `finance.invoice`, which is its case's number.")
    number: str
    issue_date: date
    currency: str


class OwedInvoice(PostedInvoice):
    is_direct_debit: bool
    stated_open: Decimal = Field(description="What we owe in `currency`, negative for a credit.")
    open: Decimal | None = Field(description="The same in the base currency. Null until the entry has base amounts.")


class OpenItem(OwedInvoice):
    supplier: str
    supplier_name: str
    due_date: date = Field(description="The issue date, where the invoice states none.")
    days_overdue: int
    is_held: bool = Field(description="No payment run pays it until it is let go.")
    age: str = Field(description="`not_due`, `days_1_30`, `days_31_60`, `days_61_90` or `over_90`.")


class SupplierDocument(OwedInvoice):
    kind: statement.Kind
    state: statement.State
    posting_date: date
    due_date: date | None
    amount: Decimal = Field(description="The gross in `currency`, negative where it lowers what we owe.")
    paid: Decimal = Field(description="In `currency`, without discounts. Negative for a credit that was used.")
    reversed_by: str | None = Field(description="The reference of the journal entry that reverses it.")
    replaced_by: str | None = Field(description="The number of the corrected invoice that took its place.")


class SupplierBalance(Shape):
    supplier: str
    name: str
    open: Decimal = Field(description="What we owe in the base currency, negative for a credit.")
    ages: dict[str, Decimal] = Field(description="Its parts, by an open item's `age`.")


class Finding(PostedInvoice):
    supplier: str
    supplier_name: str
    amount: Decimal
    rule: str
    problem: Text
    remedy: Text


class Report(PersonView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        finance_access.require_reader(self.user)


class TrialBalances(Report):
    @route("read_trial_balance", query=PostingDays, reply=Page[CurrencyBalance])
    def get(self, request: Request, query: PostingDays) -> Page[CurrencyBalance]:
        """The trial balance, in the base currency.

        Entries before `first_day` make up the opening balances. Entries that have no base amounts yet follow as
        further results, one for each currency.
        """
        balances = trial_balances(query.first_day, query.last_day)
        return Page(results=[_shaped(CurrencyBalance, each) for each in balances], next=None)


class Journal(Report):
    @route("export_journal", query=ExportQuery, reply=Download(*exports.MEDIA_TYPES.values()))
    def get(self, request: Request, query: ExportQuery) -> FileResponse:
        """Download the journal, with a row for each line."""
        return exports.response(self.user, query.lines(), query.type)


class JournalTotals(Report):
    @route("read_journal_totals", query=JournalQuery, reply=Page[JournalTotal])
    def get(self, request: Request, query: JournalQuery) -> Page[JournalTotal]:
        """The debits and credits of the lines that the filters leave."""
        return Page(results=[_shaped(JournalTotal, each) for each in journal.totals(query.lines())], next=None)


class Vat(Report):
    @route("read_vat_report", query=PostingDays, reply=VatReport)
    def get(self, request: Request, query: PostingDays) -> VatReport:
        """The VAT of a period by tax code, beside the movements on the VAT accounts."""
        return _shaped(VatReport, vat.report(query.first_day, query.last_day))


class OpenItems(Report):
    ordering = "invoice_id"

    @route("list_open_items", query=OpenItemsQuery, reply=Page[OpenItem])
    def get(self, request: Request, query: OpenItemsQuery) -> Page[OpenItem]:
        """The invoices and credit notes that are not settled.

        Their `open` amounts add up to the payables account.
        """
        owed = Payables(query.last_day, query.supplier)
        page = self.page(owed.amounts(), lambda row: row)
        return Page(results=[_shaped(OpenItem, owed.item(row)) for row in described(page.results)], next=page.next)


class Suppliers(Report):
    ordering = "code"

    @route("list_supplier_balances", query=SuppliersQuery, reply=Page[SupplierBalance])
    def get(self, request: Request, query: SuppliersQuery) -> Page[SupplierBalance]:
        """What we owe each supplier, and for how long."""
        found = finance_access.suppliers(query.search)
        page = self.page(found.filter(code=query.supplier) if query.supplier else found, lambda each: each)
        owed = Payables(query.last_day, query.supplier).balances([each.code for each in page.results])
        results = [
            SupplierBalance(supplier=each.code, name=each.name, **owed[each.code]._asdict()) for each in page.results
        ]
        return Page(results=results, next=page.next)


class Documents(Report):
    ordering = "-pk"

    @route("list_supplier_documents", query=DocumentsQuery, reply=Page[SupplierDocument])
    def get(self, request: Request, query: DocumentsQuery) -> Page[SupplierDocument]:
        """A supplier's posted documents with their signs and states, the last posted first."""
        supplier = get_object_or_404(Supplier, code=query.supplier).code
        page = self.page(statement.invoices(supplier), lambda invoice: invoice)
        documents = statement.documents(supplier, page.results)
        return Page(results=[_shaped(SupplierDocument, each) for each in documents], next=page.next)


class Review(Report):
    @route("list_entries_to_review", reply=Page[Finding])
    def get(self, request: Request) -> Page[Finding]:
        """Invoices that version 0.1 posted, and that today's rules would treat otherwise, each with its remedy."""
        return Page(results=[_shaped(Finding, each) for each in review.findings()], next=None)


def _shaped(shape: type[_Shape], report: object) -> _Shape:
    return shape.model_validate(report, from_attributes=True)
