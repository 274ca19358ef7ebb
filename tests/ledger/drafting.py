"""Short ways to fill a draft."""

import uuid

from ledger import drafts
from ledger.drafts import Author, Row
from ledger.models import Draft

TOOL = Author("tool", "read_bom")
MODEL = Author("model", "some-model")
PERSON = Author("person", "sales1")

COMPANY, CONTACT, INQUIRY, LINE = "crm.company", "crm.contact", "sales.inquiry", "sales.bom_line"
ACME = {"name": "Acme"}


def new_draft():
    return Draft.objects.create(id=uuid.uuid4())


def put(draft, address, key, author=TOOL, **patch):
    return drafts.write(draft, address, [Row(key, patch)], author)


def line_key(number):
    return {"inquiry": "Q-1", "line_no": number}


def lines(count, **patch):
    return [Row(line_key(n), {"mpn": f"M{n}", "quantity": "2"} | patch) for n in range(1, count + 1)]


def put_inquiry(draft, line_count=2):
    """Children first, so that a release has to find the order itself."""
    drafts.write(draft, LINE, lines(line_count), TOOL)
    put(draft, INQUIRY, {"number": "Q-1"}, company="Acme", contact={"name": "Buyer", "company": "Acme"})
    put(draft, CONTACT, {"company": "Acme", "name": "Buyer"}, email="buyer@acme.example")
    put(draft, COMPANY, ACME, domain="acme.example")
