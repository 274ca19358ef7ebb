"""Submitted cases follow changes of staff: one that lacked approvers resumes, and a leaver's card moves on."""

from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from approvals.accounts.roles import Harness
from approvals.cases.changes import changing
from approvals.models import Card, Case


def membership_changed(action: str, instance: Any, pk_set: set[int] | None, **_: Any) -> None:
    if action.startswith("post_"):
        people = {instance.pk} if isinstance(instance, User) else pk_set or set()
        transaction.on_commit(partial(_review, people), robust=True)


def user_saved(instance: User, created: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    if not created and (update_fields is None or "is_active" in update_fields):
        transaction.on_commit(partial(_review, {instance.pk}), robust=True)


def _review(people: set[int]) -> None:
    theirs = Card.objects.filter(status=Card.Status.OPEN, kind=Card.Kind.ACCEPTANCE, assignee__in=people)
    short = Q(status=Case.Status.BLOCKED, block=Case.Block.APPROVERS)
    for case_id in Case.objects.filter(short | Q(pk__in=theirs.values("case"))).values_list("pk", flat=True):
        # Settling is the review.
        with changing(case_id, Harness()):
            pass
