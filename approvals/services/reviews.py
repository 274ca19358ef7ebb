"""Running the rechecks of waiting cases, after a related case or the ledger has changed."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from approvals.accounts.roles import Harness
from approvals.activities import versions
from approvals.activities.manifest import Manifest
from approvals.cases import rechecks, subjects, submissions
from approvals.cases.casework import Casework
from approvals.cases.unit_of_work import changing
from approvals.models import Card, Case
from ledger.locks import BusyError
from ledger.messages import msg
from ledger.models import Release, TrailEntry
from ledger.refusals import RefusalError
from ledger.releases import trail

logger = logging.getLogger(__name__)

# The sweep takes the rest, and a card is checked again in any case when it is answered.
_MOST_AT_ONCE = 25
_NEWS = {"card_sent", "card_answered", "edited"}


def case_changed(case: Case, entries: list[trail.Entry], **_: Any) -> None:
    is_news = case.finished or any(entry.kind in _NEWS for entry in entries)
    if is_news and "subjects" in versions.activity(case.version_id).manifest.summary:
        transaction.on_commit(partial(_review_related, case), robust=True)


def sweep(**_: Any) -> None:
    waiting = Case.objects.filter(status__in=[Case.Status.AWAITING, Case.Status.SUBMITTED, Case.Status.BLOCKED])
    in_use = waiting.order_by().values_list("version", flat=True).distinct()
    if not (checking := [each for each in in_use if _reads_ledger(versions.activity(each).manifest)]):
        return
    behind = Q(rechecked_at=None) | Q(rechecked_at__lt=_last_change())
    due = waiting.filter(behind, version__in=checking).order_by(F("rechecked_at").asc(nulls_first=True))
    review(list(due.values_list("pk", flat=True)[:_MOST_AT_ONCE]))


def review(case_ids: Iterable[UUID]) -> None:
    for case_id in case_ids:
        try:
            # Settling, which follows each change, makes the rechecks.
            with changing(case_id, Harness()) as work:
                work.case.rechecked_at = work.now
        except Exception:
            # One case must not leave the others with stale cards.
            logger.exception("Case %s could not be checked again", case_id)


def catch_up(seen: Casework) -> bool:
    """Before someone reads an acceptance card, renew it if answering it would only do that. Says whether it tried."""
    case, manifest = seen.case, seen.manifest
    card = next((each for each in seen.open_cards if each.kind == Card.Kind.ACCEPTANCE), None)
    if not (card and (manifest.lookups or manifest.queries)) or card.sent_at > _last_change():
        return False
    # Most cards still hold, and showing those takes no lock.
    if not (any(seen.facts.holds(each.when) for each in manifest.rechecks.values()) or submissions.unseen_flags(seen)):
        return False
    # What is refused or held up here is met again when the card is answered.
    with suppress(BusyError), changing(case.pk, Harness()) as work, suppress(RefusalError), work.attempt():
        is_waiting = work.case.submission and not work.case.finished
        if is_waiting and not rechecks.redo_stale(work) and submissions.unseen_flags(work):
            submissions.renew(work, dry_run=False, why=msg("Something has come in since this was shown."))
    return True


def _last_change() -> datetime:
    """Admin changes, upserts and the closing of periods are on the ledger's chain."""
    moments = [
        *Release.objects.order_by("-pk").values_list("at", flat=True)[:1],
        *TrailEntry.objects.filter(chain=trail.LEDGER_CHAIN).order_by("-seq").values_list("at", flat=True)[:1],
    ]
    return max(moments, default=timezone.now())


def _reads_ledger(manifest: Manifest) -> bool:
    return bool(manifest.rechecks or manifest.acceptance.roles)


def _review_related(case: Case) -> None:
    waiting = list(subjects.related(case).exclude(status=Case.Status.RUNNING).values_list("pk", flat=True))
    review(waiting[:_MOST_AT_ONCE])
    if rest := waiting[_MOST_AT_ONCE:]:
        Case.objects.filter(pk__in=rest).exclude(rechecked_at=None).update(rechecked_at=None)
