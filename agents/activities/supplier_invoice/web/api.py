from datetime import date
from decimal import Decimal
from typing import Self
from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from pydantic import Field, model_validator
from rest_framework.request import Request

from agents.activities.supplier_invoice.web import bookkeeping, recoding
from agents.activities.supplier_invoice.web.bookkeeping import FileType, UnreleasedInvoice
from approvals.api.routes import Download, Page, Paged, PersonView, route
from approvals.shapes import Shape
from ledger.finance import periods, reports
from ledger.finance.models import Period


class PostingDays(Shape):
    first_day: date = Field(default=date.min, description="The first posting date to include.")
    last_day: date = Field(default=date.max, description="The last posting date to include.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last_day < self.first_day:
            raise ValueError("last_day must not be before first_day")
        return self


class JournalQuery(PostingDays):
    type: FileType = "xlsx"
    account: str = Field(default="", pattern=r"^[^\x00]*$", description="An account's code.")
    currency: str = Field(default="", pattern=r"^([A-Z]{3})?$")


class AccountBalance(Shape):
    """`opening` and `balance` are positive for a debit."""

    code: str
    name: str
    opening: Decimal
    debit: Decimal
    credit: Decimal
    balance: Decimal


class CurrencyBalance(Shape):
    currency: str
    debit: Decimal
    credit: Decimal
    accounts: list[AccountBalance]


class NewPeriod(Shape):
    name: str = Field(min_length=1, max_length=64, pattern=r"^[^\x00]*$")
    first_day: date
    last_day: date


class PeriodView(NewPeriod):
    id: int
    is_closed: bool


class PeriodState(Shape):
    is_closed: bool


class Recoding(Shape):
    account: str = Field(pattern=r"^[^\x00]*$", description="An active account's code.")
    lines: list[int] | None = Field(default=None, description="Line numbers. By default, all that the filters leave.")
    search: str = Field(default="", description="Only the lines that hold each of these words.")
    uncoded: bool = Field(default=False, description="Only the lines that fell back on the general account.")


class RowsAffected(Shape):
    count: int


class TrialBalances(PersonView):
    @route("read_trial_balance", query=PostingDays, reply=Page[CurrencyBalance])
    def get(self, request: Request, query: PostingDays) -> Page[CurrencyBalance]:
        """The trial balance of each currency.

        Only released entries count. Those before `first_day` make up the opening balances.
        """
        bookkeeping.require_reader(self.user)
        return Page(results=[*map(_balance, reports.trial_balances(query.first_day, query.last_day))], next=None)


class Chart(PersonView):
    scope = "ledger"

    @route("install_chart", reply=RowsAffected)
    def post(self, request: Request) -> RowsAffected:
        """Add the standard accounts whose code and role are free."""
        return RowsAffected(count=bookkeeping.install_chart(self.user))


class Journal(PersonView):
    @route("export_journal", query=JournalQuery, reply=Download(*bookkeeping.MEDIA_TYPES.values()))
    def get(self, request: Request, query: JournalQuery) -> FileResponse:
        """Download the journal, with a row for each line."""
        bookkeeping.require_reader(self.user)
        lines = reports.lines(query.first_day, query.last_day, account=query.account, currency=query.currency)
        return bookkeeping.export(lines, query.type)


class Unreleased(PersonView):
    ordering = "opened_at"

    @route("list_unreleased_invoices", query=Paged, reply=Page[UnreleasedInvoice])
    def get(self, request: Request, query: Paged) -> Page[UnreleasedInvoice]:
        """The invoices and reversals that are not released yet.

        A credit note's or a reversal's `payable` has the sign of its effect on what is owed.
        """
        bookkeeping.require_reader(self.user)
        cases = self.page(bookkeeping.open_cases(self.user), lambda case: case)
        return Page(results=bookkeeping.unreleased(cases.results), next=cases.next)


class Periods(PersonView):
    scope = "ledger"
    ordering = "-first_day"

    @route("list_periods", query=Paged, reply=Page[PeriodView])
    def get(self, request: Request, query: Paged) -> Page[PeriodView]:
        """The accounting periods, latest first."""
        bookkeeping.require_reader(self.user)
        return self.page(Period.objects.all(), _period)

    @route("add_period", body=NewPeriod, reply=PeriodView, status=201)
    def post(self, request: Request, body: NewPeriod) -> PeriodView:
        """Add a period, which is open.

        It takes the permission `finance.close_period`.
        """
        return _period(periods.add(body.name, body.first_day, body.last_day, self.user))


class OnePeriod(PersonView):
    scope = "ledger"

    @route("close_or_reopen_period", body=PeriodState, reply=PeriodView)
    def post(self, request: Request, period_id: int, body: PeriodState) -> PeriodView:
        """Close or reopen a period.

        It takes the permission `finance.close_period`. Once this has answered, no release lands in a closed period.
        """
        bookkeeping.require_reader(self.user)
        period = get_object_or_404(Period, pk=period_id)
        (periods.close if body.is_closed else periods.reopen)(period, self.user)
        return _period(period)


class Recode(PersonView):
    scope = "cases"

    @route("recode_invoice_lines", body=Recoding, reply=RowsAffected)
    def post(self, request: Request, case_id: UUID, body: Recoding) -> RowsAffected:
        """Move a drafted invoice's lines to one account.

        This voids the approvals so far. The journal entry is derived again, and the case is submitted anew.
        """
        case = self.case(case_id)
        among = recoding.lines(case, body.search, uncoded=body.uncoded)
        return RowsAffected(count=recoding.recode(case, self.user, body.account, among, body.lines))


def _balance(trial: reports.TrialBalance) -> CurrencyBalance:
    accounts = [AccountBalance(**each._asdict(), balance=each.balance) for each in trial.accounts]
    return CurrencyBalance(currency=trial.currency, debit=trial.debit, credit=trial.credit, accounts=accounts)


def _period(period: Period) -> PeriodView:
    return PeriodView.model_validate(period, from_attributes=True)
