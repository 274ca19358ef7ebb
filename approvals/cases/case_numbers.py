"""Case numbers, such as INQ-000041. They have no gaps, except where a restore has skipped those that may be in use."""

from django.db.models import F

from approvals.models import Case, Counter
from ledger import locks
from ledger.models import TrailEntry
from ledger.releases import trail


def next_number(prefix: str) -> str:
    if locks.is_rehearsal():
        start = f"{prefix}-TRIAL"
        return f"{start}{Case.objects.filter(number__startswith=start).count() + 1}"
    counter, _ = Counter.objects.select_for_update().get_or_create(prefix=prefix, defaults={"last": _skipped})
    counter.last += 1
    counter.save(update_fields=["last"])
    return f"{prefix}-{counter.last:06}"


def skip(count: int) -> None:
    Counter.objects.update(last=F("last") + count)


def _skipped() -> int:
    """A prefix that a backup did not know may have had its first cases just after it."""
    restores = TrailEntry.objects.filter(chain=trail.LEDGER_CHAIN, kind=trail.RESTORED)
    return sum(data["numbers_skipped"] for data in restores.values_list("data", flat=True))
