"""The publisher's faults name things as the files do. The designer's pages name them by their labels."""

import re

from agents.authoring.designer.sources import Sources
from agents.authoring.designer.vocabulary import Words, input_labels, published
from approvals.activities.manifest import Place
from ledger.messages import Text
from ledger.text.formats import said

_NAME = re.compile(r"`([^`]*)`")
# The name after this stands for nothing, so a label that it happens to match would mislead.
_UNKNOWN = re.compile(r"(There is no [\w ]+(?<! of)|called) $")
# What follows is to be typed into a formula just as it is.
_TO_TYPE = re.compile(r"(?= Did you mean| For the field, write)")


def labelled(fault: Text, place: Place, sources: Sources, words: Words) -> str:
    """In the reader's language. The English sentence tells which of its names stand for something."""
    told = _TO_TYPE.split(str(fault), maxsplit=1)[0]
    known = [each[1] for each in _NAME.finditer(told) if not _UNKNOWN.search(told[: each.start()])]
    labels = {name: label for name, label in _labels(known, place, sources, words).items() if name in known}
    return _NAME.sub(lambda found: f"“{labels.get(found[1], found[1])}”", said(fault))


def _labels(names: list[str], place: Place, sources: Sources, words: Words) -> dict[str, str]:
    """Where two things have one name, the one that is closer to the fault has it."""
    section, entry = (*place, "", "")[:2]
    step = sources.step(entry) if section == "items" else {}
    labels = {name: item.name for name, item in sources.activity.plan.items.items() if item.name}
    labels |= {f"{fact}.{name}": label for name, label in labels.items() for fact in ("answers", "results")}
    labels |= {expression: value.label for expression, value in words.values(step.get("table", "")).items()}
    named = (".".join(name.split(".")[:2]) for name in names)
    for table in filter(None, map(words.table, [step.get("source", ""), step.get("table", ""), *named])):
        labels[table.address] = table.label
        for name, field in table.fields.items():
            labels |= {name: field.label, f"{table.address}.{name}": field.label}
    for row in (*step.get("questions", ()), *step.get("options", ())):
        labels |= {row[key]: row["label"] for key in ("key", "value") if key in row and "label" in row}
    spec = sources.manifest.cases.get(entry) if section == "cases" else None
    if spec and (other := published().get(spec.activity)):
        labels |= input_labels(other) | {spec.activity: other.manifest.label}
    return labels
