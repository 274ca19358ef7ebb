from datetime import date
from decimal import Decimal

from ledger.finance import reports
from tests.ledger.finance.books import post, release, reversal_draft


def balances(**days):
    return {
        each.currency: {account.code: account.balance for account in each.accounts if account.balance}
        for each in reports.trial_balances(**days)
    }


def test_currencies_stay_apart_and_a_reversal_restores_the_balance():
    post("B", number="2", currency="USD", prepaid="19", payable="100")
    usd = {"1300": -19, "1400": 19, "2000": -100, "6200": 100}
    post()
    release(reversal_draft())
    assert balances() == {"EUR": {}, "USD": usd}
    assert balances(last_day=date(2026, 3, 31)) == {"EUR": {"1400": 19, "2000": -119, "6200": 100}, "USD": usd}
    assert [(each.debit, each.credit) for each in reports.trial_balances()] == [(238, 238), (119, 119)]


def test_sums_are_exact_beyond_a_float():
    large = "9999999999999.99"
    for reference in "ABC":
        post(reference, number=reference, net=large, tax="0", gross=large, payable=large)
    assert balances()["EUR"]["6200"] == Decimal("29999999999999.97")


def test_the_journal_lists_lines_by_posting_date():
    post()
    release(reversal_draft())
    post("B", number="2", posting_date="2026-02-01")
    assert [row.entry for row in reports.journal(reports.lines())] == 3 * ["B"] + 3 * ["A"] + 3 * ["undo"]
    row = next(reports.journal(reports.lines(first_day=date(2026, 4, 1))))
    assert (row.reverses, row.account, row.debit, row.credit, row.invoice_number) == ("A", "6200", 0, 100, "R 1001")
