from decimal import Decimal
from itertools import count

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ledger.finance import reports
from tests.agents.activities.supplier_invoice.documents import ubl_of

amounts = st.integers(-(10**11), 10**11).map(lambda cents: Decimal(cents).scaleb(-2))
# A total that is drawn at random does not hold, and one that is left out does.
totals = dict.fromkeys(["PrepaidAmount", "PayableRoundingAmount", "TaxInclusiveAmount", "PayableAmount"], amounts)
numbers = count()


def balances():
    return {
        account.code: account.balance
        for each in reports.trial_balances()
        for account in each.accounts
        if account.balance
    }


@settings(derandomize=True, max_examples=6, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(amounts, min_size=1, max_size=4), amounts, st.booleans(), st.fixed_dictionaries({}, optional=totals))
def test_whatever_the_invoice_its_entry_balances_and_its_reversal_restores_the_books(office, nets, tax, credit, stated):
    if not balances():
        office.post()
    before = balances()
    document = ubl_of(nets, tax, number=f"P-{next(numbers)}", type_code="381" if credit else "380", **stated)
    posted = office.post(document)
    [invoice], lines = posted.released("finance.invoice"), posted.released("finance.journal_line")
    assert sum(Decimal(line["debit"]) - Decimal(line["credit"]) for line in lines) == 0
    assert before["2000"] - balances().get("2000", 0) == Decimal(invoice["payable"]) * (-1 if credit else 1)
    office.reverse(posted)
    assert balances() == before
