import pytest

from agents import testing
from ledger.finance.models import Supplier
from tests.agents.activities.supplier_invoice.payables import Office
from tests.ledger.finance import books, paying
from tests.ledger.finance.paying import THEIRS


@pytest.fixture
def office(db):
    testing.publish("agents.activities.bank_statement")
    books.open_books()
    paying.set_up()
    Supplier.objects.update(bank_accounts=THEIRS)
    return Office()
