"""Locks that last until the transaction ends. On SQLite a transaction that writes is alone, so they do nothing there.

A transaction takes them in this order, which rules out deadlocks: its case's row; then master data, all in one call
of `hold`; then lessons, in another; then the feed; then the chain `ledger`. A check must read its rows after that, and
then sees all that the last holder committed.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeAlias

from django.db import OperationalError, connection, transaction
from django.db.transaction import TransactionManagementError

from ledger.messages import msg
from ledger.text import spellings

TIMEOUT_SECONDS = 20
# PostgreSQL has room for 64 locks a transaction. With more keys than this, their whole area is locked instead.
MOST_KEYS = 20

_LEDGER_ID = int.from_bytes(b"ledger")
_TIMED_OUT, _DEADLOCKED = "55P03", "40P01"
_TAKE = """
SELECT set_config('lock_timeout', %s, true),
    CASE WHEN shared THEN pg_advisory_xact_lock_shared(id) ELSE pg_advisory_xact_lock(id) END
FROM unnest(%s::bigint[], %s::boolean[]) AS wanted(id, shared)
"""
_rehearsing = ContextVar("rehearsing", default=False)


class Lock(NamedTuple):
    """One key of an area of master data or, with no key, the whole area. Letter case and spacing do not count."""

    area: str
    key: tuple[str, ...] = ()


LEDGER = Lock("")

# Gives the locks that writing a row takes. It gets the row's key and written cells.
Rule: TypeAlias = Callable[[Mapping[str, Any]], Iterable[Lock]]


class BusyError(OperationalError):
    """A lock was not free in time. It is no `RefusalError`, so that no case holds it against its draft."""

    code = "busy"
    message = msg("Other work is holding these records, so nothing was changed. Try again in a moment.")

    def __init__(self) -> None:
        super().__init__(str(self.message))


def by(area: str, *fields: str) -> Rule:
    """The rule that locks the values of these fields of the key or, with none, the whole area."""
    return lambda values: [Lock(area, tuple(str(values[name]) for name in fields))]


def whole_ledger(_values: Mapping[str, Any]) -> list[Lock]:
    """The rule of a table that declares none, whose checks may read anything."""
    return [LEDGER]


def hold(locks: Iterable[Lock]) -> None:
    """Lock master data. Holders of keys share their area, and holders of areas share the ledger."""
    areas: dict[str, set[Lock]] = defaultdict(set)
    for lock in locks:
        areas[lock.area].add(lock)
    if LEDGER.area in areas:
        _take([(_LEDGER_ID, False)])
        return
    whole = {area for area, own in areas.items() if Lock(area) in own or len(own) > MOST_KEYS}
    outer = {(_id(area), area not in whole) for area in areas}
    keys = {(_id(area, *lock.key), False) for area in areas.keys() - whole for lock in areas[area]}
    _take([(_LEDGER_ID, True), *sorted(outer), *sorted(keys)])


def hold_one(name: str, *, shared: bool = False) -> None:
    """Lock something other than master data, such as the feed. It waits only for others who hold this name."""
    _take([(_id(LEDGER.area, name), shared)])


@contextmanager
def rehearsal() -> Iterator[None]:
    """A transaction that is always rolled back. It has nothing to protect, so within it no lock is taken."""
    token = _rehearsing.set(True)
    try:
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
    finally:
        _rehearsing.reset(token)


def is_rehearsal() -> bool:
    """If so, take no number that real work would take next: the database would make that work wait."""
    return _rehearsing.get()


def _id(*parts: str) -> int:
    name = repr([spellings.name(part) for part in parts])
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def _take(locks: list[tuple[int, bool]]) -> None:
    """In the order given, and in one statement. Each is an id, and whether it is shared."""
    if not connection.in_atomic_block:
        raise TransactionManagementError("A lock needs a transaction.")
    if connection.vendor != "postgresql" or is_rehearsal():
        return
    ids, shared = map(list, zip(*locks, strict=True))
    try:
        with connection.cursor() as cursor:
            cursor.execute(_TAKE, [f"{TIMEOUT_SECONDS}s", ids, shared])
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) in (_TIMED_OUT, _DEADLOCKED):
            raise BusyError from error
        raise
