"""From one definition of a record type to the next, without losing a value that a record or a draft holds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from django.db.models import F, QuerySet

from ledger.db import stored
from ledger.dictionary import columns
from ledger.field_definitions import TYPE_LABELS, FieldDefinition
from ledger.messages import Message, msg
from ledger.models import DraftRow
from ledger.records import row_models
from ledger.records.checks import Fault
from ledger.records.definitions import LINE_NO, Definition
from ledger.records.models import SLOTS, Record
from ledger.refusals import RefusalError

Layout: TypeAlias = dict[str, dict[str, str]]

KEY_IN_USE = msg("Records or cases use this key, so it cannot change. Define a new type instead.")

# Their values are spelt alike, so one may become another if each stored value fits.
_TEXTS = ("text", "long_text", "email", "iban", "choice", "currency")
_EMPTY = {"text": "", "long": "", "flag": False}
_OPTIONS = {
    "label": msg("Label"),
    "plural": msg("Label of the list"),
    "help": msg("Hint"),
    "key": msg("Key"),
    "upsert": msg("Can be edited and imported"),
    "type": msg("Type"),
    "required": msg("Required"),
    "default": msg("Default"),
    "min": msg("At least"),
    "max": msg("At most"),
    "max_length": msg("Most characters"),
    "pattern": msg("Pattern"),
    "choices": msg("Choices"),
    "target": msg("Points to"),
    "currency": msg("Currency"),
    "table": msg("Name of the rows' table"),
}


def merged(old: Definition | None, new: Definition) -> Definition:
    """The new definition, with what it leaves out of the old one kept as retired."""
    return new.model_copy(update={"fields": _merged(old.fields, new.fields)}) if old else new


def _merged(old: Sequence[FieldDefinition], new: Sequence[FieldDefinition]) -> list[FieldDefinition]:
    before, fields = {each.name: each for each in old}, []
    for field in new:
        if (was := before.pop(field.name, None)) and was.type == field.type:
            values = {choice.value for choice in field.choices}
            gone = [each.model_copy(update={"retired": True}) for each in was.choices if each.value not in values]
            field = field.model_copy(
                update={"choices": field.choices + gone, "fields": _merged(was.fields, field.fields)}
            )
        fields.append(field)
    return fields + [each.model_copy(update={"retired": True}) for each in before.values()]


def laid_out(layout: Layout, new: Definition, load: Counter[str]) -> Layout:
    """A field keeps its slot while that is of its family. One that gets none is left out: see `crowded`.

    `load` counts the tables in each slot. A new field gets the emptiest, so that an index seldom mixes two types.
    """
    result: Layout = {}
    for table in new.tables():
        fields = [each for each in table.fields if each.name != LINE_NO or table.name == new.name]
        had = layout.get(table.name, {})
        own = {each.name: had[each.name] for each in fields if had.get(each.name) in SLOTS[row_models.family(each)]}
        for field in (each for each in fields if each.name not in own):
            used = {*own.values(), *had.values()}
            if free := [each for each in SLOTS[row_models.family(field)] if each not in used]:
                own[field.name] = min(free, key=load.__getitem__)
                load[own[field.name]] += 1
        result[table.name] = own
    return result


def crowded(new: Definition, layout: Layout) -> Iterator[Fault]:
    for place, table in _places(new):
        for field in table.fields:
            if field.name not in layout[table.name] and (field.name != LINE_NO or table.name == new.name):
                room = len(SLOTS[row_models.family(field)])
                fault = msg("A table has room for %(count)s fields of this kind, removed ones included.", count=room)
                yield f"{place}.{field.name}", fault


def changes_key(old: Definition, new: Definition) -> bool:
    return _key_of(old) != _key_of(new)


def losses(old: Definition, layout: Layout, new: Definition, others: Sequence[Definition]) -> Iterator[Fault]:
    """What stored values forbid. `others` are the types whose drafted references name this one's records."""
    after = {table.name: table for table in new.tables()}
    if changes_key(old, new) and (any(map(_is_used, old.tables())) or _is_named(old, others)):
        yield f"{new.name}.key", KEY_IN_USE
    for place, table in _places(old):
        # An open case may be about to write them, so no table and no column ever goes.
        if table.name not in after:
            yield place, msg("These rows' table must stay. Remove them, and add new rows under another name.")
            continue
        for was in table.fields:
            if not (field := after[table.name].field(was.name)):
                yield f"{place}.{was.name}", msg("A field cannot become child rows. Add those under another name.")
                continue
            if (field.type, field.target, field.currency) == (was.type, was.target, was.currency):
                continue
            values = _values(table, was, layout[table.name][was.name])
            if (misfit := next((each for each in values if not _fits(each, was, field)), None)) is not None:
                fault = msg(
                    "It holds values that this change would lose or alter, such as “%(value)s”."
                    " Remove the field, which keeps them, and add one with another name.",
                    value=str(misfit)[:80],
                )
                yield f"{place}.{was.name}", fault


