"""Whether each step's settings are sound, and name what there is."""

from collections.abc import Iterator

import pydantic

from agents.authoring.faults import WORLD_TOUCHING, Fault, in_manifest, in_step, unknown
from agents.contracts import Contracts
from agents.steps import expressions, library, settings
from agents.steps.base import Finding, Scope, Step
from approvals import feel
from approvals.activities.activity import Activity
from approvals.cases import card_store
from ledger import dictionary
from ledger.messages import Text, msg
from ledger.text import formats

_TOPICS = (*card_store.ENGINE_TOPICS, card_store.REQUESTED_CHANGES)
_KINDS = {"decision": msg("decision"), "output": msg("output"), "step": msg("step"), "locale": msg("locale")}


def unreadable(activity: Activity) -> Iterator[Fault]:
    """The other checks of steps need these mended first."""
    manifest, items = activity.manifest, activity.plan.items
    for name, item in ((name, item) for name, item in manifest.items.items() if item.step):
        if name not in items:
            yield in_manifest(activity.bundle, ("items", name), unknown("item", name, items))
            continue
        for place, message in (*_settings(item.step), *_identity(activity, name)):
            yield in_step(activity, name, place, message)


def _settings(given: dict[str, object]) -> Iterator[Finding]:
    kinds, kind = library.kinds(), str(given.get("kind", ""))
    if kind not in kinds:
        yield ("kind",), unknown("kind of step", kind, kinds)
        return
    try:
        kinds[kind].model_validate(given)
    except pydantic.ValidationError as error:
        for each in error.errors():
            place, own = tuple(map(str, each["loc"])), kinds[kind].model_fields
            if each["type"] == "extra_forbidden":
                yield place, unknown("setting", place[-1], own if len(place) == 1 else ())
            elif each["type"] == "missing" or not each["input"]:
                yield place, msg("`%(setting)s` needs a value.", setting=".".join(place))
            else:
                yield place, msg("`%(setting)s`: %(fault)s.", setting=".".join(place), fault=each["msg"])


def _identity(activity: Activity, name: str) -> Iterator[Finding]:
    """A step's id also names its tool, its recheck and the topic of its cards."""
    manifest = activity.manifest
    if activity.plan.items[name].kind != "task":
        yield (), msg("A step must be a plain task of the plan.")
    if manifest.items[name].routine or manifest.items[name].tools:
        yield (), msg("A step has no `routine` or `tools` of its own.")
    if not (name.isascii() and name.isidentifier() and name.islower() and name[0] != "_" and len(name) <= 50):
        yield (), msg("Its id must have at most 50 of a-z, digits and _, and start with a letter.")
    if name in (*manifest.tools, *manifest.rechecks, *activity.decisions, *_TOPICS):
        yield (
            (),
            msg(
                "`%(name)s` is already the name of a tool, a recheck, a decision or a card. Give the step another id.",
                name=name,
            ),
        )


def unsound(scope: Scope) -> Iterator[Fault]:
    activity = scope.activity
    named = [
        in_step(activity, name, each.place, message)
        for name, step in scope.steps.items()
        for each in settings.texts(step)
        for message in _names(scope.at(name), each)
    ]
    yield from named
    for name, step in scope.steps.items() if not named else ():
        findings = (*step.faults(scope.at(name)), *_ownership(scope.at(name), step))
        yield from (in_step(activity, name, place, message) for place, message in findings)
        if step.needs_manual_start and not activity.plan.items[name].always_manual:
            message = msg("Nothing may go out before a person approves it. Its task needs a manualActivationRule.")
            yield in_step(activity, name, (), message, WORLD_TOUCHING)


def _names(scope: Scope, setting: settings.Setting) -> Iterator[Text]:
    activity, text = scope.activity, setting.text
    known = {
        "decision": activity.decisions,
        "output": [each.get("id", "") for each in activity.manifest.outputs],
        "step": scope.steps,
        "locale": formats.LOCALES,
    }
    unlisted = msg("`%(name)s` must be listed under `tables`.", name=text)
    match setting.holds:
        case "table" | "source" if text not in scope.tables:
            tables = [each.address for each in dictionary.tables_for([text])]
            yield unlisted if text in tables else unknown(msg("table"), text, tables)
        case "table" if text not in activity.manifest.tables:
            yield unlisted
        case "field" | "source_field" if not setting.table:
            yield msg("`%(name)s` is a field, so the step needs its table.", name=text)
        case "field" | "source_field" if (table := scope.tables.get(setting.table)) and text not in table.columns:
            yield unknown(msg("field of `%(table)s` called", table=table.address), text, table.columns)
        case "flow" if text not in (flows := Contracts(activity).flows):
            yield unknown(msg("workflow"), text, flows)
        case "decision" | "output" | "step" | "locale" if text not in known[setting.holds]:
            yield unknown(_KINDS[setting.holds], text, known[setting.holds])
        case "template" if expressions.has_stray_brace(text):
            yield msg("A brace has no partner. Write {{ or }} for the sign itself.")
        case "template" | "feel":
            for expression in expressions_in(setting):
                try:
                    feel.compile(expression)
                except feel.FeelSyntaxError as error:
                    yield msg("`%(formula)s` cannot be read. %(cause)s", formula=expression, cause=error)


def expressions_in(setting: settings.Setting) -> list[str]:
    if setting.holds == "template":
        return expressions.in_template(setting.text)
    return [setting.text] if setting.holds == "feel" else []


def _ownership(scope: Scope, step: Step) -> Iterator[Finding]:
    specs = scope.activity.manifest.tables
    for address, names in step.gives(scope).items():
        if address not in specs:
            continue
        if specs[address].entry_only and not step.by_person:
            yield (), msg("Only people write `%(table)s`, so only a form can fill it in.", table=address)
        for name in sorted(specs[address].fixed.intersection(names)):
            yield (), msg("`%(name)s` is filled in under `tables`, so no step can give it.", name=name)
        others = (each.implies(scope.at(key)) for key, each in scope.steps.items() if key != scope.id)
        computed = {name for each in others for name in each.get("tables", {}).get(address, {}).get("computed", ())}
        for name in sorted(computed.intersection(names)) if step.by_person else ():
            yield (
                (),
                msg(
                    "Another step works out `%(name)s`. Leave it out here, or let people change that step's result.",
                    name=name,
                ),
            )
