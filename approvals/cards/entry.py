"""Entry cards: rows of master data that a person writes to the draft directly."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from approvals.activities.manifest import short_name
from approvals.cards import fields
from approvals.cards.bodies import CardField, EntryBody, Section
from approvals.cases import rows
from approvals.cases.work import Casework
from approvals.shapes import Values
from ledger import dictionary, drafts, overlay
from ledger.messages import msg
from ledger.refusals import RefusalError


class Proposal(NamedTuple):
    """A row to offer. `fields` limits what is shown; required and prefilled fields always are."""

    address: str
    values: Values
    fields: list[str]
    omit: Sequence[str] = ()


def draw(work: Casework, proposals: Sequence[Proposal], document: str = "") -> EntryBody:
    """Labels come from the dictionary, so an agent cannot disguise what a field writes."""
    if document and document not in map(str, work.case.documents.values_list("pk", flat=True)):
        raise RefusalError(msg("This case has no file “%(file)s”.", file=document))
    shown: list[CardField] = []
    sections: list[Section] = []
    for proposal in proposals:
        own, section = _section(work, proposal, [each.address for each in sections])
        shown += own
        sections.append(section)
    fields.require_distinct([field.key for field in shown])
    return EntryBody(fields=shown, sections=sections, document=document)


def write(work: Casework, body: EntryBody, given: Values) -> Values:
    """Write every section as the person's, and give the values as they were stored."""
    columns = {
        key: dictionary.table(section.address).columns[name]
        for section in body.sections
        for key, name in section.fields.items()
    }
    cleaned = fields.clean(body.fields, given, columns)
    offered = {field.key: field.value for field in body.fields}
    references: Values = {}
    for section in body.sections:
        table = dictionary.table(section.address)
        # A blank that stays blank is nobody's value; one that the person emptied is theirs.
        values = {
            name: cleaned[key] for key, name in section.fields.items() if cleaned[key] is not None or offered[key]
        }
        values |= {name: references[address] for name, address in section.links.items()}
        [key] = rows.keys(work, section.address, [{name: values.pop(name) for name in table.key if name in values}])
        rows.write(work, section.address, [drafts.Row(key, values)], rows.as_person(work))
        references[section.address] = key if len(key) > 1 else next(iter(key.values()))
    return cleaned


def _section(work: Casework, proposal: Proposal, earlier: list[str]) -> tuple[list[CardField], Section]:
    address = proposal.address
    fixed, named = rows.spec(work, address).fixed, {*proposal.values, *proposal.fields}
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
        name: column.target for name, column in table.columns.items() if column.target in earlier and name not in named
    }
    values = _existing(work, table, proposal.values) | proposal.values
    shown = {
        f"{short_name(address)}.{name}": column
        for name, column in table.columns.items()
        if name not in (*fixed, *links, *proposal.omit) and (not proposal.fields or name in named or column.required)
    }
    own = [
        fields.of_column(column, key, values.get(column.name, column.default), table.label)
        for key, column in shown.items()
    ]
    return own, Section(address=address, fields={key: column.name for key, column in shown.items()}, links=links)


def _existing(work: Casework, table: dictionary.Table, proposed: Values) -> Values:
    """What the row holds already, so that confirming the card does not blank it."""
    with suppress(RefusalError):
        [key] = rows.keys(work, table.address, [{name: proposed[name] for name in table.key if name in proposed}])
        if record := overlay.get(work.case.draft, table.address, key):
            return dict(record.values)
    return {}
