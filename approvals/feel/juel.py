"""The `${...}` text of Flowable and Camunda to nodes: names, paths, literals, comparisons, arithmetic and logic."""

from decimal import Decimal

from lark import UnexpectedCharacters, UnexpectedToken

from approvals.feel import nodes
from approvals.feel.comparison import negate
from approvals.feel.errors import FeelSyntaxError
from approvals.feel.grammar import Builder, check_length, load_parser, unexpected
from approvals.feel.loops import item_at
from approvals.feel.nodes import Node
from approvals.feel.values import Value

_OPERATORS = {"==": "=", "eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "div": "/", "mod": "%"}


def parse_juel(text: str) -> Node:
    check_length(text)
    try:
        tree = load_parser("juel.lark", "start").parse(text)
    except UnexpectedCharacters as error:
        raise unexpected(text, error.pos_in_stream) from None
    except UnexpectedToken as error:
        raise unexpected(text, None if error.token.type == "$END" else error.token.start_pos) from None
    node: Node = _JuelBuilder().build(tree)
    return node


class _JuelBuilder(Builder):
    def start(self, expression: Node) -> Node:
        return expression

    def operator(self, symbol: str) -> str:
        return _OPERATORS.get(symbol, symbol)

    def inversion(self, operand: Node) -> Node:
        return nodes.Native(negate, (operand,))

    def emptiness(self, operand: Node) -> Node:
        return nodes.Native(_is_empty, (operand,))

    def index(self, subject: Node, key: Node) -> Node:
        if isinstance(key, nodes.Literal) and isinstance(key.value, str):
            return nodes.Path(subject, key.value)
        return nodes.Native(_look_up, (subject, key))

    def method(self, subject: Node, name: str, arguments: tuple[Node, ...]) -> Node:
        match subject, name, arguments:
            case nodes.Name("caseInstance" | "caseExecution"), "getVariable", (nodes.Literal(str(variable)),):
                return nodes.Name(variable)
        owner = f"{subject.name}." if isinstance(subject, nodes.Name | nodes.Path) else ""
        raise FeelSyntaxError(f"The method call {owner}{name}() is not supported.")

    def function(self, name: str, arguments: tuple[Node, ...]) -> Node:
        raise FeelSyntaxError(f"The function call {name}() is not supported.")


def _is_empty(value: Value) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def _look_up(subject: Value, key: Value) -> Value:
    if type(subject) is list and type(key) is Decimal:
        return item_at(subject, key + 1) if key >= 0 else None
    return subject.get(key) if type(subject) is dict and type(key) is str else None
