import pytest

from approvals.models import Case
from tests.cluster.installation import Installation
from tests.stored import backups


@pytest.mark.parametrize("backup", backups.ALL, ids=lambda path: path.stem)
def test_a_stored_backup_migrates_and_its_cases_finish(backup, tmp_path):
    backups.assert_finishes(Installation(tmp_path), backup)


def test_every_status_is_stored():
    assert {status for status, _ in backups.CASES.values()} == set(Case.Status.values)
