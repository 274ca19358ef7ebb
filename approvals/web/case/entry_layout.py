"""The parts of an entry card that is checked against a document: what needs a look first, and what is empty folded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from django.utils.translation import gettext as _

from approvals.cards.bodies import EntryBody, Section
from approvals.web.case.controls import Control, Group, as_text
from approvals.web.display_text import said
from ledger import dictionary

_FEW = 4


@dataclass(frozen=True)
class Part:
    title: str
    groups: list[Group]
    folded: bool = False

    @property
    def controls(self) -> list[Control]:
        return [control for group in self.groups for control in group.controls]

    @property
    def is_in_use(self) -> bool:
        """Whether a refused answer has something in it."""
        return any(each.error or each.value != each.initial for each in self.controls)

    @property
    def doubts(self) -> list[str]:
        """Rows are too narrow for them, and often share one."""
        listed = (control.doubt for group in self.groups if group.listed for control in group.controls)
        return [*dict.fromkeys(filter(None, listed))]


def parts(body: EntryBody, controls: Sequence[Control]) -> list[Part]:
    controls = [replace(each, widget="text") if _is_read_date(body, each) else each for each in controls]
    by_key = {each.key: each for each in controls}
    urgent: list[Control] = []
    filled: list[Control] = []
    empty: list[Control] = []
    for section in (each for each in body.sections if not each.optional):
        table = dictionary.table(section.address)
        columns, ids = table.columns, {name: by_key[key].id for key, name in section.fields.items()}
        fills = {reference: ids.get(name, "") for reference, name in table.named_in}
        for drawn in (each for each in controls if each.key in section.fields):
            name = section.fields[drawn.key]
            control = replace(drawn, fills=fills.get(name, ""))
            if control.doubtful or (control.required and not control.initial and control.widget != "checkbox"):
                urgent.append(control)
            elif name in section.asks:
                filled.insert(0, replace(control, hint=_("If it is on file.")) if control.suggestions else control)
            elif control.initial in ("", as_text(columns[name].default)):
                empty.append(control)
            else:
                filled.append(replace(control, hint=""))
    tables = groupby((each for each in body.sections if each.optional), lambda each: each.address)
    lists = [[*_rows(address, [*sections], by_key)] for address, sections in tables]
    if len(lists) == 1 and not lists[0][0].groups:
        # These are all the lines that the card has.
        lists[0][1] = replace(lists[0][1], folded=False)
    found = [
        _fields(_("To check"), urgent),
        *(part for own in lists if own[0].doubts for part in own),
        _fields(_("Filled in"), filled),
        *(part for own in lists if not own[0].doubts for part in own),
        replace(_fields(_("More fields"), empty), folded=len(empty) > _FEW),
    ]
    return [part for part in found if part.controls]


def _is_read_date(body: EntryBody, control: Control) -> bool:
    """A date input has the browser's order of day and month, which is just what a page may leave in doubt.

    A record type's form may merely have a file beside it, and keeps its pickers for what was not read from there.
    """
    if control.widget != "date":
        return False
    is_form = all(dictionary.table(each.address).is_defined for each in body.sections)
    return control.doubtful or bool(control.place) or not is_form


def _fields(title: str, controls: list[Control]) -> Part:
    return Part(title, [Group("", controls, listed=False, repeats=False)])


def _rows(address: str, sections: list[Section], by_key: dict[str, Control]) -> Iterator[Part]:
    """The rows that have values, and then the blank ones."""
    label = said(dictionary.table(address).label)
    # Stored JSON does not keep the order of a section's fields, but the card's list does.
    order = {key: index for index, key in enumerate(by_key)}
    rows = [[by_key[key] for key in sorted(each.fields, key=order.__getitem__)] for each in sections]

    def listed(*, filled: bool) -> list[Group]:
        own = (row for row in rows if any(each.initial for each in row) == filled)
        return [Group(row[0].group, row, listed=True, repeats=index > 0) for index, row in enumerate(own)]

    yield Part(label, listed(filled=True))
    yield Part(_("Add: %(table)s") % {"table": label}, listed(filled=False), folded=True)
