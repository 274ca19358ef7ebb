"""Whether an activity's manifest, plan and decisions are sound, and fit each other and the ledger."""

import graphlib
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import pydantic

from agents.authoring.faults import WORLD_TOUCHING, Fault, in_manifest, unknown
from agents.steps.expressions import listed
from approvals import cmmn, dmn, feel
from approvals.activities.activity import MANIFEST, PLAN, Activity
from approvals.activities.manifest import ColumnSpec, Place, TableSpec, short_name
from approvals.cases import facts
from ledger import dictionary
from ledger.db import filters
from ledger.messages import Text, msg, render
from ledger.refusals import RefusalError

_Finding = tuple[Place, Text]


def unreadable(activity: Activity) -> Iterator[Fault]:
    """Files that do not parse. The other checks need these mended first."""
    files = activity.bundle.files
    if absent := [name for name in (MANIFEST, PLAN) if name not in files]:
        yield from (Fault(name, 1, "This file is missing.") for name in absent)
        return
    try:
        _ = activity.manifest
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        yield Fault(MANIFEST, int(line[1]) if line else len(files[MANIFEST].splitlines()), str(error))
    except pydantic.ValidationError as error:
        yield from (in_manifest(activity.bundle, each["loc"], each["msg"]) for each in error.errors())
    try:
        _ = activity.plan
    except cmmn.CmmnParseError as error:
        yield Fault(PLAN, error.line, str(error))
    for name in activity.bundle.ending(".dmn"):
        try:
            dmn.parse(files[name].encode())
        except dmn.DmnParseError as error:
            yield Fault(name, error.line, str(error))


def unsound(activity: Activity) -> Iterator[Fault]:
    yield from _plan(activity)
    yield from _decisions(activity)
    for check in (ledger_mismatches, _references, _columns, _expressions, _names, _tools):
        yield from (in_manifest(activity.bundle, place, message) for place, message in check(activity))


def ledger_mismatches(activity: Activity) -> Iterator[_Finding]:
    """Tables and fields that the ledger lacks. An upgrade can cause this in a version that was sound."""
    for address, spec in activity.manifest.tables.items():
        try:
            table = dictionary.table(address)
        except RefusalError:
            yield (
                ("tables", address),
                unknown(msg("table"), address, (each.address for each in dictionary.tables_for([address]))),
            )
            continue
        known = [*table.columns, *table.retired]
        for role in (
            "bound",
            "default_key",
            "constant",
            "semantic",
            "copied",
            "computed",
            "columns",
            "sender_fields",
            "sensitive",
        ):
            yield from _among(("tables", address, role), "field", getattr(spec, role), known)
        yield from _table(activity, table, spec)


def _table(activity: Activity, table: dictionary.Table, spec: TableSpec) -> Iterator[_Finding]:
    place = ("tables", table.address)
    owners = Counter([*spec.bound, *spec.constant, *spec.semantic, *spec.copied])
    yield from ((place, f"`{name}` has two owners.") for name, times in owners.items() if times > 1)
    given = [*spec.constant.items(), *((name, each) for name, keys in spec.semantic.items() for each in keys.values())]
    for name, value in given:
        try:
            table.column(name).clean(value)
        except RefusalError as refusal:
            if name in table.columns:
                yield place, f"`{name}` cannot be {value!r}. {refusal}"
    if spec.keep_withdrawn and "active" not in table.columns:
        yield (*place, "keep_withdrawn"), "The table needs a field `active`, through which its rows retire."
    if spec.gaps in activity.decisions:
        yield from _among((*place, "gaps"), "field", activity.decisions[spec.gaps].inputs(spec.gaps), table.columns)
    if spec.doubtful:
        yield from expression((*place, "doubtful"), spec.doubtful, table.columns)


