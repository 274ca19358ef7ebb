"""How a built-in is declared, and how arguments are matched to its signatures."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from approvals.feel.arithmetic import attempt
from approvals.feel.evaluation import CHARACTERS_PER_STEP, spend
from approvals.feel.types import ANY, BUILT_IN_TYPES, Type
from approvals.feel.values import Function, Value

F = TypeVar("F", bound=Callable[..., Value])


class Parameter(NamedTuple):
    name: str
    types: tuple[Type, ...]
    nullable: bool

    def accept(self, argument: Value) -> Value:
        """The argument as the function wants it. Raises _MismatchError if it cannot be had."""
        if argument is None and self.nullable:
            return None
        for declared in self.types:
            if (value := declared.coerce(argument)) is not None:
                return value
        raise _MismatchError


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    variadic: bool
    implementation: Callable[..., Value]
    steps: int

    def takes(self, count: int) -> bool:
        return count >= len(self.parameters) if self.variadic else count == len(self.parameters)


class _MismatchError(Exception):
    pass


class BuiltIn(Function):
    def __init__(self, name: str) -> None:
        self.name = name
        self.signatures: list[Signature] = []

    def takes(self, count: int) -> bool:
        return any(signature.takes(count) for signature in self.signatures)

    def call(self, arguments: Sequence[Value]) -> Value:
        return _first_fit([(form, arguments) for form in self.signatures if form.takes(len(arguments))])

    def call_by_name(self, arguments: Mapping[str, Value]) -> Value:
        candidates = [
            (form, [arguments.get(parameter.name) for parameter in form.parameters])
            for form in self.signatures
            if arguments.keys() <= {parameter.name for parameter in form.parameters}
        ]
        return _first_fit(candidates)

    def __repr__(self) -> str:
        return f"{self.name}()"


def _first_fit(candidates: Sequence[tuple[Signature, Sequence[Value]]]) -> Value:
    for (parameters, _, implementation, steps), arguments in candidates:
        last = len(parameters) - 1
        try:
            accepted = [parameters[min(index, last)].accept(argument) for index, argument in enumerate(arguments)]
        except _MismatchError:
            continue
        spend(steps + sum(map(_weight, accepted)))
        return attempt(implementation, *accepted)
    return None


def _weight(value: Value) -> int:
    if type(value) is str:
        return len(value) // CHARACTERS_PER_STEP
    return len(value) if type(value) in (list, dict) else 0


BUILT_INS: dict[str, BuiltIn] = {}


def built_in(*signatures: str, steps: int = 0) -> Callable[[F], F]:
    """Register a function under signatures such as `substring(string: string, start position: number)`.

    A null or ill-typed argument makes the call null, unless its type is `Any` or ends in `?`. `a|b` is either
    type, and `...` repeats the last parameter. Signatures are tried in the order of their registration.
    `steps` is what a slow function costs, on top of the size of its arguments.
    """

    def register(implementation: F) -> F:
        for signature in signatures:
            name, _, rest = signature.removesuffix(")").partition("(")
            parameters = tuple(_parameter(text) for text in rest.removesuffix("...").split(", ") if text)
            function = BUILT_INS.setdefault(name, BuiltIn(name))
            function.signatures.append(Signature(parameters, rest.endswith("..."), implementation, steps))
        return implementation

    return register


def _parameter(text: str) -> Parameter:
    name, _, declared = text.partition(": ")
    types = tuple(BUILT_IN_TYPES[part] for part in declared.removesuffix("?").split("|"))
    return Parameter(name, types, declared.endswith("?") or ANY in types)


def whole(number: Value) -> int:
    """A count or a position. A fraction is cut off; a number too large to be either makes the call null."""
    if number.adjusted() > 18:
        raise ValueError(f"{number} is out of range")
    return int(number)
