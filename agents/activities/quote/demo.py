"""Prices, and a past quote that was won. Only `demo --post` adds them, since any price makes inquiries open quotes."""

from django.contrib.auth.models import User
from django.db import transaction
from django.test import override_settings

from agents.activities import past_cases
from agents.testing import CaseDriver
from approvals.models import Case
from ledger import drafts, releases
from ledger.crm.models import Company
from ledger.sales.models import Price

_PARTS, _REELS = "Example Components", "Example Reels"
# The source, the part, from how many, in multiples of, the price, and the days that it takes.
_PRICES = [
    (_PARTS, "EX-MCU-32", 1, 1, "4.80", 42),
    (_PARTS, "EX-MCU-32", 250, 1, "3.65", 42),
    (_PARTS, "EX-DRV-8", 1, 1, "1.90", 14),
    (_PARTS, "EX-DRV-8", 500, 1, "1.20", 14),
    (_PARTS, "EX-R0603-10K", 1, 1, "0.012", 3),
    (_REELS, "EX-R0603-10K", 5000, 5000, "0.002", 7),
    (_PARTS, "EX-C0402-100N", 1, 1, "0.02", 3),
    (_REELS, "EX-C0402-100N", 10000, 10000, "0.003", 7),
    # Made-up prices for the open inquiry “Motor driver”. Its fan header has none, so that there is a gap to close.
    (_PARTS, "GRM188R71H104KA93D", 1, 1, "0.03", 3),
    (_REELS, "GRM188R71H104KA93D", 4000, 4000, "0.006", 7),
    (_PARTS, "GRM21BR61E106KA73L", 1, 1, "0.09", 3),
    (_PARTS, "EEE-FK1V471P", 1, 1, "0.85", 14),
    (_PARTS, "SS34-E3/57T", 1, 1, "0.21", 7),
    (_PARTS, "APT1608SGC", 1, 1, "0.08", 7),
    (_PARTS, "RC0603FR-0710KL", 1, 1, "0.012", 3),
    (_REELS, "RC0603FR-0710KL", 5000, 5000, "0.002", 7),
    (_PARTS, "STM32G031K8T6", 1, 1, "2.40", 56),
    (_PARTS, "STM32G031K8T6", 250, 1, "1.55", 56),
    (_PARTS, "DRV8871DDAR", 1, 1, "1.95", 21),
    (_PARTS, "AP2112K-3.3TRG1", 1, 1, "0.18", 7),
]
_BOM = (
    b"Reference,Qty,MPN,Footprint,Remark\nU1,1,EX-MCU-32,LQFP-48,\nU2 U3,2,EX-DRV-8,SOIC-8,\n"
    b"R1-R12,12,EX-R0603-10K,0603,\nC1-C8,8,EX-C0402-100N,0402,\nM1,1,EX-RADIO-1,,Customer supplied\n"
)
_CUSTOMER = {"name": "Example Drives GmbH", "domain": "drives.example.com"}


@transaction.atomic
def post() -> None:
    """A price list, and the quote. Only while there is neither."""
    people = User.objects.filter(is_active=True, groups__name="sales")
    owner, lead = (people.filter(username=name).first() for name in ("sales1", "lead1"))
    is_unused = not (Price.objects.exists() or Case.objects.filter(activity="quote").exists())
    if not (owner and lead and is_unused and Company.objects.filter(**_CUSTOMER).exists()):
        return
    releases.lock()
    # A sample's mail is kept as a file, whatever mail server is set up.
    with past_cases.days_ago(6) as past, override_settings(SMTP_CONFIGURED=False):
        _add_prices()
        given = {"email": f"rfq@{_CUSTOMER['domain']}", "build_quantity": 100, "other_quantities": [500, 2000]}
        inquiry = CaseDriver.open(owner, "inquiry", given, {"stepper-controller.csv": _BOM})
        past.answer(inquiry, [owner], 1)
        for quote in inquiry.run().next_cases:
            past.answer(quote.run(), [lead], 3)
            for follow_up in quote.next_cases:
                _win(follow_up.run(), owner, past)
            quote.run()


def _win(follow_up: CaseDriver, owner: User, past: past_cases.Past) -> None:
    follow_up.answer(owner).answer(owner, option="won")
    past.answer(follow_up.answer(owner, values={"boards": "500", "reference": "PO-2041"}), [owner], 48)


def _add_prices() -> None:
    rows = [
        drafts.Row(
            {"source": source, "mpn": mpn, "min_quantity": least},
            {"multiple": multiple, "unit_price": price, "currency": "EUR", "lead_days": days},
        )
        for source, mpn, least, multiple, price, days in _PRICES
    ]
    releases.upsert("sales.price", rows, "demo")
