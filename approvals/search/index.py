"""Keeping a case's terms up to date: when it opens, and each time it comes to rest."""

import hashlib
from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db import connection, models
from django.db.models import QuerySet

from approvals.models import Case
from approvals.search import terms
from approvals.search.models import Indexed, Term
from ledger import bulk, dictionary, stored, trail
from ledger.statements import statement

_LONGEST_TEXT = 300


def case_changed(case: Case, entries: Sequence[trail.Entry], **_: object) -> None:
    kinds = {entry.kind for entry in entries}
    if "opened" in kinds or (case.status != Case.Status.RUNNING and kinds & {"status", "card_sent"}):
        refresh(case)


def refresh(case: Case) -> None:
    """The caller holds the case's lock."""
    own = list(_own_texts(case))
    digest = hashlib.sha256(repr([own, sorted(case.draft.revisions.items())]).encode()).hexdigest()
    before = next(iter(_digest(case.pk)), None)
    if digest == before:
        return
    wanted = {term for text in {*own, *_drafted_texts(case)} for term in terms.stored(text[:_LONGEST_TEXT])}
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


def _drafted_texts(case: Case) -> Iterator[str]:
    """A draft keeps its rows when it is released, so this covers what the case released too."""
    for table in dictionary.tables():
        if table.address in case.draft.revisions and (names := _findable(table)):
            for batch in stored.proposals(case.draft, table.address):
                yield from (value for row in batch for name in names if isinstance(value := row.values.get(name), str))


def _findable(table: dictionary.Table) -> list[str]:
    """The search fields that are names and codes. Prose and line numbers would match nearly every case."""
    return [each.name for each in table.search_columns if isinstance(each.field, models.CharField) or each.referenced]
