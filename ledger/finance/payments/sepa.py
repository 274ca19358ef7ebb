"""A run's credit transfers as an ISO 20022 pain.001 file."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from importlib import resources
from typing import TYPE_CHECKING

from django.utils import timezone

from ledger.finance import identifiers
from ledger.finance.models import Payment, PaymentRun

if TYPE_CHECKING:
    from lxml.etree import _Element

SCHEMA = "pain.001.001.09"
# A transfer to or from the rest of SEPA, such as Switzerland, needs both parties' postal addresses.
_EEA = frozenset(re.findall("..", "ATBEBGCYCZDEDKEEESFIFRGRHRHUIEISITLILTLULVMTNLNOPLPTROSESISK"))
_MOST = Decimal("999999999.99")
_NAMESPACE = f"urn:iso:std:iso:20022:tech:xsd:{SCHEMA}"
_NOT_LATIN = re.compile(r"[^A-Za-z0-9/?:().,'+ -]")


def reaches(account: str) -> bool:
    return account[:2] in _EEA and identifiers.is_iban(account)


def carries(ours: str, theirs: str, currency: str, amount: Decimal) -> bool:
    return currency == "EUR" and amount <= _MOST and reaches(ours) and reaches(theirs)


def length(text: str) -> int:
    """The most that it can take in the file, where 庄 becomes `Zhuang `."""
    return sum(1 if each.isascii() else 7 for each in text)


def write(run: PaymentRun, company: str, payments: Sequence[Payment], day: date) -> str:
    """One batch, whose ids are the run's reference, so that a bank can refuse a second upload."""
    from lxml import etree  # It takes 4 MB, and most processes never write a file.
    from sepaxml import SepaTransfer

    batch = SepaTransfer({"name": _printable(company), "IBAN": run.account, "batch": True, "currency": "EUR"}, SCHEMA)
    for each in payments:
        texts = {"name": _printable(each.payee), "description": _printable(each.remittance)}
        amount = {"amount": int(each.amount * 100), "execution_date": day}
        batch.add_payment({"IBAN": each.account, "endtoend_id": each.reference, **texts, **amount})
    root = etree.fromstring(batch.export(validate=False))
    for element in root.iter("{*}MsgId", "{*}PmtInfId"):
        element.text = run.reference
    for element in root.iter("{*}CreDtTm"):
        element.text = timezone.localtime().isoformat(timespec="seconds")
    for element in root.iter("{*}Nm", "{*}Ustrd"):
        element.text = " ".join(_NOT_LATIN.sub(" ", (element.text or "").replace("&", "+")).split()) or "-"
    for element in root.iterfind(".//{*}DbtrAgt/{*}FinInstnId"):
        _add(element, "Othr", "Id").text = "NOTPROVIDED"
    for element in root.iterfind(".//{*}RmtInf"):
        _structure(element)
    # lxml checks against the library's schema in a fraction of the time and memory that the library takes.
    schema = resources.files("sepaxml").joinpath("schemas", f"{SCHEMA}.xsd").read_bytes()
    etree.XMLSchema(etree.fromstring(schema)).assertValid(root)
    content: bytes = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
    return content.decode()


def _structure(remittance: "_Element") -> None:
    """A creditor reference of ISO 11649 has an element of its own, which the payee's books read."""
    from stdnum import iso11649

    # The check skips commas, and so would pass one list of numbers in 97.
    if "," not in (text := remittance[0].text or "") and iso11649.is_valid(text):
        remittance.clear()
        reference = _add(remittance, "Strd", "CdtrRefInf")
        _add(reference, "Tp", "CdOrPrtry", "Cd").text = "SCOR"
        _add(reference, "Ref").text = iso11649.compact(text)


def _add(parent: "_Element", *path: str) -> "_Element":
    from lxml import etree

    for name in path:
        parent = etree.SubElement(parent, f"{{{_NAMESPACE}}}{name}")
    return parent


def _printable(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