def _plan(activity: Activity) -> Iterator[Fault]:
    model, manifest = activity.plan, activity.manifest
    yield from (Fault(PLAN, each.line, each.message) for each in model.diagnostics if each.severity == "error")
    known, lines = facts.names(manifest), activity.bundle.files[PLAN].splitlines()
    for name in model.names - set(known):
        line = next((at for at, text in enumerate(lines, 1) if re.search(rf"\b{re.escape(name)}\b", text)), 1)
        yield Fault(PLAN, line, unknown(msg("fact or measure"), name, known))
    for item in model.items.values():
        tools = manifest.item(item.id).tools
        if item.kind == "process_task":
            tools = [item.reference]
            if item.reference not in manifest.tools:
                yield Fault(PLAN, item.line, unknown("tool", item.reference, manifest.tools))
        if item.kind == "decision_task" and item.reference not in activity.decisions:
            yield Fault(PLAN, item.line, unknown("decision", item.reference, activity.decisions))
        for tool in tools:
            if tool in manifest.tools and manifest.tools[tool].touches_world and not item.always_manual:
                message = f"`{tool}` touches the world, so `{item.id}` needs a manualActivationRule that always holds."
                yield Fault(PLAN, item.line, message, WORLD_TOUCHING)


def _decisions(activity: Activity) -> Iterator[Fault]:
    for file, model in activity.decision_files.items():
        yield from (Fault(file, each.line, each.message) for each in model.diagnostics if each.severity == "error")
        for name in model.names:
            if activity.decisions[name] is not model or name in activity.manifest.tools:
                yield Fault(file, 1, f"`{name}` is also the name of another decision or of a tool.")


def _references(activity: Activity) -> Iterator[_Finding]:
    manifest, items, decisions = activity.manifest, activity.plan.items, activity.decisions
    yield from _among(("acceptance", "decision"), "decision", [manifest.acceptance.decision], decisions)
    if manifest.acceptance.barred and not manifest.acceptance.separation:
        yield ("acceptance", "barred"), "It bars nobody without `separation`."
    yield from _among(("acceptance", "redo_on_file"), "item", manifest.acceptance.redo_on_file, items)
    roles = [step.name for step in manifest.acceptance.steps if step.who == "role"]
    yield from _among(("acceptance", "steps"), "role", roles, manifest.acceptance.roles)
    if not manifest.acceptance.amount and any(step.from_amount is not None for step in manifest.acceptance.steps):
        yield ("acceptance", "steps"), "A step with `from_amount` needs the acceptance's `amount`."
    yield from _among(
        ("reads",), "table", manifest.reads, [table.address for table in dictionary.tables_for(manifest.reads)]
    )
    for name, lookup in manifest.lookups.items():
        yield from _among(("lookups", name, "address"), "table", [lookup.address], [*manifest.tables, *manifest.reads])
        if lookup.key and lookup.where:
            yield ("lookups", name), "Give `key` for one row, or `where` for a list."
        with suppress(RefusalError):
            fields = (each.partition("__")[0] for each in lookup.where)
            yield from _among(("lookups", name, "where"), "field", fields, dictionary.table(lookup.address).columns)
    for name, item in manifest.items.items():
        yield from _among(("items", name), "item", [name], items)
        yield from _among(("items", name, "tools"), "tool", item.tools, manifest.tools)
        yield from _among(("items", name, "delivers"), "deliverable", item.delivers, manifest.deliverables)
    for address, table in manifest.tables.items():
        yield from _among(("tables", address, "gaps"), "decision", [table.gaps], decisions)
        yield from _among(("tables", address, "redo_on_edit"), "item", table.redo_on_edit, items)
    for name, tool in manifest.tools.items():
        preloaded = [read.address for read in tool.preload.reads]
        yield from _among(("tools", name, "preload", "reads"), "table", preloaded, [*manifest.tables, *manifest.reads])
    counted = {address for tool in manifest.tools.values() for address in tool.counts}
    for name, criterion in manifest.criteria.items():
        yield from _among(("criteria", name, "rows"), "table that a tool counts", [criterion.rows], counted)
        yield from _among(("criteria", name, "mended_by"), "item", criterion.mended_by, items)
    for name, judgement in manifest.judgements.items():
        yield from _among(("judgements", name, "reads"), "table", judgement.reads, manifest.tables)
    for name, recheck in manifest.rechecks.items():
        yield from _among(("rechecks", name, "item"), "item", [recheck.item], items)
        yield from _among(("rechecks", name, "withdraws"), "table", recheck.withdraws, manifest.tables)
    for name, port in manifest.ports.items():
        yield from _among(("ports", name, "deliverables"), "deliverable", port.deliverables, manifest.deliverables)
        yield from _among(("ports", name, "criteria"), "criterion", port.criteria, manifest.criteria)
    for phase in manifest.phases:
        yield from _among(("phases", "items"), "item", phase.items, items)


