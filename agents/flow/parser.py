"""Reads source into a tree, and words the syntax errors."""

from collections.abc import Iterator
from functools import cache
from typing import cast

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from agents.flow.builder import Builder, SourceError, span_of
from agents.flow.diagnostics import Span, suggestion
from agents.flow.limits import MAX_DEPTH, MAX_SOURCE_LENGTH
from agents.flow.syntax import Node, Workflow

_KINDS = {"NAME": "a name", "STRING": "text in double quotes", "COUNT": "a whole number", "$END": "the end of the file"}
# These could go on with the expression or type before the fault, which is seldom what was meant.
_CONTINUATIONS = {".", "??", "<", ">", "[", "(", ",", "and", "or", "in"}
_CHARACTER_HINTS = {
    '"': "This text has no closing quote on its line.",
    "'": 'Text goes in straight double quotes: `"`.',
    "“": 'Text goes in straight double quotes: `"`.',
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`.",
    ";": "Nothing is needed between statements.",
}


def parse(source: str) -> Workflow:
    """Raises `SourceError` at the first thing that cannot be read."""
    if len(source) > MAX_SOURCE_LENGTH:
        raise SourceError(f"A workflow has at most {MAX_SOURCE_LENGTH:,} characters.", Span(1, 1, 1, 1), "too-complex")
    try:
        workflow = cast(Workflow, _parser().parse(source))
    except UnexpectedCharacters as error:
        shown = f"`{error.char}`" if error.char.isprintable() else f"U+{ord(error.char):04X}"
        message = f"Unexpected {shown}. {_CHARACTER_HINTS.get(error.char, '')}".strip()
        raise SourceError(message, Span(error.line, error.column, error.line, error.column + 1)) from None
    except UnexpectedToken as error:
        raise _unexpected(error.token, error.accepts or error.expected, source) from None
    _refuse_deep_nesting(workflow)
    return workflow


@cache
def _parser() -> Lark:
    # The contextual lexer would read `inputMessage` as two words wherever only a keyword may stand.
    return Lark.open_from_package(__package__, "grammar.lark", parser="lalr", lexer="basic", transformer=Builder())


def _unexpected(token: Token, accepted: set[str], source: str) -> SourceError:
    spelt = {each.name: each.pattern.value for each in _parser().terminals if each.pattern.type == "str"}
    literals = {spelt[name] for name in accepted if name in spelt}
    expected = _expected(accepted, literals)
    if token.type == "$END":
        lines = source.rstrip().split("\n")
        end = Span(len(lines), len(lines[-1]) + 1, len(lines), len(lines[-1]) + 1)
        return SourceError(f"Expected {expected}, but the file ends.", end)
    hint = suggestion(token, sorted(filter(str.isalpha, literals))) if token.type == "NAME" else ""
    if token.type == "QUESTION" and "NAME" in accepted:
        hint = " The mark of an optional field follows its name: `note?: text`."
    return SourceError(f"Expected {expected}, not `{token[:40]}`.{hint}", span_of(token))


def _expected(accepted: set[str], literals: set[str]) -> str:
    if "NUMBER" in accepted:
        return "a value"
    if "NAME" in accepted:
        literals = {literal for literal in literals if not literal.isalpha()}
    kinds = [kind for name, kind in _KINDS.items() if name in accepted]
    if kinds or literals - _CONTINUATIONS:
        literals = literals - _CONTINUATIONS
    *others, last = kinds + [f"`{literal}`" for literal in sorted(literals)]
    return f"{', '.join(others)} or {last}" if others else last


def _refuse_deep_nesting(workflow: Workflow) -> None:
    """Later passes recurse, so this one must not."""
    level: list[Node] = [workflow]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in _children(node)]
    if level:
        raise SourceError(f"This is nested more than {MAX_DEPTH} deep.", level[0].span, "too-complex")


def _children(node: Node) -> Iterator[Node]:
    for value in vars(node).values():
        yield from (each for each in (value if isinstance(value, tuple) else (value,)) if isinstance(each, Node))
