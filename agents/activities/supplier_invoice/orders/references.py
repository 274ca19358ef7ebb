"""Which orders an invoice names, whatever it makes of their numbers."""

import re
import string
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from ledger.purchasing import numbers
from ledger.purchasing.models import OrderLine

_LONGEST = 500
_BETWEEN = re.compile(r"[,;，；、&+\n]|\s(?:/|and|und)\s")
_WORDS, _CHINESE = r"order|p\.?o\.?|bestell(?:ung)?|commande", "订单"
_IN_TEXT = re.compile(
    rf"(?:\b(?:{_WORDS})(?![^\W\d])|{_CHINESE})"
    r"(?:[\s.-]*(?:number|nummer|no|nr)\b|号)?[\s.:#：-]*((?:[a-z]{1,4} ?)?[\w./-]*\d[\w/-]*)",
    re.I,
)


class Finder:
    """Gives orders by their keys, and remembers what it has looked up."""

    def __init__(self, supplier: str) -> None:
        self._own = OrderLine.objects.filter(supplier__code=supplier)
        self._found: dict[str, str | None] = {}
        self.named = cache(self._named)

    def _named(self, reference: str) -> tuple[list[str], list[str]]:
        """The orders in a reference such as `PO-1, PO-2 of 3 May`, and the numbers in it that are no order's."""
        if not (reference := reference[:_LONGEST].strip()):
            return [], []
        if whole := self._order(reference):
            return [whole], []
        found, unknown = [], []
        for part in filter(None, map(str.strip, _BETWEEN.split(reference))):
            own = [order] if (order := self._order(part)) else [*filter(None, map(self._own_order, _pieces(part)))]
            found += own
            # A reference without a digit is a person's name, or a filler for a required field.
            unknown += [part] if not own and re.search(r"[1-9]", part) else []
        return list(dict.fromkeys(found)), unknown

    def in_text(self, text: str) -> list[str]:
        """The supplier's orders that a line's words name, as a paper invoice for several deliveries does."""
        mentions = (each for found in _IN_TEXT.finditer(text[:_LONGEST]) for each in (found[0], found[1]))
        return list(dict.fromkeys(filter(None, map(self._own_order, mentions))))

    def has_orders(self) -> bool:
        return self._own.exists()

    def _order(self, number: str) -> str | None:
        if own := self._own_order(number):
            return own
        key = numbers.key(number)
        return key if OrderLine.objects.filter(order_key=key).exists() else None

    def _own_order(self, number: str) -> str | None:
        if (key := numbers.key(number)) not in self._found:
            alike = self._own.filter(order_key__endswith=numbers.digits(key) or key)
            keys = set(alike.order_by().values_list("order_key", flat=True).distinct())
            fitting = [key] if key in keys else [each for each in keys if numbers.is_short_for(key, each)]
            self._found[key] = fitting[0] if len(fitting) == 1 else None
        return self._found[key]


def patterns(keys: Iterable[str]) -> tuple[str, str]:
    """For the database to find the references, and the words of lines, that may name one of these orders."""

    def any_width(letter: str) -> str:
        return f"[{letter}{chr(ord(letter) - ord('0') + ord('０'))}]" if letter in string.digits else re.escape(letter)

    spelt = "|".join("[^0-9a-z]*".join(map(any_width, numbers.digits(key) or key)) for key in sorted(keys))
    alone = f"(^|[^1-9])({spelt})($|[^0-9])"
    return alone, f"({_WORDS}|{_CHINESE})(.|\n)*({spelt})($|[^0-9])"


def _pieces(part: str) -> Iterator[str]:
    """Its words, alone and in pairs. A short number among other words is more likely a day than an order."""
    words = part.split()[:12]
    halves = [half for word in words if "/" in word for half in word.split("/")]
    pairs = [f"{first} {second}" for first, second in pairwise(words)]
    return (each for each in (*words, *pairs, *halves) if re.search(r"\d", each) and len(numbers.key(each)) > 2)
