"""A shipped update to an edited approval chain. It holds only the keys that the upgrade and the admin both changed."""

import json

from django.utils.translation import gettext

from approvals.activities.acceptance_spec import AcceptanceSpec, Chain, ChainStep
from approvals.activities.activity import Activity
from approvals.adminsite.chains import forms
from approvals.models import ShippedUpdate
from approvals.services import chain_edits
from ledger.text import formats


def take(update: ShippedUpdate, activity: Activity, actor: str) -> None:
    """The admin's other changes stay."""
    chain = _with(activity, update.shipped)
    chain_edits.publish(update.activity, chain, based_on=activity.number, publisher=actor)


def rows(activity: Activity, keys: str = "{}") -> list[tuple[str, ...]]:
    """The chain in use, in words, with these keys in place of its own."""
    chain, spec = _with(activity, keys), activity.manifest.acceptance
    times = [(str(field.label), str(getattr(chain, key))) for key, field in forms.TimesForm.base_fields.items()]
    return [*(_row(spec, step) for step in chain.steps), *times]


def _with(activity: Activity, keys: str) -> Chain:
    return Chain.model_validate(chain_edits.of(activity).stored() | json.loads(keys))


def _row(spec: AcceptanceSpec, step: ChainStep) -> tuple[str, str]:
    who = step.name if step.who == "role" and step.name not in spec.roles else forms.describe(spec, step)
    least = gettext("From %(amount)s") % {"amount": formats.number(step.from_amount)} if step.from_amount else ""
    return f"{who} × {step.people}" if step.people > 1 else who, least
