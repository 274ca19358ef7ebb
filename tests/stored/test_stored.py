import json

import pytest

from approvals.models import Case
from tests.cluster.installation import Installation
from tests.stored import backups


@pytest.mark.parametrize("backup", backups.ALL, ids=lambda path: path.stem)
def test_a_stored_backup_migrates_and_its_cases_finish(backup, tmp_path):
    backups.assert_finishes(Installation(tmp_path), backup)


@pytest.mark.parametrize("backup", backups.ALL_JOBS, ids=lambda path: path.stem)
def test_stored_quotes_payments_and_claims_open_whole_and_finish(backup, tmp_path):
    site = Installation(tmp_path, **backups.SECRETS)
    assert "Intact chains" in site.manage("restore", backup)

    then = map(json.loads, backup.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines())
    now = site.call("tests.stored.jobs:stored")
    # A later version may add records and fields.
    assert [line for line in then if not any(line.items() <= each.items() for each in now)] == []

    assert site.call("tests.stored.jobs:finish") == {
        "not released": [],
        "not replayed": [],
        "orders": 5,
        "payment files": 2,
        "payables less open items": 0,
    }


def test_an_invoice_case_of_the_first_release_asks_for_the_company_and_gets_its_tax_code(tmp_path):
    site = Installation(tmp_path, **backups.SECRETS)
    site.manage("restore", backups.FIRST)

    assert site.call("tests.stored.cases:recode_and_finish") == "invoice_company"

    assert site.query(backups.ENTRIES) == [("EUR", "base", 3, 3), ("PLN", "ecb", 3, 3)]
    coded = "SELECT code FROM finance_journalline JOIN finance_taxcode AS tax ON tax_code_id = tax.id"
    assert site.query(coded) == [("IN19",), ("IN19",)]


def test_the_open_cases_of_the_first_release_move_to_todays_version_and_finish(tmp_path):
    site = Installation(tmp_path, **backups.SECRETS)
    site.manage("restore", backups.FIRST)

    said = site.call("tests.stored.cases:move")

    assert {title for title, (moved, *_changes) in said.items() if moved} == {
        title for title, (status, _) in backups.CASES.items() if status != "finished"
    }
    assert said["gaps"] == said["letter to approve"] == [True, "Its release can open a case for “Prepare the quote”."]
    # Today's plan checks an invoice's kind before all else.
    assert "The acceptance of approver1 no longer counts." in said["invoice half accepted"]

    assert site.call("tests.stored.cases:finish") == []
    ended = site.query("SELECT title, released FROM approvals_case WHERE status = 'finished'")
    assert dict(ended) == {title: released for title, (_, released) in backups.CASES.items()}


def test_every_status_is_stored():
    assert {status for status, _ in backups.CASES.values()} == set(Case.Status.values)
