"""Inserting many of the ledger's own rows. `bulk_create` spends most of its time on what these never need."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, models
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
