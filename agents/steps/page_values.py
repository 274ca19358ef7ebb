"""Values on a document's pages: found after their labels, or looked for once a model has named them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from agents.steps.tables import Column
from approvals.cards.bodies import Place
from ledger.documents import Box, Page, Word
from ledger.documents.page import lines
from ledger.messages import Text, msg
from ledger.provenance import Informant
from ledger.refusals import RefusalError
from ledger.text import printed_values, spellings

_SURE = 0.9
_MOST_WORDS = 12
# Words further apart than this many times their height stand in different columns.
_GAP = 2.5


class Found(NamedTuple):
    value: object
    place: Place | None = None
    doubt: Text = ""
    author: Informant | None = None


def after_labels(pages: Sequence[Page], labels: Sequence[str], column: Column) -> Found | None:
    """The value beside the first label that the pages have, or else below it."""
    for label in labels:
        if found := [_read(page, words, column) for page in pages for words in _values(page, spellings.bare(label))]:
            readable = [each for each in found if each.value is not None] or found
            other = next((each.value for each in readable if each.value != readable[0].value), None)
            return (
                readable[0]._replace(doubt=msg("The page also shows “%(value)s”.", value=other))
                if other
                else readable[0]
            )
    return None


def located(pages: Sequence[Page], value: object, column: Column) -> Place | None:
    """The fewest words of one line that say this."""
    wanted = spellings.bare(str(value)) if column.kind == "text" else ""
    rows = [(page, line) for page in pages for line in lines(page.words)]
    for length in range(1, _MOST_WORDS + 1):
        for page, line in rows:
            for words in (line[start : start + length] for start in range(len(line) - length + 1)):
                with suppress(RefusalError):
                    said = parsed(_text(words), column)
                    if _is_same(said, value, column) or (wanted and spellings.bare(said) == wanted):
                        return _place(page, words)
    return None


def parsed(words: str, column: Column) -> str:
    """Refuses words that are no such value."""
    if column.kind == "date":
        return printed_values.day(words).isoformat()
    if column.kind in ("integer", "decimal"):
        return f"{printed_values.number(words):f}"
    return printed_values.currency(words) if column.type == "currency" else words.strip(",;:： ")


def _is_same(said: str, value: object, column: Column) -> bool:
    return float(said) == float(str(value)) if column.kind in ("integer", "decimal") else said == value


def _read(page: Page, words: list[Word], column: Column) -> Found:
    place = _place(page, words)
    author: Informant | None = "ocr" if page.from_ocr else None
    try:
        value = parsed(_text(words), column)
    except RefusalError as refusal:
        doubt = msg("The page says “%(words)s”. %(problem)s", words=_text(words), problem=refusal.message)
        return Found(None, place, doubt, author)
    is_clear = all(word.confidence >= _SURE and not word.struck for word in words)
    return Found(value, place, "" if is_clear else msg("It is hard to read on the page."), author)


def _values(page: Page, label: str) -> Iterator[list[Word]]:
    rows = [list(_parted(line)) for line in lines(page.words)]
    for at, line in enumerate(rows):
        for start, end in _spans(line, label):
            left = line[start].box.left - line[start].box.height
            below = [word for word in (rows[at + 1] if at + 1 < len(rows) else ()) if word.box.right > left]
            below = below if below and below[0].box.left < line[end - 1].box.right else []
            beside = [word for word in line[end:] if spellings.bare(word.text) or word.text not in ":："]
            # In a row of headings, the next words are another heading.
            is_heading = below and beside and not line[end - 1].text.endswith((":", "：")) and _is_heading_row(line)
            if words := _together(below if is_heading or not beside else beside):
                yield words


def _is_heading_row(line: list[Word]) -> bool:
    return not any(character.isdigit() for word in line for character in word.text) and len(_cells(line)) > 2


def _spans(line: list[Word], label: str) -> Iterator[tuple[int, int]]:
    """A label begins its cell, or follows a value. So `date` is not found in `Due date`."""
    firsts = {id(cell[0]) for cell in _cells(line)}
    for start, first in enumerate(line):
        if id(first) in firsts or any(map(str.isdigit, line[start - 1].text)):
            joined = ""
            for end, word in enumerate(line[start:], start + 1):
                if (joined := joined + spellings.bare(word.text)) == label:
                    yield start, end
                if not label.startswith(joined) or joined == label:
                    break


def _parted(line: list[Word]) -> Iterator[Word]:
    """A label and its value may be printed with no space after the colon."""
    for word in line:
        label, *value = re.split(r"(?<=[^\d][:：])(?=[^/])", word.text, maxsplit=1)
        yield from (Word(text, word.box, word.confidence, word.struck) for text in (label, *value))


def _cells(line: list[Word]) -> list[list[Word]]:
    cells: list[list[Word]] = []
    for word in line:
        if cells and word.box.left - cells[-1][-1].box.right <= _GAP * word.box.height:
            cells[-1].append(word)
        else:
            cells.append([word])
    return cells


def _together(words: list[Word]) -> list[Word]:
    return _cells(words)[0] if words else []


def _place(page: Page, words: Sequence[Word]) -> Place:
    return Place(page=page.number, box=Box.around(word.box for word in words))


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
