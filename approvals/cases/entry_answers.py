"""Writing a person's answer to an entry card into the draft."""

from approvals.cards import fields
from approvals.cards.bodies import EntryBody, Section
from approvals.cases import calls, documents, result_rows, rows
from approvals.cases.casework import Casework
from approvals.shapes import Values
from ledger import dictionary, drafts
from ledger.db import twins
from ledger.drafts import overlay
from ledger.messages import Text, msg
from ledger.refusals import RefusalError


def columns(body: EntryBody) -> dict[str, dictionary.Column]:
    """The column that each field of the card writes."""
    tables = ((dictionary.table(section.address), section.fields) for section in body.sections)
    return {key: table.columns[name] for table, own in tables for key, name in own.items()}


def write(work: Casework, body: EntryBody, given: Values, files: documents.Uploads = ()) -> Values:
    """Write every section as the person's, and give the values as they were stored.

    On a card that shows a tool's rows, a value that the person left as it was keeps its author and its source.
    """
    if holding := [field.key for field in body.fields if field.one_file]:
        uploads = documents.identified(files)
        given = documents.with_cells(given, holding, uploads)
        documents.add(work, uploads)
    cleaned = fields.clean(body.fields, given, columns(body))
    offered = {field.key: field.value for field in body.fields}
    _require_on_file(work, body, cleaned)
    _require_reasons(work, body, cleaned)
    if taken := [section.address for section in body.sections if section.over_result]:
        result_rows.write_valid(work, calls.find(work, body.from_result), dict.fromkeys(taken))
    references: Values = {}
    for section in body.sections:
        table = dictionary.table(section.address)
        # A blank that stays blank is nobody's value; one that the person emptied is theirs.
        values = {
            name: cleaned[key]
            for key, name in section.fields.items()
            if name not in section.asks and (cleaned[key] is not None or offered[key])
        }
        values |= {name: references[address] for name, address in section.links.items()} | section.key
        [key] = rows.keys(work, section.address, [{name: values.pop(name) for name in table.key if name in values}])
        if section.optional and not _is_filled_in(section, cleaned):
            rows.withdraw(work, section.address, [key], "")
            continue
        if body.from_result and not section.new:
            values = _changes(work, table, key, values)
        rekeyed = any(cleaned[each] != offered[each] for each, name in section.fields.items() if name in table.key)
        if (section.new or rekeyed) and (on_file := _on_file(table, key)):
            key = on_file.key
            cleaned |= {each: key[name] for each, name in section.fields.items() if name in key}
            _require_same(section, cleaned, offered, on_file)
            values = {}
        try:
            rows.write(work, section.address, [drafts.Row(key, values)], rows.as_person(work))
        except RefusalError as refusal:
            refusal.fields |= {
                each: refusal.fields.pop(name) for each, name in section.fields.items() if name in refusal.fields
            }
            raise
        references[section.address] = key if len(key) > 1 else next(iter(key.values()))
    return cleaned


def _changes(work: Casework, table: dictionary.Table, key: Values, values: Values) -> Values:
    record = overlay.get(work.case.draft, table.address, key)
    held = record.values if record else {}
    return {name: value for name, value in values.items() if table.columns[name].clean(value) != held.get(name)}


def _require_reasons(work: Casework, body: EntryBody, cleaned: Values) -> None:
    lacking = []
    for section in body.sections:
        keys = {name: key for key, name in section.fields.items()}
        entered = {name for name, key in keys.items() if cleaned[key] is not False and cleaned[key] not in (None, "")}
        for reason, explained in rows.spec(work, section.address).reasons.items():
            if reason in keys.keys() - entered and entered.intersection(explained):
                lacking.append(keys[reason])
    if lacking:
        problem = msg("Give a reason for what was entered.")
        raise RefusalError(problem, code="invalid", fields=dict.fromkeys(lacking, problem))


def _require_on_file(work: Casework, body: EntryBody, cleaned: Values) -> None:
    """A reference that is only asked for meets no later check."""
    for section in body.sections:
        for key, name in section.fields.items():
            target = dictionary.table(section.address).columns[name].referenced if name in section.asks else None
            if (
                target
                and cleaned[key]
                and not overlay.get(work.case.draft, target.address, target.key_of(cleaned[key]))
            ):
                problem = msg("“%(key)s” is not on file. Pick one from the list, or leave it empty.", key=cleaned[key])
                raise RefusalError(problem, code="invalid", fields={key: problem})


def _on_file(table: dictionary.Table, key: Values) -> overlay.Record | None:
    """The released record with this key, or else its twin."""
    if exact := overlay.get(None, table.address, key):
        return exact
    twin = twins.released(table, [key]).get(table.key_text(key))
    return overlay.get(None, table.address, twin) if twin else None


def _is_filled_in(section: Section, cleaned: Values) -> bool:
    columns = dictionary.table(section.address).columns
    if all(cleaned[key] in (None, False, columns[name].default) for key, name in section.fields.items()):
        return False
    lacking = [key for key, name in section.fields.items() if columns[name].required and cleaned[key] is None]
    if lacking:
        labels = [columns[section.fields[key]].label for key in lacking]
        problems: dict[str, Text] = dict.fromkeys(lacking, msg("This needs a value."))
        raise RefusalError(msg("Please check: %(fields)s.", fields=labels), code="invalid", fields=problems)
    return True


def _require_same(section: Section, cleaned: Values, offered: Values, on_file: overlay.Record) -> None:
    """A card for a new record may turn out to describe one on file, and then refers to it. It never changes it."""
    table = dictionary.table(section.address)
    differing = [
        table.columns[name].label
        for key, name in section.fields.items()
        if cleaned[key] not in (None, on_file.values[name])
        and not cleaned[key] == offered[key] == table.columns[name].default
    ]
    if differing:
        problem = msg(
            "%(table)s “%(key)s” is already on file, and differs in: %(fields)s. A new record needs a key of its own.",
            table=table.label,
            key=table.key_label(on_file.key),
            fields=differing,
        )
        keys = [key for key, name in section.fields.items() if name in table.key]
        raise RefusalError(problem, code="invalid", fields=dict.fromkeys(keys, problem))
