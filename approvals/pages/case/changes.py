"""What a draft would change in the released rows."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, TypeAlias

from django.db.models import Count, Q

from approvals.cases.work import Casework
from approvals.pages.case.wording import plural, said
from approvals.shapes import Values
from ledger import dictionary, drafts
from ledger.dictionary import Table

Effect: TypeAlias = Literal["new", "changed", "retired", "same"]

# An origin starts with the kind of its author, and a quote inside any text is escaped.
BY_PERSON = Q(origins__icontains='["person"')


@dataclass(frozen=True)
class TableChanges:
    """`effects` has the rows that are released already, by their id in the draft."""

    table: Table
    count: drafts.Count
    effects: dict[int, Effect]
    edited: int

    @property
    def label(self) -> str:
        return said(self.table.label) if self.count.rows == 1 else plural(self.table)

    @property
    def totals(self) -> dict[Effect, int]:
        totals: dict[Effect, int] = {"new": self.count.rows - len(self.effects), "changed": 0, "retired": 0, "same": 0}
        for each in self.effects.values():
            totals[each] += 1
        return totals

    @property
    def differing(self) -> int:
        return self.count.rows - self.totals["same"]


def effect(values: Values, base: Values | None) -> Effect:
    if base is None:
        return "new"
    if base.get("active") and values["active"] is False:
        return "retired"
    return "changed" if any(values[name] != before for name, before in base.items()) else "same"


def summary(work: Casework) -> list[TableChanges]:
    """Each table that has rows in the draft, in the manifest's order."""
    counts, rows = work.facts.counts, work.case.draft.rows
    if not counts:
        return []
    effects: dict[str, dict[int, Effect]] = defaultdict(dict)
    for pk, address, values, base in rows.filter(base__isnull=False).values_list("pk", "address", "values", "base"):
        effects[address][pk] = effect(values, base)
    edited = dict(rows.filter(BY_PERSON).values_list("address").annotate(Count("pk")))
    return [
        TableChanges(dictionary.table(address), counts[address], effects[address], edited.get(address, 0))
        for address in work.manifest.tables
        if address in counts
    ]
