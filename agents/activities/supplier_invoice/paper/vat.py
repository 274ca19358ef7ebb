"""The VAT by rate: amounts that are a printed rate of a base, and which of them make up the invoice's VAT."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from agents.activities.supplier_invoice.paper import amount_words
from agents.activities.supplier_invoice.paper.amounts import Amount, AmountRow
from agents.activities.supplier_invoice.paper.document import Document
from agents.activities.supplier_invoice.paper.layout import Span
from agents.activities.supplier_invoice.paper.phrases import Phrases
from ledger.finance.currencies import ZERO

CENT = Decimal("0.01")
_MOST_PARTS, _MOST_RATES = 10, 4

# The first that the page has counts. The codes are UNTDID 5305's.
_UNTAXED = {
    "K": Phrases(r"""
        intra (community|eu) (supply|delivery)|innergemeinschaftliche lieferung\w*|livraisons? intra communautaires?
        262 ter|intracommunautaire levering\w*|entrega intracomunitaria|cessione intra\w*|art(icle|ikel)? 138
    """),
    "AE": Phrases(r"""
        reverse charged?|steuerschuldnerschaft des leistungsempfangers|(ubergang|umkehrung) der steuerschuld\w*|13b ustg
        auto liquidation|btw verlegd|verleggingsregeling|inversion del? sujeto pasivo|inversione contabile|反向征收
    """),
    "G": Phrases(
        r"ausfuhrlieferung|export (outside|of goods)|exportation hors|exportacion exenta|cessione all esportazione"
    ),
    "E": Phrases(r"""
        (vat|tax) exempt|exempt from (vat|tax)|(umsatz)?steuer(frei|befreit)\w*|kleinunternehmer\w*|19 (abs 1 )?ustg
        tva non applicable|exoneration|exoneree?s?|vrijgesteld|kleineondernemersregeling|exent[ao]|esente|forfettario
        免税
    """),
    "O": Phrases("outside the scope|not subject to vat|nicht steuerbar\\w*|hors champ|no sujet[ao]|fuori campo|不征税"),
}


class Group(NamedTuple):
    rate: Decimal
    base: Decimal
    tax: Decimal
    span: Span | None = None
    # A base that was worked out from the VAT may be some cents off.
    is_exact: bool = True


class _Part(NamedTuple):
    """An amount that may be the VAT at one rate. The rate and the base are None where they are not printed."""

    amount: Amount
    rate: Decimal | None
    base: Decimal | None


class Breakdowns:
    """The ways in which the page's VAT amounts add up."""

    def __init__(self, rows: list[AmountRow], document: Document) -> None:
        self._rows = rows
        self._sizes = sorted({amount.size for row in rows for amount in row.amounts})
        self.rates = _printed_rates(rows, document)
        self._by_sum: dict[Decimal, list[tuple[_Part, ...]]] = {}
        distinct = {(part.amount.size, part.rate, part.amount.label): part for row in rows for part in self._parts(row)}
        parts = sorted(distinct.values(), key=lambda part: (part.amount.weight("tax"), part.amount.row.index))
        for count in range(1, _MOST_RATES + 1):
            for some in combinations(parts[-_MOST_PARTS:], count):
                self._by_sum.setdefault(sum((part.amount.size for part in some), ZERO), []).append(some)

    def sum_weight(self, tax: Decimal) -> float:
        """How well labelled the parts are that come to this."""
        return max((min(part.amount.weight("tax") for part in some) for some in self._by_sum.get(tax, [])), default=0)

    def sums(self) -> list[Decimal]:
        return list(self._by_sum)

    def groups(self, net: Decimal, tax: Decimal) -> list[Group]:
        """Groups whose bases come to `net` and whose VAT comes to `tax`, or none."""
        found = [groups for some in self._by_sum.get(tax, []) if (groups := self._completed(some, net))]
        whole = [groups for groups in found if all(group.rate for group in groups)]
        single = [[Group(rate, net, tax)] for rate in self.rates if fits(net, rate, tax, len(self._rows))]
        return next(iter(whole + single + found), [])

    def _completed(self, parts: tuple[_Part, ...], net: Decimal) -> list[Group]:
        rated = sorted(((part.rate, part) for part in parts if part.rate), key=lambda each: each[1].amount.row.index)
        if len(rated) < len(parts):
            return []
        tax, rates = sum((part.amount.size for part in parts), ZERO), [rate for rate, _ in rated]
        # Two taxes on one base, such as a state's and a county's.
        if all(fits(net, rate, part.amount.size, len(self._rows)) for rate, part in rated):
            return [Group(sum(rates, ZERO), net, tax, parts[0].amount.figure.span)]
        if len(set(rates)) < len(rates):
            return []
        groups = [
            Group(rate, part.base or round(size * 100 / rate, 2), size, part.amount.figure.span, bool(part.base))
            for rate, part in rated
            for size in [part.amount.size]
        ]
        rest = net - sum(group.base for group in groups)
        for no, (rate, part) in enumerate(rated):
            if rest and part.base is None and fits(groups[no].base + rest, rate, groups[no].tax, len(self._rows)):
                groups[no], rest = groups[no]._replace(base=groups[no].base + rest), ZERO
        if not rest:
            return groups
        is_shown = rest in self._near(rest) or all(part.base for part in parts)
        return [*groups, Group(ZERO, rest, ZERO)] if rest > 0 and is_shown else []

    def _parts(self, row: AmountRow) -> Iterator[_Part]:
        if row.product:
            return
        taxes = [amount for amount in row.amounts if amount.size]
        beside = [
            _Part(amount, rate, base)
            for amount in taxes
            for rate in row.rates or self.rates
            for other in taxes
            for base in (other.size, other.size - amount.size)
            if rate and other.size > amount.size and fits(base, rate, amount.size, len(self._rows))
        ]
        yield from beside
        for amount in taxes if not beside else []:
            if amount.weight("tax") >= 1:
                own = (
                    _rates_in(amount.label, row.rates)
                    or [rate for rate in row.rates if rate and rate != amount.size]
                    or _rates_in(amount.heading, self.rates)
                )
                based = ((rate, base) for rate in own or self.rates for base in self._bases(amount.size, rate))
                yield _Part(amount, *next(based, (own[-1] if own else None, None)))

    def _bases(self, tax: Decimal, rate: Decimal) -> list[Decimal]:
        return [base for base in self._near(tax * 100 / rate) if fits(base, rate, tax, 1)]

    def _near(self, size: Decimal) -> list[Decimal]:
        at = bisect_left(self._sizes, size)
        return sorted(self._sizes[max(at - 1, 0) : at + 1], key=lambda each: abs(each - size))


