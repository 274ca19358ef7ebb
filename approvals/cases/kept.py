"""The values that an activity keeps on the trail at its release, since the books will move on."""

from approvals import feel
from approvals.cases.casework import Casework
from approvals.models import Case
from approvals.shapes import Values
from ledger.models import TrailEntry


def evaluate(work: Casework) -> Values:
    """Call it before the draft is written."""
    return {name: feel.to_json(work.facts.value(text)) for name, text in work.manifest.acceptance.keeps.items()}


def of(case: Case) -> Values:
    """As JSON, with numbers and dates as text. Empty until the case is released."""
    data = TrailEntry.objects.filter(chain=str(case.pk), kind="released").values_list("data", flat=True).first()
    values: Values = (data or {}).get("kept", {})
    return values
