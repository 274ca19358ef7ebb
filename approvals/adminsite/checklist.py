"""What a new installation still needs. Each step is worked out from the data, so none is ticked by hand.

An activity adds its own with a module `checklist` in its package, whose `steps()` gives them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext

from approvals.accounts.roles import AGENTS
from approvals.activities.extensions import Link
from approvals.activities.manifest import Manifest
from approvals.adminsite import activities
from approvals.adminsite.chains import weak_spots
from approvals.cases import held_up
from approvals.cases.roster import Roster
from approvals.integrations.mail.models import Mailbox
from ledger.text import formats

__all__ = ["Step", "import_link"]

_MOST_CASES_NAMED = 3


@dataclass(frozen=True)
class Step:
    """`advice` says what to do, and shows while the step is not done."""

    title: str
    done: bool
    advice: str
    links: tuple[Link, ...] = ()
    optional: bool = False


@dataclass(frozen=True)
class Checklist:
    needed: list[Step]
    optional: list[Step]

    @property
    def done(self) -> int:
        return sum(step.done for step in self.needed)

    @property
    def is_complete(self) -> bool:
        return self.done == len(self.needed)


def current() -> Checklist:
    steps = [*map(_staffing, activities.manifests()), *_approvals(), *_of_activities(), *_connections()]
    return Checklist([step for step in steps if not step.optional], [step for step in steps if step.optional])


def import_link(label: str, target: str) -> Link:
    return Link(label, reverse("admin:import", query={"target": target}))


def _staffing(manifest: Manifest) -> Step:
    people = User.objects.filter(is_active=True).exclude(groups__name=AGENTS)
    members = {team: set(people.filter(groups__name=team).values_list("pk", flat=True)) for team in manifest.teams}
    spec = manifest.acceptance
    accepters = set().union(*(members[team] for team in spec.teams))
    # Under separation of duties the preparer is lost as an approver, unless someone else can prepare.
    preparer = int(spec.separation and members[manifest.team] <= accepters)
    empty = sorted(team for team, found in members.items() if not found)
    # A decision may choose among the teams.
    short = max(spec.people, 1 if spec.decision else len(spec.teams)) + preparer - len(accepters)
    if empty:
        advice = gettext("These teams have nobody yet: %(teams)s.") % {"teams": formats.series(empty)}
    else:
        advice = gettext("Too few different people could accept a case. Add someone to: %(teams)s.") % {
            "teams": formats.series(spec.teams)
        }
    links = (
        import_link(gettext("Import staff"), "staff"),
        Link(gettext("Add a user"), reverse("admin:auth_user_add")),
        Link(gettext("Teams"), reverse("admin:adminsite_team_changelist")),
    )
    title = gettext("Add the people for “%(activity)s”") % {"activity": gettext(manifest.label)}
    return Step(title, not empty and short <= 0, advice, links)


def _approvals() -> Iterator[Step]:
    """These show only while something is wrong."""
    if waiting := held_up.cases():
        advice = " ".join(
            formats.labelled(each.case.number, formats.said(each.why)) for each in waiting[:_MOST_CASES_NAMED]
        )
        link = Link(gettext("See which, and why"), reverse("admin:approval_chains"))
        yield Step(gettext("Free the cases that nobody can answer"), done=False, advice=advice, links=(link,))
    roster = Roster()
    for manifest in activities.manifests():
        if spots := list(weak_spots.of(manifest, roster)):
            links = (
                Link(gettext("Approval chain"), reverse("admin:approval_chain", args=[manifest.name])),
                Link(gettext("Managers and limits"), reverse("admin:approvals_position_changelist")),
            )
            title = gettext("Mend the approval chain of “%(activity)s”") % {"activity": gettext(manifest.label)}
            yield Step(title, done=False, advice=" ".join(spots), links=links)


def _of_activities() -> Iterator[Step]:
    for package in settings.ACTIVITIES:
        if find_spec(f"{package}.checklist"):
            yield from import_module(f"{package}.checklist").steps()


def _connections() -> Iterator[Step]:
    mailboxes = list(Mailbox.objects.filter(active=True))
    troubles = [formats.labelled(each, each.trouble) for each in mailboxes if each.trouble]
    yield Step(
        gettext("Connect a mailbox"),
        bool(mailboxes) and not troubles,
        " ".join(troubles) or gettext("Each new mail then opens a case, and replies join it."),
        (Link(gettext("Mailboxes"), reverse("admin:mail_mailbox_changelist")),),
        optional=not troubles,
    )
    yield Step(
        gettext("Send mail"),
        settings.SMTP_CONFIGURED,
        gettext("Set COUNTERSIGN_EMAIL_URL and restart. Until then no letters, notices or password links go out."),
        optional=True,
    )
    yield Step(
        gettext("Connect a language model"),
        bool(settings.MODEL),
        gettext("Set COUNTERSIGN_MODEL and restart, to have free text read and letters drafted."),
        optional=True,
    )
