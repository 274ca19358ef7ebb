"""Opening the case that a link asks for: its input, its files, its owner, and the bounds of a chain."""

import hashlib
import json
from collections import ChainMap
from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q

from approvals import feel
from approvals.accounts.roles import is_agent, teams_of
from approvals.activities import input_values, versions
from approvals.activities.manifest import DOCUMENTS, CaseSpec
from approvals.cases import documents, facts, links
from approvals.cases.casework import Casework
from approvals.models import Case, CaseLink, Document
from approvals.services import corrections, new_cases
from approvals.shapes import Values
from ledger.messages import msg
from ledger.refusals import RefusalError

DEEPEST = 10
MOST_IN_A_CHAIN = 100


class _Request(NamedTuple):
    activity: str
    title: str
    given: Values
    files: list[Document]

    @property
    def digest(self) -> str:
        handed = [self.activity, self.given, [each.sha256 for each in self.files]]
        return hashlib.sha256(json.dumps(handed, sort_keys=True).encode()).hexdigest()


def spec_of(work: Casework, link: CaseLink) -> CaseSpec:
    """A finished case cannot move. So after a failure it goes by the newest version, where an admin can mend it."""
    if link.failures and work.case.finished:
        newest = versions.activity(versions.latest(work.case.activity).pk).manifest.cases.get(link.name)
        if newest and _reads_only_known(work, newest):
            return newest
    if link.name not in work.manifest.cases:
        raise RefusalError(msg("The case's version no longer leads to this case."))
    return work.manifest.cases[link.name]


def open_for(work: Casework, link: CaseLink, by: User | None = None) -> None:
    """A person who asks for the case begins a new chain, so the bounds stop only what runs by itself."""
    spec = spec_of(work, link)
    if spec.corrects:
        link.child = corrections.open_correction(_owner(work, spec, by) or work.actor, _to_correct(work, spec))
        links.move(work, link, CaseLink.State.OPEN, by_harness=by is None)
        return
    request = _request(work, spec)
    link.request = request.digest
    if by is None and (earlier := _done_before(work, link)):
        link.child = earlier
        links.move(work, link, CaseLink.State.OPEN, msg("Nothing has changed, so the earlier case stands."))
        return
    link.root_id, link.depth = (work.case.pk, 1) if by else _place_in_chain(work.case)
    link.child = new_cases.open_case(
        work.actor,
        request.activity,
        title=request.title,
        given=request.given,
        files=documents.copies(request.files),
        led_from=new_cases.Origin(work.case, _owner(work, spec, by)),
    )
    links.move(work, link, CaseLink.State.OPEN, by_harness=by is None)


def _owner(work: Casework, spec: CaseSpec, by: User | None) -> User | None:
    team = versions.activity(versions.latest(spec.activity).pk).manifest.team
    people = (each for each in (by, work.case.owner) if each and each.is_active and not is_agent(each))
    return next((each for each in people if team in teams_of(each)), None)


def _to_correct(work: Casework, spec: CaseSpec) -> Case:
    number = str(work.facts.value(spec.corrects) or "")
    if case := Case.objects.filter(activity=spec.activity, number=number).first():
        return case
    raise RefusalError(msg("Case %(number)s released nothing, so there is nothing to correct.", number=number))


def _reads_only_known(work: Casework, spec: CaseSpec) -> bool:
    texts = [*(text for _place, text in spec.expressions()), spec.files or "null"]
    newest = facts.names(versions.activity(versions.latest(work.case.activity).pk).manifest)
    return all(name in work.facts for text in texts for name in feel.compile(text).names if name in newest)


def _request(work: Casework, spec: CaseSpec) -> _Request:
    schema = versions.activity(versions.latest(spec.activity).pk).bundle.input_schema
    given = input_values.as_input({name: work.facts.value(text) for name, text in spec.input.items()}, schema)
    title = feel.to_json(work.facts.value(spec.title)) if spec.title else work.case.title
    return _Request(spec.activity, str(title or ""), given, _files(work, spec.files) if spec.files else [])


def _files(work: Casework, expression: str) -> list[Document]:
    # A correction begins with no files, and stands for the whole line of cases that it corrects.
    line = Document.objects.filter(case__first_number=work.case.first_number, case__released=True)
    own = {str(each.pk): each for each in (*(line if work.case.corrects_id else ()), *work.documents)}
    listed = [{"id": id_, "name": each.name, "made_by_tool": each.made_by_tool} for id_, each in own.items()]
    scope: Mapping[str, Any] = ChainMap({DOCUMENTS: listed}, work.facts)  # type: ignore[arg-type]
    try:
        value = feel.compile(expression).evaluate(scope, now=work.now)
    except feel.FeelLimitError as limit:
        problem = msg("“%(expression)s” cannot be evaluated: %(cause)s", expression=expression, cause=limit)
        raise RefusalError(problem) from limit
    chosen = (each for each in (value if isinstance(value, list) else [value]) if each)
    # A record's file field holds the id, a slash and the name.
    ids = dict.fromkeys(str(each.get("id") if isinstance(each, dict) else each).partition("/")[0] for each in chosen)
    if unknown := [each for each in ids if each not in own]:
        raise RefusalError(msg("This case has no file “%(file)s”.", file=unknown[0]))
    return [own[each] for each in ids]


def _done_before(work: Casework, link: CaseLink) -> Case | None:
    """A step that is redone after an earlier one, or in a correction, must not do the same job a second time."""
    item = work.activity.plan.items.get(link.item)
    if item is None or item.repeats or link.instance in (work.case.rejection or {}).get("instances", ()):
        return None
    line = Q(parent=work.case) | Q(parent__first_number=work.case.first_number, parent__released=True)
    same = CaseLink.objects.filter(line, item=link.item, request=link.request).order_by("-made_at")
    standing = (each for each in same if each.child and (each.child.released or each.state == CaseLink.State.OPEN))
    return next((each.child for each in standing), None)


def _place_in_chain(parent: Case) -> tuple[UUID, int]:
    # A case that was split off stands where the one that it came with does.
    while parent.split_from:
        parent = parent.split_from
    above = CaseLink.objects.filter(child=parent).exclude(root=None).values_list("root", "depth").first()
    root, depth = above or (parent.pk, 0)
    if depth >= DEEPEST:
        problem = msg("%(count)s cases in a row have each opened the next, which may be a loop.", count=DEEPEST)
        raise RefusalError(problem)
    if CaseLink.objects.filter(root=root).count() >= MOST_IN_A_CHAIN:
        raise RefusalError(msg("One case has led to %(count)s others, which may be a loop.", count=MOST_IN_A_CHAIN))
    return root, depth + 1
