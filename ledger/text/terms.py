"""How text becomes search terms. Letter case, accents and punctuation do not count."""

import re
from collections.abc import Iterable, Iterator

from ledger.text.spellings import without_accents

LONGEST = 40
_MOST_WORDS = 8
_SHORTEST_CODE = 3
# People cite a long number, such as a fapiao's, by its end.
_CITED_END = re.compile(r"\d{4}(\d{8})$")
_DIGIT = re.compile(r"\d")
# A comma between digits is part of an amount.
_WORD = re.compile(r"(?:[^\s,;、。]|(?<=\d),(?=\d))+")
# Where a search may begin inside a word: after punctuation, and at each character of a script that has no spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_PART = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def stored(text: str) -> Iterator[bytes]:
    """`RC0603-10K` gives `rc060310k` and `10k`. A number of 12 digits or more also gives its last 8."""
    for parts in _words(text):
        for start in range(len(parts)):
            yield _term(parts[start : start + LONGEST])
        if end := _CITED_END.search(parts[-1][-12:]):
            yield end[1].encode()


def of_codes(texts: Iterable[str]) -> Iterator[bytes]:
    """As `stored`, for the words of free text that may be codes: those with a digit, and those in capitals."""
    text = " ".join(texts)
    words = set(_WORD.findall(text if text.isascii() else _UNSPACED_RUN.sub(" ", text)))
    codes = " ".join(word for word in words if word.isupper() or _DIGIT.search(word))
    return (term for term in stored(codes) if len(term) >= _SHORTEST_CODE)


def sought(text: str) -> list[bytes]:
    """A case matches if, for each of these, one of its terms begins with it."""
    return list(dict.fromkeys(map(_term, _words(text))))[:_MOST_WORDS]


def _words(text: str) -> Iterator[list[str]]:
    return filter(None, map(_PART.findall, _WORD.findall(without_accents(text).casefold())))


def _term(parts: list[str]) -> bytes:
    return "".join(parts)[:LONGEST].encode()
