"""Only a special fapiao gives an input credit."""

from types import SimpleNamespace

import pytest

from agents import testing
from agents.activities.finance_steps.receipts import ReadReceipts
from agents.activities.supplier_invoice.files import titles
from agents.steps.extract import Extract
from ledger.finance.models import JournalLine
from tests.agents.activities.supplier_invoice.paper.pages import pages
from tests.agents.activities.supplier_invoice.papers import rationale
from tests.agents.activities.supplier_invoice.payables import Office
from tests.agents.activities.supplier_invoice.test_reader_fapiao import fapiao
from tests.company import set_up_books


def test_the_same_item_is_deducted_from_a_special_fapiao_and_never_from_an_ordinary_one(db):
    testing.publish("agents.activities.supplier_invoice")
    set_up_books(country="CN", base_currency="CNY")
    office, deducted = Office(), []
    office.supplier(name="远山科技有限公司", vat_id="91110000600037341L", bank_accounts="571900000010001")
    for day, kind in enumerate(("02", "01", "02"), 1):
        document = fapiao(number=f"2631{day}", kind=kind).replace(b"03-04", f"03-0{day}".encode())
        case = office.prepare(office.open(document))
        assert ("ordinary fapiao" in rationale(case)) == (kind == "02")
        vat = JournalLine.objects.filter(entry__reference=office.accept(case).case.number, role="input_vat")
        deducted.append(sum(each.debit for each in vat))
    assert deducted == [0, 65, 0]


@pytest.mark.parametrize(
    ("page", "is_ordinary"),
    [
        ("电子发票（普 通 发 票）\n发票号码：1", True),
        ("广东增值税电子普通发票", True),
        ("电子发票（增值税专用发票）\n备注：换开普通发票", False),
        ("Invoice", False),
    ],
)
def test_a_page_says_which_kind_it_is_in_its_title(page, is_ordinary):
    assert titles.is_ordinary_fapiao(page) == is_ordinary


@pytest.mark.parametrize(("kind", "vat"), [("普通发票", 0), ("增值税专用发票", 6)])
def test_a_claims_receipt_has_vat_to_reclaim_only_if_it_is_a_special_fapiao(monkeypatch, kind, vat):
    monkeypatch.setattr(Extract, "find", lambda *_: {})
    run = SimpleNamespace(context=SimpleNamespace(read=lambda _address: iter([{"name": "示例", "country": "CN"}])))
    page = f"""
    电子发票（{kind}）        发票号码：26312000000012345678
    项目名称             金 额   税率/征收率    税 额
    *住宿服务*住宿费    100.00       6%         6.00
    合      计         ¥100.00                 ¥6.00
    价税合计（大写）   壹佰零陆圆整   （小写）¥106.00
    """
    found = ReadReceipts.model_construct(take={"vat": "vat", "total": "total"}).find(run, pages(page))
    assert (float(found["vat"].value), float(found["total"].value)) == (vat, 106)
