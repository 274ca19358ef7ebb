"""Each line's name, quantity, price, VAT rate and net amount."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from agents.activities.supplier_invoice.paper import amount_words, amounts, dates, figures
from agents.activities.supplier_invoice.paper.document import Document
from agents.activities.supplier_invoice.paper.layout import Span, letters
from agents.activities.supplier_invoice.paper.lines import Item, Table
from agents.activities.supplier_invoice.paper.phrases import Phrases
from agents.activities.supplier_invoice.paper.shapes import FoundRow
from agents.activities.supplier_invoice.paper.totals import Totals
from agents.activities.supplier_invoice.paper.vat import CENT, Group, fits
from agents.activities.supplier_invoice.reader import Line
from ledger.finance.currencies import ZERO

_MOST_TRIALS = 60_000
_UNIT = Phrases(r"""
    units?(\(s\))?|pcs?|pieces?|ea|each|hours?|hrs?|h|days?|months?|kg|g|l|t|kwh|set|pack|box|m[23²]?|km
    lit(er|re)s?(\(s\))?|stk|st|stuck|std|stunden?|tage?|pauschal|psch|unites?|heures?|jours?|forfait|stuks?|uur|uds?
    unidad(es)?|horas?|pz|ore|nr|[个件台套次项]
""")
_TIMES = re.compile(r"(\d{1,4}) ?[x×] (?=[^\W\d])")
Rates = list[Decimal | None]


def rates(table: Table, groups: list[Group]) -> Rates:
    """The rates as printed if the groups bear them out, or else the only ones that give each group its base."""
    if len(groups) == 1:
        return [groups[0].rate] * len(table.items)
    known = {group.rate for group in groups}
    printed = [_printed_rate(item, known) for item in table.items]
    as_printed: Rates = [ZERO if rate is None and ZERO in known else rate for rate in printed]
    if not groups or table.allowances or table.charges or rebased(table, as_printed, groups):
        return as_printed
    options = [sorted(known) if rate is None else [rate] for rate in printed]
    if len(known) ** min(printed.count(None), 20) * len(options) > _MOST_TRIALS:
        return [None] * len(options)
    fitting: list[Rates] = [list(each) for each in product(*options) if rebased(table, list(each), groups)]
    return fitting[0] if len(fitting) == 1 else [None] * len(options)


def groups_of(table: Table, totals: Totals) -> list[Group]:
    """For a page that states rates only on its lines. Empty unless they come to its VAT."""
    sums: dict[Decimal, Decimal] = {}
    for item in table.items:
        rate = item.row.rates[-1] if item.row.rates else ZERO
        sums[rate] = sums.get(rate, ZERO) + item.value
    taxes = {rate: round(total * rate / (100 + rate * table.is_gross), 2) for rate, total in sums.items()}
    off = totals.tax - sum(taxes.values())
    if not any(taxes.values()) or table.allowances or table.charges or abs(off) > CENT * len(table.items):
        return []
    taxes[max(taxes, key=lambda rate: taxes[rate])] += off
    return [Group(rate, sums[rate] - tax * table.is_gross, tax) for rate, tax in taxes.items()]


def without_vat(table: Table, line_rates: Rates, totals: Totals) -> Table | None:
    """A table of gross prices as a net one, or None if a rate is unknown. The largest line takes the odd cents."""
    known = [rate for rate in line_rates if rate is not None]
    is_adjusted = table.allowances or table.charges
    if len(known) < len(line_rates) or (is_adjusted and len(totals.groups) > 1):
        return None

    def net(gross: Decimal, rate: Decimal) -> Decimal:
        return round(gross * 100 / (100 + rate), 2)

    items = [item._replace(value=net(item.value, rate)) for item, rate in zip(table.items, known, strict=True)]
    allowances, charges = net(table.allowances, known[0]), net(table.charges, known[0])
    for group in totals.groups:
        own = [no for no, rate in enumerate(known) if rate == group.rate]
        if not own:
            return None
        largest = max(own, key=lambda no: abs(items[no].value))
        off = group.base + allowances - charges - sum(items[no].value for no in own)
        items[largest] = items[largest]._replace(value=items[largest].value + off)
    return Table(items, table.adds_up, False, allowances, charges)


def rows(
    document: Document, table: Table, line_rates: Rates, untaxed: str, name_column: float | None
) -> Iterator[FoundRow]:
    taken = {item.row.row for item in table.items}
    # Where each item takes two rows, the name is on the same side of all their amounts.
    side = max((1, -1), key=lambda step: sum(_has_words(document, item, step) for item in table.items))
    for no, (item, rate) in enumerate(zip(table.items, line_rates, strict=True), 1):
        name = _name(document, item, name_column, side)
        more = []
        for cell in document.column(name, 1, 4, reach=0.7) if name else []:
            if cell.row in taken or any(each.is_money for each in document.figures[cell.row.index]):
                break
            more.append(cell.text)
        quantity, unit, price = _quantity(item)
        if name and (times := _TIMES.match(name.text)) and quantity in ("", times[1]):
            name, quantity = name.part(times.end()), times[1]
        line = Line(
            line_no=no,
            name=name.text if name else "",
            description=" ".join(more),
            quantity=quantity,
            unit=unit,
            unit_price=price,
            net=Decimal(figures.spelled(item.value)),
            vat_category="" if rate is None else "S" if rate else untaxed,
            vat_rate=rate,
        )
        yield FoundRow(values=line.model_dump(mode="json"), place=item.row.row.span().place)


def _printed_rate(item: Item, known: set[Decimal]) -> Decimal | None:
    if not known:
        return None
    used = (*(item.row.product or ()), item.amount.figure)
    after = [each.size for each in item.row.figures[1:] if each not in used and not each.sign and each.size]
    return next((rate for rate in [*reversed(item.row.rates), *reversed(after)] if rate in known), None)


def rebased(table: Table, line_rates: Rates, groups: list[Group]) -> list[Group] | None:
    """The groups with the bases that the lines give them, or None if those do not fit."""
    sums = dict.fromkeys((group.rate for group in groups), ZERO)
    for item, rate in zip(table.items, line_rates, strict=True):
        if rate is None:
            return None
        sums[rate] += item.value
    found = [group._replace(base=sums[group.rate] - group.tax * table.is_gross) for group in groups]
    is_exact = all(group.is_exact for group in groups)
    holds = (
        found == groups if is_exact else all(fits(each.base, each.rate, each.tax, len(table.items)) for each in found)
    )
    return found if holds else None


def _quantity(item: Item) -> tuple[str, str, str]:
    """With its unit and its price."""
    row = item.row
    headed = (
        each
        for each in row.figures
        if amount_words.QUANTITY_HEADING.search(amounts.heading_of(each.span, row.headings))
        and each.whole.start == each.span.cell.start
    )
    quantity, price = row.product or (None, None)
    under_heading = next(headed, None)
    if under_heading is not None and under_heading is price:
        price = quantity
    quantity = under_heading or quantity
    if quantity is None:
        return "", "", ""
    words = quantity.span.row
    start = quantity.span.end + (words.text[quantity.span.end : quantity.span.end + 1] in " \t")
    unit = _UNIT.pattern.match(words.folded, start)
    # A fapiao has its unit in the column before.
    before = next((each.text for each in reversed(words.cells) if each.end <= quantity.span.start), "")
    leading = before if not before.isascii() and _UNIT.is_all_of(before) else ""
    count = f"{quantity.size.normalize():f}"
    return count, words.text[start : unit.end()] if unit else leading, f"{price.size:f}" if price else ""


def _has_words(document: Document, item: Item, step: int) -> bool:
    """Whether the row above (-1) or below (1) the item's has words and no amount."""
    at = item.row.row.index + step
    if not 0 <= at < len(document.rows) or document.rows[at] in item.row.headings:
        return False
    has_amount = any(each.is_money for each in document.figures[at])
    return not has_amount and any(_wordiness(cell) > 2 for cell in document.rows[at].cells)


