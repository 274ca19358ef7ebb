"""What the admin's set-up checklist asks for on this activity's behalf."""

from collections.abc import Iterator

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext

from approvals.activities.extensions import Link
from approvals.adminsite.checklist import Step, import_link
from ledger.finance import chart
from ledger.finance.models import Role, Supplier


def steps() -> Iterator[Step]:
    filled = chart.accounts_by_role()
    lacking = [str(role.label) for role in Role if role not in filled]
    yield Step(
        gettext("Set up the chart of accounts"),
        not lacking,
        gettext("Posting an invoice needs an account for each of these roles: %(roles)s.")
        % {"roles": ", ".join(lacking)},
        (
            import_link(gettext("Import accounts"), "finance.account"),
            Link(gettext("Accounts"), reverse("admin:finance_account_changelist")),
            Link(gettext("Start from the standard chart"), reverse("trial_balance")),
        ),
    )
    yield Step(
        gettext("Name your company"),
        bool(settings.COMPANY_NAME),
        gettext("Set COUNTERSIGN_COMPANY_NAME and restart, so that an invoice to someone else is flagged."),
        optional=True,
    )
    yield Step(
        gettext("Import your suppliers"),
        Supplier.objects.exists(),
        gettext("With their bank accounts on record, an invoice that names another is flagged."),
        (import_link(gettext("Import suppliers"), "finance.supplier"),),
        optional=True,
    )
