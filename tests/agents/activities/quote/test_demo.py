from agents import testing
from agents.activities.quote import demo
from ledger.crm.models import Company, Contact
from ledger.sales.models import Order, Price
from tests.agents.activities.quote.samples import PACKAGES


def test_the_demo_wins_one_quote_and_sends_nothing(sales, lead, settings, mailoutbox):
    settings.SMTP_CONFIGURED = True
    testing.publish(*PACKAGES)
    company = Company.objects.create(name="Example Drives GmbH", domain="drives.example.com")
    Contact.objects.create(company=company, name="Purchasing", email="rfq@drives.example.com")
    demo.post()
    demo.post()
    assert (Order.objects.get().boards, mailoutbox, Price.objects.filter(active=True).count()) == (500, [], 20)
