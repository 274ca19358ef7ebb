"""The append-only trail. Each entry's keyed hash covers the one before it, so an edit or a gap shows."""

import hashlib
import hmac
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.encoding import force_bytes
from pydantic import BaseModel

from ledger import locks
from ledger.db import bulk
from ledger.db.statements import statement
from ledger.dictionary.columns import UNSTORABLE
from ledger.messages import Message, msg
from ledger.models import TrailEntry

FORMAT = 1
LEDGER_CHAIN = "ledger"
# The kind of entry that a restore adds to every chain. Its number jumps past those of the entries that were lost.
RESTORED = "restored"

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


@dataclass(frozen=True, slots=True)
class Entry:
    kind: str
    actor: str
    data: Mapping[str, Any]
    at: datetime = field(default_factory=timezone.now)


@dataclass(frozen=True, slots=True)
class Fault:
    """If `sealed`, the entries up to `seq` lack only their key: they are as a restore found them."""

    chain: str
    seq: int
    reason: Message
    sealed: bool = False

    def __str__(self) -> str:
        return f"{self.chain} #{self.seq}: {self.reason}"


class Head(NamedTuple):
    """The last entry of a chain. The defaults stand for an empty one."""

    seq: int = 0
    hash: str = ""


def append(chain: str, entries: Sequence[Entry], *, first_seq: int = 0, head: Head | None = None) -> Head | None:
    """For a case's chain, the caller holds the case's lock. `LEDGER_CHAIN` is locked here, so append to it last.

    Gives the new head. A caller that keeps it under the case's lock passes it next time, and saves reading it.
    """
    if not entries or (chain == LEDGER_CHAIN and locks.is_rehearsal()):
        return head
    if chain == LEDGER_CHAIN:
        locks.hold_one("trail")
    start, previous = head or next(iter(_last(str(chain))), Head())
    rows = []
    for seq, entry in enumerate(entries, max(start + 1, first_seq)):
        # `dumpdata` keeps milliseconds only, and the hash must survive it.
        at = entry.at.replace(microsecond=entry.at.microsecond // 1000 * 1000)
        actor, data = _storable(entry.actor), _storable(entry.data)
        row = TrailEntry(chain=str(chain), seq=seq, format=FORMAT, kind=entry.kind, actor=actor, at=at, data=data)
        row.hash = previous = _hash(_signed(row, previous), settings.TRAIL_KEY)
        stored_at = connection.ops.adapt_datetimefield_value(at)
        rows.append((row.chain, seq, FORMAT, row.kind, actor, stored_at, data, row.hash))
    bulk.insert(TrailEntry, ["chain", "seq", "format", "kind", "actor", "at", "data", "hash"], rows)
    return Head(seq, previous)


def verify(chain: str, head: Head | None = None) -> Fault | None:
    """The first fault. Entries cut from the end show only against `head`, which is kept apart from the chain.

    The chain may have grown since that was read.
    """
    fault = _examine(chain)[0]
    if (fault and not fault.sealed) or not (head and head.seq):
        return fault
    entries = TrailEntry.objects.filter(chain=chain, seq__lte=head.seq).order_by("-seq").values_list("seq", "hash")
    last = Head(*(entries.first() or Head()))
    if last.seq < head.seq:
        return Fault(chain, last.seq + 1, msg("The entries from here to the end are missing."))
    return fault if last == head else Fault(chain, head.seq, msg("The entry is not the one that the case recorded."))


def seal(chain: str) -> str:
    """For a restore that lacks a key: a digest of the chain as it is, or nothing if it verifies.

    As the `seal` of a `RESTORED` entry, which the new key signs, it makes any later change to the chain show.
    """
    fault, digest = _examine(chain)
    return digest if fault else ""


def _examine(chain: str) -> tuple[Fault | None, str]:
    keys = (settings.TRAIL_KEY, *settings.FORMER_TRAIL_KEYS)
    fault = sealed = None
    previous, last, digest = "", 0, hashlib.sha256()
    for row in TrailEntry.objects.filter(chain=chain).order_by("seq").iterator():
        signed = _signed(row, previous)
        if not any(row.hash == _hash(signed, key) for key in keys):
            fault = fault or _fault(row, last)
        elif fault and row.kind == RESTORED and row.data.get("seal") == digest.hexdigest():
            lost = msg(
                "The entries up to here cannot be verified, since their key is lost. They are unchanged since the"
                " restore of %(day)s.",
                day=row.at.date(),
            )
            fault, sealed = None, Fault(row.chain, last, lost, sealed=True)
        digest.update(signed + row.hash.encode())
        previous, last = row.hash, row.seq
    return fault or sealed, digest.hexdigest()


def _fault(row: TrailEntry, last: int) -> Fault:
    before = row.data.get("last_kept") if row.kind == RESTORED and isinstance(row.data, dict) else row.seq - 1
    if before != last:
        return Fault(row.chain, last + 1, msg("The entry is missing."))
    return Fault(row.chain, row.seq, msg("The entry was changed, or was signed with another key."))


@statement
def _last(chain: str) -> QuerySet[TrailEntry, tuple[int, str]]:
    return TrailEntry.objects.filter(chain=chain).order_by("-seq").values_list("seq", "hash")[:1]


def _signed(row: TrailEntry, previous: str) -> bytes:
    at = row.at.astimezone(UTC).isoformat()
    return _encode([row.format, previous, row.chain, row.seq, row.kind, row.actor, at, row.data]).encode()


def _hash(signed: bytes, key: str) -> str:
    return hmac.digest(force_bytes(key), signed, "sha256").hex()


def _storable(value: object) -> Any:
    """JSON that every database gives back as it went in. PostgreSQL rejects NUL and NaN, and respells 1e22 and -0.0."""
    match value:
        case str():
            return UNSTORABLE.sub("�", value)
        case None | int():
            return value
        case Mapping():
            return {_storable(str(name)): _storable(each) for name, each in value.items()}
        case list() | tuple():
            return [_storable(each) for each in value]
        case float() if math.isfinite(value):
            return int(value) if value.is_integer() else value
        case BaseModel():
            return _storable(value.model_dump(mode="json"))
        case date():
            return value.isoformat()
        case _:
            return _storable(str(value))
