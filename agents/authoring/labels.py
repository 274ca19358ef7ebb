"""The texts in an activity's files that people see, and that a catalogue therefore translates."""

import re
from collections.abc import Iterator

from django.forms.utils import pretty_name

from agents.authoring import record_types
from agents.steps import expressions, library, settings
from approvals.activities.activity import Activity


def of(activity: Activity) -> list[str]:
    found = (
        *_in_manifest(activity),
        *(item.name for item in activity.plan.items.values()),
        *_in_decisions(activity),
        *_in_steps(activity),
        *_in_records(activity),
    )
    return [text for text in dict.fromkeys(found) if text]


def _in_manifest(activity: Activity) -> Iterator[str]:
    manifest = activity.manifest
    yield from (
        manifest.label,
        manifest.description,
        manifest.correct_label,
        manifest.correct_help,
        manifest.input.files,
        manifest.party.label,
    )
    yield from (*manifest.input.labels.values(), *manifest.input.hints.values())
    for named in (manifest.tools, manifest.deliverables, manifest.judgements, manifest.flags, manifest.ports):
        yield from (each.label for each in named.values())
    yield from (each.label for each in manifest.rechecks.values())
    yield from (each.label for each in manifest.no_correction.values())
    yield from (each.label for each in manifest.cases.values())
    yield from (each.label for each in manifest.acceptance.roles.values())
    for criterion in manifest.criteria.values():
        yield from (criterion.label, criterion.remedy)
        yield from (name for name in re.findall(r"\w+", criterion.check) if name in manifest.measures)
    for columns in manifest.decisions.values():
        yield from (label for column in columns.values() for label in column.labels.values())
    yield from (port.declined for port in manifest.ports.values())
    yield from (text for wording in manifest.wording for text in (wording.question, wording.accept))
    yield from (phase.label for phase in manifest.phases)


def _in_steps(activity: Activity) -> Iterator[str]:
    """Those of cards. A mail or a document is in the one language in which it is written."""
    for each in (each for step in library.steps_of(activity).values() for each in settings.texts(step)):
        if each.place[-1] == "prompt":
            yield expressions.message_id(each.text)
        elif each.place[-1] == "lacks":
            yield from re.findall(r'\b(?:then|else)\s+"([^"]+)"', each.text)
        elif (
            each.holds == "text"
            and each.place[0] in ("show", "questions", "options", "advice")
            and each.place[-1] not in ("key", "value")
        ):
            yield each.text


def _in_records(activity: Activity) -> Iterator[str]:
    for table in (table for each in record_types.declared_in(activity.bundle) for table in each.tables()):
        yield from (table.title, table.plural, table.help)
        for field in table.fields:
            yield from (field.title, field.help, *(choice.title for choice in field.choices))


def _in_decisions(activity: Activity) -> Iterator[str]:
    for name, decisions in activity.decisions.items():
        yield from (name, decisions.descriptions[name])
        if table := decisions.table(name):
            yield from (column.label for column in table.inputs)
            # The editor's trial asks for each input, also for one that is no column.
            yield from map(pretty_name, sorted({*decisions.inputs(name)} - {each.expression for each in table.inputs}))
            yield from (column.label for column in table.outputs)
            yield from (rule.annotation for rule in table.rules)
