"""The company's bank accounts: which one a statement is of, what was imported for it, and its ledger account."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Q

from agents.activities.bank_statement.formats.statements import Entry, Statement
from agents.activities.bank_statement.history import History
from ledger.finance import identifiers
from ledger.finance.models import Account, BankEntry, BankStatement, Role

_SHORTEST_NUMBER, _UNMISTAKABLE = 4, 8


def recognise(stated: str, ours: Sequence[str]) -> str | None:
    """MT940 often gives the bank's code and the national number, both of which an IBAN holds."""
    bank, _, rest = stated.rpartition("/")
    if whole := next((each for each in map(identifiers.compact, (stated, rest)) if each in ours), None):
        return whole
    number, bank = identifiers.compact(rest).lstrip("0"), identifiers.compact(bank)
    if len(number) < _SHORTEST_NUMBER:
        return None
    # A short number must come with the zeros that pad it.
    ending = number if len(number) >= _UNMISTAKABLE else f"00{number}"
    found = [each for each in ours if each.endswith(ending) and (bank in each or not bank.isdigit())]
    return found[0] if len(found) == 1 else None


def imported(statements: Sequence[Statement]) -> tuple[History, str | None]:
    """Of the account that these are of: its history, and its ledger account's code."""
    own = {"bank_account": statements[0].account, "currency": statements[0].currency}
    days = [day for each in statements for day in (each.first_day, each.last_day, *(own.day for own in each.entries))]
    days += [entry.value_day for each in statements for entry in each.entries]
    span = (min(days), max(days))
    entries = defaultdict(list)
    for row in BankEntry.objects.filter(Q(day__range=span) | Q(value_day__range=span), **own).order_by("pk"):
        told = {name: getattr(row, name) for name in ("day", "value_day", "amount", "bank_reference")}
        entries[row.statement_id].append(Entry(**told, transactions=[]))
    rows = list(BankStatement.objects.filter(**own).select_related("account").order_by("number"))
    fields = ("format", "name", "currency", "opening", "closing", "first_day", "last_day")
    known = [
        Statement(account=row.bank_account, entries=entries[row.pk], **{name: getattr(row, name) for name in fields})
        for row in rows
    ]
    return History(known), rows[-1].account.code if rows else None


def free(taken: Collection[str]) -> list[Account]:
    """The ledger accounts that a further bank account may have."""
    kinds = (Account.Kind.ASSET, Account.Kind.LIABILITY)
    found = Account.objects.filter(active=True, kind__in=kinds, role__in=("", Role.BANK), bank_statements=None)
    return list(found.exclude(code__in=taken))