def _columns(activity: Activity) -> Iterator[_Finding]:
    tables = {name: model.table(name) for model in activity.decision_files.values() for name in model.table_names}
    named = (each.field for specs in activity.manifest.decisions.values() for each in specs.values())
    fields = [f"{table.address}.{name}" for table in dictionary.tables_for(named) for name in table.columns]
    for name, specs in activity.manifest.decisions.items():
        place = ("decisions", name)
        yield from _among(place, "decision table", [name], tables)
        yield from _among(place, "ledger field", (each.field for each in specs.values()), fields)
        if table := tables.get(name):
            columns = [each.expression for each in table.inputs] + [each.name or each.label for each in table.outputs]
            yield from _among(place, "column", specs, columns)
        for spec in (each for each in specs.values() if each.where):
            yield from ((place, fault) for fault in _unfit_conditions(spec))


def _unfit_conditions(spec: ColumnSpec) -> Iterator[str]:
    address, _, name = spec.field.rpartition(".")
    try:
        if target := dictionary.table(address).column(name).referenced:
            filters.conditions(target, spec.where, "")
        else:
            yield "`where` is for a `field` that is a reference."
    except RefusalError as refusal:
        yield f"`where` cannot be used. {render(refusal.message)}"


def _expressions(activity: Activity) -> Iterator[_Finding]:
    manifest, known = activity.manifest, facts.names(activity.manifest)
    found = [each for place, text in manifest.expressions() for each in expression(place, text, known)]
    yield from found
    if (policy := manifest.acceptance.decision) in activity.decisions:
        yield from _among(
            ("acceptance", "decision"), "fact or measure", activity.decisions[policy].inputs(policy), known
        )
    if not found:
        derived = manifest.measures | {name: listed(each.expressions) for name, each in manifest.lookups.items()}
        derived["twins"] = manifest.summary.get("identity", "null")
        try:
            graphlib.TopologicalSorter({name: feel.compile(text).names for name, text in derived.items()}).prepare()
        except graphlib.CycleError as cycle:
            yield ("measures", cycle.args[1][0]), f"These measures read each other: {', '.join(cycle.args[1])}."


def _names(activity: Activity) -> Iterator[_Finding]:
    manifest = activity.manifest
    tables = {short_name(address): ("tables", address) for address in manifest.tables}
    for name, times in Counter(facts.names(manifest)).items():
        if times > 1:
            yield tables.get(name, ("measures", name)), f"`{name}` is already the name of a fact, a table or a measure."


def _tools(activity: Activity) -> Iterator[_Finding]:
    for name, tool in activity.manifest.tools.items():
        if bool(tool.function) == bool(tool.flow):
            yield ("tools", name), "Give either a function or a flow."
        yield from _among(("tools", name, "counts"), "table", tool.counts, activity.manifest.tables)


def expression(place: Place, text: str, known: Collection[str]) -> Iterator[_Finding]:
    try:
        compiled = feel.compile(text)
    except feel.FeelSyntaxError as error:
        yield place, str(error)
    else:
        # Inside a filter a name may be a field of the row, which only evaluation can tell.
        yield from _among(place, msg("name"), () if "[" in text else compiled.names, known)


def _among(place: Place, kind: Text, names: Iterable[str], known: Collection[str]) -> Iterator[_Finding]:
    return ((place, unknown(kind, name, known)) for name in names if name and name not in known)
