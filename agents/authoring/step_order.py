"""Whether all that is read or required is given by some step, and in time."""

from collections.abc import Iterator
from contextlib import suppress

from agents.authoring.expression_reads import Read, Reader
from agents.authoring.faults import Fault, in_manifest, in_step, unknown
from agents.authoring.step_checks import expressions_in
from agents.steps import settings
from agents.steps.base import Scope
from agents.steps.decide import Decide
from agents.steps.document import Document
from agents.steps.expressions import enclosed
from agents.steps.tables import ACTIVE
from approvals import cmmn, feel
from approvals.activities.activity import Activity
from approvals.activities.manifest import Place
from approvals.cases import facts
from ledger.messages import Text, msg


def unsound(scope: Scope, whole: Activity) -> Iterator[Fault]:
    """`scope` has the activity as it is written, and `whole` has it with what its steps imply."""
    supply = _Supply(scope, whole)
    for name in scope.steps:
        for place, expression, row in _expressions(scope.at(name)):
            for read in supply.reader.reads(expression, row):
                if message := supply.unknown(read, expression) or supply.too_late(read, name, place):
                    yield in_step(whole, name, place, message)
    for place, expression in scope.activity.manifest.expressions():
        with suppress(feel.FeelSyntaxError):
            for read in supply.reader.reads(expression):
                is_gate = place[0] in ("deliverables", "criteria")
                if message := supply.unknown(read, expression) or (supply.never_given(read) if is_gate else ""):
                    yield in_manifest(whole.bundle, place, message)
    yield from supply.unfilled()


def _expressions(scope: Scope) -> Iterator[tuple[Place, str, str]]:
    step = scope.steps[scope.id]
    for each in settings.texts(step):
        if isinstance(step, Document) and step.rows and each.place[0] == "columns" and each.holds == "feel":
            yield each.place, f"for row in {enclosed(step.rows)} return {enclosed(each.text)}", ""
            continue
        yield from ((each.place, expression, each.table) for expression in expressions_in(each))
        if each.holds == "table" and each.text not in step.gives(scope):
            yield each.place, scope.tables[each.text].name, ""
        if each.holds == "step":
            yield each.place, f"results.{each.text}", ""
    if isinstance(step, Decide):
        yield from ((("inputs",), formula, step.table) for formula in step.formulas(scope).values())


