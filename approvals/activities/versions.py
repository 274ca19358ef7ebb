"""Published versions. A version never changes, so each process parses it once."""

from functools import lru_cache, partial

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Max, QuerySet

from approvals import signals
from approvals.activities import visibility
from approvals.activities.activity import Activity, Bundle
from approvals.activities.manifest import Manifest
from approvals.models import ActivityVersion
from ledger import locks
from ledger.messages import msg
from ledger.refusals import RefusalError
from ledger.releases import trail


@lru_cache(maxsize=64)
def activity(version_id: int) -> Activity:
    version = ActivityVersion.objects.get(pk=version_id)
    return Activity(Bundle.model_validate(version.bundle), version.number)


def numbered(name: str, number: int) -> Activity:
    return activity(ActivityVersion.objects.values_list("pk", flat=True).get(name=name, number=number))


def current() -> QuerySet[ActivityVersion]:
    """The newest version of each activity."""
    newest = ActivityVersion.objects.values("name").annotate(newest=Max("id")).values("newest")
    return ActivityVersion.objects.filter(id__in=newest).defer("bundle").order_by("name")


def latest(name: str) -> ActivityVersion:
    version = ActivityVersion.objects.filter(name=name).defer("bundle").order_by("-number").first()
    if version is None:
        names = [each.name for each in current()]
        problem = msg("There is no activity “%(name)s”. Choose one of: %(names)s.", name=name, names=names)
        raise RefusalError(problem, fields={"activity": problem})
    return version


def lock() -> None:
    """Nobody else publishes until the transaction ends."""
    locks.hold_one("activities")


def set_teams(version: ActivityVersion, manifest: Manifest) -> None:
    """Create the activity's teams, and link the version to those that see all its cases."""
    teams = [Group.objects.get_or_create(name=team)[0] for team in sorted(manifest.teams)]
    version.teams.set(team for team in teams if team.name in visibility.seeing_teams(manifest))


@transaction.atomic
def store(checked: Activity, *, publisher: str, edited: list[str]) -> tuple[ActivityVersion, bool]:
    """Store a checked activity as its next version, unless it equals the current one. Says whether it is new."""
    lock()
    manifest, bundle = checked.manifest, checked.bundle.stored()
    last = ActivityVersion.objects.filter(name=manifest.name).order_by("-number").first()
    if last and last.bundle == bundle:
        return last, False
    version = ActivityVersion.objects.create(
        name=manifest.name, number=last.number + 1 if last else 1, bundle=bundle, edited=edited, publisher=publisher
    )
    set_teams(version, manifest)
    published = {"activity": version.name, "version": version.number, "edited": edited}
    trail.append(trail.LEDGER_CHAIN, [trail.Entry("published", publisher, published, version.published_at)])
    transaction.on_commit(partial(signals.published.send_robust, ActivityVersion, activity=version.name))
    return version, True
