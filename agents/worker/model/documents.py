"""A case's files and long inputs as lines of text, of which a prompt holds only the first."""

import io
import logging
from dataclasses import dataclass
from pathlib import PurePosixPath

from agents.worker.assignment import Assignment
from approvals.mail import decoding
from approvals.shapes import Values
from ledger import charsets, spreadsheets

logger = logging.getLogger(__name__)

_TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods")
_MAIL_HEADERS = ("From", "To", "Date", "Subject")
_MOST_PAGES = 30
_LONGEST_LINE = 1000
_LONGEST_SHORT_INPUT = 300
_MOST_DOCUMENTS, _MOST_OPENED = 50, 5
# In lines and in characters.
_SAMPLE, _OPENING, _PASSAGE = (8, 1500), (40, 4000), (120, 12_000)


@dataclass(frozen=True)
class _Text:
    lines: list[str]
    is_table: bool = False


class Documents:
    """A long input is called `input.<field>`, and a file goes by its id."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        given = assignment.situation.case.input
        self.long_inputs = [
            name for name, value in given.items() if isinstance(value, str) and len(value) > _LONGEST_SHORT_INPUT
        ]
        self._texts = {f"input.{name}": _Text(_lines(given[name])) for name in self.long_inputs}
        self._files = assignment.situation.files[-_MOST_DOCUMENTS:]

    @property
    def names(self) -> list[str]:
        """These stand in the schema, which is not quoted, so none is a name that somebody else chose."""
        return [*(f"input.{name}" for name in self.long_inputs), *(file.id for file in self._files)]

    def openings(self) -> list[Values]:
        """Each document, with the beginning of the newest few."""
        opened = {f"input.{name}" for name in self.long_inputs} | {file.id for file in self._files[-_MOST_OPENED:]}
        about = {file.id: {"name": file.name, "bytes": file.size} for file in self._files}
        return [
            {"document": name} | about.get(name, {}) | (self._opening(name) if name in opened else {})
            for name in self.names
        ]

    def passage(self, name: str, from_line: int) -> Values:
        return {"document": name} | _excerpt(self._text(name), from_line, *_PASSAGE)

    def _opening(self, name: str) -> Values:
        text = self._text(name)
        return _excerpt(text, 1, *(_SAMPLE if text.is_table else _OPENING))

    def _text(self, name: str) -> _Text:
        if name not in self._texts:
            file = next(each for each in self._files if each.id == name)
            content = self._assignment.client.send("GET", self._assignment.path(f"files/{name}")).content
            try:
                self._texts[name] = _text_of(file.name, content)
            except Exception as error:  # Parsers meet a damaged file with built-in exceptions as well as their own.
                logger.info("The file %s has no text for the model: %s", name, type(error).__name__)
                self._texts[name] = _Text([])
        return self._texts[name]


def _excerpt(text: _Text, from_line: int, most_lines: int, room: int) -> Values:
    if not text.lines:
        return {"unreadable": True}
    shown = []
    for line in text.lines[from_line - 1 : from_line - 1 + most_lines]:
        if (room := room - len(line)) < 0:
            break
        shown.append(line)
    return {"line_count": len(text.lines), "from_line": from_line, "lines": shown}


def _text_of(name: str, content: bytes) -> _Text:
    suffix = PurePosixPath(name.lower()).suffix
    if b"%PDF-" in content[:1024]:
        return _Text(_lines(_pdf(content)))
    if suffix in _TABLES:
        return _Text(_lines(_table(name, content)), is_table=True)
    if suffix == ".eml":
        return _Text(_lines(_mail(content)))
    text = charsets.decode(content)
    return _Text([] if "\0" in text else _lines(text))


def _lines(text: str) -> list[str]:
    filled = filter(None, (line.strip() for line in text.splitlines()))
    return [line[start : start + _LONGEST_LINE] for line in filled for start in range(0, len(line), _LONGEST_LINE)]


def _table(name: str, content: bytes) -> str:
    lines = []
    for sheet in spreadsheets.read(name, content):
        lines += [f"Sheet: {sheet.name}"] if sheet.name else []
        lines += [f"{row.number}: {' '.join(' | '.join(row.cells).split())}" for row in sheet.rows]
    return "\n".join(lines)


def _mail(content: bytes) -> str:
    mail = decoding.parse(content)
    lines = [f"{name}: {decoding.header(mail, name)}" for name in _MAIL_HEADERS if name in mail]
    lines += [f"Attachment: {part.get_filename()}" for part in mail.iter_attachments()]
    return "\n".join([*lines, decoding.text(mail.get_body(("plain", "html")))])


def _pdf(content: bytes) -> str:
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(content)).pages
    rest = [f"({len(pages) - _MOST_PAGES} more pages are not read.)"] if len(pages) > _MOST_PAGES else []
    return "\n".join([*(page.extract_text() for page in pages[:_MOST_PAGES]), *rest])
