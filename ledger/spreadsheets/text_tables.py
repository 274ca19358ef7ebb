"""Tables in text: delimited, aligned in columns, or in markup."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, pairwise

from ledger import charsets
from ledger.spreadsheets import markup
from ledger.spreadsheets.sheets import Sheet, collect, not_a_table

_MARKUP = re.compile(r"\s*<(?:[?!]|html|head|meta|style|body|div|table|svg|workbook)", re.I)
_MARKDOWN = re.compile(r"\[([^\[\]|]*)\]\([^()|\s]*\)|`([^`|]*)`|\*\*([^*|]+)\*\*")
_GAP = re.compile(r" {2,}")
_TABS = re.compile(r"\t[\t ]*")


def read(name: str, content: bytes) -> list[Sheet]:
    text = _decode(name, content)
    if not _MARKUP.match(text):
        return collect(name, [("", False, enumerate(_split(name, text), 1))])
    # The standard parser asserts on a declaration that it does not know.
    with suppress(AssertionError):
        if sheets := collect(name, [("", False, enumerate(markup.rows(text), 1))]):
            return sheets
    raise not_a_table(name)


def _decode(name: str, content: bytes) -> str:
    text = charsets.decode(content).rstrip("\0\x1a")
    if re.search(r"[\0-\x08]|\A\s*\{\\rtf", text[:4096]):
        raise not_a_table(name)
    return text.removeprefix("\ufeff")


def _split(name: str, text: str) -> Iterable[list[str]]:
    """Cells by the separator that makes the most regular table of the first lines."""
    lines = io.StringIO(text, newline=None).readlines()
    sample = list(islice((line for line in lines if line.strip(" \t\n,;|")), 200))
    if not sample:
        return []
    scores = {separator: _regularity(_delimited(name, sample, separator)) for separator in "\t;|,"}
    separator = max(scores, key=scores.__getitem__)
    aligned = _regularity([line] if line.startswith('"') else _GAP.split(line.strip()) for line in sample)
    if aligned[0] > max(scores[separator][0], 0.6) and scores[separator][0] < 1.5:
        return _aligned([line.expandtabs().rstrip() for line in lines])
    if separator == "\t" and _is_padded(sample):
        lines = [_TABS.sub("\t", line) for line in lines]
    if separator == "|":
        lines = [_MARKDOWN.sub(r"\1\2\3", line) for line in lines]
    # Where only the odd line has a separator, it is punctuation in a list of one column. More so if a space follows.
    regularity, width = scores[separator]
    least = 1.2 if separator == "," and not re.search(r",\S", "".join(sample)) else 0.6
    return _delimited(name, lines, separator if regularity > least or width > 3 else "\0")


def _is_padded(sample: list[str]) -> bool:
    """Whether tabs were typed to line the columns up: rows have the same number of texts, but not of tabs."""
    rows = [line.strip() for line in sample if "\t" in line.strip()]
    by_run, by_tab = _regularity(map(_TABS.split, rows)), _regularity(row.split("\t") for row in rows)
    return by_run[0] > 1.9 and by_tab[0] < 1.7


def _regularity(rows: Iterable[list[str]]) -> tuple[float, int]:
    """The share of rows that are split plus the share that have the usual width, and that width."""
    widths = [len(row) for row in rows]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, 1
    width, count = split.most_common(1)[0]
    return (split.total() + count) / len(widths), width


def _delimited(name: str, lines: list[str], separator: str) -> Iterator[list[str]]:
    start = 0
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for cells in reader:
                done = reader.line_num
                yield cells
            return
        except csv.Error:
            # A stray quote, such as an inch mark, spoils its own line and must not swallow the next.
            yield _misquoted(name, lines[start + done].rstrip("\n"), separator)
            start += done + 1


def _misquoted(name: str, line: str, separator: str) -> list[str]:
    if len(line) > csv.field_size_limit():
        raise not_a_table(name)
    cell = re.compile(rf' *"(.*?)" *(?:[{separator}]|$)|([^{separator}]*)(?:[{separator}]|$)')
    return [match[2] or (match[1] or "").replace('""', '"') for match in cell.finditer(line) if match[0]]


def _aligned(lines: list[str]) -> Iterator[list[str]]:
    """Cut at the gutters that run down from the header. Lines above it, and prose below, stay whole."""
    widths = [len(_GAP.split(line.strip())) for line in lines[:200]]
    top = next((index for index, width in enumerate(widths) if width >= max(2, 0.6 * max(widths))), 0)
    body = [line[:1000] for line in lines[top : top + 200] if "  " in line.strip()] or [""]
    starts, previous = [0], 0
    for word in islice(re.finditer(r"\S+", body[0]), 200):
        if previous:
            cuts = range(word.start(), previous, -1)
            blank = {cut: sum(not line[cut - 1 : cut].strip() for line in body) / len(body) for cut in cuts}
            cut = max(blank, key=blank.__getitem__)
            begun = sum(bool(line[cut : cut + 1].strip()) for line in body[1:])
            if len(cuts) > 1 or (blank[cut] > 0.97 and begun > 1):
                starts.append(cut)
        previous = word.end()
    for index, line in enumerate(lines):
        cells = _GAP.split(line.strip())
        crossed = (cut for cut in starts[1:] if cut == starts[1] or cut < len(line))
        if index < top or (len(cells) == 1 and any(" " not in line[cut - 1 : cut + 1] for cut in crossed)):
            yield [line]
        else:
            yield cells if len(cells) == len(starts) else [line[a:b] for a, b in pairwise([*starts, len(line) + 1000])]
