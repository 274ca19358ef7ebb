from datetime import date
from decimal import Decimal

import pytest

from agents.activities.supplier_invoice import reader


def fapiao(minus="", number="26312000000012345678", remark="", kind="01"):
    items = [("*电子元件*电容", "500.00", "0.13", "65.00"), ("*图书*手册", "40.00", "免税", "***")]
    lines = "".join(
        f"<IssuItemInformation><ItemName>{name}</ItemName><Amount>{minus}{net}</Amount><TaxRate>{rate}</TaxRate>"
        f"<ComTaxAm>{minus}{tax}</ComTaxAm></IssuItemInformation>"
        for name, net, rate, tax in items
    )
    return f"""<EInvoice><Header><GeneralOrSpecialVAT><LabelCode>{kind}</LabelCode></GeneralOrSpecialVAT></Header>
        <EInvoiceData>
        <SellerInformation><SellerIdNum>91110000600037341L</SellerIdNum><SellerName>远山科技有限公司</SellerName>
        <SellerBankAccNum>5719 0000 0010 001</SellerBankAccNum></SellerInformation>
        <BuyerInformation><BuyerName>示例贸易有限公司</BuyerName></BuyerInformation>
        <BasicInformation><TotalAmWithoutTax>{minus}540.00</TotalAmWithoutTax><TotalTaxAm>{minus}65.00</TotalTaxAm>
        <TotalTax-includedAmount>{minus}605.00</TotalTax-includedAmount></BasicInformation>{lines}
        <AdditionalInformation><Remark>{remark}</Remark></AdditionalInformation></EInvoiceData>
        <TaxSupervisionInfo><InvoiceNumber>{number}</InvoiceNumber><IssueTime>2026-03-04 10:15:00</IssueTime>
        </TaxSupervisionInfo></EInvoice>""".encode()


@pytest.mark.parametrize("minus", ["", "-"])
def test_a_fapiao_is_read_and_a_red_one_is_a_credit_note(minus):
    invoice = reader.read("fapiao.xml", fapiao(minus))
    assert (invoice.number, invoice.issue_date, invoice.currency) == ("26312000000012345678", date(2026, 3, 4), "CNY")
    assert (invoice.seller.name, invoice.seller.vat_id) == ("远山科技有限公司", "91110000600037341L")
    assert (invoice.is_credit_note, invoice.gross, invoice.discrepancies) == (bool(minus), Decimal(605), ())
    assert [(each.category, each.rate, each.tax) for each in invoice.vat_groups] == [("S", 13, 65), ("E", 0, 0)]
    assert invoice.bank_accounts == ("571900000010001",)


@pytest.mark.parametrize(
    ("remark", "orders", "originals"),
    [
        ("订单号：CG-2026-001。请于30日内付款", "CG-2026-001", ()),
        ("采购订单编号:ＣＧ１、CG2;销方开户银行:招商银行; 银行账号:7559", "CG1、CG2", ()),
        ("PO No. 4500012, thanks", "4500012", ()),
        ("货款PO-17", "PO-17", ()),
        ("销售订单号：SO-9 POS 12", "", ()),
        (
            "被红冲蓝字数电票号码：26952000000012345678 红字发票信息确认单编号：4403012612",
            "",
            ("26952000000012345678",),
        ),
    ],
)
def test_the_remark_names_the_order_or_the_invoice_that_is_credited(remark, orders, originals):
    invoice = reader.read("fapiao.xml", fapiao(remark=remark))
    assert (invoice.order_reference, invoice.preceding_numbers, invoice.remark) == (orders, originals, remark)


def test_an_accent_that_is_stored_apart_joins_its_letter():
    assert reader.read("fapiao.xml", fapiao(remark="Bu\u0308ro")).remark == "B\xfcro"


def test_a_fapiao_without_a_number_is_refused():
    with pytest.raises(reader.UnreadableInvoiceError, match="number is missing"):
        reader.read("fapiao.xml", fapiao(number=""))
