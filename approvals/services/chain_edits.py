"""An admin's change of an activity's approval chain. Like an edited decision table, it makes a new version."""

import json

from django.db import transaction

from approvals.activities import shipped_updates, versions
from approvals.activities.acceptance_spec import Chain
from approvals.activities.activity import CHAIN_FILE, Activity
from approvals.models import ActivityVersion
from ledger.messages import msg
from ledger.refusals import StaleError


def of(activity: Activity) -> Chain:
    spec = activity.manifest.acceptance
    return Chain(steps=spec.steps, due_days=spec.due_days, escalate_days=spec.escalate_days)


@transaction.atomic
def publish(name: str, chain: Chain, *, based_on: int, publisher: str) -> tuple[ActivityVersion, bool]:
    """Only what differs from the manifest is stored, so the rest follows upgrades. Says whether that is a change."""
    versions.lock()
    last = versions.latest(name)
    current = versions.activity(last.pk)
    if of(current) != of(versions.numbered(name, based_on)):
        raise StaleError(msg("Someone else has changed this chain meanwhile. Publish again to replace theirs."))
    written = current.written_chain
    changed = {key: value for key, value in chain.stored().items() if getattr(chain, key) != getattr(written, key)}
    own = {CHAIN_FILE: json.dumps(changed, indent=2, ensure_ascii=False)} if changed else {}
    files = {file: text for file, text in current.bundle.files.items() if file != CHAIN_FILE} | own
    edited = sorted({*last.edited} - {CHAIN_FILE} | {*own})
    version, is_new = versions.store(
        Activity(current.bundle.model_copy(update={"files": files})), publisher=publisher, edited=edited
    )
    shipped_updates.notice_chain(version)
    return version, is_new
