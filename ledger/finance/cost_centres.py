"""Which cost centres may be booked to."""

from collections.abc import Iterable

from ledger.finance import splits
from ledger.finance.models import CostCentre, LearntCoding


def require_active(split: str) -> None:
    splits.require_among([split], CostCentre.objects.filter(active=True).values_list("code", flat=True))


def check_lessons(released: Iterable[LearntCoding]) -> None:
    if named := {each.cost_centres for each in released} - {""}:
        splits.require_among(named, CostCentre.objects.values_list("code", flat=True))
