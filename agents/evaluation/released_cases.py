"""Released cases as a rerun needs them: what came in, what people answered, and what they accepted."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from approvals.activities import versions
from approvals.activities.manifest import Manifest
from approvals.models import Card, Case, Document, Event
from approvals.shapes import Values
from ledger import dictionary
from ledger.models import Draft, TrailEntry
from ledger.refusals import RefusalError

Files = list[tuple[str, bytes]]


class Arrival(NamedTuple):
    """An event, or a file, that came after the case was opened."""

    at: datetime
    keys: Values
    payload: Values
    files: Files


class ReleasedCase(NamedTuple):
    """`answers` has the last for each topic. `accepted` is as `cells` gives it."""

    number: str
    title: str
    opened_at: datetime
    input: Values
    files: Files
    arrivals: list[Arrival]
    answers: dict[str, Values]
    accepted: dict[str, dict[str, Values]]


def find(activity: str, numbers: Sequence[str], last: int) -> list[Case]:
    """The newest first. A correction starts from what was released, so it has nothing to score."""
    cases = Case.objects.filter(activity=activity, released=True, corrects=None).order_by("-opened_at")
    wanted = {number.strip().upper() for number in numbers}
    found = list(cases.filter(number__in=wanted) if wanted else cases[: max(last, 0)])
    if missing := sorted(wanted - {case.number for case in found}):
        raise RefusalError(f"{', '.join(missing)}: no released case of {activity}, other than a correction.")
    if not found:
        raise RefusalError(f"There is no released case of {activity} to rerun.")
    return found


def read(case: Case) -> ReleasedCase:
    received = {str(each.pk): each for each in case.documents.filter(made_by_tool=False)}

    def taken(ids: Iterable[str]) -> Files:
        return [_content(received.pop(each)) for each in ids if each in received]

    trail = TrailEntry.objects.filter(chain=str(case.pk)).order_by("seq")
    at_opening = trail.filter(kind="file", at__in=trail.filter(kind="opened").values("at"))
    files = taken(data["file"] for data in at_opening.values_list("data", flat=True))
    events = case.events.filter(type=Event.Type.DATA)
    arrivals = [Arrival(each.at, each.keys, each.payload, taken(each.files)) for each in events]
    # What is left was added on cards.
    arrivals += [Arrival(each.added_at, {}, {}, [_content(each)]) for each in received.values()]
    answered = case.cards.filter(status=Card.Status.ANSWERED).order_by("closed_at")
    return ReleasedCase(
        number=case.number,
        title=case.title,
        opened_at=case.opened_at,
        input=case.input,
        files=files,
        arrivals=sorted(arrivals, key=lambda each: each.at),
        answers={topic: answer or {} for topic, answer in answered.values_list("topic", "answer")},
        accepted=cells(case.draft, versions.activity(versions.latest(case.activity).pk).manifest),
    )


def cells(draft: Draft, manifest: Manifest) -> dict[str, dict[str, Values]]:
    """By address and row, the cells that are worth a score.

    That leaves out keys, defaults, what the server fills in, the JSON that code keeps for itself, and withdrawn rows.
    """
    found: dict[str, dict[str, Values]] = {}
    for address, spec in manifest.tables.items():
        table = dictionary.table(address)
        scored = {name for name, column in table.columns.items() if column.kind != "json" or column.required}
        scored -= {*table.key, *spec.fixed}
        rows = draft.rows.filter(address=address, retired=False).order_by("position").values_list("key", "values")
        found[address] = {
            table.key_label(key): {
                name: value
                for name, value in values.items()
                if name in scored and value not in (None, "", table.defaults[name])
            }
            for key, values in rows
        }
    return found


def _content(document: Document) -> tuple[str, bytes]:
    try:
        return document.name, document.read()
    except OSError as error:
        raise RefusalError(f"The file {document.name} of {document.case} cannot be read: {error}") from error
