"""What people call the records and the people that a draft refers to, where it holds only a code or a username."""

import re
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User

from approvals import feel
from approvals.accounts.names import name_of
from approvals.activities import versions
from approvals.activities.manifest import short_name
from approvals.cases.casework import Casework
from approvals.models import Case
from ledger import dictionary, drafts
from ledger.db import stored
from ledger.dictionary import Column
from ledger.models import Draft

_ONE_FIELD = re.compile(r"(?P<table>\w+)\[1\]\.(?P<field>\w+)")


def has_names(column: Column) -> bool:
    return column.type == "person" or bool(_caption(column))


def captions(draft: Draft, column: Column, references: Iterable[Any]) -> dict[str, str]:
    """By the label of each record's key. The queries do not grow with the references."""
    if not ((target := column.referenced) and (caption := _caption(column))):
        return {}
    keys = {target.key_text(key): key for key in map(target.key_of, {*references} - {None})}
    found = {text: row.values for text, row in stored.released(target, keys.values()).items()}
    if target.address in draft.revisions:
        for text, row in stored.drafted(draft, target.address, keys).items():
            found[text] = found.get(text, {}) | row.values
    return {target.key_label(values): values.get(caption, "") for values in found.values()}


def names(draft: Draft, column: Column, values: Iterable[Any]) -> dict[str, str]:
    """For a sentence, by each value as text. A caption that is no name, such as a subject, follows its key."""
    given = {str(each): each for each in values if each not in (None, "")}
    if column.referenced:
        found = {key: each for key, each in captions(draft, column, given.values()).items() if each}
        found = found if column.referenced.has_name else {key: f"{key} {each}" for key, each in found.items()}
    else:
        found = {each.username: name_of(each) for each in User.objects.filter(username__in=given)}
    return {text: found.get(text, text) for text in given}


def of_draft(case: Case, _facts: object) -> dict[str, dict[str, str]]:
    """A query for the steps' templates. It has `names` for each field, under `address.field`."""
    found = {}
    for address in versions.activity(case.version_id).manifest.tables.keys() & case.draft.revisions.keys():
        columns = [each for each in dictionary.table(address).columns.values() if has_names(each)]
        rows = drafts.values(case.draft, address) if columns else []
        for each in columns:
            found[f"{address}.{each.name}"] = names(case.draft, each, (row.get(each.name) for row in rows))
    return found


def value(work: Casework, expression: str) -> Any:
    """The expression's value or, if it is just a record type's reference, the name of what that refers to."""
    found, field = work.facts.value(expression), _ONE_FIELD.fullmatch(expression.strip())
    for address in work.manifest.tables if found and field else ():
        is_meant = field and short_name(address) == field["table"]
        column = dictionary.table(address).columns.get(field["field"]) if field and is_meant else None
        if column and column.definition and _caption(column):
            return next(iter(names(work.case.draft, column, [feel.to_json(found)]).values()))
    return found


def _caption(column: Column) -> str:
    target = column.referenced
    caption = target.caption if target and len(target.key_leaves) == 1 else None
    return caption.name if caption and caption.kind == "text" else ""
