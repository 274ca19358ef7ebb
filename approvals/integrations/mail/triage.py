"""What people do with mail that found no case. A mailbox belongs to its activity's `triage_teams`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from approvals.accounts.roles import Actor, is_agent, is_auditor, teams_of
from approvals.activities import visibility
from approvals.activities.manifest import Manifest
from approvals.cases import access
from approvals.integrations.mail import case_delivery, parser
from approvals.integrations.mail.models import Mail, Mailbox
from approvals.models import Case
from ledger.messages import msg
from ledger.refusals import ForbiddenError, RefusalError, StaleError
from ledger.releases import trail


def activities_of(user: User) -> list[Manifest]:
    """Those whose mail this person looks after."""
    manifests = (each.manifest for each in access.activities(user))
    return [] if is_agent(user) else [each for each in manifests if visibility.triage_teams(each) & teams_of(user)]


def mailboxes_of(user: User) -> QuerySet[Mailbox]:
    if not is_agent(user) and (user.is_superuser or is_auditor(user)):
        return Mailbox.objects.all()
    return Mailbox.objects.filter(activity__in=[each.name for each in activities_of(user)])


def has_mailbox(user: User) -> bool:
    return mailboxes_of(user).exists()


def visible(user: User) -> QuerySet[Mail]:
    return Mail.objects.filter(mailbox__in=mailboxes_of(user))


def waiting_for(user: User) -> QuerySet[Mail]:
    return visible(user).filter(status=Mail.Status.WAITING)


def may_handle(user: User, mail: Mail) -> bool:
    return user.is_superuser or any(each.name == mail.mailbox.activity for each in activities_of(user))


def open_case(mail: Mail, actor: Actor, activity: str = "") -> Mail:
    """The case is the actor's own, unless it is confidential, and by default of the mailbox's activity."""
    with _handling(mail, actor) as held:
        case_delivery.open_case(held, _original(held), activity or held.mailbox.activity, actor)
    return held


def attach(mail: Mail, actor: Actor, case: Case) -> Mail:
    """The case hears of it as of any reply, and later replies in its thread follow by themselves."""
    with _handling(mail, actor) as held:
        case_delivery.join(held, parser.read(_original(held)), case, actor)
    return held


def dismiss(mail: Mail, actor: Actor) -> Mail:
    """The mail is kept, and can still be given to a case."""
    with _handling(mail, actor) as held:
        if held.status == Mail.Status.WAITING:
            case_delivery.settle(held, Mail.Status.DISMISSED, actor)
            about = {"mail": held.pk, "mailbox": held.mailbox.name, "from": held.sender, "subject": held.subject}
            trail.append(trail.LEDGER_CHAIN, [trail.Entry("mail_dismissed", actor.username, about)])
    return held


@contextmanager
def _handling(mail: Mail, actor: Actor) -> Iterator[Mail]:
    if not may_handle(access.person(actor), mail):
        raise ForbiddenError(msg("Only the team of mailbox %(mailbox)s may do this.", mailbox=mail.mailbox))
    with transaction.atomic():
        if not (held := Mail.objects.select_for_update().filter(pk=mail.pk).first()):
            raise StaleError(msg("This mail has been fetched meanwhile. Look for it in the list."))
        if held.is_placed:
            raise StaleError(
                msg("%(who)s has already given this mail to case %(number)s.", who=held.handled_by, number=held.case)
            )
        yield held
        held.save()


def _original(mail: Mail) -> bytes:
    if mail.reason == Mail.Reason.UNFETCHED:
        raise RefusalError(
            msg("This mail could not be fetched. Save what is needed from a mail program, and upload that."),
            code="mail_unfetched",
        )
    if not mail.file:
        raise RefusalError(
            msg("This mail was too large to fetch. Save what is needed from a mail program, and upload that."),
            code="too_large",
        )
    with mail.file.open("rb") as file:
        return bytes(file.read())
