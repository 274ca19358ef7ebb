import pytest
from django.contrib.auth.models import Group
from django.db import connection, transaction

pytestmark = [pytest.mark.postgres, pytest.mark.django_db]


def prepared():
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM pg_prepared_statements WHERE strpos(statement, 'auth_' || 'group') > 0")
        return {name for (name,) in cursor}


def test_a_savepoint_rolls_back_and_the_prepared_statements_stay():
    for number in range(10):
        Group.objects.create(name=f"kept {number}")
    before = prepared()
    with transaction.atomic():
        Group.objects.create(name="undone")
        transaction.set_rollback(True)
    assert not Group.objects.filter(name="undone").exists()
    assert prepared() >= before > set()
