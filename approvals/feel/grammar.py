"""What the two grammars share: building a parser on first use, the caps on text, and the rules that read alike."""

import re
from decimal import Decimal, DecimalException
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree

from approvals.feel import nodes
from approvals.feel.errors import FeelSyntaxError, OversizedExpressionError
from approvals.feel.evaluation import MAX_NESTING, MAX_TEXT_LENGTH, NUMBERS
from approvals.feel.nodes import Node

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[nrt\"'\\])")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


@cache
def load_parser(grammar: str, *starts: str) -> Lark:
    return Lark(Path(__file__).with_name(grammar).read_text("utf-8"), parser="lalr", start=list(starts))


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise OversizedExpressionError(f"The expression is longer than {MAX_TEXT_LENGTH:,} characters.")


def unexpected(text: str, position: int | None) -> FeelSyntaxError:
    if position is None:
        return FeelSyntaxError("The expression ends too early." if text.strip() else "The expression is empty.")
    return FeelSyntaxError(f"Cannot read {text[position : position + 20]!r}, at character {position + 1}.")


def unquote(literal: str) -> str:
    """A string literal's text. An unknown escape keeps its backslash, so that `"\\d"` can be a pattern."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    # Going through UTF-16 joins the halves of a surrogate pair.
    return _ESCAPE.sub(character, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Builder:
    """Turns lark's tree into nodes, by calling the method that each rule is named after."""

    def build(self, tree: Tree[Token], depth: int = 0) -> Any:
        if depth > MAX_NESTING:
            raise OversizedExpressionError(f"The expression nests more than {MAX_NESTING} levels deep.")
        children = [self.build(child, depth + 1) if isinstance(child, Tree) else str(child) for child in tree.children]
        return getattr(self, tree.data)(*children)

    def name(self, name: str) -> Node:
        return nodes.Name(name)

    def number(self, text: str) -> Node:
        try:
            return nodes.Literal(NUMBERS.plus(Decimal(text)))
        except DecimalException:
            raise OversizedExpressionError(f"The number {text[:20]} is too large.") from None

    def string(self, literal: str) -> Node:
        return nodes.Literal(unquote(literal))

    def true(self) -> Node:
        return nodes.Literal(True)

    def false(self) -> Node:
        return nodes.Literal(False)

    def null(self) -> Node:
        return nodes.Literal(None)

    def path(self, subject: Node, name: str) -> Node:
        return nodes.Path(subject, name)

    def operator(self, symbol: str) -> str:
        return symbol

    def operation(self, left: Node, operator: str, right: Node) -> Node:
        return nodes.Operation(left, operator, right)

    def negation(self, operand: Node) -> Node:
        if isinstance(operand, nodes.Literal) and isinstance(operand.value, Decimal):
            return nodes.Literal(NUMBERS.minus(operand.value))
        return nodes.Negation(operand)

    def conjunction(self, *operands: Node) -> Node:
        return nodes.Junction(True, operands)

    def disjunction(self, *operands: Node) -> Node:
        return nodes.Junction(False, operands)

    def conditional(self, condition: Node, then: Node, otherwise: Node) -> Node:
        return nodes.If(condition, then, otherwise)

    def sequence(self, *items: Any) -> tuple[Any, ...]:
        return items
