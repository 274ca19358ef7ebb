"""Which imports there are, and whose."""

from django.contrib.auth.models import AnonymousUser, User

from approvals.adminsite.imports.staff import StaffTarget
from approvals.adminsite.imports.targets import LedgerTarget, Target
from ledger import dictionary


def open_to(user: User | AnonymousUser) -> dict[str, Target]:
    """Those whose records this person may add and change. A target remembers what it reads, so each is new."""
    targets = [*(LedgerTarget(table) for table in dictionary.tables() if table.upsert), StaffTarget()]
    return {target.name: target for target in targets if user.has_perms(target.permissions)}
