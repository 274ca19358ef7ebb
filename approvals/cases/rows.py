"""A case's writes to its draft, under the manifest: declared addresses only, with fixed fields filled in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from approvals import feel
from approvals.activities.activity import Activity
from approvals.activities.manifest import TableSpec
from approvals.cases import plan, record_cells, tallies
from approvals.cases.casework import HARNESS, Casework
from approvals.cases.trail_entries import CellEdit, Edited
from approvals.shapes import Values
from ledger import dictionary, drafts, provenance
from ledger.db import stored
from ledger.messages import msg
from ledger.refusals import RefusalError
from ledger.releases import renames

FOREIGN_FIELD = "OUTPUT_FOREIGN_FIELD"


def spec(work: Casework, address: str) -> TableSpec:
    tables = work.manifest.tables
    if address not in tables:
        raise RefusalError(
            msg("This activity may not write to %(address)s. It may write to: %(all)s.", address=address, all=[*tables])
        )
    return tables[address]


def require_unfixed(work: Casework, address: str, fields: Iterable[str]) -> None:
    if foreign := sorted(spec(work, address).fixed.intersection(fields)):
        raise RefusalError(
            msg("The server fills in %(fields)s of %(address)s. Leave that out.", fields=foreign, address=address),
            code=FOREIGN_FIELD,
        )


def keys(work: Casework, address: str, given: Iterable[Mapping[str, object]]) -> list[Values]:
    """Whole keys, with the fields that are bound to the case filled in."""
    table = dictionary.table(address)
    fixed = _fixed(work, address, table.key)
    defaults = {name: feel.to_json(work.facts.value(each)) for name, each in spec(work, address).default_key.items()}
    whole = []
    for key in given:
        require_unfixed(work, address, (name for name, value in fixed.items() if key.get(name, value) != value))
        whole.append(table.clean_key({**defaults, **key, **fixed}))
    return whole


def write(
    work: Casework,
    address: str,
    rows: Sequence[drafts.Row],
    author: drafts.Author,
    *,
    keep_personal: bool = False,
    confirmed: bool = False,
) -> drafts.Written:
    table, own = dictionary.table(address), spec(work, address)
    require_unfixed(work, address, {name for row in rows for name in row.patch})
    if author.kind == "person" or confirmed:
        _require_typeable(table, own, rows)
    fixed = _fixed(work, address, own.fixed.difference(table.key))
    bound = drafts.Bound(fixed, _BOUND) if fixed else None
    rows = renames.with_present_references(work.case.draft, table, rows)
    rows = [
        replace(row, key=key) for row, key in zip(rows, keys(work, address, (row.key for row in rows)), strict=True)
    ]
    if author.kind != "person" and (gone := tallies.withdrawn(work, address)):
        rows = _without_withdrawn(table, rows, gone, quietly=keep_personal)
    if table.is_defined:
        rows = [record_cells.with_own_files(work, table, row) for row in rows]
        if author.kind == "person":
            record_cells.require_pickable(work, table, rows)
        if bound and rows:
            bound = bound._replace(
                cells=dict(record_cells.with_own_files(work, table, drafts.Row(rows[0].key, fixed)).patch)
            )
    draft, reviewing = work.case.draft, review(work, address)
    revision = draft.revisions.get(address)
    written = drafts.write(
        draft, address, rows, author, review=reviewing, keep_personal=keep_personal, confirmed=confirmed, bound=bound
    )
    if draft.revisions.get(address) != revision:
        work.facts.draft_changed(address)
        if author.kind == "person" or confirmed:
            _record_edit(work, address, written, confirmed)
        plan.file_event(work, address, "update" if revision else "create")
    return written


def drop(work: Casework, address: str, given: Iterable[Values], author: drafts.Author, reason: str) -> drafts.Dropped:
    spec(work, address)
    dropped = drafts.drop(work.case.draft, address, keys(work, address, given), author)
    work.facts.draft_changed(address)
    if author.kind == "person" and dropped.dropped:
        tallies.adjust(work, address, withdrawn=dropped.dropped)
        work.record(
            Edited(address=address, withdrawn=dropped.dropped, withdrawn_authors=dropped.authors, reason=reason)
        )
    return dropped


def withdraw_all(work: Casework, address: str, reason: str) -> None:
    """Empty a table of the draft, people's rows included, because what they were entered for no longer holds."""
    if address in work.facts.counts:
        drop(work, address, drafts.keys(work.case.draft, address), as_person(work), reason)


def withdraw(
    work: Casework, address: str, given: Iterable[Values], reason: str, *, proposer: drafts.Author | None = None
) -> None:
    """A person takes rows out. Where the manifest keeps them they retire, so that no later reading brings them back."""
    if is_worked_out(work, address):
        problem = msg(
            "%(fields)s is worked out from other values. Change those instead.",
            fields=[dictionary.table(address).label],
        )
        raise RefusalError(problem, code="invalid")
    if not (spec(work, address).keep_withdrawn or _are_released_parts(work, address)):
        drop(work, address, given, as_person(work), reason)
        return
    draft, table = work.case.draft, dictionary.table(address)
    found = stored.drafted(draft, address, map(table.key_text, keys(work, address, given)))
    if going := [row.key for row in found.values() if not row.retired]:
        retired = [drafts.Row(key, {"active": False}) for key in going]
        author = proposer or as_person(work)
        drafts.write(draft, address, retired, author, review=review(work, address), confirmed=True)
        work.facts.draft_changed(address)
        authors = [provenance.main_kind(row.origins) for row in found.values() if not row.retired]
        work.record(Edited(address=address, withdrawn=going, withdrawn_authors=authors, reason=reason))
        plan.file_event(work, address, "update")


