"""Keeping a case's terms up to date: when it opens, each time it comes to rest, and when they are marked stale."""

import hashlib
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from uuid import UUID

from django.db import connection, models, transaction
from django.db.models import QuerySet

from approvals.models import Case
from approvals.search import finder
from approvals.search.models import STALE, Indexed, Term
from ledger import dictionary
from ledger.db import bulk, stored
from ledger.db.statements import statement
from ledger.drafts import summaries
from ledger.models import Rename
from ledger.releases import trail
from ledger.text import terms

logger = logging.getLogger(__name__)

_LONGEST_TEXT = 300
_LONGEST_FREE_TEXT = 2000
# How long a pass of the sweep, or a rename, may go on starting another stale case.
_CATCH_UP_SECONDS = 2


def case_changed(case: Case, entries: Sequence[trail.Entry], **_: object) -> None:
    kinds = {entry.kind for entry in entries}
    if "opened" in kinds:
        _index(case, before=None)
    elif case.status != Case.Status.RUNNING and kinds & {"status", "card_sent"}:
        refresh(case)


def record_renamed(rename: Rename, **_: object) -> None:
    table = dictionary.table(rename.address)
    cases = finder.matching(Case.objects.all(), str(table.flat_key(rename.old)[-1]))
    for batch in stored.batches(cases.values_list("pk", flat=True)):
        Indexed.objects.filter(case__in=batch).update(digest=STALE)
    catch_up()


def catch_up(**_: object) -> None:
    """Index stale cases for a short while, the newest first. The next pass goes on."""
    stop_at = time.monotonic() + _CATCH_UP_SECONDS
    stale = Indexed.objects.filter(digest=STALE).order_by("-case__opened_at").values_list("case", flat=True)
    for case_id in stale[: stored.BATCH]:
        try:
            rebuild(case_id)
        except Exception:
            # It keeps the terms that it has, and must not hold up the older cases.
            logger.exception("Case %s could not be indexed", case_id)
            Indexed.objects.filter(case=case_id).update(digest="failed")
        if time.monotonic() > stop_at:
            return


@transaction.atomic
def rebuild(case_id: UUID) -> None:
    case = Case.objects.select_for_update(no_key=True).select_related("draft").get(pk=case_id)
    Indexed.objects.filter(case=case).update(digest=STALE)
    refresh(case)


def refresh(case: Case) -> None:
    """The caller holds the case's lock."""
    _index(case, before=next(iter(_digest(case.pk)), None))


def _index(case: Case, *, before: str | None) -> None:
    """`before` is the digest of the terms that the case has, if it has any."""
    own = list(_own_texts(case))
    digest = hashlib.sha256(repr([own, sorted(case.draft.revisions.items())]).encode()).hexdigest()
    if digest == before:
        return
    names, free = _drafted_texts(case)
    texts = {*own, *names, *_later_names(case, names)}
    wanted = {term for text in texts for term in terms.stored(text[:_LONGEST_TEXT])}
    wanted.update(terms.of_codes(text[:_LONGEST_FREE_TEXT] for text in free))
    rows = _terms(case.pk) if before is not None else ()
    present = {bytes(text): pk for text, pk in rows}
    for batch in stored.batches(pk for text, pk in present.items() if text not in wanted):
        Term.objects.filter(pk__in=batch).delete()
    case_id = Case._meta.pk.get_db_prep_value(case.pk, connection)
    bulk.insert(Term, ["case", "text"], ((case_id, text) for text in sorted(wanted - present.keys())))
    bulk.insert(Indexed, ["case", "digest"], [(case_id, digest)], unique=["case"], update=["digest"])


@statement
def _digest(case_id: UUID) -> QuerySet[Indexed, str]:
    return Indexed.objects.filter(case=case_id).values_list("digest", flat=True)


@statement
def _terms(case_id: UUID) -> QuerySet[Term, tuple[bytes | memoryview, int]]:
    return Term.objects.filter(case=case_id).values_list("text", "pk")


def _own_texts(case: Case) -> Iterator[str]:
    prefix, _, serial = case.number.partition("-")
    yield from (case.number, f"{prefix}-{serial.lstrip('0')}", case.title, case.party, case.reference, case.figure)
    yield from sorted(each for each in case.input.values() if isinstance(each, str) and len(each) <= _LONGEST_TEXT)


def _drafted_texts(case: Case) -> tuple[set[str], set[str]]:
    """The names, and the free text. A draft keeps its rows when it is released, so this covers what was released."""
    names: set[str] = set()
    free: set[str] = set()
    for table in filter(None, map(dictionary.find, case.draft.revisions)):
        findable = _findable(table)
        if findable or table.codes:
            for batch in summaries.proposals(case.draft, table.address):
                names.update(_strings(row.values.get(name) for row in batch for name in findable))
                free.update(_strings(row.values.get(name) for row in batch for name in table.codes))
    return names, free


def _strings(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            yield from _strings(value.values() if isinstance(value, dict) else value)


def _later_names(case: Case, names: set[str]) -> Iterator[str]:
    """A finished case keeps the keys that it was accepted with, and is found by those that took their place too."""
    present = set(names)
    renames = Rename.objects.filter(at__gte=case.opened_at).order_by("pk").values_list("old", "new")
    for old, new in renames if names else ():
        before, after = set(_strings([old])), set(_strings([new]))
        if before <= present:
            present = (present - before) | after
            yield from after


def _findable(table: dictionary.Table) -> list[str]:
    """The search fields that are names, codes or a subject. Prose and line numbers would match nearly every case."""
    return [
        each.name
        for each in table.search_columns
        if isinstance(each.field, models.CharField) or each.referenced or each.name == "subject"
    ]
