"""From a value to the places where the pages print it, and from printed words to a value."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from agents.activities.supplier_invoice.paper import currency, dates, figures
from agents.activities.supplier_invoice.paper.document import Document
from agents.activities.supplier_invoice.paper.layout import Span, fold
from agents.activities.supplier_invoice.paper.shapes import AMOUNTS, DATES, Hints, Place
from ledger.documents.page import Box, Page, Word
from ledger.finance import identifiers
from ledger.text import spellings

_NUMBERS = (*AMOUNTS, "taxable", "rate", "vat_rate", "quantity", "unit_price", "discount_percent", "discount_amount")
_LISTS = ("bank_accounts", "preceding_numbers")
_LONGEST = 500


def locate(pages: Sequence[Page] | Document, field: str, value: str) -> Place | None:
    """Where the value stands, in any spelling. Pass a `Document` of the pages to look up many values."""
    document = pages if isinstance(pages, Document) else Document(pages)
    parts = spellings.entries(value) if field in _LISTS else [value]
    found = [list(spans(document, field, part)) for part in parts]
    if not (found and all(found)):
        return None
    return found[0][-1 if field in AMOUNTS else 0].place


def spans(document: Document, field: str, value: str) -> Iterator[Span]:
    if field in _NUMBERS:
        if re.fullmatch(r"-?\d{1,12}(\.\d{1,15})?", value, re.ASCII):
            same = [each for row in document.figures for each in row if each.size == abs(Decimal(value))]
            # A house number or a quantity is no amount.
            is_any = field not in AMOUNTS or not document.decimal_mark
            yield from (each.span for each in same if each.is_money or is_any)
    elif field in DATES:
        with suppress(ValueError):
            wanted, order = date.fromisoformat(value), dates.shown_order(document.days)
            for day in document.days if wanted.isoformat() == value else []:
                if wanted in ([day.read(order)] if order else day.readings.values()):
                    yield day.span
    elif field == "currency":
        for row in document.rows:
            signs = figures.CURRENCY.finditer(row.text)
            yield from (row.span(*sign.span()) for sign in signs if value in currency.codes_of(sign[0]))
    else:
        yield from _texts(document, value)


def _texts(document: Document, value: str) -> Iterator[Span]:
    """With any spacing and punctuation, but not as a part of a longer word or number."""
    characters = re.sub(r"[\W_]", "", fold(value[:_LONGEST]))
    if not characters:
        return
    pattern = re.compile(r"(?<![a-z0-9])(?<!\d[/.,-])" + r"[\W_]{0,3}".join(characters) + r"(?![a-z0-9]|[/.,-]\d)")
    found = [span for span, _ in document.find(pattern)]
    yield from found
    # A long name wraps within its column.
    for cell in document.cells() if not found else ():
        is_start = characters.startswith(re.sub(r"[\W_]", "", cell.folded)[:8] or "\n")
        if is_start and pattern.match(" ".join(each.folded for each in (cell, *document.column(cell, 1, 4)))):
            yield cell


def parse(field: str, text: str, pages: Sequence[Page] = (), hints: Hints | None = None) -> str | None:
    """The value in words that a person picked, as a draft spells it. The pages and hints settle 1.234 and 03/04."""
    text, hints = " ".join(text[:_LONGEST].split()), hints or Hints()
    if field in _NUMBERS or field in DATES:
        whole = Document(pages, hints.decimal_mark)
        picked = Document([Page(1, 1000, 1000, (Word(text, Box(0, 0, 500, 10)),))], whole.decimal_mark)
        if field in DATES:
            order = dates.shown_order(whole.days) or hints.date_order
            return picked.days[0].read(order).isoformat() if picked.days else None
        numbers = [each for row in picked.figures for each in row]
        if field in AMOUNTS or field in ("taxable", "discount_amount"):
            amounts = [each for each in numbers if each.is_money] or [each for each in numbers if not each.is_percent]
            return figures.spelled(amounts[-1].value if field == "rounding" else amounts[-1].size) if amounts else None
        numbers = [each for each in numbers if each.is_percent] or numbers
        return f"{numbers[0].size.normalize():f}" if numbers else None
    if field == "currency":
        codes = (code for sign in figures.CURRENCY.findall(text) for code in currency.codes_of(sign))
        return next(codes, None)
    if field in ("bank_accounts", "seller_vat_id"):
        return identifiers.compact(re.sub(r"(?i)^iban|^.*:", "", text)) or None
    return text.strip(" :#,") or None
