"""Drawing entry cards, on which a person writes rows of master data to the draft directly."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from approvals.activities.manifest import short_name
from approvals.cards import fields
from approvals.cards.bodies import CardField, EntryBody, Section
from approvals.cases import calls, documents, result_rows, rows
from approvals.cases.casework import Casework
from approvals.cases.outputs import ResultRow
from approvals.shapes import Values
from ledger import dictionary, drafts, provenance
from ledger.db import stored
from ledger.drafts import overlay
from ledger.messages import msg
from ledger.provenance import AuthorKind
from ledger.refusals import RefusalError

_MOST_ROWS = 100


class Proposal(NamedTuple):
    """A row to offer. `fields` limits what is shown; required and prefilled fields always are.

    With `blank_rows` it offers the drafted rows of a table of numbered lines, and that many more.
    `found` has a tool's rows for the table, which are offered in place of drafted ones if `over_result` is set.
    """

    address: str
    values: Values
    fields: list[str]
    omit: Sequence[str] = ()
    new: bool = False
    blank_rows: int = 0
    authors: Mapping[str, AuthorKind] = {}
    asks: Sequence[str] = ()
    require: Sequence[str] = ()
    found: Sequence[ResultRow] = ()
    over_result: bool = False


def draw(work: Casework, proposals: Sequence[Proposal], document: str = "", from_result: str = "") -> EntryBody:
    """Labels come from the dictionary, so an agent cannot disguise what a field writes."""
    documents.require_own(work, document)
    if from_result:
        proposals = _with_result(work, proposals, from_result)
    shown: list[CardField] = []
    sections: list[Section] = []
    for number, proposal in enumerate(proposals, 1):
        earlier = [each.address for each in sections if not each.optional]
        if proposal.blank_rows:
            drawn = [*_lines(work, proposal, earlier)]
        elif sum(each.address == proposal.address for each in proposals) > 1:
            drawn = [_one_of_several(work, proposal, number)]
        else:
            drawn = [_section(work, proposal, earlier)]
        for own, section in drawn:
            shown += own
            sections.append(section)
    fields.require_distinct([field.key for field in shown])
    return EntryBody(fields=shown, sections=sections, document=document, from_result=from_result)


def _with_result(work: Casework, proposals: Sequence[Proposal], call_id: str) -> list[Proposal]:
    """Rows that the draft has already are offered as they are drafted, and take only their places from the result."""
    call = calls.find(work, call_id)
    found = result_rows.load(call)
    drafted = {*call.written, *(each for each in found if _is_drafted(work, each, found[each]))}
    return [
        each._replace(found=found[each.address], over_result=each.address not in drafted)
        if each.address in call.row_counts and not rows.spec(work, each.address).entry_only
        else each
        for each in proposals
    ]


def _is_drafted(work: Casework, address: str, found: Sequence[ResultRow]) -> bool:
    if address not in work.facts.counts:
        return False
    texts = map(dictionary.table(address).key_text, rows.keys(work, address, (row["key"] for row in found)))
    return not found or bool(stored.drafted(work.case.draft, address, texts))


def _lines(work: Casework, proposal: Proposal, earlier: list[str]) -> Iterator[tuple[list[CardField], Section]]:
    table, fixed = dictionary.table(proposal.address), rows.spec(work, proposal.address).fixed
    free = [column for column in table.key_columns if column.name not in fixed]
    if [column.kind for column in free] != ["integer"]:
        raise RefusalError(msg("%(address)s is not a table of numbered lines.", address=table.address))
    counter = free[0].name
    found = {int(row["key"][counter]): row for row in proposal.found}
    drafted = (int(key[counter]) for key in drafts.keys(work.case.draft, table.address))
    numbers = [*found] if proposal.over_result else [*drafted]
    numbers += [max(numbers, default=0) + more for more in range(1, proposal.blank_rows + 1)]
    retired = drafts.rows(work.case.draft, table.address).filter(retired=True).values_list("key", flat=True)
    gone = {int(key[counter]) for key in retired} if "active" in table.columns else set()
    for number in [each for each in numbers if each not in gone][:_MOST_ROWS]:
        own_row = [found[number]] if number in found else []
        line = proposal._replace(values={counter: number}, omit=[counter, *proposal.omit], new=False, found=own_row)
        own, section = _section(work, line, earlier, f".{number}")
        group = msg("%(table)s %(row)s", table=table.label, row=number)
        yield (
            [field.model_copy(update={"required": False, "group": group, "hint": ""}) for field in own],
            section.model_copy(update={"optional": True, "key": {counter: number}}),
        )


def _one_of_several(work: Casework, proposal: Proposal, number: int) -> tuple[list[CardField], Section]:
    """Rows of one table are told apart by their keys, and share the hints of the first."""
    table = dictionary.table(proposal.address)
    own, section = _section(work, proposal, [], f".{number}")
    key = " / ".join(str(proposal.values[name]) for name in table.key if name in proposal.values)
    update: Values = {"group": msg("%(table)s %(row)s", table=table.label, row=key or number)}
    return [field.model_copy(update=update | ({"hint": ""} if number > 1 else {})) for field in own], section


def _section(
    work: Casework, proposal: Proposal, earlier: list[str], place: str = ""
) -> tuple[list[CardField], Section]:
    address = proposal.address
    spec, named = rows.spec(work, address), {*proposal.values, *proposal.fields, *proposal.asks}
    fixed = {*spec.fixed, *spec.computed}
    found = next(iter(proposal.found), None)
    if found and proposal.over_result:
        named |= found.get("doubts", {}).keys()
    table = dictionary.table(address)
    rows.require_unfixed(work, address, named)
    if unknown := sorted(named - table.columns.keys()):
        raise RefusalError(
            msg(
                "%(address)s has no field %(fields)s. It has: %(all)s.",
                address=address,
                fields=unknown,
                all=[*table.columns],
            )
        )
    links = {
        name: column.target
        for name, column in table.columns.items()
        if column.target in earlier and name not in (*named, *fixed)
    }
    existing, authors = ({}, {}) if proposal.new else _existing(work, table, proposal.values)
    if found and proposal.over_result:
        existing = found["key"] | found["patch"]
    values = existing | proposal.values
    shown = {
        f"{short_name(address)}{place}.{name}": column
        for name, column in table.columns.items()
        if name not in (*fixed, *links, *proposal.omit)
        and (name in named or column.required or not (proposal.fields or column.retired))
    }
    authors |= {name: proposal.authors.get(name, "tool") for name in proposal.values}
    own = [
        fields.of_column(column, key, values.get(column.name, column.default), table.label, authors.get(column.name))
        for key, column in shown.items()
    ]
    names = {key: column.name for key, column in shown.items()}
    if found:
        own = [result_rows.annotated(each, found, shown[each.key], is_new=proposal.over_result) for each in own]
    own = [each.model_copy(update={"required": False}) if names[each.key] in proposal.asks else each for each in own]
    own = [each.model_copy(update={"required": True}) if names[each.key] in proposal.require else each for each in own]
    section = Section(
        key={name: values[name] for name in table.key if name in proposal.omit and name in values},
        address=address,
        fields=names,
        links=links,
        new=not existing,
        asks=list(proposal.asks),
        over_result=proposal.over_result,
    )
    return own, section


def _existing(work: Casework, table: dictionary.Table, proposed: Values) -> tuple[Values, dict[str, AuthorKind]]:
    """What the row holds already, so that confirming the card does not blank it, and who drafted that."""
    with suppress(RefusalError):
        [key] = rows.keys(work, table.address, [{name: proposed[name] for name in table.key if name in proposed}])
        if record := overlay.get(work.case.draft, table.address, key):
            drafted = stored.drafted(work.case.draft, table.address, [table.key_text(key)] if record.drafted else [])
            return dict(record.values), provenance.kinds([each for row in drafted.values() for each in row.origins])
    return {}, {}
