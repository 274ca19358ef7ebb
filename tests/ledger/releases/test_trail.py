from datetime import date
from decimal import Decimal
from io import StringIO

import pytest
from django.apps import apps
from django.core import serializers
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction

from ledger import releases, triggers
from ledger.drafts import Row
from ledger.messages import msg
from ledger.models import Change, Release, TrailEntry
from ledger.releases import trail
from ledger.releases.trail import Entry

AWKWARD = {
    "floats": [1e22, -0.0, 1.0, 1e-7, 0.1, float("nan")],
    "text": "电阻 \x00 \ud800 😀",
    "other": (Decimal("1.50"), date(2026, 1, 31), msg("Line %(line)s", line=7), 10**30, True, None),
    "zz": {2: "b", 10: "a"},
}


@pytest.fixture
def chain(db):
    trail.append("case", [Entry("opened", "sales1", AWKWARD), Entry("note", "sales1", {"text": "a"})])
    trail.append("other", [Entry("opened", "sales2", {})])
    trail.append("case", [Entry("released", "sales1", {})])
    return TrailEntry.objects.filter(chain="case").order_by("seq")


def test_each_chain_counts_on_and_verifies(chain):
    assert [(entry.seq, entry.kind) for entry in chain] == [(1, "opened"), (2, "note"), (3, "released")]
    assert chain[0].data["other"][:3] == ["1.50", "2026-01-31", {"id": "Line %(line)s", "params": {"line": "7"}}]
    assert trail.verify("case") is None


def test_appending_takes_two_queries(chain, django_assert_num_queries):
    with django_assert_num_queries(2):
        trail.append("case", [Entry("note", "sales1", {})] * 20)


def test_a_chain_survives_a_dump_and_a_load(chain):
    dump = serializers.serialize("json", chain)
    with triggers.lifted(connection):
        chain.delete()
    for entry in serializers.deserialize("json", dump):
        entry.save()
    assert chain.count() == 3
    assert trail.verify("case") is None


@pytest.mark.parametrize("edit", [{"data": {"text": "b"}}, {"actor": "sales2"}, {"kind": "x"}, {"chain": "moved"}])
def test_an_edit_behind_the_triggers_shows(chain, edit):
    with triggers.lifted(connection):
        chain.filter(seq=2).update(**edit)
    assert trail.verify("case").seq == 2
    assert trail.verify("other") is None


def test_a_head_shows_entries_cut_from_the_end(chain):
    earlier, last = (
        trail.Head(*each) for each in chain.order_by("seq").values_list("seq", "hash")[chain.count() - 2 :]
    )
    assert [trail.verify("case", head) for head in (earlier, last)] == [None, None]
    with triggers.lifted(connection):
        chain.filter(seq=last.seq).delete()
    assert str(trail.verify("case", last)) == f"case #{last.seq}: The entries from here to the end are missing."
    trail.append("case", [trail.Entry("note", "someone", {})])
    assert "not the one that the case recorded" in str(trail.verify("case", last))


def test_another_key_verifies_nothing(chain, settings):
    settings.TRAIL_KEY = "another"
    assert trail.verify("case").seq == 1


def test_the_command_names_the_fault(chain):
    call_command("verify_trail", stdout=(out := StringIO()))
    assert "2 of 2" in out.getvalue()
    with triggers.lifted(connection):
        chain.filter(seq=1).delete()
    with pytest.raises(CommandError, match="1 of 2"):
        call_command("verify_trail", stderr=out)
    assert "case #1: The entry is missing." in out.getvalue()
    with pytest.raises(CommandError, match="no chain"):
        call_command("verify_trail", "mistyped")


@pytest.mark.parametrize("model", [TrailEntry, Release, Change])
@pytest.mark.parametrize("statement", ["UPDATE {} SET id = id", "DELETE FROM {}"])
def test_the_database_refuses_to_rewrite_history(db, model, statement):
    releases.upsert("crm.company", [Row({"name": "Acme"}, {})], "erp")
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement.format(model._meta.db_table))


@pytest.mark.postgres
def test_the_database_refuses_to_truncate(chain):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("TRUNCATE ledger_trailentry")


GUARDED = {
    "sqlite": "SELECT tbl_name FROM sqlite_master WHERE type = 'trigger' AND name = tbl_name || '_no_delete'",
    "postgresql": (
        "SELECT relname FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid"
        " WHERE tgname = 'append_only' AND pg_table_is_visible(tgrelid)"
    ),
}


def guarded_tables():
    with connection.cursor() as cursor:
        cursor.execute(GUARDED[connection.vendor])
        return [row[0] for row in cursor.fetchall()]


def test_flush_empties_the_trail_and_leaves_it_guarded(transactional_db):
    releases.upsert("crm.company", [Row({"name": "Acme"}, {})], "erp")
    call_command("flush", interactive=False)
    assert not TrailEntry.objects.exists()
    assert "ledger_trailentry" in guarded_tables()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite remakes a table to alter it")
def test_migrate_restores_the_triggers_of_a_remade_table(transactional_db):
    with connection.schema_editor() as editor:
        editor._remake_table(TrailEntry)
    assert "ledger_trailentry" not in guarded_tables()
    triggers.restore(using="default", plan=["a migration"], apps=apps)
    assert "ledger_trailentry" in guarded_tables()
