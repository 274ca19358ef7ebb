"""What is new in a statement, given those of its account that came before. Pure Python.

A bank's ids differ between its formats, and some between downloads. So entries are compared by day and amount, and
the balances decide whether an equal entry is the same one or a further one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from agents.activities.bank_statement.formats.statements import Entry, Statement
from ledger.finance.currencies import ZERO
from ledger.messages import msg
from ledger.refusals import RefusalError


class Addition(NamedTuple):
    """`new` has the places of the entries to post. `gap` is what the balance has moved by in no statement."""

    new: list[int]
    gap: Decimal = ZERO
    # How far it moves the balance at which the account came into the books.
    brought_forward: Decimal = ZERO


@dataclass
class History:
    """`statements` are in the order of their import. Each has only the entries that it brought, near the new days."""

    statements: list[Statement]

    @property
    def latest(self) -> Statement:
        return max(reversed(self.statements), key=lambda each: each.last_day)

    @property
    def earliest(self) -> Statement:
        return min(self.statements, key=lambda each: each.first_day)

    def add(self, statement: Statement, addition: Addition) -> list[int]:
        """Gives each new entry's count among those of its day and amount."""
        counts = Counter((each.day, each.amount) for known in self.statements for each in known.entries)
        entries, occurrences = [statement.entries[at] for at in addition.new], []
        for each in entries:
            counts[each.day, each.amount] += 1
            occurrences.append(counts[each.day, each.amount])
        self.statements.append(statement.model_copy(update={"entries": entries}))
        return occurrences

    def compare(self, statement: Statement) -> Addition | None:
        """None if it brings nothing. Refuses one that contradicts what was imported."""
        if not self.statements:
            return Addition([*range(len(statement.entries))])
        latest, new = self.latest, _unmatched(statement, self.statements)
        if self._spans_skipped_days(statement, new):
            return Addition(new, brought_forward=-_sum(statement, self._before_all(statement, new)))
        if self._is_repeated(statement, new):
            return None
        if statement.last_day >= latest.last_day:
            for candidate in self._readings(statement):
                if latest.closing + _sum(statement, candidate) == statement.closing:
                    return Addition(candidate) if candidate or statement.last_day > latest.last_day else None
            if statement.last_day > latest.last_day or new:
                return self._after_gap(statement, new)
        return self._late(statement, new) if new else None

    def may_miscount(self, statement: Statement) -> bool:
        """Value dates do not tell a repeated entry from a further one, nor do the balances if two cancel out."""
        near, amounts = (
            [each for each in self.statements if _overlap(each, statement)],
            {each.amount for each in statement.entries},
        )
        return (
            any(-each in amounts for each in amounts if each)
            and any(_has_only_value_days(each) or _has_only_value_days(statement) for each in near)
            and (_frame(statement) not in map(_frame, near) or bool(_unmatched(statement, near)))
        )

    def _spans_skipped_days(self, statement: Statement, new: list[int]) -> bool:
        """Whether it agrees with the statements within its days, and has more before or between them."""
        days = {statement.entries[at].day for at in new}
        within = [each for each in self.statements if statement.first_day <= each.last_day <= statement.last_day]
        if not within or not days:
            return False
        first, last = History(within).earliest, History(within).latest
        has_all = len(statement.entries) - len(new) == sum(len(each.entries) for each in within)
        ends_alike = (statement.opening, statement.last_day, statement.closing) == (
            first.opening,
            last.last_day,
            last.closing,
        )
        if has_all and ends_alike and _sum(statement, new):
            # The balances prove it, even where value dates put the new entries on days that are known.
            return True
        if min(days) > self.latest.last_day or self._covers_any(days):
            return False
        reached = statement.opening + sum(each.amount for each in statement.entries if each.day <= last.last_day)
        known = sum(each.day >= statement.first_day for own in within for each in own.entries)
        return reached == last.closing and len(statement.entries) - len(new) >= known

    def _covers_any(self, days: set[date]) -> bool:
        return any(each.first_day <= day <= each.last_day for each in self.statements for day in days)

    def _before_all(self, statement: Statement, new: list[int]) -> list[int]:
        earliest = self.earliest
        if statement.opening == earliest.opening and _overlap(statement, earliest):
            return []
        return [at for at in new if statement.entries[at].day < earliest.first_day]

    def _is_repeated(self, statement: Statement, new: list[int]) -> bool:
        if statement.last_day > self.latest.last_day:
            return False
        near = [each for each in self.statements if _overlap(each, statement)]
        if not any(each.opening == statement.opening for each in near) or self._is_further(statement):
            return False
        # The other format may show a batch as its single transfers.
        alike = [each for each in near if (each.last_day, each.closing) == (statement.last_day, statement.closing)]
        if statement.opening == statement.closing:
            alike = [each for each in alike if each.entries and each.format != statement.format]
        return not new or bool(alike)

    def _is_further(self, statement: Statement) -> bool:
        """Whether it goes on from the latest, and the bank's ids show that none of it was there before."""
        near = [each for each in self.statements if _overlap(each, statement)]
        ours = {each.bank_reference for each in statement.entries}
        theirs = {each.bank_reference for known in near for each in known.entries}
        return (
            (statement.first_day, statement.opening) == (self.latest.last_day, self.latest.closing)
            and all(each.format == statement.format and each.name != statement.name for each in near)
            and "" not in ours | theirs
            and ours.isdisjoint(theirs)
        )

    def _readings(self, statement: Statement) -> Iterator[list[int]]:
        """What is new if it begins with this or that earlier statement, or after them all."""
        latest, everything = self.latest, [*range(len(statement.entries))]
        follows = statement.opening == latest.closing
        near = [each for each in self.statements if _overlap(each, statement)]
        if follows and (not _may_begin_within(statement, near) or self._is_further(statement)):
            yield everything
        yield _unmatched(statement, self.statements)
        yield from (_unmatched(statement, near[start:]) for start in range(1, len(near)))
        # Batches may be split otherwise than before, on the days that both have.
        if any(each.opening == statement.opening and each.format != statement.format for each in near):
            yield [at for at in everything if statement.entries[at].day > latest.last_day]
        if follows:
            yield everything

    def _after_gap(self, statement: Statement, new: list[int]) -> Addition:
        latest = self.latest
        if statement.first_day > latest.last_day:
            new = [*range(len(statement.entries))]
        elif any(statement.entries[at].day <= latest.last_day for at in new):
            near = (each for each in self.statements if _overlap(each, statement))
            balances = {balance for each in near for balance in (each.opening, each.closing)}
            if statement.first_day < latest.last_day or balances & {statement.opening, statement.closing}:
                raise _contradiction()
        return Addition(new, statement.closing - latest.closing - _sum(statement, new))

    def _late(self, statement: Statement, new: list[int]) -> Addition:
        """Its entries must fall on days that no statement has, and between two that do not join."""
        days = {statement.entries[at].day for at in new}
        if self._covers_any(days):
            raise _contradiction()
        by_day = sorted(self.statements, key=lambda each: each.last_day)
        before = [each for each in by_day if each.last_day < min(days)]
        after = [each for each in by_day if each.first_day > max(days)]
        if before and after and before[-1].closing == after[0].opening and _sum(statement, new):
            raise _contradiction()
        gap = ZERO
        if statement.last_day < self.earliest.first_day and all(each.opening != statement.closing for each in after):
            gap = self.earliest.opening - statement.closing
        return Addition(new, gap, -_sum(statement, self._before_all(statement, new)) - gap)


