"""What a person may choose for a transaction, and the booking that their answer stands for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from agents.activities.bank_statement.bookings import (
    Basis,
    Booking,
    Kind,
    Line,
    Owed,
    clearing,
    posting,
    settling,
    spreading,
)
from agents.activities.bank_statement.habits import Habits
from agents.activities.bank_statement.matching import Matcher
from agents.activities.bank_statement.outstanding import Outstanding, State
from approvals.cards.bodies import CardField, Option
from ledger.finance import currencies, identifiers
from ledger.finance.models import Account, BankStatement, Invoice, Payment, Role
from ledger.messages import Text, msg
from ledger.refusals import RefusalError
from ledger.text import spellings

# The answer that leaves a transaction as it was matched, or as it is booked.
KEEP = "keep"
# With a colon and a question's key, the answer that takes that question's.
LIKE = "like"
_PARK, _NAMED = "later", "named"
_MOST_OF_A_KIND = 12
_ROLES = ("", Role.EXPENSE, Role.BANK_FEES, Role.EXCHANGE, Role.ROUNDING, Role.IN_TRANSIT, Role.OPENING)


class Choices:
    def __init__(self, outstanding: Outstanding, matcher: Matcher, lines: Sequence[Line]) -> None:
        self._outstanding, self._matcher = outstanding, matcher
        self._banks = {each.account for each in lines}
        self._habits = Habits()
        # By suppliers. Questions are put once all else is booked, so it stays true.
        self._open: dict[frozenset[int], list[Owed]] = {}

    @cached_property
    def _accounts(self) -> dict[str, Account]:
        """Neither a control account nor a bank's, whose balances their own documents explain."""
        found = Account.objects.filter(active=True, role__in=_ROLES).exclude(code__in=self._banks)
        return {each.code: each for each in found.exclude(pk__in=BankStatement.objects.values("account"))}

    @cached_property
    def for_any(self) -> list[Option]:
        """The options that fit whatever the transaction."""
        accounts = (Option(value=f"account:{code}", label=str(each)) for code, each in self._accounts.items())
        return [Option(value=_PARK, label=msg("Not known yet: clear it later")), *accounts]

    def question(self, line: Line, now: Text = "", doubt: Text = "") -> list[CardField]:
        """`now` is the booking that it has, if any."""
        suppliers = self._outstanding.suppliers(line)
        candidates = list({each.value: each for each in self._candidates(line, suppliers)}.values())
        options = [
            *([Option(value=KEEP, label=now)] if now else []),
            *candidates,
            Option(value=_NAMED, label=msg("The invoices or payments that I name")),
            *self.for_any,
        ]
        value = KEEP if now else self._suggestion(line, suppliers)
        value = value if value in {each.value for each in options} else None
        hint = "" if now else self._warning(line, suppliers)
        if value and value.startswith("account:"):
            hint = hint or msg("Such entries were booked to this account before.")
        stated = line.stated
        group = msg(
            "%(day)s, %(amount)s: %(text)s",
            day=line.day,
            amount=currencies.shown(line.amount, line.currency),
            text=" · ".join(filter(None, (stated.party, stated.text[:200] or ", ".join(stated.references[:3])))) or "—",
        )
        return [
            CardField(
                key=line.key,
                label=msg("Book to"),
                type="choice",
                options=options,
                value=value,
                hint=hint,
                doubtful=bool(doubt),
                doubt=doubt,
                group=group,
            ),
            CardField(key=f"{line.key}.named", label=msg("Their numbers"), required=False, group=group),
        ]

    def is_clueless(self, choice: CardField) -> bool:
        """Whether a question has no suggestion, no warning, and no payment or invoice to offer."""
        return not (choice.value or choice.hint or choice.doubtful) and choice.options[0].value == _NAMED

    def _candidates(self, line: Line, suppliers: set[int]) -> Iterator[Option]:
        outstanding, named = self._outstanding, self._matcher.named_payments(line)
        if line.amount < 0:
            for run, own in self._matcher.runs(line).items():
                if len(own) > 1 and clearing(line, own, Basis.PERSON, exact=run not in line.ids):
                    yield Option(value=f"run:{run}", label=msg("All transfers in transit of %(run)s", run=run))
            alike = [each for key in (-line.amount, *suppliers) for each in outstanding.payments_with(key)]
            foreign = [each for each in outstanding.payments.values() if each.currency != line.currency]
            payments = [*named, *alike, *foreign]
        else:
            payments = [*named, *self._matcher.returnable(line, suppliers)]
        for each in islice((each for each in payments if self._clearing(line, [each])), _MOST_OF_A_KIND):
            words = {
                "payment": each.reference,
                "payee": each.payee,
                "amount": currencies.shown(each.amount, each.currency),
            }
            if line.amount < 0:
                label = msg("Payment %(payment)s to %(payee)s, %(amount)s", **words)
            else:
                label = msg("Return of payment %(payment)s to %(payee)s, %(amount)s", **words)
            yield Option(value=f"payment:{each.reference}", label=label)
        paid = outstanding.owed_on(Invoice.objects.filter(allocations__payment__in=named).distinct()) if named else []
        owed = [*self._matcher.named_items(line, suppliers), *paid, *outstanding.settled(line, suppliers)]
        if (whose := frozenset(suppliers)) not in self._open:
            self._open[whose] = outstanding.open_with(*suppliers)
        alike_items = (*outstanding.open_with(abs(line.amount)), *self._open[whose])
        owed += [each for each in alike_items if each.open * line.amount < 0]
        for item, rest in owed[:_MOST_OF_A_KIND]:
            yield Option(value=f"invoice:{item.invoice.reference}", label=_label(item.invoice, rest))

    def _suggestion(self, line: Line, suppliers: set[int]) -> str | None:
        """Only where the transaction itself says whose it is, and little is left to doubt."""
        if named := self._matcher.named_payments(line):
            found = self._clearing(line, named) if len(named) == 1 and line.amount < 0 else None
            is_likely = found and found.fee * 10 <= -line.amount and line.is_likely_fee(found.fee)
            return f"payment:{named[0].reference}" if is_likely else None
        if line.stated.is_return:
            return None
        owed, is_anonymous = (
            self._matcher.named_items(line, suppliers),
            not (line.stated.party or line.stated.party_account),
        )
        fitting = []
        if suppliers or is_anonymous:
            fitting = [each for each in owed if suppliers and _is_worth(line, each)]
            fitting = fitting or [each for each in owed if len(owed) == 1 and _is_part_of(line, each)]
        if suppliers and not owed and not re.search(r"\d", line.stated.text):
            fitting = [each for each in self._outstanding.open_like(line, suppliers) if settling(line, [each], "")]
        if suppliers or fitting:
            return f"invoice:{fitting[0].item.invoice.reference}" if len(fitting) == 1 else None
        runs = self._matcher.runs(line) if is_anonymous and line.amount < 0 else {}
        if whole := [run for run, own in runs.items() if clearing(line, own, "")]:
            return f"run:{whole[0]}" if len(whole) == 1 else None
        account = self._habits.account_for(line.stated)
        return account and f"account:{account}"

    def _warning(self, line: Line, suppliers: set[int]) -> Text:
        for each in self._matcher.named_payments(line):
            state = self._outstanding.states[each.reference]
            if line.amount < 0 and state != State.IN_TRANSIT:
                return msg("It names %(payment)s, which is not in transit. It may have been paid twice.", payment=each)
            words = {"payment": each.reference, "amount": currencies.shown(each.amount, each.currency)}
            if line.amount > 0 and state != State.BOOKED:
                return msg("It names %(payment)s, of %(amount)s. Only a booked payment can come back.", **words)
            if not self._clearing(line, [each]):
                return msg("It names %(payment)s, of %(amount)s, which does not fit this amount.", **words)
            return msg("It names %(payment)s, of %(amount)s. A difference counts as fees.", **words)
        for run, own in self._matcher.runs(line).items() if line.amount < 0 else ():
            if run in line.ids:
                total = currencies.shown(sum((each.amount for each in own), currencies.ZERO), own[0].currency)
                return msg("It names %(run)s, whose transfers in transit come to %(amount)s.", run=run, amount=total)
        if line.stated.is_return:
            return msg("The bank says that this undoes an earlier entry. %(reason)s", reason=line.stated.reason)
        if line.amount < 0 and (settled := self._outstanding.settled(line, suppliers)):
            number = settled[0].item.invoice.number
            return msg("It names invoice %(number)s, which is settled. It may have been paid twice.", number=number)
        return ""

    def booking(self, line: Line, answers: Mapping[str, Any]) -> Booking:
        """Refuses an answer that cannot be booked, or no longer."""
        kind, _, name = str(answers[line.key]).partition(":")
        if kind == LIKE:
            kind, _, name = str(answers.get(name)).partition(":")
        typed = str(answers.get(f"{line.key}.named") or "")
        if typed and kind != _NAMED:
            raise RefusalError(msg("Either choose to name them, or leave their numbers blank."))
        found = None
        if kind == _PARK:
            found = Booking(Kind.UNASSIGNED, Basis.PERSON)
        elif kind == "account" and name in self._accounts:
            found = posting(line, name, Basis.PERSON)
        elif kind == "run":
            found = self._clearing(line, self._matcher.runs(line).get(name, []))
        elif kind in ("payment", "invoice", _NAMED):
            found = self._named(line, [name] if name else spellings.entries(typed), is_typed=not name)
        if found is None:
            raise RefusalError(msg("This does not fit the amount or currency, or is booked already. Choose again."))
        return found

    def _named(self, line: Line, names: list[str], *, is_typed: bool) -> Booking | None:
        if not (names := list(dict.fromkeys(filter(None, map(str.strip, names))))):
            raise RefusalError(msg("Type their numbers, separated by commas."))
        payments = [self._outstanding.payment(each.upper()) for each in names]
        if all(payments):
            return self._clearing(line, list(dict.fromkeys(filter(None, payments))))
        invoices = dict.fromkeys(self._invoice(line, each, is_typed=is_typed) for each in names)
        return spreading(line, self._outstanding.owed_on(invoices), Basis.PERSON)

    def _invoice(self, line: Line, name: str, *, is_typed: bool) -> Invoice:
        """By its number, an open one before any other; or by the number of its case."""
        posted = Invoice.objects.exclude(entry=None)
        found = (
            [each.item.invoice for each in self._outstanding.open_with(identifiers.compact(name))] if is_typed else []
        )
        found = (
            found or list(posted.filter(reference=name)) or list(posted.filter(number__iexact=name, is_reversed=False))
        )
        suppliers = self._outstanding.suppliers(line)
        found = [each for each in found if each.supplier_id in suppliers] or found
        if not found:
            raise RefusalError(msg("No posted invoice has the number “%(number)s”.", number=name))
        if len(found) > 1:
            cases = [f"{each.reference} ({each.seller_name})" for each in found[:5]]
            raise RefusalError(msg("Several invoices have that number. Name one of these: %(cases)s.", cases=cases))
        return found[0]

    def _clearing(self, line: Line, payments: list[Payment]) -> Booking | None:
        due = State.IN_TRANSIT if line.amount < 0 else State.BOOKED
        if {self._outstanding.states[each.reference] for each in payments} != {due}:
            return None
        return clearing(line, payments, Basis.PERSON, exact=False)


def _label(invoice: Invoice, rest: Decimal) -> Text:
    words = {
        "number": invoice.number,
        "seller": invoice.seller_name,
        "amount": currencies.shown(rest, invoice.currency),
    }
    if invoice.signed_payable < 0:
        return msg("Credit note %(number)s from %(seller)s, %(amount)s open", **words)
    return msg("Invoice %(number)s from %(seller)s, %(amount)s open", **words)


def _is_worth(line: Line, owed: Owed) -> bool:
    """Whether it is about the whole of an item in another currency."""
    is_unstated = not line.paid_in(owed.item.invoice.currency)
    return is_unstated and owed.open * line.amount < 0 and line.is_about(owed.open * owed.item.rate)


def _is_part_of(line: Line, owed: Owed) -> bool:
    """Whether it pays some of an item whose number is no mere figure, which a text may hold by chance."""
    readings, number = line.paid_in(owed.item.invoice.currency), identifiers.compact(owed.item.invoice.number)
    is_telling = bool(re.search(r"\d\D|\D\d|\d{6}", number)) and not line.stated.is_fee
    return is_telling and bool(readings) and 0 < readings[-1][0] <= owed.open