def fits(base: Decimal, rate: Decimal, tax: Decimal, roundings: int) -> bool:
    """VAT may be rounded line by line, and in some currencies to a whole unit."""
    is_whole = tax == int(tax) and base == int(base) and tax > 100
    slack = 1 if is_whole else min(CENT * max(roundings, 2) / 2, Decimal("0.05"), CENT + tax / 200)
    return abs(base * rate / 100 - tax) <= slack


def untaxed_category(document: Document) -> str:
    """Why no VAT is charged, if the page says."""
    return next((code for code, words in _UNTAXED.items() if words.search(document.folded)), "")


def _rates_in(heading: str, rates: list[Decimal]) -> list[Decimal]:
    named = {Decimal(each) for each in re.findall(r"\d+(?:\.\d+)?", heading.replace(",", "."), re.ASCII)}
    return [rate for rate in rates if rate and rate in named]


def _printed_rates(rows: list[AmountRow], document: Document) -> list[Decimal]:
    """The percentages that may be VAT rates, those nearest the end first."""
    in_rows = [
        rate
        for row in rows
        for rate in row.rates
        if row.product or not any({"aside", "allowance", "withheld"} & each.labelled.keys() for each in row.amounts)
    ]
    in_words = [
        figure.size
        for row in document.rows
        for figure in document.figures[row.index]
        if figure.is_percent
        and figure.size <= 30
        and amount_words.TAX.search(row.folded[max(figure.span.start - 30, 0) : figure.span.end + 30])
    ]
    return list(dict.fromkeys(filter(None, reversed(in_rows + in_words))))[:8]
