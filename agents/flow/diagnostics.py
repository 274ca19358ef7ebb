"""What the compiler tells an author, and how it is printed."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, TypeAlias

Severity: TypeAlias = Literal["error", "info"]

_MARGIN = 80
_MAX_CANDIDATES = 200
_LEAST_LIKENESS = 0.55


@dataclass(frozen=True)
class Span:
    """A stretch of source. Lines and columns count from 1, and the end column is past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int

    def to(self, last: "Span") -> "Span":
        return Span(self.line, self.column, last.end_line, last.end_column)


@dataclass(frozen=True)
class Diagnostic:
    severity: Severity
    code: str
    message: str
    line: int
    column: int
    length: int
    source_line: str = field(repr=False)

    def render(self, filename: str = "<flow>") -> str:
        """The message, then its line with carets under the fault."""
        start = self.column - 1
        before = _printable(self.source_line[max(0, start - _MARGIN) : start])
        rest = _printable(self.source_line[start : start + _MARGIN])
        carets = "^" * max(1, _width(rest[: self.length]))
        return (
            f"{filename}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}\n"
            f" {self.line} | {before}{rest}\n"
            f" {' ' * len(str(self.line))} | {' ' * _width(before)}{carets}"
        )


class Report:
    """Collects the diagnostics of one source."""

    def __init__(self, source: str) -> None:
        self._lines = source.split("\n")
        self._found: list[Diagnostic] = []

    def error(self, code: str, message: str, span: Span) -> None:
        self._add("error", code, message, span)

    def info(self, code: str, message: str, span: Span) -> None:
        self._add("info", code, message, span)

    def in_source_order(self) -> tuple[Diagnostic, ...]:
        return tuple(sorted(self._found, key=lambda found: (found.line, found.column)))

    def _add(self, severity: Severity, code: str, message: str, span: Span) -> None:
        text = self._lines[span.line - 1]
        end = span.end_column if span.end_line == span.line else len(text) + 1
        self._found.append(Diagnostic(severity, code, message, span.line, span.column, end - span.column, text))


def suggestion(written: str, known: Iterable[str]) -> str:
    """A sentence to append that names the closest known name, or nothing."""
    return f" Did you mean `{close}`?" if (close := closest(written, known)) else ""


def closest(written: str, known: Iterable[str]) -> str:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    names = list(islice(known, _MAX_CANDIDATES))
    close = extractOne(
        written, names, scorer=OSA.normalized_similarity, processor=str.lower, score_cutoff=_LEAST_LIKENESS
    )
    return close[0] if close else ""


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _width(text: str) -> int:
    """Columns on a terminal, where a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
