"""The gap sheet: the open lines as a workbook that the customer fills in and sends back."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from agents.activities.inquiry import wording
from agents.activities.inquiry.tools import draft, files
from agents.worker.context import ToolContext
from approvals.cases.outputs import ResultRow, Success
from approvals.shapes import Shape, Values
from ledger import spreadsheets
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

NAME = "gaps.xlsx"
_ANSWERS = ("mpn", "manufacturer", "quantity", "description", "designators", "value", "footprint", "remark")
_FIELD_OF = {header: name for each in wording.BY_LANGUAGE.values() for name, header in each.headers.items()}
_HEADER_ROWS = 10
_MOST_PROBLEMS = 5


class Returned(Shape):
    file: str


class _Row(NamedTuple):
    sheet: str
    number: int
    texts: dict[str, str]
    letters: dict[str, str]


def write(number: str, language: str, gaps: Iterable[draft.Gap]) -> bytes:
    headers = wording.BY_LANGUAGE[language].headers
    lines = (
        gap.line | {"inquiry": number, "needed": wording.needed(language, gap.needs), "quantity": _amount(gap.line)}
        for gap in gaps
    )
    return spreadsheets.write_xlsx([*headers.values()], ([line[name] for name in headers] for line in lines))


def is_one(sheets: list[spreadsheets.Sheet]) -> bool:
    return next(_rows(sheets), None) is not None


def read_gap_sheet(context: ToolContext, returned: Returned) -> Success:
    """Rows find their line by its number, so the customer may sort the sheet, and leave rows out."""
    situation, file = context.situation, files.find(context.situation, returned.file)
    if file is None:
        raise RefusalError(msg("This case has no file “%(file)s”.", file=returned.file))
    lines = {str(line["line_no"]): line for line in draft.lines(context) if line["active"]}
    rows: dict[str, ResultRow] = {}
    problems: list[Message] = []
    for row in _rows(spreadsheets.read(file.name, context.file(file.id))):
        if row.texts["inquiry"] not in ("", situation.case.number):
            message = msg(
                "%(file)s is the gap sheet of %(other)s. Add it there.", file=file.name, other=row.texts["inquiry"]
            )
            raise RefusalError(message, code="other_inquiry")
        if (line := lines.get(row.texts["line_no"])) is None:
            continue
        # Only blanks are filled in: the sheet may be older than an edit or a revision.
        given = {name: text for name in _ANSWERS if (text := row.texts.get(name)) and line[name] in ("", None)}
        patch = draft.usable(given)
        problems += [_problem(file.name, row, name) for name in given if name not in patch]
        if patch:
            rows[row.texts["line_no"]] = {
                "key": {"line_no": line["line_no"]},
                "patch": patch | ({"by_description": False} if "mpn" in patch else {}),
                "source": {"file": file.id, "sheet": row.sheet, "row": row.number},
                "columns": {name: row.letters[name] for name in patch},
            }
    return Success(
        text=msg("Lines that %(file)s answers: %(count)s.", file=file.name, count=len(rows)),
        notice=msg("These answers were not taken: %(cells)s.", cells=problems[:_MOST_PROBLEMS]) if problems else "",
        rows={draft.LINES: [*rows.values()]} if rows else {},
    )


def _rows(sheets: list[spreadsheets.Sheet]) -> Iterator[_Row]:
    for sheet in sheets:
        for top, header in enumerate(sheet.rows[:_HEADER_ROWS]):
            columns = {_FIELD_OF[text]: index for index, text in enumerate(header.cells) if text in _FIELD_OF}
            if {"inquiry", "line_no", "needed"} <= columns.keys():
                letters = {name: spreadsheets.column_letter(index) for name, index in columns.items()}
                for number, texts in sheet.rows[top + 1 :]:
                    filled = {name: texts[index] if index < len(texts) else "" for name, index in columns.items()}
                    yield _Row(sheet.name, number, filled, letters)
                break


def _problem(file: str, row: _Row, name: str) -> Message:
    return msg(
        "“%(text)s” in row %(row)s, column %(column)s of %(file)s",
        text=row.texts[name][:80],
        row=row.number,
        column=row.letters[name],
        file=file,
    )


def _amount(line: Values) -> Decimal | None:
    return None if line["quantity"] is None else Decimal(line["quantity"])
