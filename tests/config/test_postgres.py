from contextlib import suppress

import pytest
from django.contrib.auth.models import Group
from django.db import DatabaseError, DataError, connection, transaction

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


def test_a_rare_statement_is_prepared_among_many_savepoints():
    before = prepared()
    for _ in range(3):
        Group.objects.filter(name__iendswith="rare").exists()
        for _ in range(500):
            with transaction.atomic():
                pass
    assert len(prepared() - before) == 1


@pytest.mark.django_db(transaction=True)
def test_a_savepoint_may_be_the_first_statement_of_its_transaction():
    with transaction.atomic():
        with transaction.atomic():
            Group.objects.create(name="undone")
            transaction.set_rollback(True)
        Group.objects.create(name="kept")
    assert list(Group.objects.filter(name__in=["undone", "kept"]).values_list("name", flat=True)) == ["kept"]


@pytest.mark.django_db(transaction=True)
def test_a_query_outside_a_transaction_is_planned_afresh_each_time():
    with transaction.atomic():
        Group.objects.create(name="first")
    before = prepared()
    for _ in range(10):
        Group.objects.filter(name__istartswith="listed").exists()
    assert prepared() == before


def test_a_block_that_swallowed_a_database_error_is_undone_and_says_so():
    @transaction.atomic
    def careless():
        Group.objects.create(name="undone")
        with suppress(DataError), connection.cursor() as cursor:
            cursor.execute("SELECT 1 / 0")

    with pytest.raises(DatabaseError, match="aborted"):
        careless()
    assert not Group.objects.filter(name="undone").exists()
