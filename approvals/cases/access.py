"""Who may see a case, work on it, steer it and answer its cards."""

from typing import cast

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from approvals.accounts.roles import Actor, is_agent, is_auditor, is_lead, teams_of
from approvals.activities import versions, visibility
from approvals.activities.activity import Activity
from approvals.cases.casework import Casework
from approvals.models import ActivityVersion, Card, Case, Document, Guest
from ledger import dictionary
from ledger.messages import msg
from ledger.models import Lesson
from ledger.refusals import ForbiddenError

__all__ = ["visible"]


class ForbiddenTerminalError(ForbiddenError):
    """Only release completes a case, and only the harness or its owner terminates one."""

    code = "forbidden_terminal"

    def __init__(self, who: str) -> None:
        super().__init__(msg("%(who)s may not end this case. Only its owner may.", who=who))


def visible(user: User) -> QuerySet[Case]:
    if is_agent(user):
        return Case.objects.filter(driver=Case.Driver.EXTERNAL)
    if user.is_superuser or is_auditor(user):
        return Case.objects.all()
    of_teams = ActivityVersion.objects.filter(teams__name__in=teams_of(user)).values("pk")
    as_guest = Guest.admitted().filter(person=user).values("case")
    return Case.objects.filter(Q(owner=user) | Q(version__in=of_teams) | Q(pk__in=as_guest))


def files(user: User, case: Case) -> QuerySet[Document]:
    """Of a case that this person sees, without those that were handed on to further cases which they do not.

    If such a file came out of a mail, a zip or a stack, that holds it too. Then only the file beside the card is left
    or, if there is none, what was unpacked.
    """
    teams, own = visibility.seeing_teams(versions.activity(case.version_id).manifest), case.documents.all()
    if teams & teams_of(user) or user.is_superuser or is_auditor(user) or is_agent(user):
        return own
    elsewhere = Document.objects.filter(case__split_from=case).exclude(case__in=visible(user)).values("sha256")
    if not own.filter(sha256__in=elsewhere, made_by_tool=True).exists():
        return own.exclude(sha256__in=elsewhere)
    shown = [body["document"] for body in case.cards.values_list("body", flat=True) if body.get("document")]
    return (own.filter(pk=shown[-1]) if shown else own.filter(made_by_tool=True)).exclude(sha256__in=elsewhere)


def listed_files(user: User, case: Case) -> QuerySet[Document]:
    """A file that has a case of its own is shown there, so that nobody takes it for this case's."""
    return files(user, case).exclude(sha256__in=Document.objects.filter(case__split_from=case).values("sha256"))


def activities(user: User) -> list[Activity]:
    """The newest version of each. Like a person's teams, they are read once for each request."""
    if "_activities" not in vars(user):
        vars(user)["_activities"] = [versions.activity(version.pk) for version in versions.current()]
    return cast(list[Activity], vars(user)["_activities"])


def readable_tables(user: User) -> list[dictionary.Table]:
    return [table for table in dictionary.tables() if may_read(user, table)]


def may_read(user: User, table: dictionary.Table) -> bool:
    """The tables that the activities of this person's teams use, and those that admin lets them view."""
    if is_agent(user):
        return False
    # Child rows are a part of their record.
    wanted = {table.address, (table.parent or table).address}
    is_used = any(wanted & visibility.readable_addresses(each.manifest, teams_of(user)) for each in activities(user))
    return is_used or is_auditor(user) or user.has_perm(table.permission("view"))


def may_change_lessons(user: User, table: dictionary.Table) -> bool:
    """The team that prepares an activity's cases looks after what they have taught."""
    if is_agent(user) or not issubclass(table.model, Lesson):
        return False
    manifests = [each.manifest for each in activities(user)]
    teams = {each.team for each in manifests if table.address in (*each.tables, *each.reads)}
    return bool(teams & teams_of(user)) or user.has_perm(table.permission("change"))


def require_table(user: User, address: str) -> dictionary.Table:
    table = dictionary.table(address)
    if not may_read(user, table):
        raise ForbiddenError(
            msg("None of your teams works with %(address)s. An admin can let you view it.", address=address)
        )
    return table


def require_table_of_case(case: Case, address: str) -> None:
    """A case runs the installed code whatever its version, so it may also read what the newest version does."""
    manifest = versions.activity(case.version_id).manifest
    if address in (known := [*manifest.tables, *manifest.reads]):
        return
    if address not in versions.activity(versions.latest(case.activity).pk).manifest.reads:
        raise ForbiddenError(
            msg("This activity does not read %(address)s. It reads: %(all)s.", address=address, all=known)
        )


def person(actor: Actor) -> User:
    if not isinstance(actor, User) or is_agent(actor) or not actor.is_active:
        raise ForbiddenError(msg("Only a signed-in person may do this, and %(who)s is none.", who=actor.username))
    return actor


