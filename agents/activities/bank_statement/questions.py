"""The next card of a case: which transactions it asks about, and the questions that answer for many at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agents.activities.bank_statement.bookings import Kind, Line
from agents.activities.bank_statement.choices import KEEP, LIKE, Choices
from agents.activities.bank_statement.journal import Journal
from approvals.cards.bodies import CardField, Option
from ledger.dictionary.columns import untranslated
from ledger.messages import Message, Text, msg

_ON_A_CARD = 100
_MANY = 6
_FURTHER = "further"


@dataclass
class Questions:
    """`doubts` says why an answer cannot be booked."""

    choices: Choices
    journal: Journal
    answers: Mapping[str, Any]
    doubts: Mapping[Line, Text]

    def next_card(self, lines: Sequence[Line], *, was_rejected: bool) -> list[CardField]:
        has_enough = any(key.startswith(_FURTHER) and value == KEEP for key, value in self.answers.items())

        def is_open(line: Line) -> bool:
            is_booked = bool(line.booking or line.earlier)
            if line.key in self.answers:
                return line in self.doubts or not is_booked
            is_reviewed = bool(line.earlier or (was_rejected and line.amount))
            return not is_booked or (is_reviewed and (_needs_clearing(line) or not has_enough))

        waiting = sorted(filter(is_open, lines), key=lambda each: not _needs_clearing(each))
        fields = {line: self._about(line) for line in waiting[:_ON_A_CARD]}
        _tell_apart(fields)
        together = [*self._for_many(fields)]
        return [*together, *(each for own in fields.values() for each in own), *self._further(waiting[_ON_A_CARD:])]

    def _about(self, line: Line) -> list[CardField]:
        now: Text = ""
        if line.earlier:
            now = _described(line.earlier.kind, line.earlier.subject)
        elif line.booking:
            now = _described(line.booking.kind, self.journal.subject(line.booking))
        lapsed = msg("This does not fit the amount or currency, or is booked already. Choose again.")
        return self.choices.question(line, now, self.doubts.get(line, lapsed) if line.key in self.answers else "")

    def _for_many(self, fields: dict[Line, list[CardField]]) -> Iterator[CardField]:
        """One question for money in and one for money out, which the entries without any clue are set to follow."""
        clueless = [line for line, (choice, _) in fields.items() if self.choices.is_clueless(choice)]
        for side, label in (("in", msg("Other money in")), ("out", msg("Other money out"))):
            own = [each for each in clueless if (each.amount > 0) == (side == "in")]
            if len(own) < _MANY:
                continue
            key = self._key(side)
            like = Option(value=f"{LIKE}:{key}", label=label)
            for line in own:
                choice = fields[line][0]
                fields[line][0] = choice.model_copy(update={"options": [like, *choice.options], "value": like.value})
            hint = msg("%(count)s entries below follow this, unless you choose otherwise for them.", count=len(own))
            yield CardField(key=key, label=label, type="choice", options=self.choices.for_any, hint=hint)

    def _further(self, rest: Sequence[Line]) -> Iterator[CardField]:
        if rest and not any(map(_needs_clearing, rest)):
            options = [
                Option(value=KEEP, label=msg("Leave them as they are")),
                Option(value="show", label=msg("Show them next")),
            ]
            label = msg("Further entries, which have their bookings: %(count)s", count=len(rest))
            yield CardField(key=self._key(_FURTHER), label=label, type="choice", options=options, value=KEEP)

    def _key(self, name: str) -> str:
        """Each card has its own."""
        return f"{name}.{len(self.answers)}"


def _tell_apart(fields: dict[Line, list[CardField]]) -> None:
    """Equal entries are numbered, since a card shows fields with the same heading as one group."""
    by_heading = defaultdict(list)
    for line, (choice, _) in fields.items():
        by_heading[str(choice.group)].append(line)
    for equal in (each for each in by_heading.values() if len(each) > 1):
        for at, line in enumerate(equal, 1):
            group = msg("%(entry)s (%(number)s of %(count)s)", entry=fields[line][0].group, number=at, count=len(equal))
            fields[line] = [each.model_copy(update={"group": group}) for each in fields[line]]


def _needs_clearing(line: Line) -> bool:
    return line.earlier.kind == Kind.UNASSIGNED if line.earlier else not line.booking


def _described(kind: str, subject: str) -> Message:
    label = untranslated(Kind(kind).label)
    return msg("%(kind)s: %(subject)s", kind=label, subject=subject) if subject else msg("%(kind)s", kind=label)
