"""A case of an unpublished design, played from its start in one transaction that is rolled back.

Each page of a trial plays it again, so no transaction is open while a person thinks. What follows a commit never
happens, which keeps back mail, webhooks and the workers' messages.
"""

import posixpath
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from django.contrib.auth.models import Group, User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from agents.authoring.designer.sources import Sources
from agents.authoring.designer.trial.moves import Move, Script
from agents.authoring.designer.trial.rehearsal import Rehearsal
from agents.worker import assignment, loop
from approvals.accounts import second_factor
from approvals.accounts.roles import Harness
from approvals.activities import versions
from approvals.activities.activity import Activity
from approvals.cases import access, events, pages
from approvals.cases.unit_of_work import changing
from approvals.models import ActivityBudget, ActivityVersion, Card, Case, Document, Position
from approvals.services import linked_cases, new_cases
from approvals.storage import stored_files
from approvals.web.case import card_views
from approvals.web.case.responses import Reading, Refused
from approvals.web.case_list.input_form import NewCaseForm
from ledger import locks
from ledger.documents import Page
from ledger.records import types
from ledger.refusals import RefusalError

SECONDS = 20
_MOST_CASES = 5
# Far above any real version's. Processes remember a version by its id, and a database gives a rolled-back id again.
_FIRST_ID = 2**52


@dataclass
class Stage:
    """The trial as far as it got. `taken` are the moves that had their effect, and the next one may be `refused`."""

    activity: Activity
    preparer: User
    form: NewCaseForm
    people: list[User] = field(default_factory=list)
    case_ids: list[UUID] = field(default_factory=list)
    taken: list[Move] = field(default_factory=list)
    refused: tuple[str, Refused] | None = None

    def cases(self) -> list[Case]:
        return [Case.objects.select_related("draft", "owner").get(pk=each) for each in self.case_ids]

    def cards(self) -> dict[str, tuple[Reading, Card]]:
        """The open cards, each as someone who may answer it sees it."""
        found = {}
        for at, case in enumerate(self.cases()):
            for card in case.cards.filter(status=Card.Status.OPEN).select_related("assignee"):
                card.case = case
                people = [card.assignee] if card.assignee else self.people
                person = next((each for each in people if access.can_answer(each, card)), self.preparer)
                found[f"{at} {card.kind} {card.item} {card.topic}"] = Reading(case, person, 0), card
        return found


@contextmanager
def played(sources: Sources, checked: Activity, script: Script, read: dict[str, list[Page]]) -> Iterator[Stage]:
    """Look at the stage within the block. `read` has the pages of the script's files, by their SHA-256."""
    version_id = _FIRST_ID + secrets.randbelow(_FIRST_ID)
    try:
        with stored_files.without_orphans(), second_factor.waived(), transaction.atomic():
            # Another trial, or publishing, would take the same version number and stand-ins.
            versions.lock()
            with locks.rehearsal():
                stage = _set(sources, checked, version_id)
                for sha256, own in read.items():
                    pages.store(sha256, own)
                _play(stage, script)
                yield stage
                _remove_files(stage)
    finally:
        assignment.known_versions.pop(version_id, None)


def _remove_files(stage: Stage) -> None:
    """`without_orphans` would remove the files too, but leave a folder for every replay."""
    names = list(Document.objects.filter(case__in=stage.case_ids).values_list("file", flat=True))
    for name in (*names, *set(map(posixpath.dirname, names))):
        default_storage.delete(name)


def _set(sources: Sources, checked: Activity, version_id: int) -> Stage:
    manifest = checked.manifest
    types.save(sources.definitions, Harness.username, manifest.name)
    last = ActivityVersion.objects.filter(name=manifest.name).aggregate(last=Max("number"))["last"] or 0
    version = ActivityVersion.objects.create(
        pk=version_id, name=manifest.name, number=last + 1, bundle=checked.bundle.stored()
    )
    versions.set_teams(version, manifest)
    manifests = [versions.activity(each.pk).manifest for each in versions.current()]
    for each in manifests:
        # A model would be paid again for every page, answer differently each time, and think inside the transaction.
        ActivityBudget.objects.update_or_create(activity=each.name, defaults={"model_calls": 0})
    preparer = _stand_in("trial.preparer", {each.team for each in manifests})
    seats = manifest.acceptance.people + sum(step.people for step in manifest.acceptance.steps)
    teams = {team for each in manifests for team in each.acceptance.all_teams}
    approvers = [_stand_in(f"trial.approver{number}", teams) for number in range(1, min(seats + 2, 30))]
    Position.objects.update_or_create(person=preparer, defaults={"manager": _stand_in("trial.manager", set())})
    activity = versions.activity(version_id)
    return Stage(activity, preparer, NewCaseForm(activity), people=[preparer, *approvers])


def _stand_in(name: str, teams: set[str]) -> User:
    user, _is_new = User.objects.get_or_create(username=name)
    user.groups.set(Group.objects.filter(name__in=teams))
    return user


def _play(stage: Stage, script: Script) -> None:
    worker = Rehearsal(SECONDS)
    for move in script.moves:
        is_taken = (
            _open(stage, move) if not stage.case_ids else _wait(stage) if move.kind == "wait" else _answer(stage, move)
        )
        if not is_taken:
            return
        stage.taken.append(move)
        _run(stage, worker)


def _open(stage: Stage, move: Move) -> bool:
    stage.form = form = NewCaseForm(stage.activity, move.posted(), move.files())
    if form.is_valid():
        try:
            name, title = stage.activity.manifest.name, form.cleaned_data["title"]
            files = [*form.uploads, *form.field_uploads]
            stage.case_ids.append(
                new_cases.open_case(stage.preparer, name, title=title, given=form.given, files=files).pk
            )
        except RefusalError as refusal:
            form.refuse(refusal)
    return bool(stage.case_ids)


def _answer(stage: Stage, move: Move) -> bool:
    if (found := stage.cards().get(move.card)) is None:
        return False
    (work, card), posted = found, move.posted()
    # It differs in every replay, as the case's id does.
    posted["digest"] = getattr(card.content, "digest", "")
    try:
        card_views.send(work, card, posted, move.files())
    except RefusalError as refusal:
        stage.refused = move.card, Refused(posted, refusal)
    return stage.refused is None


def _wait(stage: Stage) -> bool:
    for case in stage.cases():
        if case.waits.update(due_at=timezone.now()):
            with changing(case.pk, Harness()) as work:
                events.fire_due(work)
    return True


def _run(stage: Stage, worker: Rehearsal) -> None:
    """Do what workers, and whatever follows a commit, would do."""
    while True:
        for case_id in stage.case_ids:
            linked_cases.attend(case_id)
        children = Case.objects.filter(led_from__in=stage.case_ids).exclude(pk__in=stage.case_ids).order_by("opened_at")
        stage.case_ids += children.values_list("pk", flat=True)[: _MOST_CASES - len(stage.case_ids)]
        if not (running := [case for case in stage.cases() if case.status == Case.Status.RUNNING]):
            return
        for case in running:
            loop.work_through(worker, str(case.pk))
