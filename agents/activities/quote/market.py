"""A BOM's parts, each with the offers that fit it, in the quote's currency."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from agents.activities.quote import buying, listings, needs, rates, units
from agents.activities.quote.listings import Listing
from approvals.shapes import Values
from ledger.dictionary.fields import in_cents_or_finer
from ledger.finance import ecb
from ledger.sales.models import QuotePart
from ledger.sales.models.fields import PRICE_PLACES
from ledger.text import spellings

_Why = QuotePart.Unpriced


class Part(NamedTuple):
    """`unpriced` says why there is no offer. An offer's pack is in the smallest unit of what the part's measures."""

    need: needs.Need
    offers: list[buying.Offer]
    unpriced: str


class Market:
    """The prices are those that are valid `today`. `rates` has None for a currency whose prices had to be left out."""

    def __init__(self, lines: Iterable[Values], currency: str, *, opened: date, today: date) -> None:
        self._currency, self._opened, self._today = currency, opened, today
        self.rates: dict[str, ecb.Rate | None] = {}
        fitted = [*filter(needs.is_fitted, lines)]
        numbers = {each for line in fitted for each in (needs.name_of(line), line["supplier_part"]) if each}
        found = listings.listed(numbers)
        # A distributor's number leads to the manufacturer's, which other sources may sell too.
        further = {each.mpn for each in found} - numbers
        found |= listings.listed(further) | listings.paid(numbers | further, today)
        self._by_mpn: dict[str, set[Listing]] = defaultdict(set)
        self._by_supplier_part: dict[str, set[Listing]] = defaultdict(set)
        for each in found:
            self._by_mpn[spellings.name(each.mpn)].add(each)
            if each.supplier_part:
                self._by_supplier_part[spellings.name(each.supplier_part)].add(each)
        self._named_in_bom: dict[str, set[str]] = defaultdict(set)
        for line in (each for each in fitted if each["mpn"] and each["supplier_part"]):
            self._named_in_bom[spellings.name(line["supplier_part"])].add(spellings.name(line["mpn"]))
        self.parts = [self._part(need) for need in needs.add_up(fitted, self._identity)]

    def _identity(self, line: Values) -> str:
        name = spellings.name(needs.name_of(line))
        if line["mpn"] and name in self._by_mpn and name not in self._named_in_bom:
            return name
        listed = {spellings.name(each.mpn) for each in self._by_supplier_part.get(name, ())} - {name}
        meant = listed or self._named_in_bom.get(name, set())
        return next(iter(meant)) if len(meant) == 1 else name

    def _listings(self, line: Values) -> set[Listing]:
        identity, number = self._identity(line), spellings.name(line["supplier_part"])
        own = {identity, spellings.name(needs.name_of(line)), number}
        # A distributor's number may be left over from a part that was since replaced, or be another distributor's.
        by_number = {each for each in self._by_supplier_part.get(number, ()) if _is_variant(each.mpn, identity)}
        return by_number.union(*(self._by_mpn.get(each, ()) for each in own))

    def _part(self, need: needs.Need) -> Part:
        found = set().union(*map(self._listings, need.lines))
        valid = [each for each in found if each.is_valid_on(self._today)]
        fitting = [each for each in valid if units.read(each.unit).measures == units.read(need.unit).measures]
        offers = [_offer(each, rate.value) for each in fitting if (rate := self._rate(each.currency))]
        stages = ((found, _Why.NONE), (valid, _Why.LAPSED), (fitting, _Why.UNIT), (offers, _Why.RATE))
        return Part(need, buying.worthwhile(offers), next((why.value for left, why in stages if not left), ""))

    def _rate(self, currency: str) -> ecb.Rate | None:
        if currency not in self.rates:
            self.rates[currency] = rates.rate(currency, self._currency, opened=self._opened, today=self._today)
        return self.rates[currency]


def _is_variant(listed: str, wanted: str) -> bool:
    """One number begins with the other, as when it adds the packing: BAV99 and BAV99,215."""
    one, other = (re.sub(r"[\W_]", "", spellings.name(each)) for each in (listed, wanted))
    return bool(one and other) and (one.startswith(other) or other.startswith(one))


def _offer(listing: Listing, rate: Decimal) -> buying.Offer:
    return buying.Offer(
        pack=listing.multiple * units.read(listing.unit).size,
        least=-(-listing.min_quantity // listing.multiple),
        pack_cost=listing.multiple * listing.unit_price * rate,
        origin=listing.origin,
        source=listing.source,
        stated_price=stated(listing.unit_price, listing.currency, listing.unit),
        lead_days=listing.lead_days,
        valid_until=listing.valid_until,
        currency=listing.currency,
    )


def stated(price: Decimal, currency: str, unit: str) -> str:
    per = f" / {unit}" if units.read(unit).measures else ""
    return f"{in_cents_or_finer(round(price, PRICE_PLACES)):f} {currency}{per}"