def works_on(user: User, case: Case) -> bool:
    """The owner, their deputy and, unless it is confidential, the preparing team do the case's work."""
    manifest = versions.activity(case.version_id).manifest
    by_team = manifest.team in teams_of(user) and not manifest.confidential
    return not is_agent(user) and (
        case.owner_id == user.pk or by_team or _is_guest(user, case, role=Guest.Role.PREPARER)
    )


def is_confidential(case: Case) -> bool:
    return versions.activity(case.version_id).manifest.confidential


def may_name_owner(user: User, case: Case) -> bool:
    """Nobody works on a confidential case that has no owner, so an approver or an admin says whose it is."""
    return case.owner_id is None and is_confidential(case) and (user.is_superuser or takes_part(user, case))


def could_own(user: User, case: Case) -> bool:
    """Whether this is an active person in the preparing team, whoever owns the case now."""
    return user.is_active and not is_agent(user) and versions.activity(case.version_id).manifest.team in teams_of(user)


def takes_part(user: User, case: Case) -> bool:
    """Those who work on the case, and those who accept it."""
    teams = visibility.seeing_teams(versions.activity(case.version_id).manifest)
    if is_agent(user):
        return False
    roles = [Guest.Role.APPROVER, Guest.Role.PREPARER]
    return case.owner_id == user.pk or bool(teams & teams_of(user)) or _is_guest(user, case, role__in=roles)


def owns(actor: Actor, case: Case) -> bool:
    """The owner and, while the owner is away, their deputy."""
    if not isinstance(actor, User) or case.owner_id is None:
        return False
    return case.owner_id == actor.pk or _is_guest(actor, case, role=Guest.Role.PREPARER, on_behalf_of=case.owner_id)


def _is_guest(user: User, case: Case, **like: object) -> bool:
    return Guest.__name__ not in case.absent_parts and Guest.admitted().filter(case=case, person=user, **like).exists()


def require_worker(work: Casework) -> User:
    user = person(work.actor)
    if not works_on(user, work.case):
        if work.manifest.confidential:
            raise ForbiddenError(msg("Only the case's owner may do this. Ask for the case to be handed over."))
        raise ForbiddenError(msg("Only the case's owner and team %(team)s may do this.", team=work.manifest.team))
    return user


def require_participant(work: Casework) -> User:
    user = person(work.actor)
    if not takes_part(user, work.case):
        teams = sorted(visibility.seeing_teams(work.manifest))
        raise ForbiddenError(msg("Only the teams of this case may do this: %(teams)s.", teams=teams))
    return user


def require_owner(work: Casework) -> User:
    user = person(work.actor)
    if not owns(user, work.case):
        raise ForbiddenError(msg("Only the case's owner may do this. Ask for the case to be handed over."))
    return user


def mark_preparer(work: Casework, user: User) -> None:
    if user.pk not in work.case.preparers:
        work.case.preparers = [*work.case.preparers, user.pk]


def barred_from_accepting(case: Case) -> set[int]:
    """Those who have accepted, in person or by a stand-in, and, with separation of duties, the preparers."""
    if not case.submission:
        return set()
    separated = versions.activity(case.version_id).manifest.acceptance.separation
    return {
        *case.submission["accepted"],
        *filter(None, case.submission.get("accepted_for", ())),
        *(case.preparers if separated else ()),
    }


def could_take(user: User, card: Card) -> bool:
    """Whether the card could be this person's to answer in their own right, whoever holds it now."""
    if is_agent(user) or not user.is_active:
        return False
    if card.kind == Card.Kind.ACCEPTANCE:
        passed_over = (card.case.submission or {}).get("passed_over", ())
        return card.team in teams_of(user) and user.pk not in {*barred_from_accepting(card.case), *passed_over}
    return could_own(user, card.case) and (not is_confidential(card.case) or card.case.owner_id == user.pk)


def may_hand_over(user: User, card: Card) -> bool:
    """A card that left the queue for a stand-in is the team's to take back. A named step is nobody's to move.

    A confidential case's questions are its owner's, and move only with the case.
    """
    if not card.team or (card.kind != Card.Kind.ACCEPTANCE and is_confidential(card.case)):
        return False
    if can_answer(user, card) or (could_take(user, card) and card.addressee_id in (None, user.pk)):
        return True
    owns_it = card.case.owner_id == user.pk and card.kind != Card.Kind.ACCEPTANCE
    return owns_it or (is_lead(user) and takes_part(user, card.case))


def can_answer(user: User, card: Card) -> bool:
    """By what is stored, with no query. Answering checks a stand-in's or a named person's authority afresh."""
    if not (card.is_open and card.assignee_id in (None, user.pk)):
        return False
    if could_take(user, card):
        return True
    if card.assignee_id is None or is_agent(user) or not user.is_active:
        return False
    is_barred = card.kind == Card.Kind.ACCEPTANCE and user.pk in barred_from_accepting(card.case)
    return not is_barred and (not card.team or bool(card.diversion))
