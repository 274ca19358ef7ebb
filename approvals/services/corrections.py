"""Correcting what a case released: a linked case, which passes the same gate."""

from collections.abc import Iterable

from django.db import transaction

from approvals.accounts.roles import Actor
from approvals.activities import versions
from approvals.cases import access, rows, tallies
from approvals.cases.casework import Casework
from approvals.cases.unit_of_work import changing
from approvals.models import Case
from approvals.services import new_cases
from ledger import dictionary, drafts
from ledger.db import filters, stored
from ledger.messages import Message, msg
from ledger.refusals import ForbiddenError, RefusalError
from ledger.releases import renames

_COPY = drafts.Author("tool", "correction")


@transaction.atomic
def open_correction(actor: Actor, original: Case) -> Case:
    """The draft starts as the original's rows stand now. Immutable rows are for the activity to reverse.

    Corrections form one line: this corrects the newest that was released, or gives the one that is still open.
    """
    if not original.released:
        raise RefusalError(msg("Case %(number)s released nothing, so there is nothing to correct.", number=original))
    # Everyone locks the first of the line, so two people cannot each open a correction.
    Case.objects.select_for_update(no_key=True).only("pk").get(number=original.first_number)
    original = newest(original)
    if access.is_confidential(original) and not access.works_on(access.person(actor), original):
        raise ForbiddenError(msg("This case is confidential, so only its owner may correct it."))
    if not original.released:
        new_cases.require_opener(actor, versions.activity(original.version_id))
        return original
    if reason := barred(actor, original):
        raise RefusalError(reason)
    case = new_cases.open_case(actor, original.activity, title=original.title, given=original.input, corrects=original)
    with changing(case.pk, actor) as work:
        for address in drafts.counts(original.draft):
            if address in work.manifest.tables and not dictionary.table(address).immutable:
                _copy(work, original, dictionary.table(address))
    return work.case


def barred(actor: Actor, case: Case) -> Message | None:
    """Why the activity allows no further correction of this case just now."""
    work = Casework(newest(case), actor)
    bars = work.manifest.no_correction.values() if work.case.released else ()
    return next((Message(id=each.label) for each in bars if work.facts.holds(each.when)), None)


def newest(case: Case) -> Case:
    """The last of its line that is released or still open."""
    while later := case.corrections.exclude(status=Case.Status.FINISHED, released=False).first():
        case = later
    return case


def _copy(work: Casework, original: Case, table: dictionary.Table) -> None:
    left_out = rows.spec(work, table.address).fixed.union(table.key)
    copies = [
        drafts.Row(
            {name: row.values[name] for name in table.key},
            {name: value for name, value in row.values.items() if name not in left_out},
        )
        for row in sorted(_released(work, original, table), key=lambda row: row.pk)
    ]
    written = rows.write(work, table.address, copies, _COPY)
    if tallies.is_counted(work, table.address):
        last = original.tallies.filter(address=table.address).values_list("last_number", flat=True).first()
        tallies.count(work, table.address, written.created, last_number=last or 0)


def _released(work: Casework, original: Case, table: dictionary.Table) -> Iterable[stored.Released]:
    """Rows whose key is bound to the case are all its own, also one that an admin added or a draft left out."""
    drafted = renames.present_keys(table, drafts.keys(original.draft, table.address), original.draft.release.at)
    own = {name: drafted[0][name] for name in table.key if name in rows.spec(work, table.address).bound}
    if not (own and tallies.is_counted(work, table.address)):
        return stored.released(table, drafted).values()
    return stored.read(table, table.released.filter(*(each.sql for each in filters.conditions(table, own, ""))))
