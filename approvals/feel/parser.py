"""FEEL text to nodes."""

from decimal import localcontext
from functools import cache
from itertools import accumulate
from typing import Any

from lark import Token, UnexpectedToken

from approvals.feel import nodes, types
from approvals.feel.arithmetic import attempt
from approvals.feel.errors import FeelSyntaxError
from approvals.feel.evaluation import NUMBERS
from approvals.feel.grammar import Builder, check_length, load_parser, unexpected, unquote
from approvals.feel.iso8601 import read_temporal
from approvals.feel.lexer import Lexer, Vocabulary
from approvals.feel.nodes import Iteration, Node
from approvals.feel.types import Type, TypeLookup

_GRAMMAR = ("feel.lark", "expression", "tests")
_NESTING = {"(": 1, "[": 1, "_RANGE_START": 1, ")": -1, "]": -1, "_RANGE_END": -1}


class Parser:
    """Reads text that may use these declared names and types."""

    def __init__(
        self, variables: Vocabulary, members: Vocabulary, find_type: TypeLookup = types.BUILT_IN_TYPES.get
    ) -> None:
        self._variables = variables
        self._members = members
        self._builder = _FeelBuilder(find_type)

    def expression(self, text: str) -> Node:
        node: Node = self._parse(text, self._tokens(text), "expression")
        return node

    def unary_tests(self, text: str) -> nodes.UnaryTests:
        tokens = self._tokens(text)
        if tokens in ([], ["-"]):
            return nodes.UnaryTests(())
        if _is_negated(tokens):
            return nodes.UnaryTests(self._parse(text, tokens[2:-1], "tests"), negated=True)
        return nodes.UnaryTests(self._parse(text, tokens, "tests"))

    def type(self, text: str) -> Type:
        match self.expression(f"null instance of {text}"):
            case nodes.InstanceOf(nodes.Literal(), found):
                return found
        raise FeelSyntaxError(f"There is no type {text!r}.")

    def _tokens(self, text: str) -> list[Token]:
        check_length(text)
        return list(Lexer(text, self._variables, self._members).tokens())

    def _parse(self, text: str, tokens: list[Token], start: str) -> Any:
        state, terminals = load_parser(*_GRAMMAR).parse_interactive("", start), _terminals()
        try:
            for token in tokens:
                state.feed_token(token.update(terminals.get(token.type, token.type)))
            tree = state.feed_token(Token("$END", ""))
        except UnexpectedToken as error:
            raise unexpected(text, error.token.start_pos) from None
        with localcontext(NUMBERS):
            return self._builder.build(tree)


@cache
def _terminals() -> dict[str, str]:
    """Lark's name for each keyword and symbol."""
    return {terminal.pattern.value: terminal.name for terminal in load_parser(*_GRAMMAR).terminals}


def _is_negated(tokens: list[Token]) -> bool:
    """Whether one `not(...)` wraps all the tests."""
    if tokens[:2] != ["not", "("] or tokens[-1].type != ")":
        return False
    return all(accumulate(_NESTING.get(token.type, 0) for token in tokens[1:-1]))


class _FeelBuilder(Builder):
    def __init__(self, find_type: TypeLookup) -> None:
        self._find_type = find_type

    def tests(self, *tests: Node) -> tuple[Node, ...]:
        return tests

    def temporal(self, literal: str) -> Node:
        return nodes.Literal(attempt(read_temporal, unquote(literal)))

    def between(self, subject: Node, low: Node, high: Node) -> Node:
        return nodes.Between(subject, low, high)

    def membership(self, subject: Node, *tests: Node) -> Node:
        return nodes.In(subject, tests)

    def instance_of(self, subject: Node, wanted: Type) -> Node:
        return nodes.InstanceOf(subject, wanted)

    def unary_comparison(self, operator: str, point: Node) -> Node:
        return nodes.UnaryComparison(operator, point)

    def filter(self, subject: Node, condition: Node) -> Node:
        return nodes.Filter(subject, condition)

    def call(self, function: Node, *arguments: Node) -> Node:
        return nodes.Call(function, arguments)

    def call_by_name(self, function: Node, *entries: tuple[str, Node]) -> Node:
        return nodes.Call(function, tuple(value for _, value in entries), tuple(name for name, _ in entries))

    def list(self, *items: Node) -> Node:
        return nodes.List(items)

    def context(self, *entries: tuple[str, Node]) -> Node:
        return nodes.Context(entries)

    def entry(self, key: str, value: Node) -> tuple[str, Node]:
        return unquote(key) if key.startswith('"') else key, value

    def closed_interval(self, start: Node, end: Node, end_included: bool) -> Node:
        return nodes.Interval(start, end, True, end_included)

    def open_interval(self, start: Node, end: Node, end_included: bool) -> Node:
        return nodes.Interval(start, end, False, end_included)

    def included(self) -> bool:
        return True

    def excluded(self) -> bool:
        return False

    def iteration(self, name: str, source: Node, end: Node | None = None) -> Iteration:
        return Iteration(name, source, end)

    def loop(self, iterations: tuple[Iteration, ...], body: Node) -> Node:
        return nodes.For(iterations, body)

    def some(self, iterations: tuple[Iteration, ...], condition: Node) -> Node:
        return nodes.Quantified(False, iterations, condition)

    def every(self, iterations: tuple[Iteration, ...], condition: Node) -> Node:
        return nodes.Quantified(True, iterations, condition)

    def function(self, parameters: tuple[tuple[str, Type], ...], body: Node) -> Node:
        return nodes.Lambda(parameters, body)

    def external(self, *_: object) -> Node:
        raise FeelSyntaxError("External functions are not supported.")

    def parameter(self, name: str, declared: Type = types.ANY) -> tuple[str, Type]:
        return name, declared

    def named_type(self, *parts: str) -> Type:
        name = ".".join(parts)
        if found := self._find_type(name):
            return found
        raise FeelSyntaxError(f"There is no type {name!r}.")

    def generic_type(self, name: str, arguments: tuple[Type, ...]) -> Type:
        match name, arguments:
            case "list", (item,):
                return types.ListOf(item)
            case "range", (point,):
                return types.RangeOf(point)
            case "context", ():
                return types.ContextOf({})
        raise FeelSyntaxError(f"There is no type {name}<...> with {len(arguments)} arguments.")

    def function_type(self, name: str, parameters: tuple[Type, ...], result: Type) -> Type:
        if name != "function":
            raise FeelSyntaxError(f"Only a function type has a result, and {name} is not one.")
        return types.FunctionOf(parameters, result)

    def context_type(self, name: str, *entries: tuple[str, Type]) -> Type:
        if name != "context":
            raise FeelSyntaxError(f"Only a context type has entries, and {name} is not one.")
        return types.ContextOf(dict(entries))
