"""Reading receipts with the reader of paper invoices, which needs no language model."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Literal, TypeAlias

from agents.activities.supplier_invoice import paper
from agents.activities.supplier_invoice.files import titles
from agents.activities.supplier_invoice.steps import books, page_suppliers
from agents.steps.base import Run, Scope, setting
from agents.steps.extract import Extract
from agents.steps.page_values import Found
from approvals.activities.activity import merged
from approvals.cards.bodies import Place
from approvals.shapes import Values
from ledger.documents import Page
from ledger.finance import posting, vat_rates
from ledger.messages import Message, msg

Part: TypeAlias = Literal["date", "merchant", "total", "vat", "currency", "country", "number"]

_AS_READ: dict[Part, str] = {
    "date": "issue_date",
    "merchant": "seller_name",
    "total": "gross",
    "vat": "tax",
    "currency": "currency",
    "country": "seller_country",
    "number": "number",
}
# Many a receipt prints neither.
_OPTIONAL = ("country", "number")


class ReadReceipts(Extract):
    title: ClassVar[Message] = msg("Read receipts")
    help: ClassVar[Message] = msg(
        "Reads the date, merchant, total, VAT and currency of each receipt, as a row for each."
    )

    kind: Literal["read_receipts"] = "read_receipts"  # type: ignore[assignment]
    take: dict[str, Part] = setting(
        msg("From the receipt"),
        msg("For each field, the part of the receipt that fills it."),
        keys="field",
        min_length=1,
    )

    def implies(self, scope: Scope) -> Values:
        return merged(super().implies(scope), {"reads": [books.COMPANY], "private": scope.unlisted([books.COMPANY])})

    def read_fields(self) -> list[str]:
        return [*self.take, *super().read_fields()]

    def expected(self) -> list[str]:
        return [*(name for name, part in self.take.items() if part not in _OPTIONAL), *super().expected()]

    def is_such_document(self, found: dict[str, Found]) -> bool:
        return any(name in found for name, part in self.take.items() if part in ("total", "date"))

    def ranges(self, pages: Sequence[Page]) -> list[tuple[int, int]]:
        """Few receipts have numbers to tell them apart by, so a page with a date and another total starts one too."""
        if len(pages) == 1:
            return []
        starts, total = {first for first, _last in paper.split(pages)}, None
        for page in pages:
            fields = paper.read([page]).fields
            own = fields["gross"].value if "gross" in fields and not fields["gross"].doubt else None
            if own and total and own != total and "issue_date" in fields:
                starts.add(page.number)
            total = own if page.number in starts else own or total
        return [(first, following - 1) for first, following in pairwise([*sorted(starts), len(pages) + 1])]

    def find(self, run: Run, pages: Sequence[Page]) -> dict[str, Found]:
        ours = next(run.context.read(books.COMPANY), {})
        company = page_suppliers.our_company({"company_name": ours.get("name"), "company_record": ours})
        reading = paper.read(pages, company=company)
        found = {name: _part(reading, part, pages) for name, part in self.take.items()}
        if ours.get("country") == "CN" and any(titles.is_ordinary_fapiao(page.text) for page in pages):
            why = msg("An ordinary fapiao gives no input credit, so its VAT stays a part of the cost.")
            found |= {name: Found("0", doubt=why) for name, part in self.take.items() if part == "vat"}
        return {name: each for name, each in found.items() if each} | super().find(run, pages)


def _part(reading: paper.Reading, part: Part, pages: Sequence[Page]) -> Found | None:
    read = reading.fields.get(_AS_READ[part])
    if part == "country" and (code := vat_rates.country_of_vat_id(reading.seller.vat_id)):
        read = paper.Found(value=code)
    if read is None:
        return None
    value, doubt = read.value, read.doubt
    if part in ("total", "vat") and posting.sign(reading.values) < 0:
        value, doubt = f"{-posting.amount(reading.values, _AS_READ[part]):f}", doubt or msg("This looks like a refund.")
    place = Place(page=read.place.page, box=read.place.box) if read.place else None
    return Found(value, place, doubt or "", "ocr" if all(page.from_ocr for page in pages) else None)
