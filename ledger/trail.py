"""The append-only trail. Each entry's keyed hash covers the one before it, so an edit or a gap shows."""

import hmac
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.encoding import force_bytes
from pydantic import BaseModel

from ledger import bulk
from ledger.columns import UNSTORABLE
from ledger.messages import Message, msg
from ledger.models import TrailEntry
from ledger.statements import statement

FORMAT = 1
LEDGER_CHAIN = "ledger"

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


@dataclass(frozen=True, slots=True)
class Entry:
    kind: str
    actor: str
    data: Mapping[str, Any]
    at: datetime = field(default_factory=timezone.now)


@dataclass(frozen=True, slots=True)
class Fault:
    chain: str
    seq: int
    reason: Message

    def __str__(self) -> str:
        return f"{self.chain} #{self.seq}: {self.reason}"


def append(chain: str, entries: Sequence[Entry]) -> None:
    """The caller holds the chain's lock: the case's row, or `releases.lock()` for `LEDGER_CHAIN`."""
    if not entries:
        return
    start, previous = next(iter(_last(str(chain))), (0, ""))
    rows = []
    for seq, entry in enumerate(entries, start + 1):
        # `dumpdata` keeps milliseconds only, and the hash must survive it.
        at = entry.at.replace(microsecond=entry.at.microsecond // 1000 * 1000)
        actor, data = _storable(entry.actor), _storable(entry.data)
        row = TrailEntry(chain=str(chain), seq=seq, format=FORMAT, kind=entry.kind, actor=actor, at=at, data=data)
        row.hash = previous = _hash(row, previous)
        stored_at = connection.ops.adapt_datetimefield_value(at)
        rows.append((row.chain, seq, FORMAT, row.kind, actor, stored_at, data, row.hash))
    bulk.insert(TrailEntry, ["chain", "seq", "format", "kind", "actor", "at", "data", "hash"], rows)


def verify(chain: str) -> Fault | None:
    """The first fault. Entries cut from the end leave none."""
    previous = ""
    for seq, row in enumerate(TrailEntry.objects.filter(chain=chain).order_by("seq").iterator(), 1):
        if row.seq != seq:
            return Fault(row.chain, seq, msg("The entry is missing."))
        if row.hash != _hash(row, previous):
            return Fault(row.chain, seq, msg("The entry was changed, or was signed with another key."))
        previous = row.hash
    return None


@statement
def _last(chain: str) -> QuerySet[TrailEntry, tuple[int, str]]:
    return TrailEntry.objects.filter(chain=chain).order_by("-seq").values_list("seq", "hash")[:1]


def _hash(row: TrailEntry, previous: str) -> str:
    at = row.at.astimezone(UTC).isoformat()
    signed = _encode([row.format, previous, row.chain, row.seq, row.kind, row.actor, at, row.data])
    return hmac.digest(force_bytes(settings.TRAIL_KEY), signed.encode(), "sha256").hex()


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
