"""Telling people by mail of their new and overdue cards, and of alerts. A case never waits for this."""

import logging
import smtplib
from datetime import datetime, timedelta
from email.utils import make_msgid
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext, ngettext

from approvals.accounts import names
from approvals.accounts.models import Profile
from approvals.accounts.names import name_of
from approvals.cases import access, inbox
from approvals.cases.roster import Roster
from approvals.integrations.mail import smtp_errors
from approvals.integrations.mail.models import Notice, Recipient
from approvals.models import Alert, Card, Case
from ledger.messages import render
from ledger.text import formats

logger = logging.getLogger(__name__)

# Most cards are answered by someone who has the case open, and need no mail.
GRACE = timedelta(minutes=5)
PAUSE = timedelta(minutes=15)
LISTED = 20
_LONGEST_RETRY_MINUTES = 60


def send_due() -> None:
    """One pass. Any number may run at once."""
    now = timezone.now()
    Notice.objects.exclude(card__status=Card.Status.OPEN).delete()
    resting = Recipient.objects.filter(due_at__gt=now).values("user")
    people = User.objects.filter(is_active=True).exclude(email="").exclude(profile__mail_notices=False)
    mended = Q(kind=Alert.Kind.STRANDED) & ~Q(case__block=Case.Block.APPROVERS)
    Alert.objects.filter(mended | Q(case__status=Case.Status.FINISHED) | ~Q(person__in=people)).delete()
    away = Roster().absences
    for user in people.exclude(pk__in=resting).select_related("profile").prefetch_related("groups"):
        if user.pk not in away:
            _queue(user, now)
        alerts = Alert.objects.filter(person=user).select_related("case").defer("case__plan")
        if (_unsent(user, now).exists() or alerts.exists()) and (recipient := _claim(user)):
            _deliver(recipient, user, list(_unsent(user, now)), list(alerts))


def _waiting(user: User, now: datetime) -> QuerySet[Card]:
    return inbox.addressed_to(user).filter(sent_at__lte=now - GRACE).exclude(snoozed_until__gt=now)


def _queue(user: User, now: datetime) -> None:
    waiting = _waiting(user, now).defer("body", "basis", "case__plan", "case__decisions")
    late = Q(case__due_on__lt=timezone.localdate(now)) | Q(due_at__lte=now)
    known = Notice.objects.filter(user=user, card=OuterRef("pk"))
    untold = {
        Notice.Kind.OVERDUE: waiting.filter(late, ~Exists(known.filter(kind=Notice.Kind.OVERDUE))),
        Notice.Kind.NEW: waiting.exclude(late).filter(~Exists(known)),
    }
    notices = [
        Notice(user=user, card=card, kind=kind)
        for kind, cards in untold.items()
        for card in cards
        if access.can_answer(user, card)
    ]
    Notice.objects.bulk_create(notices, ignore_conflicts=True)


def _unsent(user: User, now: datetime) -> QuerySet[Notice]:
    """Those that still hold: a card may have been answered, claimed or snoozed while the mail server was away."""
    notices = Notice.objects.filter(user=user, sent_at=None, card__in=_waiting(user, now).values("pk"))
    return (
        notices.select_related("card__case", "card__on_behalf_of")
        .defer("card__body", "card__case__plan")
        .order_by("card__sent_at")
    )


def _claim(user: User) -> Recipient | None:
    recipient, _ = Recipient.objects.get_or_create(user=user)
    now = timezone.now()
    return recipient if Recipient.objects.filter(pk=user.pk, due_at__lte=now).update(due_at=now + PAUSE) else None


def _deliver(recipient: Recipient, user: User, notices: list[Notice], alerts: list[Alert]) -> None:
    if not (notices or alerts):
        return
    row = Recipient.objects.filter(pk=user.pk)
    try:
        with Profile.of(user).reading():
            _letter(user, notices, alerts).send()
    except (OSError, ValueError, smtplib.SMTPException) as error:
        cause = render(smtp_errors.explained(error), gettext)
        logger.warning("The notice for %s was not sent: %s", user, cause)
        retry = timedelta(minutes=min(2**recipient.failures, _LONGEST_RETRY_MINUTES))
        row.update(failures=recipient.failures + 1, error=cause[:300], due_at=timezone.now() + retry)
        return
    with transaction.atomic():
        Notice.objects.filter(pk__in=[each.pk for each in notices]).update(sent_at=timezone.now())
        Alert.objects.filter(pk__in=[each.pk for each in alerts]).delete()
        row.update(failures=0, error="", sent_at=timezone.now())


def _letter(user: User, notices: list[Notice], alerts: list[Alert]) -> EmailMessage:
    late = {each.card_id for each in notices if each.kind == Notice.Kind.OVERDUE}
    cards = sorted({each.card: None for each in notices}, key=lambda card: card.pk not in late)
    counts = {"count": len(cards), "late": len(late)}
    subject = ngettext("%(count)s card waits for you", "%(count)s cards wait for you", len(cards))
    if late:
        subject = ngettext(
            "%(count)s card waits for you, %(late)s overdue",
            "%(count)s cards wait for you, %(late)s overdue",
            len(cards),
        )
    if not cards:
        counts["count"] = len({each.case_id for each in alerts})
        subject = ngettext(
            "%(count)s case needs your attention", "%(count)s cases need your attention", counts["count"]
        )
    profile = settings.BASE_URL + reverse("profile")
    context = {
        "name": names.greeted(user),
        "cards": [_listed(card, overdue=card.pk in late) for card in cards[:LISTED]],
        "alerts": [_told(each) for each in alerts[:LISTED]],
        "more": max(len(cards) - LISTED, 0) + max(len(alerts) - LISTED, 0),
        "inbox": f"{settings.BASE_URL}/",
        "profile": profile,
    }
    headers = {
        "Message-ID": make_msgid(domain=urlsplit(settings.BASE_URL).hostname),
        "Auto-Submitted": "auto-generated",
        "X-Auto-Response-Suppress": "All",
        "List-Unsubscribe": f"<{profile}>",
    }
    body = render_to_string("mail/notice.txt", context)
    return EmailMessage(formats.labelled("Countersign", subject % counts), body, to=[user.email], headers=headers)


def _listed(card: Card, *, overdue: bool) -> dict[str, object]:
    return {
        "case": card.case,
        "about": _line(card.case.party or card.case.title),
        "kind": card.get_kind_display(),
        "question": _line(formats.said(card.question)),
        "overdue": overdue,
        "figure": _line(formats.figure(card.case.figure)),
        "on_behalf_of": name_of(card.on_behalf_of) if card.on_behalf_of else "",
        "url": settings.BASE_URL + reverse("card", args=[card.pk]),
    }


def _told(alert: Alert) -> dict[str, object]:
    url = settings.BASE_URL + alert.case.get_absolute_url()
    return {"case": alert.case, "news": _line(formats.said(alert.news), 300), "url": url}


def _line(text: str, longest: int = 120) -> str:
    """A stranger's words get one short line, so that they cannot pass for the rest of the notice."""
    return Truncator(" ".join(text.split())).chars(longest)
