import gc
from types import SimpleNamespace
from unittest import mock

import pytest
from django.db import connection

pytest_plugins = ["tests.fixtures", "tests.live", "tests.model_servers.fixtures"]

# Tests whose result can depend on the database: hand-written SQL, triggers, locks, sorting and aggregates,
# and one whole path through each activity. Tests with real transactions count too, wherever they are.
DATABASE_DEPENDENT = (
    "tests/agents/activities/bank_statement/test_statements.py",
    "tests/agents/activities/inquiry/test_renames.py",
    "tests/agents/activities/inquiry/test_whole_path.py",
    "tests/agents/activities/payment_run/test_run.py",
    "tests/agents/activities/quote/",
    "tests/agents/activities/supplier_invoice/test_demo.py",
    "tests/agents/activities/supplier_invoice/test_duplicates.py",
    "tests/agents/activities/supplier_invoice/test_orders_after_invoices.py",
    "tests/agents/activities/supplier_invoice/test_reports.py",
    "tests/agents/activities/supplier_invoice/test_review.py",
    "tests/agents/activities/supplier_invoice/test_sequences.py",
    "tests/agents/server/",
    "tests/agents/steps/test_expense_claim.py",
    "tests/approvals/accounts/",
    "tests/approvals/adminsite/",
    "tests/approvals/api/",
    "tests/approvals/cases/test_unit_of_work.py",
    "tests/approvals/chains/test_absences.py",
    "tests/approvals/integrations/",
    "tests/approvals/search/",
    "tests/approvals/services/test_linked_cases.py",
    "tests/approvals/web/case/test_draft.py",
    "tests/approvals/web/case_list/",
    "tests/approvals/web/inbox/",
    "tests/approvals/web/records/",
    "tests/config/",
    "tests/ledger/",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_database = {"db", "transactional_db"} & {*item.fixturenames} or item.get_closest_marker("django_db")
        has_transactions = "transactional_db" in item.fixturenames and "browser" not in item.fixturenames
        if has_transactions or (uses_database and item.nodeid.startswith(DATABASE_DEPENDENT)):
            item.add_marker(pytest.mark.both_databases)


def pytest_collection_finish():
    # The collector would otherwise walk every imported module and collected test, again and again.
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgres") and connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL: set COUNTERSIGN_DATABASE_URL")


@pytest.fixture(scope="session", autouse=True)
def _bundled_activities_are_checked_once():
    """Hundreds of tests publish the same files, and checking them takes longer than most of those tests."""
    from agents import testing
    from agents.authoring import publisher

    checked, check = {}, publisher.check

    def check_once(bundle, beside=()):
        key = (bundle.package, frozenset(bundle.files.items()), tuple(beside))
        if key not in checked:
            checked[key] = check(bundle, beside)
        return checked[key]

    def publish(package, **options):
        with mock.patch.object(publisher, "check", check_once if package.startswith("agents.activities.") else check):
            return publisher.publish(package, **options)

    with mock.patch.object(testing, "publisher", SimpleNamespace(publish=publish)):
        yield
