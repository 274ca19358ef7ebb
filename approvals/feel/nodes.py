"""The syntax tree. FEEL text, `${...}` text and DMN's boxed expressions are all read into it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from approvals.feel.types import Type
from approvals.feel.values import Value

if TYPE_CHECKING:
    from approvals.feel.compiler import Compiler
    from approvals.feel.scope import Code


class Literal(NamedTuple):
    value: Value


class Name(NamedTuple):
    name: str


class Path(NamedTuple):
    subject: Node
    name: str


class Filter(NamedTuple):
    subject: Node
    condition: Node


class Call(NamedTuple):
    function: Node
    arguments: tuple[Node, ...]
    names: tuple[str, ...] | None = None


class Operation(NamedTuple):
    """An arithmetic operator or a comparison."""

    left: Node
    operator: str
    right: Node


class Negation(NamedTuple):
    operand: Node


class Junction(NamedTuple):
    """Operands joined by `and`, or by `or`."""

    conjunctive: bool
    operands: tuple[Node, ...]


class Between(NamedTuple):
    subject: Node
    low: Node
    high: Node


class In(NamedTuple):
    subject: Node
    tests: tuple[Node, ...]


class InstanceOf(NamedTuple):
    subject: Node
    type: Type


class If(NamedTuple):
    condition: Node
    then: Node
    otherwise: Node


class Iteration(NamedTuple):
    name: str
    source: Node
    end: Node | None = None


class For(NamedTuple):
    iterations: tuple[Iteration, ...]
    body: Node


class Quantified(NamedTuple):
    """`every`, or `some`."""

    universal: bool
    iterations: tuple[Iteration, ...]
    condition: Node


class List(NamedTuple):
    items: tuple[Node, ...]


class Context(NamedTuple):
    entries: tuple[tuple[str, Node], ...]
    result: Node | None = None


class Interval(NamedTuple):
    start: Node
    end: Node
    start_included: bool
    end_included: bool


class UnaryComparison(NamedTuple):
    operator: str
    point: Node


class Lambda(NamedTuple):
    parameters: tuple[tuple[str, Type], ...]
    body: Node


class Native(NamedTuple):
    """A Python function of its operands' values, for what FEEL has no spelling of."""

    function: Callable[..., Value]
    operands: tuple[Node, ...]


class Embedded(NamedTuple):
    """Logic that compiles itself, as a decision table does."""

    compile: Callable[[Compiler], Code]


class UnaryTests(NamedTuple):
    """A decision table's cell. With no tests it is `-`, which anything passes."""

    tests: tuple[Node, ...]
    negated: bool = False


Node: TypeAlias = (
    Literal
    | Name
    | Path
    | Filter
    | Call
    | Operation
    | Negation
    | Junction
    | Between
    | In
    | InstanceOf
    | If
    | For
    | Quantified
    | List
    | Context
    | Interval
    | UnaryComparison
    | Lambda
    | Native
    | Embedded
)
