"""Database triggers that keep a table append-only, whoever connects."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.apps.registry import Apps
from django.db import connections, router, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState

__all__ = ["AppendOnly"]

_FUNCTION = """
CREATE OR REPLACE FUNCTION ledger_append_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING MESSAGE = TG_TABLE_NAME || ' is append-only', ERRCODE = 'integrity_constraint_violation';
END $$
"""
# A migration may have written a trigger of these names with its own SQL, so each comes back as it was.
_DEFINITIONS = {
    "sqlite": (
        "SELECT tbl_name, sql FROM sqlite_master"
        " WHERE type = 'trigger' AND name IN (tbl_name || '_no_update', tbl_name || '_no_delete')"
    ),
    "postgresql": (
        "SELECT relname, pg_get_triggerdef(pg_trigger.oid) FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid"
        " WHERE tgname IN ('append_only', 'no_truncate') AND pg_table_is_visible(tgrelid)"
    ),
}


class AppendOnly(Operation):
    """A migration operation: the model's rows can be inserted, and never updated or deleted."""

    def __init__(self, model_name: str) -> None:
        self.model_name = model_name

    def describe(self) -> str:
        return f"Make {self.model_name} append-only"

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        """Triggers are no part of a model's state."""

    def database_forwards(
        self, app_label: str, schema_editor: BaseDatabaseSchemaEditor, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        model = to_state.apps.get_model(app_label, self.model_name)
        if router.allow_migrate_model(schema_editor.connection.alias, model):
            for statement in _guard(schema_editor.connection, model._meta.db_table):
                schema_editor.execute(statement, None)

    def database_backwards(
        self, app_label: str, schema_editor: BaseDatabaseSchemaEditor, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        model = from_state.apps.get_model(app_label, self.model_name)
        if router.allow_migrate_model(schema_editor.connection.alias, model):
            for statement in _unguard(schema_editor.connection, model._meta.db_table):
                schema_editor.execute(statement, None)


def restore(*, using: str, plan: Sequence[object] = (), apps: Apps | None = None, **kwargs: Any) -> None:
    """After `migrate`: SQLite alters a table by making it anew, which loses its triggers."""
    connection = connections[using]
    if not plan or not apps or connection.vendor != "sqlite":
        return
    loader = MigrationLoader(connection)
    tables = {(model._meta.app_label, model._meta.model_name): model._meta.db_table for model in apps.get_models()}
    for key in loader.applied_migrations.keys() & loader.graph.nodes.keys():
        for operation in loader.get_migration(*key).operations:
            if isinstance(operation, AppendOnly) and (table := tables.get((key[0], operation.model_name.lower()))):
                _run(connection, _guard(connection, table))


@contextmanager
def lifted(connection: BaseDatabaseWrapper) -> Iterator[None]:
    """One transaction without the triggers. No other connection ever sees them gone."""
    with transaction.atomic(using=connection.alias), connection.cursor() as cursor:
        cursor.execute(_DEFINITIONS[connection.vendor])
        triggers = cursor.fetchall()
        _run(connection, [statement for table, _ in triggers for statement in _unguard(connection, table)])
        yield
        _run(connection, [definition for _, definition in triggers])


def _guard(connection: BaseDatabaseWrapper, table: str) -> list[str]:
    quote = connection.ops.quote_name
    if connection.vendor == "sqlite":
        return [
            f"CREATE TRIGGER IF NOT EXISTS {quote(f'{table}_no_{verb}')} BEFORE {verb.upper()} ON {quote(table)}"
            f" BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
            for verb in ("update", "delete")
        ]
    return [
        _FUNCTION,
        *_unguard(connection, table),
        # Per row, because `loaddata` tries an UPDATE that matches nothing before each INSERT.
        f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON {quote(table)}"
        " FOR EACH ROW EXECUTE FUNCTION ledger_append_only()",
        f"CREATE TRIGGER no_truncate BEFORE TRUNCATE ON {quote(table)}"
        " FOR EACH STATEMENT EXECUTE FUNCTION ledger_append_only()",
    ]


def _unguard(connection: BaseDatabaseWrapper, table: str) -> list[str]:
    quote = connection.ops.quote_name
    if connection.vendor == "sqlite":
        return [f"DROP TRIGGER IF EXISTS {quote(f'{table}_no_{verb}')}" for verb in ("update", "delete")]
    return [f"DROP TRIGGER IF EXISTS {name} ON {quote(table)}" for name in ("append_only", "no_truncate")]


def _run(connection: BaseDatabaseWrapper, statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