def is_worked_out(work: Casework, address: str) -> bool:
    """Whether a table only records what code found. A person could not put such a row back, and so withdraws none."""
    own, table = spec(work, address), dictionary.table(address)
    typed = table.columns.keys() - {*table.key, *own.fixed, *own.computed}
    return own.incidental and bool(own.computed) and not typed


def rebind(work: Casework) -> None:
    """Bring the bound fields of every drafted row up to date, as the facts may have moved since it was written."""
    for address, own in work.manifest.tables.items():
        moving = set(own.bound).difference(dictionary.table(address).key)
        if moving and address in work.facts.counts:
            fixed = _fixed(work, address, moving)
            table, drafted = dictionary.table(address), drafts.keys(work.case.draft, address)
            rows = [record_cells.with_own_files(work, table, drafts.Row(key, fixed)) for key in drafted]
            drafts.write(work.case.draft, address, rows, _BOUND, review=review(work, address))
            work.facts.draft_changed(address)


def adapt(work: Casework, address: str, old: Activity) -> None:
    """The case has left this version. Give a table's rows the new one's constants, and find their gaps by its rules."""
    table, was, own = dictionary.table(address), old.manifest.tables[address], spec(work, address)
    if was == own and not (own.gaps and old.bundle.ending(".dmn") != work.activity.bundle.ending(".dmn")):
        return
    drafted, wanted = drafts.keys(work.case.draft, address), _fixed(work, address, table.key)
    rekeyed = [
        name
        for name in wanted
        if (was.bound.get(name), was.constant.get(name)) != (own.bound.get(name), own.constant.get(name))
    ]
    if any(key[name] != wanted[name] for key in drafted for name in rekeyed):
        raise RefusalError(msg("The new version gives the rows of “%(table)s” other keys.", table=table.label))
    changed = _fixed(
        work,
        address,
        (name for name in own.constant.keys() - set(table.key) if was.constant.get(name) != own.constant[name]),
    )
    reviewing = review(work, address) or (lambda _values: ([], False))
    drafts.write(work.case.draft, address, [drafts.Row(key, changed) for key in drafted], _BOUND, review=reviewing)
    work.facts.draft_changed(address)


def as_person(work: Casework) -> drafts.Author:
    return drafts.Author("person", work.actor.username)


def labels(address: str, row_keys: Sequence[Values], most: int = 20) -> list[str]:
    """Rows as a message names them."""
    table = dictionary.table(address)
    return [*map(table.key_label, row_keys[:most]), *(["…"] if len(row_keys) > most else [])]


_BOUND = drafts.Author("tool", HARNESS)


def _fixed(work: Casework, address: str, fields: Iterable[str]) -> Values:
    own, table = spec(work, address), dictionary.table(address)
    fields = set(fields) - table.retired
    values = {name: own.constant[name] for name in fields if name in own.constant}
    values |= {name: feel.to_json(work.facts.value(own.bound[name])) for name in fields if name in own.bound}
    return {name: table.columns[name].clean(value) for name, value in values.items() if value is not None}


def _are_released_parts(work: Casework, address: str) -> bool:
    """Whether this corrects a record's child rows. Dropped from the draft, one would stay on file as it is."""
    return bool(work.case.corrects_id) and dictionary.table(address).parent is not None


def _require_typeable(table: dictionary.Table, own: TableSpec, rows: Sequence[drafts.Row]) -> None:
    if computed := [name for name in own.computed if any(name in row.patch for row in rows)]:
        labels = [table.columns[name].label for name in computed]
        problem = msg("%(fields)s is worked out from other values. Change those instead.", fields=labels)
        raise RefusalError(problem, code="invalid", fields=dict.fromkeys(computed, problem))


def _without_withdrawn(
    table: dictionary.Table, rows: Sequence[drafts.Row], gone: set[str], *, quietly: bool
) -> list[drafts.Row]:
    back = [dict(row.key) for row in rows if table.key_text(row.key) in gone]
    if back and not quietly:
        raise RefusalError(
            msg("A person withdrew %(rows)s, and only a person can put that back.", rows=labels(table.address, back))
        )
    return [row for row in rows if table.key_text(row.key) not in gone]


def review(work: Casework, address: str) -> drafts.Review | None:
    """What finds a row's gaps, and whether it is doubtful."""
    own, table = spec(work, address), dictionary.table(address)
    if not (own.gaps or own.doubtful):
        return None
    doubt = feel.compile(own.doubtful or "false")

    def of_row(values: Values) -> tuple[list[str], bool]:
        row = drafts.typed(table, values)
        found = work.activity.decide(own.gaps, row).value if own.gaps else None
        gaps = list(dict.fromkeys(str(name) for name in (found if isinstance(found, list) else [found]) if name))
        return gaps, bool(gaps) or doubt.evaluate(row) is True

    return of_row


def _record_edit(work: Casework, address: str, written: drafts.Written, confirmed: bool) -> None:
    if written.created:
        tallies.adjust(work, address, added=written.created)
    cells = [
        CellEdit(key=key, field=name, before=before, after=after, author=authors.get(name))
        for (key, changes), authors in zip(written.changed, written.replaced, strict=True)
        for name, (before, after) in changes.items()
    ]
    work.record(Edited(address=address, cells=cells, added=written.created, confirmed=confirmed))