class _Supply:
    def __init__(self, scope: Scope, whole: Activity) -> None:
        self._scope, self._whole = scope, whole
        self.reader = Reader(whole.manifest, scope.tables)
        self._gives = {name: step.gives(scope.at(name)) for name, step in scope.steps.items()}
        # Python, a model or a person may write anything in a task that is no step.
        tasks = (item for item in whole.plan.items.values() if item.kind in ("task", "human_task", "process_task"))
        self._free = {item.id for item in tasks if item.id not in scope.steps}

    def unknown(self, read: Read, expression: str) -> Text:
        scope, manifest = self._scope, self._whole.manifest
        kind, owner, name = read
        known: list[str]
        match kind:
            case "name" if owner in feel.compile(expression).names and owner not in facts.names(manifest):
                columns = [each.name for each in scope.tables.values() if owner in each.columns]
                fault = unknown(msg("fact"), owner, facts.names(manifest))
                if not columns:
                    return fault
                ways = {"own": f"row.{owner}", "first": f"{columns[0]}[1].{owner}"}
                return msg("%(fault)s For the field, write `%(own)s` or `%(first)s`.", fault=fault, **ways)
            case "draft" | "row" | "ledger" if name and owner in scope.tables:
                what, known = msg("field of `%(table)s` called", table=owner), scope.tables[owner].order
            case "count":
                what, known = (
                    msg("table"),
                    [each.name for each in scope.tables.values() if each.address in manifest.tables],
                )
            case "input":
                what, known = msg("input field"), [*self._whole.bundle.input_schema.get("properties", {})]
            case "answers" | "results" if owner in scope.steps and name:
                step = scope.steps[owner]
                what = (
                    msg("answer of `%(step)s` called", step=owner)
                    if kind == "answers"
                    else msg("result of `%(step)s` called", step=owner)
                )
                known = step.answers() if kind == "answers" else [*step.results]
            case "answers" | "results" if not (self._free or name or owner in manifest.tools):
                return unknown(msg("step"), owner, scope.steps)
            case _:
                return ""
        return "" if name in known else unknown(what, name, known)

    def never_given(self, read: Read) -> Text:
        if self._free or read.kind not in ("draft", "row") or self._givers(read) or self._needs_no_step(read):
            return ""
        return msg("It reads %(value)s, which no step gives.", value=_named(read))

    def too_late(self, read: Read, step: str, place: Place) -> Text:
        if read.kind == "clock":
            return msg(
                "`%(name)s()` would make the step out of date as time passes. Use `case.opened_on`.", name=read.name
            )
        givers, earlier = self._givers(read), _before(self._whole.plan, step)
        if step in givers and read.kind in ("draft", "row") and read.name and not self._scope.steps[step].by_person:
            return (
                ""
                if self._is_above(read, step, place)
                else msg("It reads %(value)s, which it works out itself.", value=_named(read))
            )
        if not givers:
            return self.never_given(read)
        if earlier & (givers | self._free) or self._needs_no_step(read) or givers == {step}:
            return ""
        label = self._scope.at(min(givers - {step})).label
        return msg(
            "It reads %(value)s, which only “%(label)s” gives. Put that step before this one.",
            value=_named(read),
            label=label,
        )

    def unfilled(self) -> Iterator[Fault]:
        for address in () if self._free else self._scope.activity.manifest.tables:
            writers = [name for name, gives in self._gives.items() if address in gives]
            table = self._scope.tables[address]
            given = {name for step in writers for name in self._gives[step][address]}
            for name in table.fields if writers else ():
                if table.columns[name].required and name not in given:
                    message = msg("`%(table)s` requires `%(name)s`, which no step gives.", table=address, name=name)
                    yield in_step(self._whole, writers[0], (), message)
            for child in self._scope.tables.values() if writers else ():
                if child.needed_by == address and not any(child.address in gives for gives in self._gives.values()):
                    message = msg(
                        "`%(table)s` requires rows in `%(lines)s`, which no step gives.",
                        table=address,
                        lines=child.address,
                    )
                    yield in_step(self._whole, writers[0], (), message)
            makers = [name for name in writers if self._scope.steps[name].adds_rows or not table.free_key]
            for name in writers:
                if not ({name} | _before(self._whole.plan, name)) & set(makers):
                    yield in_step(
                        self._whole, name, ("table",), msg("No earlier step gives `%(table)s` any rows.", table=address)
                    )

    def _givers(self, read: Read) -> set[str]:
        if read.kind in ("answers", "results"):
            return {read.owner} & self._scope.steps.keys()
        tables = self._gives.items() if read.kind in ("draft", "row") else ()
        return {step for step, gives in tables if read.owner in gives and read.name in ("", *gives[read.owner])}

    def _needs_no_step(self, read: Read) -> bool:
        table = self._scope.tables.get(read.owner) if read.name and read.kind in ("draft", "row") else None
        if table is None or read.name not in table.columns:
            return False
        has_default = table.columns[read.name].has_default and not self._givers(read)
        return read.name in (*table.fixed, table.counter, ACTIVE) or has_default

    def _is_above(self, read: Read, step: str, place: Place) -> bool:
        """Whether it is a row's field that an earlier formula of the same step has set."""
        order = self._gives[step][read.owner]
        return read.kind == "row" and place[0] == "set" and read.name in order[: order.index(place[1])]


def _before(plan: cmmn.Model, item_id: str) -> set[str]:
    """The items that have ended when this one starts, with all that is inside them."""
    found: set[str] = set()
    pending = [item_id]
    while pending:
        for source in {each for around in plan.path(pending.pop()) for each in plan.items[around].depends_on} - found:
            found |= {source, *(each.id for each in plan.descendants(source))}
            pending.append(source)
    return found - {item_id}


def _named(read: Read) -> str:
    owner = f"{read.kind}.{read.owner}" if read.kind in ("answers", "results") else read.owner
    return f"`{owner}.{read.name}`" if read.name else f"`{owner}`"
