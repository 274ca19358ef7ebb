"""China's fully digital invoice (数电票) as XML, put into EN 16931's business terms."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from lxml import etree

from agents.activities.supplier_invoice.reader import values
from ledger.messages import msg

LINE = "{*}IssuItemInformation"
Terms = dict[str, Any]
_TITLES = {"01": "增值税专用发票", "02": "普通发票"}
# The format has no element for an order, and often none for the invoice that a red one follows. Sellers use the remark.
_NUMBER = r"(?=[a-z_./-]{0,20}\d)[a-z0-9](?:[a-z0-9_./-]*[a-z0-9])?"
_ORDERS = re.compile(
    rf"(?:(?<!销售)订单(?:编?号|号码)?|采购单号?|(?<![a-z])PO(?:号| ?No\.?|(?= ?[:#])))"
    rf"[ :#]*({_NUMBER}(?: ?[、,] ?{_NUMBER})*)"
    rf"|(?<![a-z0-9])(PO-?(?=\d){_NUMBER})",
    re.I,
)
_ORIGINAL = re.compile(r"(?:蓝字|对应正数|原)(?:数电|全电)?发?票号码[ :]*(\d{8,20})")


def is_fapiao(root: etree._Element) -> bool:
    return root.find("{*}EInvoiceData") is not None


def terms(root: etree._Element) -> Terms:
    """A red-letter invoice states negative amounts. It becomes a credit note, whose amounts are positive."""
    gross = _number(root, "TotalTax-includedAmount")
    sign = -1 if gross is not None and gross < 0 else 1

    def amount(element: etree._Element, name: str) -> str:
        stated = _number(element, name)
        return "" if stated is None else f"{stated * sign:f}"

    lines = [
        {
            "BT-153": _text(each, "ItemName"),
            "BT-154": _text(each, "SpecMod"),
            "BT-129": _text(each, "Quantity").lstrip("-"),
            "BT-130": _text(each, "MeaUnits"),
            "BT-146": _text(each, "UnPrice"),
            "BT-131": amount(each, "Amount"),
            "tax": amount(each, "ComTaxAm") if values.is_number(_text(each, "ComTaxAm")) else "",
            **_rate(_text(each, "TaxRate")),
        }
        for each in root.iter(LINE)
    ]
    issued = re.sub("[年月/]", "-", _text(root, "IssueTime") or _text(root, "RequestTime")).replace("日", " ")
    remark = _text(root, "Remark")
    plain = unicodedata.normalize("NFKC", remark[:1000])
    originals = [_text(root, "OriginalInvoiceCode"), *_ORIGINAL.findall(plain)]
    return {
        "BT-1": _text(root, "InvoiceNumber") or _text(root, "EIid"),
        "BT-2": values.day(issued.strip()) if issued else None,
        "BT-3": "381" if sign < 0 else "380",
        "BT-5": "CNY",
        "BT-13": ", ".join((found[1] or found[2]) for found in _ORDERS.finditer(plain)),
        "BT-84": _text(root, "SellerBankAccNum"),
        "BT-109": amount(root, "TotalAmWithoutTax"),
        "BT-110": amount(root, "TotalTaxAm") if values.is_number(_text(root, "TotalTaxAm")) else "",
        "BT-112": amount(root, "TotalTax-includedAmount"),
        "BG-3": [{"BT-25": each} for each in originals],
        "BG-4": _party(root, "Seller") | {"country_code": "CN"},
        "BG-7": _party(root, "Buyer"),
        "BG-23": _groups(lines),
        "BG-25": lines,
        "is_credit_note": sign < 0,
        "is_test": False,
        "is_minimum": False,
        "title": _title(root),
        "remark": remark,
        "offers": [],
    }


def _title(root: etree._Element) -> str:
    code, name = (
        values.text(root.findtext(f".//{{*}}GeneralOrSpecialVAT/{{*}}Label{each}")) for each in ("Code", "Name")
    )
    return name or _TITLES.get(code, "")


def _text(element: etree._Element, name: str) -> str:
    return values.text(element.findtext(f".//{{*}}{name}"))


def _number(element: etree._Element, name: str) -> Decimal | None:
    stated = _text(element, name)
    return values.number(stated, msg("The element %(name)s", name=name)) if stated else None


def _party(root: etree._Element, role: str) -> Terms:
    parts = {"name": "Name", "vat_identifier": "IdNum", "addr_l1": "Addr"}
    return {term: _text(root, role + name) for term, name in parts.items()}


def _rate(stated: str) -> Terms:
    """A fraction such as 0.13, or a word or stars where no tax is due."""
    if not values.is_number(stated.removesuffix("%")):
        return {"BT-151": "O" if "不征" in stated else "E" if "免" in stated else "", "BT-152": "0"}
    rate = Decimal(stated.removesuffix("%"))
    percent = rate if rate >= 1 or stated.endswith("%") else rate * 100
    return {"BT-151": "S" if rate else "Z", "BT-152": f"{percent.normalize():f}"}


def _groups(lines: list[Terms]) -> list[Terms]:
    """The format states VAT only for each line and for the whole."""
    sums: dict[tuple[str, str], tuple[Decimal, Decimal]] = {}
    for line in lines:
        base, tax = sums.get(key := (line["BT-151"], line["BT-152"]), (Decimal(0), Decimal(0)))
        sums[key] = base + Decimal(line["BT-131"] or 0), tax + Decimal(line["tax"] or 0)
    return [
        {"BT-118": category, "BT-119": rate, "BT-116": f"{base:f}", "BT-117": f"{tax:f}"}
        for (category, rate), (base, tax) in sums.items()
    ]
