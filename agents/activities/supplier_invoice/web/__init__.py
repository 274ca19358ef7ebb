"""The pages and REST routes that come with this activity."""

from django.contrib.auth.models import User
from django.urls import path, reverse
from django.utils.translation import gettext

from agents.activities.supplier_invoice.web import api, bookkeeping, pages, recoding
from approvals.activities.extensions import Link
from approvals.models import Case

urlpatterns = [
    path("finance/", pages.trial_balance, name="trial_balance"),
    path("finance/chart/", pages.install_chart, name="install_chart"),
    path("finance/journal/", pages.journal, name="journal"),
    path("finance/journal/export/", pages.export, name="journal_export"),
    path("finance/unreleased/", pages.unreleased, name="unreleased_invoices"),
    path("finance/periods/", pages.period_list, name="periods"),
    path("finance/periods/<int:period_id>/", pages.period, name="period"),
    path("finance/cases/<uuid:case_id>/recode/", pages.recode, name="recode"),
]

api_urlpatterns = [
    path("finance/trial-balance/", api.TrialBalances.as_view(), name="api_trial_balance"),
    path("finance/chart/", api.Chart.as_view(), name="api_install_chart"),
    path("finance/journal/", api.Journal.as_view(), name="api_journal_export"),
    path("finance/unreleased/", api.Unreleased.as_view(), name="api_unreleased_invoices"),
    path("finance/periods/", api.Periods.as_view(), name="api_periods"),
    path("finance/periods/<int:period_id>/", api.OnePeriod.as_view(), name="api_period"),
    path("finance/cases/<uuid:case_id>/recode/", api.Recode.as_view(), name="api_recode"),
]


def menu(user: User) -> list[Link]:
    if not bookkeeping.may_read(user):
        return []
    return [
        Link(gettext("Trial balance"), reverse("trial_balance")),
        Link(gettext("Journal"), reverse("journal")),
        Link(gettext("Invoices not yet released"), reverse("unreleased_invoices")),
        Link(gettext("Periods"), reverse("periods")),
    ]


def case_links(case: Case, user: User) -> list[Link]:
    return [Link(gettext("Recode lines"), reverse("recode", args=[case.pk]))] if recoding.offered(case, user) else []
