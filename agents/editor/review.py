"""What is wrong with edited rules, cell by cell. FEEL makes most slips null without a word, so they are sought here."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.utils.translation import gettext

from agents.editor.tables import Published
from approvals import dmn, feel

# A rule's index and a column's, with the outputs after the inputs.
Place = tuple[int, int]

_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_WORDS = re.compile(r"""[^"()\[\]{}<>=?+*]+""")
_COMMA_IN_NUMBER = re.compile(r"\d,\d{3}(?!\d)|[<>=]\s*\d+,\d")
_ANY = ("-", "null")


def faults(base: Published, rules: Sequence[dmn.Rule]) -> dict[Place, str]:
    """Only cells that the published table lacks are examined: the others passed when it was published."""
    known = {cell for rule in base.table.rules for cell in enumerate((*rule.inputs, *rule.outputs))}
    cells = {
        (row, column): text
        for row, rule in enumerate(rules)
        for column, text in enumerate((*rule.inputs, *rule.outputs))
        if (column, text) not in known and text not in _ANY
    }
    verdicts = {cell: _fault(base, *cell) for cell in {(column, text) for (_, column), text in cells.items()}}
    return {place: fault for place, text in cells.items() if (fault := verdicts[place[1], text])}


def warnings(table: dmn.Table, rules: Sequence[dmn.Rule]) -> Iterator[str]:
    """Rules that are plainly hidden by an earlier one. Overlapping ranges show only in a trial."""
    if table.hit_policy not in ("FIRST", "UNIQUE"):
        return
    for number, rule in enumerate(rules, 1):
        if not all(rule.outputs):
            continue
        earlier = enumerate(rules[: number - 1], 1)
        if hiding := next((at for at, other in earlier if all(other.outputs) and _covers(other, rule)), None):
            yield gettext("Rule %(earlier)s matches everything that rule %(later)s does, and comes before it.") % {
                "earlier": hiding,
                "later": number,
            }


def _covers(one: dmn.Rule, other: dmn.Rule) -> bool:
    return all(mine in ("", "-", theirs) for mine, theirs in zip(one.inputs, other.inputs, strict=True))


def _fault(base: Published, column: int, text: str) -> str:
    if not text:
        return gettext("Give a result, or null for none.")
    table = base.table
    kind = [each.type for each in table.inputs] + [each.type for each in table.outputs]
    return _slip(base, kind[column].lower(), text) or _syntax(base, column, text)


def _slip(base: Published, kind: str, text: str) -> str:
    known = frozenset(
        (*base.decisions.names, *(n for each in base.decisions.names for n in base.decisions.inputs(each)))
    )
    parts = [part.strip() for part in text.split(",")]
    are_words = _WORDS.fullmatch(text) and not any(part.partition(".")[0] in (*known, *_ANY) for part in parts)
    if kind == "string" and are_words:
        quoted = ", ".join(f'''"{part.strip("'")}"''' for part in parts)
        return gettext("Put text in double quotes: %(example)s") % {"example": quoted}
    if kind == "boolean" and (are_words or _QUOTED.fullmatch(text)) and not {*parts} <= {"true", "false"}:
        return gettext("Write true, false, or - for either.")
    if kind == "number" and _QUOTED.fullmatch(text.lstrip("<>!= ")):
        return gettext("This column holds numbers. Leave out the quotes.")
    if kind == "number" and _COMMA_IN_NUMBER.search(text):
        return gettext("Write a number as 5000 or 2.5. A comma separates alternatives; put a space after it.")
    for part in _QUOTED.sub('""', text).split(",") if "(" not in text else ():
        with suppress(feel.FeelError):
            expression = feel.compile(part.lstrip("<>!= "), known)
            unknown = expression.names - expression.filter_names - known - {"?", *base.decisions.table_names}
            if unknown and _WORDS.fullmatch(part.lstrip("<>!= ")):
                return gettext("There is no input called %(name)s.") % {"name": min(unknown)}
    return ""


def _syntax(base: Published, column: int, text: str) -> str:
    """The engine's own verdict on a table that has this cell and nothing else."""
    inputs = len(base.table.inputs)
    cells = ["-"] * (inputs + len(base.table.outputs))
    cells[column] = text
    found = base.decisions_with([dmn.Rule("", cells[:inputs], cells[inputs:])]).diagnostics
    before = {each.message for each in base.decisions.diagnostics}
    return next((each.message for each in found if each.message not in before), "")
