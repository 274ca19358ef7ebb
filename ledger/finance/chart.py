"""A small chart of accounts to start from, and the account for each role."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from ledger import locks, releases
from ledger.drafts import Row
from ledger.finance import lock_rules
from ledger.finance.models import Account, Role

_Kind = Account.Kind
_STANDARD = [
    ("1000", _("Bank"), _Kind.ASSET, Role.BANK),
    ("1090", _("Money in transit"), _Kind.ASSET, Role.IN_TRANSIT),
    ("1095", _("Bank entries to clear"), _Kind.ASSET, Role.UNASSIGNED),
    ("1100", _("Trade receivables"), _Kind.ASSET, ""),
    ("1200", _("Inventory"), _Kind.ASSET, ""),
    ("1300", _("Prepayments to suppliers"), _Kind.ASSET, Role.PREPAYMENT),
    ("1400", _("Input VAT"), _Kind.ASSET, Role.INPUT_VAT),
    ("1500", _("Equipment"), _Kind.ASSET, ""),
    ("1900", _("Invoice differences to clear"), _Kind.ASSET, Role.DIFFERENCE),
    ("2000", _("Trade payables"), _Kind.LIABILITY, Role.PAYABLES),
    ("2100", _("Output VAT"), _Kind.LIABILITY, Role.OUTPUT_VAT),
    ("2150", _("VAT paid and refunded"), _Kind.LIABILITY, ""),
    ("2200", _("Owed to employees"), _Kind.LIABILITY, ""),
    ("3900", _("Opening balances"), _Kind.EQUITY, Role.OPENING),
    ("4000", _("Sales revenue"), _Kind.INCOME, ""),
    ("5000", _("Materials and goods"), _Kind.EXPENSE, ""),
    ("5100", _("Freight and packaging"), _Kind.EXPENSE, ""),
    ("5900", _("Discounts received"), _Kind.INCOME, Role.DISCOUNT),
    ("6000", _("Rent"), _Kind.EXPENSE, ""),
    ("6100", _("Energy and utilities"), _Kind.EXPENSE, ""),
    ("6200", _("Office supplies"), _Kind.EXPENSE, ""),
    ("6300", _("IT and telecommunications"), _Kind.EXPENSE, ""),
    ("6400", _("Travel"), _Kind.EXPENSE, ""),
    ("6500", _("Professional services"), _Kind.EXPENSE, ""),
    ("6600", _("Wages and salaries"), _Kind.EXPENSE, ""),
    ("6700", _("Taxes and duties"), _Kind.EXPENSE, ""),
    ("6800", _("Bank fees"), _Kind.EXPENSE, Role.BANK_FEES),
    ("6820", _("Interest"), _Kind.EXPENSE, ""),
    ("6850", _("Exchange differences"), _Kind.EXPENSE, Role.EXCHANGE),
    ("6900", _("General expenses"), _Kind.EXPENSE, Role.EXPENSE),
    ("6990", _("Rounding"), _Kind.EXPENSE, Role.ROUNDING),
]


@transaction.atomic
def install(actor: str = "setup") -> int:
    """Adds the standard accounts whose code and role are both free, named in the active language. Says how many."""
    locks.hold([lock_rules.BOOKS])
    codes = set(Account.objects.values_list("code", flat=True))
    roles = set(Account.objects.exclude(role="").values_list("role", flat=True))
    rows = [
        Row({"code": code}, {"name": str(name), "kind": str(kind), "role": str(role)})
        for code, name, kind, role in _STANDARD
        if code not in codes and role not in roles
    ]
    return releases.upsert("finance.account", rows, actor).created


def accounts_by_role() -> dict[str, str]:
    """The code of the active account for each role that has one."""
    return dict(Account.objects.filter(active=True).exclude(role="").values_list("role", "code"))
