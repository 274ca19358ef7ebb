"""The decisions panel: the activity's tables, with the rules that this case matched."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext

from approvals import dmn
from approvals.activities import versions
from approvals.activities.activity import Activity
from approvals.activities.manifest import ColumnSpec
from approvals.cases.casework import Casework
from approvals.cases.past_versions import PastVersions
from approvals.cases.trail_entries import Decided
from approvals.web.display_text import plural
from ledger import dictionary, drafts
from ledger.db import stored
from ledger.models import TrailEntry

# A decision on each row leaves nothing on the trail, so it is evaluated again here, on this many rows at most.
_MOST_ROWS = 500


@dataclass
class ShownDecision:
    """`latest` is its last recorded evaluation. One that runs on each row has `rows_of` and `rows` instead."""

    name: str
    table: dmn.Table | None
    specs: Mapping[str, ColumnSpec]
    latest: Decided | None = None
    inputs: list[dict[str, Any]] = field(default_factory=list)
    hits: Counter[int] = field(default_factory=Counter)
    by_tool: bool = False
    rows_of: str = ""
    rows: int = 0

    @property
    def width(self) -> int:
        return len(self.table.inputs) + len(self.table.outputs) if self.table else 0

    @property
    def result(self) -> Any:
        """Several outputs go by their columns' labels."""
        value = self.latest.value if self.latest else None
        labels = {each.name: gettext(each.label) for each in self.table.outputs if each.label} if self.table else {}
        return {labels.get(name, name): each for name, each in value.items()} if isinstance(value, dict) else value

    @property
    def rules(self) -> list[tuple[dmn.Rule, int]]:
        return [(rule, self.hits[number]) for number, rule in enumerate(self.table.rules if self.table else (), 1)]


def panel(work: Casework) -> dict[str, Any]:
    decisions = {
        name: ShownDecision(name, model.table(name), work.manifest.decisions.get(name, {}))
        for model in work.activity.decision_files.values()
        for name in (*model.names, *model.table_names)
    }
    recorded = TrailEntry.objects.filter(chain=str(work.case.pk), kind="decision").order_by("seq")
    past = PastVersions(work.case)
    for data, at in recorded.values_list("data", "at"):
        if (entry := Decided.model_validate(data)).decision in decisions:
            _mark(past.at(at), decisions, entry)
    results = work.case.calls.filter(output__has_key="matched_rules")
    for matched, at in results.values_list("output__matched_rules", "requested_at"):
        for name in matched.keys() & decisions.keys():
            # The rules' numbers are those of the table as it was then.
            tables = (model.table(name) for model in past.at(at).decision_files.values() if name in model.table_names)
            decisions[name].table = next(tables, decisions[name].table)
            decisions[name].hits = Counter({int(number): times for number, times in matched[name].items()})
            decisions[name].by_tool = True
    for address, spec in work.manifest.tables.items():
        if spec.gaps and address in work.facts.counts:
            _mark_rows(work, decisions[spec.gaps], address)
    return {"decisions": sorted(decisions.values(), key=lambda each: not (each.hits or each.latest))}


def _mark(activity: Activity, decisions: dict[str, ShownDecision], entry: Decided) -> None:
    decisions[entry.decision].latest = entry
    source = versions.numbered(activity.manifest.name, entry.mended_in) if entry.mended_in else activity
    for name in {hit["name"] for hit in entry.trace["tables"]} & decisions.keys():
        hits = [hit for hit in entry.trace["tables"] if hit["name"] == name]
        decisions[name].table = source.decisions[entry.decision].table(name) or decisions[name].table
        decisions[name].hits = Counter(number for hit in hits for number in hit["rules"])
        decisions[name].inputs = hits[0]["inputs"] if len(hits) == 1 else []


def _mark_rows(work: Casework, decision: ShownDecision, address: str) -> None:
    table = dictionary.table(address)
    rows = drafts.rows(work.case.draft, address, doubtful_first=True).values_list(*stored.Proposal._fields)
    values = stored.overlay(table, [stored.Proposal(*row) for row in rows[:_MOST_ROWS]])
    traces = (work.activity.decide(decision.name, row).trace for row in drafts.typed(table, values))
    hits = (hit for trace in traces for hit in trace.tables if hit.table.name == decision.name)
    decision.hits = Counter(number for hit in hits for number in hit.rules)
    decision.rows_of, decision.rows = plural(table), len(values)
