"""Whether the cases that an activity opens exist, and can take what it hands them."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone

from agents.authoring import contract_checks, folders, plan_checks
from agents.authoring.faults import Fault, PublishError, in_manifest, unknown
from agents.contracts import Contracts
from approvals import feel
from approvals.activities import input_values, versions
from approvals.activities.activity import MANIFEST, PLAN, Activity
from approvals.activities.manifest import DOCUMENTS, CaseSpec, Place, short_name
from approvals.cases import facts
from approvals.shapes import Values
from ledger import dictionary
from ledger.messages import Text, msg

_CASE_FACTS = {"id": "", "number": "", "first_number": "", "title": "", "company": "", "is_correction": False}
_BY_SCHEMA: dict[str, object] = {"string": "", "number": Decimal(1), "integer": Decimal(1), "boolean": False}
_WORDS = {"string": msg("a text"), "boolean": msg("true or false"), "array": msg("a list"), "object": msg("a context")}


def unsound(activity: Activity, beside: Sequence[str] = ()) -> Iterator[Fault]:
    """`beside` are the packages that are being published together with this one."""
    manifest = activity.manifest
    for item in activity.plan.items.values():
        if item.kind == "case_task" and item.reference not in manifest.cases:
            yield Fault(PLAN, item.line, unknown("entry of the manifest's `cases`", item.reference, manifest.cases))
    yield from (in_manifest(activity.bundle, place, message) for place, message in _in_manifest(activity, beside))


def _in_manifest(activity: Activity, beside: Sequence[str]) -> Iterator[tuple[Place, Text]]:
    manifest = activity.manifest
    for port, own in manifest.ports.items():
        for name in set(own.opens) - manifest.cases.keys():
            yield ("ports", port, "opens"), unknown("entry of `cases`", name, manifest.cases)
    schemas = _input_schemas(activity, beside) if manifest.cases else {}
    for name, spec in manifest.cases.items():
        if spec.files:
            known = [*facts.names(manifest), DOCUMENTS]
            yield from plan_checks.expression(("cases", name, "files"), spec.files, known)
        if spec.activity not in schemas:
            yield ("cases", name, "activity"), unknown(msg("activity"), spec.activity, schemas)
        elif not spec.corrects:
            yield from _misfits(activity, ("cases", name, "input"), spec, schemas[spec.activity])


def _misfits(activity: Activity, place: Place, spec: CaseSpec, schema: Values) -> Iterator[tuple[Place, Text]]:
    fields, required = schema.get("properties", {}), schema.get("required", ())
    yield from (
        (place, msg("`%(activity)s` needs the input `%(name)s`.", activity=spec.activity, name=name))
        for name in required
        if name not in spec.input
    )
    for name, text in spec.input.items():
        if name not in fields:
            yield (*place, name), unknown(msg("input of `%(activity)s` called", activity=spec.activity), name, fields)
            continue
        expression = feel.compile(text)
        if not expression.names:
            # It is the same in every case, so the whole schema can judge it.
            given = input_values.as_input({name: expression.evaluate({}, now=timezone.now())}, schema)
            own = {"properties": fields, "required": [name] * (name in required)}
            yield from (((*place, name), problem) for problem in input_values.misfits(own, given).values())
        elif (sample := _sample(activity, expression)) is not None:
            wanted, given = fields[name].get("type"), input_values.as_input(sample, fields[name])
            if wanted and input_values.misfits({"type": wanted}, given if wanted != "integer" else _whole(given)):
                yield (
                    (*place, name),
                    msg(
                        "`%(formula)s` never gives %(kind)s, which this input takes.",
                        formula=text,
                        kind=_WORDS.get(wanted, msg("a number")),
                    ),
                )


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) else value


def _sample(activity: Activity, expression: feel.Expression) -> object:
    """What the expression gives for a made-up case, which tells its type. None if that cannot be told."""
    manifest = activity.manifest
    scope: Values = {"case": _CASE_FACTS, "input": _sample_of(activity.bundle.input_schema)}
    scope |= {short_name(address): [_sample_row(address)] for address in manifest.tables}
    scope["size"] = {short_name(address): Decimal(1) for address in manifest.tables}
    with suppress(feel.FeelLimitError):
        outcome = expression.explain(scope, now=timezone.now())
        return None if outcome.missing or not expression.names <= scope.keys() else outcome.value
    return None


def _sample_of(schema: Values) -> object:
    if "properties" in schema:
        return {name: _sample_of(each) for name, each in schema["properties"].items()}
    return [_sample_of(schema["items"])] if "items" in schema else _BY_SCHEMA.get(schema.get("type", ""))


def _sample_row(address: str) -> Values:
    by_kind = {"text": "", "integer": Decimal(1), "decimal": Decimal(1), "boolean": False}
    return {name: by_kind.get(column.kind) for name, column in dictionary.table(address).columns.items()}


def _input_schemas(activity: Activity, beside: Sequence[str]) -> dict[str, Values]:
    """By name, and empty for those that this activity does not open.

    An installed folder counts before it is published, so two activities may open each other.
    """
    wanted = {each.activity for each in activity.manifest.cases.values()}
    schemas: dict[str, Values] = {}
    # `publish --check` also runs where the database has no tables yet.
    with suppress(DatabaseError):
        for each in versions.current():
            schemas[each.name] = versions.activity(each.pk).bundle.input_schema if each.name in wanted else {}
    for package in dict.fromkeys([*settings.ACTIVITIES, *beside]):
        # Its faults are reported when its own turn comes.
        with suppress(PublishError):
            other = Activity(folders.read(package))
            if not (name := _name_in(other.bundle.files.get(MANIFEST, ""))):
                continue
            if name not in wanted:
                schemas.setdefault(name, {})
            elif (schema := _input_schema(other)) is not None:
                schemas[name] = schema
    return schemas | {activity.manifest.name: activity.bundle.input_schema}


@lru_cache(maxsize=64)
def _name_in(manifest: str) -> str:
    try:
        return str(tomllib.loads(manifest).get("name", ""))
    except tomllib.TOMLDecodeError:
        return ""


def _input_schema(activity: Activity) -> Values | None:
    """None if its files are too faulty to tell."""
    contracts = Contracts(activity)
    if any(plan_checks.unreadable(activity)) or any(contract_checks.unsound_flows(contracts)):
        return None
    return contract_checks.input_schema(contracts)
