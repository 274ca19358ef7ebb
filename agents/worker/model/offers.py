"""What a model may do now. Each offer is one branch of the turn's schema, or one function of the open loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from agents.protocol.situation import Item, Situation, TableView
from agents.worker.model import forms
from agents.worker.model.forms import FLAG, TEXT, choice, record, series
from approvals.activities.activity import Activity
from approvals.shapes import Values

_BASIS = series(record({"label": TEXT, "value": TEXT}))
_FIELD_TYPES = choice(["text", "long_text", "integer", "decimal", "boolean", "date", "choice", "file"])
_CHOICES = series(record({"value": TEXT, "label": TEXT}), least=0)
_FIELDS = series(
    record(
        {"key": TEXT, "label": TEXT, "type": _FIELD_TYPES},
        {"hint": TEXT, "value": TEXT, "required": FLAG, "options": _CHOICES},
    )
)
_OPTIONS = series(
    record({"value": TEXT, "label": TEXT}, {"detail": TEXT, "consequence": TEXT, "recommended": FLAG}), least=2
)


@dataclass(frozen=True)
class Offer:
    """`tags` are the fields with one possible value, which tell this offer from the others."""

    tags: dict[str, str]
    required: Values
    optional: Values = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return self.tags["kind"]

    @property
    def arguments(self) -> Values:
        return record(self.required, self.optional)

    @property
    def schema(self) -> Values:
        return record({name: choice([value]) for name, value in self.tags.items()} | self.required, self.optional)


def actions(activity: Activity, situation: Situation, items: Sequence[Item], ahead: Sequence[Item]) -> list[Offer]:
    """`items` are the green ones that are the model's to work on, and `ahead` its tasks that are yet to begin."""
    tasks = [item for item in items if (item.kind, item.state) == ("task", "active")]
    offers = list(_on_plan(activity, items))
    if tasks:
        item = {"item": choice(task.id for task in tasks)}
        offers += [
            *_tools(activity, [*tasks, *_following(activity, tasks, ahead)]),
            *(offer for table in situation.tables for offer in _on_table(activity, situation, table, item)),
            *_entries(situation, item),
            *_waits(item),
        ]
    if judgements := activity.manifest.judgements:
        offers.append(Offer({"kind": "judge"}, {"criterion": choice(judgements), "verdict": FLAG, "rationale": TEXT}))
    # With no item, a work order puts the whole case in a person's hands.
    begun = [item.id for item in items if item.instance is not None]
    offers.append(
        Offer({"kind": "human"}, ({"item": choice(begun)} if begun else {}) | {"prompt": TEXT, "basis": _BASIS})
    )
    if _within_reach_of_gate(situation, tasks):
        offers.append(_submit(activity, situation))
    return offers


def readings(activity: Activity, documents: Sequence[str]) -> list[Offer]:
    """The worker answers these itself. They change nothing, and never reach the trail."""
    addresses = choice([*activity.manifest.tables, *activity.manifest.reads])
    offers = [Offer({"kind": "look_up"}, {"address": addresses, "search": TEXT})]
    if documents:
        line = {"type": "integer", "minimum": 1}
        offers.append(Offer({"kind": "read"}, {"document": choice(documents), "from_line": line}))
    return offers


def _on_plan(activity: Activity, items: Sequence[Item]) -> Iterator[Offer]:
    plannable = [each for each in items if each.instance is None]
    once_planned = [each for each in plannable if activity.plan.items[each.id].always_manual]
    legal: list[tuple[str, list[Item], Values]] = [
        ("start", [*(each for each in items if each.state == "enabled"), *once_planned], {}),
        ("plan", plannable, {}),
        ("disable", [each for each in items if each.instance is not None and not each.required], {"reason": TEXT}),
        ("finish", [each for each in items if each.state == "active"], {"rationale": TEXT}),
    ]
    for kind, own, more in legal:
        if own:
            yield Offer({"kind": kind}, {"item": choice(each.id for each in own)} | more)


def _following(activity: Activity, tasks: Sequence[Item], ahead: Sequence[Item]) -> Iterator[Item]:
    """The tasks that finishing these can set going. To call one's tool in the same turn saves a turn."""
    finishing = {task.id for task in tasks}
    for each in ahead:
        planned = activity.plan.items[each.id]
        if planned.depends_on and finishing.issuperset(planned.depends_on) and not planned.always_manual:
            yield each


def _tools(activity: Activity, tasks: Sequence[Item]) -> Iterator[Offer]:
    for tool in dict.fromkeys(tool for task in tasks for tool in task.tools):
        item = choice(task.id for task in tasks if tool in task.tools)
        given = forms.tool_input(activity, tool)
        yield Offer({"kind": "tool", "tool": tool}, {"item": item} | _unless_empty("input", given))


def _on_table(activity: Activity, situation: Situation, table: TableView, item: Values) -> Iterator[Offer]:
    if table.entry_only:
        return
    write = {"kind": "write", "address": table.address}
    if calls := [each.call for each in situation.results if table.address in each.rows]:
        yield Offer(write, item | {"from_result": choice(calls)}, {"replace": FLAG})
    if (key := forms.key(activity, table)) is None:
        return
    if row := _unless_empty("key", key) | _unless_empty("patch", record({}, forms.cells(table))):
        yield Offer(write, item | {"rows": series(record(row))})
    if table.address in situation.draft:
        yield Offer({"kind": "drop", "address": table.address}, item | {"keys": series(key), "reason": TEXT})


def _entries(situation: Situation, item: Values) -> Iterator[Offer]:
    values = {table.address: record({}, forms.columns(table)) for table in situation.tables if table.entry_only}
    for address, own in values.items():
        others = [record({"address": choice([each]), "values": values[each]}) for each in values if each != address]
        also = {"also": series(*others, least=0)} if others else {}
        required = item | {"prompt": TEXT, "values": own, "basis": _BASIS}
        yield Offer({"kind": "entry", "address": address}, required, also | {"topic": TEXT})


def _waits(item: Values) -> Iterator[Offer]:
    yield Offer({"kind": "ask"}, item | {"prompt": TEXT, "fields": _FIELDS, "basis": _BASIS}, {"topic": TEXT})
    more = {"topic": TEXT, "allow_other": FLAG}
    yield Offer({"kind": "decide"}, item | {"prompt": TEXT, "options": _OPTIONS, "basis": _BASIS}, more)
    listening = item | {"type": choice(["data", "time"]), "deadline": TEXT}
    yield Offer({"kind": "listen"}, listening, {"keys": {"type": "object"}})


def _within_reach_of_gate(situation: Situation, tasks: Sequence[Item]) -> bool:
    """Whether the actions before a `submit`, in the same turn, could meet all that the gate still needs."""
    active = {task.id for task in tasks}
    return all(need.kind == "judgement" or active & set(need.items) for need in situation.navigation.needs)


def _submit(activity: Activity, situation: Situation) -> Offer:
    targets = [
        record({"address": choice([table.address]), "field": choice(cells)} | _unless_empty("key", key))
        for table in situation.tables
        if table.address in situation.draft and not table.entry_only
        if (key := forms.key(activity, table)) and (cells := forms.cells(table))
    ]
    editable = [record({"key": TEXT, "target": target}) for target in targets]
    optional = {"ports": series(choice(activity.manifest.ports))}
    return Offer(
        {"kind": "submit"}, {"rationale": TEXT}, optional | ({"fields": series(*editable, least=0)} if editable else {})
    )


def _unless_empty(name: str, form: Values) -> Values:
    return {} if form.get("properties") == {} else {name: form}