def in_order(statements: Sequence[Statement]) -> list[Statement]:
    """By account and day. Within a day, one whose opening balance is another's closing one comes after that."""
    days: dict[tuple[str, str, date], list[Statement]] = defaultdict(list)
    for each in statements:
        days[each.account, each.currency, each.last_day].append(each)
    ordered: list[Statement] = []
    for _day, own in sorted(days.items()):
        closings = {each.closing for each in own if each.closing != each.opening}
        balance = next((each.opening for each in own if each.opening not in closings), None)
        while own:
            ordered.append(own.pop(next((at for at, each in enumerate(own) if each.opening == balance), 0)))
            balance = ordered[-1].closing
    return ordered


def _may_begin_within(statement: Statement, near: Sequence[Statement]) -> bool:
    """For one that opens at the latest closing balance: whether the account also stood at that earlier in its days."""
    moved = ZERO
    for known in sorted(near, key=lambda each: each.last_day)[::-1]:
        moved += sum(each.amount for each in known.entries if each.day >= statement.first_day)
        if not moved or known.opening == statement.opening:
            return True
    return False


def _unmatched(statement: Statement, known: Sequence[Statement]) -> list[int]:
    """Each known entry stands for one at most. The surest likeness goes first."""
    pool = [each for own in known if _overlap(own, statement) for each in own.entries]
    ours, theirs = dict(enumerate(statement.entries)), dict(enumerate(pool))
    for likeness in (_by_reference, _by_both_days, _by_value_day, _by_day):
        waiting = defaultdict(list)
        for at, each in theirs.items():
            waiting[likeness(each)].append(at)
        for at, each in list(ours.items()):
            if alike := waiting[likeness(each)]:
                del ours[at], theirs[alike.pop()]
    return [*ours]


def _by_reference(entry: Entry) -> object:
    return entry.day, entry.amount, entry.bank_reference or entry.value_day


def _by_both_days(entry: Entry) -> object:
    return entry.day, entry.value_day, entry.amount


def _by_day(entry: Entry) -> object:
    return entry.day, entry.amount


def _by_value_day(entry: Entry) -> object:
    """MT940 may leave out the day of booking."""
    return entry.value_day, entry.amount


def _has_only_value_days(statement: Statement) -> bool:
    return statement.format == "mt940" and {each.day == each.value_day for each in statement.entries} == {True}


def _frame(statement: Statement) -> object:
    """What two copies of one download have in common."""
    return statement.format, statement.first_day, statement.last_day, statement.opening, statement.closing


def _overlap(one: Statement, other: Statement) -> bool:
    return one.first_day <= other.last_day and other.first_day <= one.last_day


def _sum(statement: Statement, places: list[int]) -> Decimal:
    return sum((statement.entries[at].amount for at in places), ZERO)


def _contradiction() -> RefusalError:
    return RefusalError(
        msg("Its days were already imported, with other entries. Download only the days after the last statement.")
    )
