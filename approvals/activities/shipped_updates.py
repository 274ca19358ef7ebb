"""Noticing that an upgrade has changed a decision file or chain which an admin has edited, and what they decide."""

import json
from collections.abc import Mapping

from django.db.models import QuerySet
from django.utils import timezone

from approvals.activities import versions
from approvals.activities.acceptance_spec import Chain
from approvals.activities.activity import CHAIN_FILE
from approvals.models import ActivityVersion, ShippedUpdate
from ledger.releases import trail

State = ShippedUpdate.State
_UNDECIDED = (State.WAITING, State.REFUSED)


def waiting() -> QuerySet[ShippedUpdate]:
    return ShippedUpdate.objects.filter(state=State.WAITING).order_by("pk")


def on_offer() -> QuerySet[ShippedUpdate]:
    """One that was refused can still be taken. There is at most one for each file."""
    return ShippedUpdate.objects.filter(state__in=_UNDECIDED).order_by("pk")


def notice(version: ActivityVersion, shipped: Mapping[str, str]) -> None:
    """Compare the installed files with what the version's edited ones build on. Call it under `versions.lock`."""
    offers = on_offer().filter(activity=version.name)
    offers.exclude(file__in=version.edited).update(state=State.OVERTAKEN)
    for file in (each for each in version.edited if each.endswith(".dmn") and each in shipped):
        before = _built_on(version.name, file)
        offers.filter(file=file).exclude(shipped=shipped[file]).update(state=State.OVERTAKEN)
        is_news = shipped[file] not in (before, versions.activity(version.pk).bundle.files[file])
        if is_news and not offers.filter(file=file).exists():
            ShippedUpdate.objects.create(activity=version.name, file=file, before=before, shipped=shipped[file])
    notice_chain(version)


def notice_chain(version: ActivityVersion) -> None:
    """The update holds the keys that both an upgrade and the admin have changed. The others follow by themselves."""
    activity, before, shipped = versions.activity(version.pk), {}, {}
    own, written = Chain.model_validate(activity.chain_edits), activity.written_chain
    for key in activity.chain_edits:
        base = _chain_built_on(version.name, key)
        if base and getattr(written, key) not in (getattr(base, key), getattr(own, key)):
            before[key], shipped[key] = base.stored()[key], written.stored()[key]
    old, new = (json.dumps(each, indent=2, ensure_ascii=False, sort_keys=True) for each in (before, shipped))
    offers = on_offer().filter(activity=version.name, file=CHAIN_FILE)
    offers.exclude(shipped=new).update(state=State.OVERTAKEN)
    if shipped and not offers.exists():
        ShippedUpdate.objects.create(activity=version.name, file=CHAIN_FILE, before=old, shipped=new)


def decide(update: ShippedUpdate, state: ShippedUpdate.State, actor: str) -> None:
    update.state = state
    update.save(update_fields=["state"])
    data = {"activity": update.activity, "file": update.file, "state": state.value}
    trail.append(trail.LEDGER_CHAIN, [trail.Entry("shipped_update", actor, data, timezone.now())])


def _built_on(activity: str, file: str) -> str:
    """The shipped file that the admin's comes from: the last that was in use as shipped, or that they merged."""
    history = ActivityVersion.objects.filter(name=activity).defer("bundle").order_by("-number")
    plain = next((each for each in history if file not in each.edited), None)
    taken = ShippedUpdate.objects.filter(activity=activity, file=file, state=State.TAKEN).order_by("pk").last()
    if taken and (plain is None or taken.found_at >= plain.published_at):
        return taken.shipped
    return versions.activity(plain.pk).bundle.files.get(file, "") if plain else ""


def _chain_built_on(activity: str, key: str) -> Chain | None:
    """The last shipped chain whose `key` was in use."""
    history = ActivityVersion.objects.filter(name=activity).order_by("-number").values_list("pk", flat=True)
    return next((each.written_chain for each in map(versions.activity, history) if key not in each.chain_edits), None)
