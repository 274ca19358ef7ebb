"""Keeping records with the person whom they name when that person's username changes."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_save, pre_save

from ledger import dictionary, releases
from ledger.rows import Row


def follow(address: str, field: str) -> None:
    """For a table that takes upserts, and whose key has no reference."""
    noted = f"_renamed_in_{address}.{field}"

    def note(instance: User, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
        if raw or instance.pk is None or (update_fields is not None and "username" not in update_fields):
            return
        table = dictionary.table(address)
        before = User.objects.filter(pk=instance.pk).exclude(username=instance.username).values("username")
        vars(instance)[noted] = list(table.released.filter(**{f"{field}__in": before}).values(*table.key))

    def write(instance: User, **_: Any) -> None:
        if keys := vars(instance).pop(noted, None):
            releases.upsert(address, [Row(key, {field: instance.username}) for key in keys], "rename")

    pre_save.connect(note, sender=User, weak=False, dispatch_uid=noted)
    post_save.connect(write, sender=User, weak=False, dispatch_uid=noted)
