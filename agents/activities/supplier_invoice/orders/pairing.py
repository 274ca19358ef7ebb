"""Which order line a line of the invoice is about: by its reference, else its item number, else its description."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from agents.activities.supplier_invoice.lessons import items
from ledger.purchasing import carriage, numbers
from ledger.purchasing.progress import Progress

# A word that more order lines share than this tells none of them apart, and comparing them all would be slow.
_COMMON = 50
_SHARED_WORDS = 0.75
_SHORTEST_CODE_IN_TEXT = 4


@dataclass
class Line:
    """A line of the invoice, or the whole of one without lines. `amount` is negative if it lowers what is owed."""

    line_no: int | None
    amount: Decimal
    name: str = ""
    description: str = ""
    quantity: Decimal | None = None
    unit: str = ""
    item_code: str = ""
    buyer_item_code: str = ""
    order_line: str = ""
    orders: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return (self.name or self.description or self.item_code)[:200]

    @property
    def is_carriage(self) -> bool:
        return carriage.is_carriage(self.label)


class Index:
    """The lines of the orders that a line of the invoice may belong to."""

    def __init__(self, lines: Iterable[Progress]) -> None:
        self.lines = list(lines)
        self.carriage = [each for each in self.lines if carriage.is_carriage(each.line.name)]
        self.by_price: dict[Decimal, list[Progress]] = defaultdict(list)
        self._by_number: dict[int, list[Progress]] = defaultdict(list)
        self._by_code: dict[str, list[Progress]] = defaultdict(list)
        self._by_words: dict[frozenset[str], list[Progress]] = defaultdict(list)
        self._with_word: dict[str, list[frozenset[str]]] = defaultdict(list)
        for each in self.lines:
            self.by_price[each.line.price].append(each)
            self._by_number[each.line.line].append(each)
            for code in _codes(each.line.item_code, each.line.supplier_item_code):
                self._by_code[code].append(each)
            self._by_words[_words(each.line.description)].append(each)
        for words in self._by_words:
            for word in words:
                self._with_word[word].append(words)

    def find(self, line: Line, *, loosely: bool = True) -> list[Progress]:
        """Several, if the same item was ordered on several lines."""
        by_code = self._coded(_codes(line.item_code, line.buyer_item_code))
        by_item = by_code or self._alike(line, self._named(line))
        number = re.fullmatch(r"(?:.*[^\d.])?(\d{1,9})(?:\.0+)?", line.order_line[:100].strip())
        by_number = self._by_number.get(int(number[1]), []) if number else []
        if both := [each for each in by_number if each in by_item]:
            return both
        # Some suppliers fill in their own line numbers, so an item that is plainly another line's goes there.
        if by_item or (by_number := self._alike(line, by_number)):
            return by_item or by_number
        if not loosely:
            return []
        if line.is_carriage:
            return self.carriage
        return self._alike(line, self._coded(_codes_in(line)) or self._described(line))

    def _coded(self, codes: Iterable[str]) -> list[Progress]:
        return list(dict.fromkeys(each for code in codes for each in self._by_code.get(code, [])))

    def _named(self, line: Line) -> list[Progress]:
        wordings = filter(None, map(_words, (f"{line.name} {line.description}", line.name, line.description)))
        return next((self._by_words[each] for each in wordings if each in self._by_words), [])

    def _described(self, line: Line) -> list[Progress]:
        """The one description that fits best. Sizes must not contradict: an M6 bolt is no M8."""
        own = _words(f"{line.name} {line.description}"[:1000])
        telling = (found for word in own if len(found := self._with_word.get(word, [])) <= _COMMON)
        scores = {}
        for words in {words for found in telling for words in found}:
            ours, theirs = _figures(own), _figures(words)
            if (ours <= theirs or theirs <= ours) and len(own & words) >= _SHARED_WORDS * min(len(own), len(words)):
                scores[words] = len(own & words)
        best = [words for words, score in scores.items() if score == max(scores.values())]
        return self._by_words[best[0]] if len(best) == 1 else []

    @staticmethod
    def _alike(line: Line, found: list[Progress]) -> list[Progress]:
        """Without those that the supplier's own item number shows to be something else."""
        stated = _codes(line.item_code)
        return [each for each in found if not stated or _codes(each.line.supplier_item_code) in ([], stated)]


def _codes(*codes: str) -> list[str]:
    return list(dict.fromkeys(numbers.key(each).lstrip("0") for each in codes if items.of({"item_code": each}).code))


def _codes_in(line: Line) -> list[str]:
    words = re.split(r"[\s,;()]+", f"{line.name} {line.description}"[:1000])
    return _codes(*(each for each in words if len(each) >= _SHORTEST_CODE_IN_TEXT and re.search(r"\d", each)))


def _words(text: str) -> frozenset[str]:
    """In any order, and in the singular."""
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in items.wording(text).split())


def _figures(words: frozenset[str]) -> set[str]:
    return {word for word in words if word[0].isdigit()}
