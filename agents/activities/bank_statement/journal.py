"""The journal entries of a booking.

Each transaction is one entry on the bank's day and in its currency. What it settles passes through money in transit,
since a settlement has its invoice's currency, and is posted no earlier than that invoice.
"""

from datetime import date
from decimal import Decimal

from agents.activities.bank_statement.bookings import Booking, Kind, Line
from agents.activities.bank_statement.outstanding import Outstanding, State
from approvals.shapes import Values
from ledger.finance import currencies, valuation
from ledger.finance.currencies import ZERO
from ledger.finance.models import Account
from ledger.finance.payments.postings import Postings
from ledger.finance.posting import Leg, LineRole
from ledger.messages import msg
from ledger.refusals import RefusalError

STATEMENT, ENTRY, BOOKING = "finance.bank_statement", "finance.bank_entry", "finance.bank_booking"


class Journal:
    def __init__(self, prefix: str) -> None:
        self.rows = Postings(prefix)
        self.rows.tables |= {STATEMENT: [], ENTRY: [], BOOKING: []}
        self._rates: dict[tuple[str, date], Values] = {}
        self._accounts = {each.code: str(each) for each in Account.objects.all()}

    def rate(self, currency: str, day: date) -> Values:
        if (currency, day) not in self._rates:
            if not (found := valuation.rate_on(self.rows.base_currency, currency, day)):
                problem = msg("An admin must add the rate of %(currency)s for %(day)s.", currency=currency, day=day)
                raise RefusalError(problem, code="no_rate")
            self._rates[currency, day] = {"rate_date": None} | found
        return self._rates[currency, day]

    def adjust(self, account: str, currency: str, day: date, amount: Decimal, role: LineRole, text: str) -> None:
        """Moves a bank account's balance by what no entry explains."""
        if amount:
            rate = self.rate(currency, day)
            base = self._worth(amount, rate)
            legs = [Leg("bank", account, amount, base=base), Leg(role, self.rows.account(role), -amount, base=-base)]
            self.rows.add(day, currency, text, legs, rate)

    def post(self, line: Line, booking: Booking, outstanding: Outstanding) -> None:
        stated, entry = line.stated, None
        settlements: list[str] = []
        if line.amount:
            worth = -self._worth(line.amount, line.rate) - self._worth(booking.fee, line.rate)
            settlements, base = self._settle(line, booking, outstanding, worth)
            if booking.payments:
                base = sum((each.base_amount for each in booking.payments), ZERO).copy_sign(-line.amount)
            elif self._is_between_accounts(booking) and stated.instructed_currency == self.rows.base_currency:
                # It is in transit at the amount that the account in the base currency shows.
                base = (stated.instructed or base).copy_sign(-line.amount)
            description = f"{line.entry}: {stated.party} {stated.text}"[:200].strip()
            entry = self.rows.add(
                line.day, line.currency, description, self._legs(line, booking, base, worth), line.rate
            )
        for payment in booking.payments:
            state = State.BOOKED if booking.kind == Kind.PAYMENT else State.RETURNED
            self.rows.mark(payment, state, line.day, stated.reason, entry)
        self.rows.write(
            BOOKING,
            entry=line.entry,
            line_no=line.line_no,
            version=line.earlier.version + 1 if line.earlier else 1,
            **stated.model_dump(include={"amount", "party", "party_account", "charges"}),
            text=_text(line, booking),
            instructed=stated.instructed,
            instructed_currency=stated.instructed_currency,
            references="\n".join(stated.references),
            kind=booking.kind,
            basis=booking.basis,
            subject=self.subject(booking),
            account=booking.account,
            fee=booking.fee,
            journal_entry=entry,
            settlements=" ".join(settlements),
        )

    def subject(self, booking: Booking) -> str:
        parts = [f"{each.reference} {each.payee}" for each in booking.payments]
        parts += [f"{each.item.invoice.number} {each.item.invoice.seller_name}" for each in booking.shares]
        return ", ".join(parts) or self._accounts.get(booking.account or "", "")

    def _is_between_accounts(self, booking: Booking) -> bool:
        return bool(booking.account) and booking.account == self.rows.accounts.get("in_transit")

    def _settle(
        self, line: Line, booking: Booking, outstanding: Outstanding, worth: Decimal
    ) -> tuple[list[str], Decimal]:
        """Gives the entries, and what they have put on money in transit."""
        total = sum((each.amount for each in booking.shares), ZERO)
        if booking.shares and booking.shares[0].item.invoice.currency == self.rows.base_currency:
            worth = total
        entries, so_far, base = [], ZERO, ZERO
        for item, amount, discount in booking.shares:
            so_far += amount
            before, base = base, currencies.rounded(worth * so_far / total, self.rows.base_currency)
            standing = outstanding.items[item.invoice.reference]
            part = amount if worth == total else base - before
            entries.append(self.rows.settle(standing, line.day, amount, part, role="in_transit", discount=discount))
        return entries, worth

    def _legs(self, line: Line, booking: Booking, base: Decimal, worth: Decimal) -> list[Leg]:
        """`base` leaves money in transit, and `worth` is what the bank moved for it."""
        rows, is_base = self.rows, line.currency == self.rows.base_currency
        legs = [Leg("bank", line.account, line.amount, base=self._worth(line.amount, line.rate))]
        role: LineRole = "unassigned" if booking.kind == Kind.UNASSIGNED else "in_transit"
        if booking.account:
            own: tuple[LineRole, ...] = ("bank_fees", "in_transit", "opening", "exchange")
            role = next((each for each in own if rows.accounts.get(each) == booking.account), "other")
        stated = base if is_base else -line.amount - booking.fee
        legs.append(Leg(role, booking.account or rows.account(role), stated, base=base))
        if booking.fee:
            legs.append(
                Leg("bank_fees", rows.account("bank_fees"), booking.fee, base=self._worth(booking.fee, line.rate))
            )
        if rest := worth - base:
            legs.append(Leg("exchange", rows.account("exchange"), rest if is_base else ZERO, base=rest))
        return [each for each in legs if each.amount or each.base]

    def _worth(self, amount: Decimal, rate: Values) -> Decimal:
        is_base = rate["rate_source"] == "base"
        return amount if is_base else currencies.rounded(amount * rate["exchange_rate"], self.rows.base_currency)


def _text(line: Line, booking: Booking) -> str:
    """No payment's status holds the reason for which a settlement is undone, so that is the text's second line."""
    stated = line.stated
    if stated.reason and booking.shares:
        # A blank first line would be stripped.
        return f"{stated.text or ', '.join(stated.references) or '—'}\n{stated.reason}"
    return stated.text
