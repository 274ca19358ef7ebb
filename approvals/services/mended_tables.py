"""A new version frees the cases that were stuck on what their acceptance decision gave."""

import logging
from typing import Any

from approvals.accounts.roles import Harness
from approvals.cards.bodies import BASIS
from approvals.cases import acceptance_policy, card_store, status, submissions
from approvals.cases.casework import Casework
from approvals.cases.unit_of_work import changing
from approvals.models import Card, Case
from ledger.messages import Message, msg

logger = logging.getLogger(__name__)

_BLOCKS = (Case.Block.BREAKER, Case.Block.APPROVERS)


def free_cases(activity: str, **_: Any) -> None:
    blocked = Case.objects.filter(status=Case.Status.BLOCKED, block__in=_BLOCKS, version__name=activity)
    orders = Card.objects.filter(status=Card.Status.OPEN, kind=Card.Kind.EXECUTION, case__version__name=activity)
    for case_id in {*blocked.values_list("pk", flat=True), *(each.case_id for each in orders if _is_about_table(each))}:
        try:
            with changing(case_id, Harness()) as work:
                _free(work)
        except Exception:
            # One case must not keep the others stuck.
            logger.exception("Case %s could not go on under the mended table", case_id)


def _free(work: Casework) -> None:
    orders = [card for card in work.open_cards if _is_about_table(card)]
    if not ((orders or work.case.block in _BLOCKS) and acceptance_policy.is_mended(work)):
        return
    for card in orders:
        card_store.void(work, card, msg("The decision table has been corrected."))
    if work.case.submission:
        submissions.renew(work, dry_run=True)
    elif work.case.block in ("", *_BLOCKS):
        status.unblock(work)


def _is_about_table(card: Card) -> bool:
    """Whether this is the work order that a person got when the gate refused the decision's result."""
    values = (fact.value for fact in BASIS.validate_python(card.basis))
    return any(isinstance(value, Message) and value.id == acceptance_policy.NO_POLICY.id for value in values)
