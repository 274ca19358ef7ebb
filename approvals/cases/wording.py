"""What an acceptance card asks, and what its button says, in the activity's own words."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from django.utils.text import Truncator

from approvals.activities.manifest import Wording
from approvals.cases import record_names
from approvals.cases.casework import Casework
from ledger import messages
from ledger.messages import Message, Text, msg

_LONGEST_VALUE = 80


def question(work: Casework) -> Message:
    general = msg(
        "%(activity)s %(number)s: do you accept it?", activity=Message(id=work.manifest.label), number=work.case.number
    )
    return _worded(work, "question", work.case.ports) or general


def accept_label(work: Casework, ports: Sequence[str]) -> Message | None:
    """For the button that accepts the draft with these outcomes, if the activity has words for that."""
    return _worded(work, "accept", ports)


def _worded(work: Casework, part: str, ports: Sequence[str]) -> Message | None:
    for wording in work.manifest.wording:
        if (text := getattr(wording, part)) and wording.port in ("", *ports) and work.facts.holds(wording.when):
            values = {name: _value(work, wording, name) for name in messages.slots(text)}
            # Words with a hole in them would mislead, so the next that fit are taken.
            if all(values.values()):
                return Message(id=text, params={**values})
    return None


def _value(work: Casework, wording: Wording, name: str) -> Text:
    if name == "number" and name not in wording.values:
        return work.case.number
    return _text(record_names.value(work, wording.values.get(name) or work.manifest.summary[name]))  # type: ignore[index]


def _text(value: Any) -> Text:
    match value:
        case {"amount": Decimal() as amount, "currency": str(currency)}:
            return messages.money(f"{amount:f}", currency)
        case None | dict():
            return ""
        case Decimal():
            return messages.number(f"{value:f}")
        case date():
            return messages.day(value)
        case _:
            return Truncator(" ".join(str(value).split())).chars(_LONGEST_VALUE)
