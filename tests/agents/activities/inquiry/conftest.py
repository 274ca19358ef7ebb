import pytest

from agents import testing
from agents.testing import CaseDriver
from ledger.crm.models import Company, Contact
from tests.agents.activities.inquiry.samples import SENDER


@pytest.fixture
def inquiry(sales):
    """Opens an inquiry with these files, from the known customer unless other input is given."""
    testing.publish("agents.activities.inquiry")
    company = Company.objects.create(name="Acme Robotics Ltd", domain="acme.example")
    Contact.objects.create(company=company, name="Purchasing", email="buy@acme.example")

    def open_one(files=None, given=SENDER):
        files = {"bom.csv": files} if isinstance(files, bytes) else files
        return CaseDriver.open(sales, "inquiry", given, files)

    return open_one