def move_values(old: Layout, new: Layout) -> None:
    """Fill each slot that is newly in use with the field's values, or with its empty value, and clear the others."""
    for name, slots in new.items():
        had = old.get(name, {})
        moved = {field: slot for field, slot in slots.items() if had.get(field) != slot}
        changes: dict[str, Any] = dict.fromkeys(set(had.values()) - set(slots.values()))
        for field, slot in moved.items():
            are_texts = {_family(slot), _family(had.get(field, ""))} == {"text", "long"}
            changes[slot] = F(had[field]) if are_texts else _EMPTY.get(_family(slot))
        if had and changes:
            Record.objects.filter(table_name=name).update(**changes)


def compare(old: Definition | None, new: Definition) -> list[Message]:
    """What differs, in sentences."""
    if old is None:
        return [msg("The record type “%(type)s” is new.", type=new.title)]
    found = [*_differences(new.title, old.fields, merged(old, new).fields)]
    own = [name for name in ("label", "plural", "help", "key", "upsert") if getattr(old, name) != getattr(new, name)]
    return [_changed(new.title, name, getattr(old, name), getattr(new, name)) for name in own] + found


def _differences(title: str, old: Sequence[FieldDefinition], new: Sequence[FieldDefinition]) -> Iterator[Message]:
    before = {each.name: each for each in old}
    for field in new:
        was, own = before.get(field.name), f"{title} › {field.title}"
        if was is None or (was.retired and not field.retired):
            required = msg("%(field)s is added, and is required from now on.", field=own)
            yield required if field.required else msg("%(field)s is added.", field=own)
        elif field.retired and not was.retired:
            yield msg("%(field)s is removed. Records keep their values.", field=own)
        else:
            names = (name for name in FieldDefinition.model_fields if name != "fields")
            pairs = ((name, _shown(was, name), _shown(field, name)) for name in names)
            yield from (_changed(own, name, earlier, now) for name, earlier, now in pairs if earlier != now)
            yield from _differences(own, was.fields, field.fields)
    if [name for name in before if name in {each.name for each in new if not each.retired}] != [
        each.name for each in new if each.name in before and not each.retired
    ]:
        yield msg("The fields of %(type)s are in a new order.", type=title)


def _shown(field: FieldDefinition, name: str) -> object:
    if name == "choices":
        return [each.title for each in field.choices if not each.retired]
    if name == "type":
        return TYPE_LABELS.get(field.type, field.type)
    return getattr(field, "title" if name == "label" else name)


def _changed(title: str, option: str, old: object, new: object) -> Message:
    words = {"field": title, "option": _OPTIONS.get(option, option), "old": _worded(old), "new": _worded(new)}
    return msg("%(field)s: “%(option)s” was %(old)s, and is now %(new)s.", **words)


def _worded(value: object) -> object:
    if isinstance(value, bool):
        return msg("Yes") if value else msg("No")
    return "—" if value in (None, "", []) else value


def _places(record: Definition) -> Iterator[tuple[str, Definition]]:
    places = [record.name, *(f"{record.name}.{rows.name}" for rows in record.child_fields)]
    return zip(places, record.tables(), strict=True)


def _family(slot: str) -> str:
    return slot.partition("_")[0]


def _key_of(record: Definition) -> list[tuple[str, ...]]:
    by_name: Mapping[str, FieldDefinition] = {each.name: each for each in record.fields}
    return [(name, by_name[name].type, by_name[name].target) for name in record.key]


def _drafted(table: Definition) -> QuerySet[DraftRow]:
    """Finished cases count too, since their pages show their drafts."""
    return DraftRow.objects.filter(address=table.address)


def _is_used(table: Definition) -> bool:
    return Record.objects.filter(table_name=table.name).exists() or _drafted(table).exists()


def _is_named(record: Definition, others: Sequence[Definition]) -> bool:
    pointing = ((table, each) for other in others for table in other.tables() for each in table.fields)
    return any(
        _drafted(table).filter(values__has_key=field.name).exists()
        for table, field in pointing
        if field.target in record.addresses
    )


def _values(table: Definition, field: FieldDefinition, slot: str) -> Iterator[Any]:
    """Those that are not empty. A released reference comes as its target's primary key."""
    released = Record.objects.filter(table_name=table.name).values_list(slot, flat=True).distinct()
    yield from (value for value in released if value is not False and value not in (None, ""))
    # A draft spells "empty" by its field's type, so even that must fit.
    for batch in stored.batches(_drafted(table).filter(values__has_key=field.name).values_list("pk", flat=True)):
        cells = (
            values[field.name] for values in DraftRow.objects.filter(pk__in=batch).values_list("values", flat=True)
        )
        yield from (value for value in cells if value is not None)


def _fits(value: Any, was: FieldDefinition, field: FieldDefinition) -> bool:
    if was.type == field.type == "money":
        return not was.currency  # Naming the currency at last changes no amount. Naming another would.
    if not (was.type in _TEXTS and field.type in _TEXTS):
        return False
    try:
        return bool(columns.of_definition(field, is_stored=True).clean(value) == value)
    except RefusalError:
        return False
