"""All that a case would post, worked out from its statements, its answers and the books as they stand."""

import hashlib
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

from agents.activities.bank_statement import accounts, history
from agents.activities.bank_statement.bookings import Line
from agents.activities.bank_statement.choices import KEEP, Choices
from agents.activities.bank_statement.formats.statements import Statement, Transaction
from agents.activities.bank_statement.journal import ENTRY, STATEMENT, Journal
from agents.activities.bank_statement.matching import Matcher, current_bookings
from agents.activities.bank_statement.outstanding import Outstanding, State
from agents.activities.bank_statement.questions import Questions
from approvals.cards.bodies import CardField, Option
from ledger.finance import bank, currencies, identifiers
from ledger.finance.currencies import ZERO
from ledger.finance.models import BankBooking, Company, PaymentStatus, Role
from ledger.messages import Message, Text, msg
from ledger.refusals import RefusalError

_UNSURE = msg(
    "It seems to be imported already, but MT940 with only value dates leaves that in doubt for entries that "
    "cancel out. Check that those are in the books."
)


class LeftOut(NamedTuple):
    statement: Statement
    why: Text
    is_fault: bool = True


class Proposal:
    """`was_rejected` has a person confirm every booking, and not only those that are in doubt."""

    def __init__(self, number: str, answers: Mapping[str, Any], *, was_rejected: bool = False) -> None:
        if (company := Company.objects.first()) is None:
            raise RefusalError(msg("An admin must first set up your company, under Admin, Your company."))
        self._number, self._answers, self._was_rejected = number, answers, was_rejected
        self._ours = identifiers.bank_accounts(company.bank_accounts)
        self._journal = Journal(number)
        self.rows = self._journal.rows
        self.lines: list[Line] = []
        self.left_out: list[LeftOut] = []
        self.unsure: list[Statement] = []
        self.gaps: list[Message] = []
        self.questions: list[CardField] = []

    def take_in(self, statements: Sequence[Statement]) -> None:
        usable = []
        for each in statements:
            if (account := accounts.recognise(each.account, self._ours)) is None:
                why = msg(
                    "%(account)s is not one of your company's accounts. An admin can add it, under Your company.",
                    account=each.account,
                )
                self.left_out.append(LeftOut(each, why))
            elif fault := each.fault():
                self.left_out.append(LeftOut(each, fault))
            else:
                usable.append(each.model_copy(update={"account": account}))
        for _account, own in groupby(history.in_order(usable), lambda each: (each.account, each.currency)):
            self._take_in_account(list(own))
        self._book()

    def _take_in_account(self, statements: list[Statement]) -> None:
        known, account = accounts.imported(statements)
        if (account := account or self._ledger_account(statements[0])) is None:
            return
        balance = bank.balance(account, statements[0].currency)
        for statement in statements:
            try:
                addition = known.compare(statement)
            except RefusalError as refusal:
                self.left_out.append(LeftOut(statement, refusal.message))
                continue
            is_unsure = known.may_miscount(statement)
            if addition is None:
                why = _UNSURE if is_unsure else msg("It was already imported.")
                self.left_out.append(LeftOut(statement, why, is_fault=is_unsure))
                continue
            if is_unsure:
                self.unsure.append(statement)
            if addition.gap:
                is_early = statement.last_day < known.earliest.first_day
                pair = (statement, known.earliest) if is_early else (known.latest, statement)
                self.gaps.append(_gap(*pair, addition.gap))
            balance = self._add(statement, addition, known, account, balance)

    def _add(
        self, statement: Statement, addition: history.Addition, known: history.History, account: str, before: Decimal
    ) -> Decimal:
        """Gives the ledger account's balance afterwards, which is that of the latest statement."""
        is_first = not known.statements
        occurrences, currency = known.add(statement, addition), statement.currency
        reference, balance = f"{self._number}/S{len(self.rows.tables[STATEMENT]) + 1}", known.latest.closing
        rest = balance - before - sum((statement.entries[at].amount for at in addition.new), ZERO)
        brought_forward, text = rest if is_first else addition.brought_forward, f"{reference}: {statement.account}"
        self._journal.adjust(account, currency, statement.first_day, brought_forward, "opening", text)
        self._journal.adjust(account, currency, statement.first_day, rest - brought_forward, "unassigned", text)
        self.rows.write(
            STATEMENT,
            reference=reference,
            bank_account=statement.account,
            number=len(known.statements),
            **statement.model_dump(exclude={"account", "entries"}),
            account=account,
            balance=balance,
            brought_forward=brought_forward,
            difference=rest - brought_forward,
            repeated=len(statement.entries) - len(addition.new),
        )
        for at, occurrence in zip(addition.new, occurrences, strict=True):
            entry, name = statement.entries[at], f"{reference}/{at + 1}"
            own = {"bank_account": statement.account, "currency": currency, "occurrence": occurrence}
            self.rows.write(
                ENTRY, reference=name, statement=reference, **own, **entry.model_dump(exclude={"transactions"})
            )
            rate = self._journal.rate(currency, entry.day)
            for line_no, each in enumerate(entry.transactions, 1):
                key = _key(statement.account, statement.name, statement.opening, entry.day, at, line_no, each.amount)
                self.lines.append(Line(key, name, line_no, statement.account, account, currency, rate, entry.day, each))
        return balance

    def _ledger_account(self, statement: Statement) -> str | None:
        """The first bank account gets the one with the role. For any other, a person chooses."""
        free = accounts.free({each["account"] for each in self.rows.tables[STATEMENT]})
        key = _key(statement.account, statement.currency)
        chosen = (each for each in free if each.code == self._answers.get(key) or each.role == Role.BANK)
        if account := next(chosen, None):
            return account.code
        self.questions.append(
            CardField(
                key=key,
                label=msg(
                    "Ledger account for %(account)s in %(currency)s",
                    account=statement.account,
                    currency=statement.currency,
                ),
                type="choice",
                options=[Option(value=each.code, label=str(each)) for each in free],
                hint=msg("Each bank account needs one of its own, and keeps it. An admin can add one."),
                doubtful=key in self._answers,
            )
        )
        return None

    def correct(self, first_number: str) -> None:
        """The bookings of an earlier case. A return is final, and so is the booking of a payment that came back."""
        final = PaymentStatus.objects.filter(payment__statuses__state=State.RETURNED, entry__isnull=False)
        found = current_bookings().filter(entry__statement__reference__startswith=f"{first_number}/")
        found = found.exclude(journal_entry=None).exclude(journal_entry__in=final.values("entry"))
        self.lines = [self._line_of(row) for row in found.select_related("entry__statement__account", "journal_entry")]
        self._book()

    def _line_of(self, row: BankBooking) -> Line:
        told = {name: getattr(row, name) for name in Transaction.model_fields if hasattr(row, name)}
        told["text"], _, told["reason"] = row.text.partition("\n")
        stated, entry = Transaction(**told | {"references": row.references.splitlines()}), row.entry
        rate = {name: getattr(row.journal_entry, name) for name in ("exchange_rate", "rate_source", "rate_date")}
        where = (entry.bank_account, entry.statement.account.code, entry.currency)
        return Line(
            _key(entry.reference, row.line_no),
            entry.reference,
            row.line_no,
            *where,
            rate,
            entry.day,
            stated,
            earlier=row,
        )

    def _book(self) -> None:
        outstanding = Outstanding(self.lines)
        matcher = Matcher(outstanding, self.rows, self._ours, self.lines)
        choices, doubts = Choices(outstanding, matcher, self.lines), {}
        changed = {line for line in self.lines if self._answers.get(line.key, KEEP) != KEEP}
        for line in self.lines:
            for payment in outstanding.take_back(line, line.earlier) if line.earlier and line in changed else ():
                self.rows.mark(payment, State.IN_TRANSIT, line.day)
        # What a reference names is not left for a likeness to take, and money goes out before it can come back.
        ordered = sorted(self.lines, key=lambda each: (each.day, each.amount > 0, not matcher.named_payments(each)))
        booked = []
        # A transfer that the bank repeats after its return fits only once that return is booked.
        for line in (*ordered, *(each for each in ordered if matcher.named_payments(each) and each not in changed)):
            if line.booking:
                continue
            try:
                automatic = line not in changed and not line.earlier
                booking = matcher.match(line) if automatic else None
                if booking := choices.booking(line, self._answers) if line in changed else booking:
                    outstanding.book(line, booking)
                    booked.append((line, booking))
            except RefusalError as refusal:
                if line not in changed:
                    raise
                doubts[line] = refusal.message
        asking = Questions(choices, self._journal, self._answers, doubts)
        self.questions += asking.next_card(self.lines, was_rejected=self._was_rejected)
        for reference, line in outstanding.reversals:
            self.rows.reverse(reference, line.day)
        for line, booking in booked:
            self._journal.post(line, booking, outstanding)


def _gap(before: Statement, statement: Statement, gap: Decimal) -> Message:
    return msg(
        "%(account)s closed at %(closing)s on %(day)s, and the statement of %(next_day)s goes on from %(opening)s.",
        account=statement.account,
        closing=currencies.shown(before.closing, statement.currency),
        day=before.last_day,
        next_day=statement.last_day,
        opening=currencies.shown(before.closing + gap, statement.currency),
    )


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
