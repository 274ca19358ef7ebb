import pytest

from agents import testing
from ledger.finance import chart
from tests.agents.activities.supplier_invoice.payables import Office


@pytest.fixture
def office(db):
    testing.publish("agents.activities.supplier_invoice")
    chart.install()
    return Office()
