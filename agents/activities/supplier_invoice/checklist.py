"""What the admin's set-up checklist asks for on this activity's behalf."""

from collections.abc import Iterator

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext

from approvals.activities.extensions import Link
from approvals.adminsite.checklist import Step, import_link
from ledger.finance import chart, valuation
from ledger.finance.models import Company, CostCentre, Role, Supplier
from ledger.text import formats


def steps() -> Iterator[Step]:
    company = Company.objects.exists()
    yield Step(
        gettext("Set up your company"),
        company,
        gettext("Its country gives the tax codes, and the books are kept in its currency. Invoices wait for it."),
        (Link(gettext("Your company"), reverse(f"admin:finance_company_{'changelist' if company else 'add'}")),),
    )
    filled = chart.accounts_by_role()
    lacking = [str(role.label) for role in Role if role not in filled]
    yield Step(
        gettext("Set up the chart of accounts"),
        not lacking,
        gettext("Posting invoices and payments needs an account for each of these roles: %(roles)s.")
        % {"roles": formats.series(lacking)},
        (
            import_link(gettext("Import accounts"), "finance.account"),
            Link(gettext("Accounts"), reverse("admin:finance_account_changelist")),
            Link(gettext("Start from the standard chart"), reverse("trial_balance")),
        ),
    )
    if company and (waiting := valuation.unvalued().count()):
        yield Step(
            gettext("Add the missing exchange rates"),
            done=False,
            advice=gettext("Entries without base amounts, for lack of a rate: %(count)s.") % {"count": waiting},
            links=(Link(gettext("Exchange rates"), reverse("admin:finance_exchangerate_changelist")),),
        )
    owned = CostCentre.objects.filter(active=True).exclude(owner="")
    if orphans := list(owned.exclude(owner__in=User.objects.filter(is_active=True).values("username"))):
        yield Step(
            gettext("Give these cost centres new owners"),
            done=False,
            advice=gettext("Their owners have no active account, so nobody could approve their costs: %(centres)s.")
            % {"centres": formats.series(each.code for each in orphans)},
            links=(Link(gettext("Cost centres"), reverse("admin:finance_costcentre_changelist")),),
        )
    yield Step(
        gettext("Import your suppliers"),
        Supplier.objects.exists(),
        gettext("With their bank accounts on record, an invoice that names another is flagged."),
        (import_link(gettext("Import suppliers"), "finance.supplier"),),
        optional=True,
    )
