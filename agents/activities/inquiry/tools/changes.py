"""A revision's changes, as people read them."""

from collections.abc import Iterator
from itertools import islice

from agents.activities.inquiry import bom
from agents.activities.inquiry.tools import draft
from agents.activities.inquiry.tools.report import Revision
from ledger import spreadsheets
from ledger.messages import Text, msg

HEADER: list[Text] = [msg("Change"), msg("Line"), msg("Part"), msg("Field"), msg("Before"), msg("After")]
_SAMPLE = 30


def summarise(comparison: bom.Comparison, *, came_beside: bool) -> Revision:
    """A later file that keeps half of the parts is a revision. Of any other, only a person can tell."""
    kept = len(comparison.changed) + len(comparison.unchanged)
    return Revision(
        counts={
            "added": len(comparison.added),
            "removed": len(comparison.removed),
            "changed": len(comparison.changed),
            "unchanged": len(comparison.unchanged),
        },
        sample=list(islice(_rows(comparison), _SAMPLE)),
        advice="ignore" if came_beside else "replace" if kept >= len(comparison.removed) else None,
    )


def workbook(comparison: bom.Comparison) -> bytes:
    return spreadsheets.write_xlsx([str(each) for each in HEADER], _rows(comparison))


def _rows(comparison: bom.Comparison) -> Iterator[list[Text]]:
    for change in comparison.changed:
        line: list[Text] = [msg("Changed"), str(change.old["row"]["line_no"]), draft.part(dict(change.old))]
        yield from (
            [*line, draft.LABELS[name], _shown(change.old[name]), _shown(change.new[name])] for name in change.fields
        )
    for old in comparison.removed:
        yield [
            msg("Removed"),
            str(old["row"]["line_no"]),
            draft.part(dict(old)),
            draft.LABELS["quantity"],
            _shown(old["quantity"]),
            "",
        ]
    for new in comparison.added:
        yield [msg("Added"), "", draft.part(dict(new)), draft.LABELS["quantity"], "", _shown(new["quantity"])]


def _shown(value: object) -> Text:
    if isinstance(value, bool):
        return msg("Yes") if value else msg("No")
    return "" if value is None else str(value)
