"""Writing the product's own rows. `bulk_create` and `save` spend most of their time on what these never need."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from pydantic_core import to_json


def insert(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    unique: Sequence[str] = (),
    update: Sequence[str] = (),
) -> None:
    """Each row has a database value, or JSON data, per name. One that repeats `unique` overwrites `update`."""
    fields = {field.name: field for field in model._meta.fields}
    column = {name: connection.ops.quote_name(str(fields[name].column)) for name in names}
    sql = (
        f"INSERT INTO {connection.ops.quote_name(model._meta.db_table)} ({', '.join(column.values())})"  # noqa: S608
        f" VALUES ({', '.join(['%s'] * len(names))})"
    )
    if unique:
        assignments = ", ".join(f"{column[name]} = EXCLUDED.{column[name]}" for name in update)
        sql += f" ON CONFLICT ({', '.join(column[name] for name in unique)}) DO UPDATE SET {assignments}"
    as_json = [isinstance(fields[name], models.JSONField) for name in names]
    values = [
        [to_json(cell).decode() if dump and cell is not None else cell for dump, cell in zip(as_json, row, strict=True)]
        for row in rows
    ]
    if values:
        with connection.cursor() as cursor:
            cursor.executemany(sql, values)


def update(instance: models.Model, names: Sequence[str]) -> None:
    """`save(update_fields=names)`, without its signals and in a third of the time."""
    meta, quote, database = instance._meta, connection.ops.quote_name, connections[DEFAULT_DB_ALIAS]
    fields = [field for field in meta.fields if field.name in names or field.attname in names]
    assignments = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = [field.get_db_prep_save(getattr(instance, field.attname), database) for field in (*fields, meta.pk)]
    with database.cursor() as cursor:
        cursor.execute(f"UPDATE {quote(meta.db_table)} SET {assignments} WHERE {meta.pk.column} = %s", values)  # noqa: S608