def _name(document: Document, item: Item, taught_column: float | None, side: int) -> Span | None:
    """The wordiest cell of the row, or of a row next to it where this one has only codes and figures."""
    row = item.row.row

    def merit(cell: Span) -> float:
        heading = amounts.heading_of(cell, item.row.headings)
        is_headed = amount_words.NAME_HEADING.search(heading) and not re.search(r"\b(nr|no|code)\b|#", heading)
        is_taught = taught_column is not None and abs(cell.box.left - taught_column) < 6
        return min(_wordiness(cell), 30) + 20 * bool(is_headed) + 10 * bool(heading) + 100 * is_taught

    near = [document.rows[row.index + step] for step in (-1, 1) if _has_words(document, item, step)]
    near.sort(key=lambda each: abs(each.top - row.top - side))
    for each in (row, *near):
        if cells := [cell for cell in each.cells if _wordiness(cell) > 2]:
            return _without_figures(max(cells, key=merit), item)
    return next((cell for cell in row.cells if letters(cell.text)), None)


def _wordiness(cell: Span) -> int:
    undated = dates.pattern().sub(" ", cell.folded)
    words = [word for word in undated.split() if not re.search(r"\d", word) or not word.isascii()]
    plain = figures.CURRENCY.sub("", " ".join(word for word in words if not _UNIT.is_all_of(word)))
    return len(letters(plain)) + sum(not character.isascii() for character in plain)


def _without_figures(cell: Span, item: Item) -> Span:
    """Narrow columns run into the name's cell."""
    own = [each.whole for each in (*(item.row.product or ()), item.amount.figure) if each.span.row is cell.row]
    start, end = cell.start, cell.end
    for span in sorted(own, key=lambda each: each.start):
        if span.start == start:
            start = span.end
        elif start < span.start < end:
            end = span.start
    name = cell.row.span(min(start, end), end).trimmed()
    return name if letters(name.text) else cell
