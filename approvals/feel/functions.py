"""Functions that an author defines."""

from collections.abc import Mapping, Sequence

from approvals.feel.errors import FeelLimitError
from approvals.feel.evaluation import MAX_CALL_DEPTH, current, spend
from approvals.feel.scope import Code, Scope
from approvals.feel.types import Type
from approvals.feel.values import Function, Value


class Closure(Function):
    __slots__ = ("_body", "_parameters", "_scope", "_steps")

    def __init__(self, parameters: Mapping[str, Type], body: Code, scope: Scope, steps: int) -> None:
        self._parameters = parameters
        self._body = body
        self._scope = scope
        self._steps = steps

    def takes(self, count: int) -> bool:
        return count == len(self._parameters)

    def call_by_name(self, arguments: Mapping[str, Value]) -> Value:
        if not arguments.keys() <= self._parameters.keys():
            return None
        return self.call([arguments.get(name) for name in self._parameters])

    def call(self, arguments: Sequence[Value]) -> Value:
        if len(arguments) != len(self._parameters):
            return None
        values = {}
        for (name, declared), argument in zip(self._parameters.items(), arguments, strict=True):
            values[name] = declared.coerce(argument)
            if values[name] is None and argument is not None:
                return None
        spend(self._steps)
        evaluation = current()
        if evaluation.depth >= MAX_CALL_DEPTH:
            raise FeelLimitError(f"Functions call one another more than {MAX_CALL_DEPTH} levels deep.")
        evaluation.depth += 1
        result = self._body(Scope(values, self._scope))
        evaluation.depth -= 1
        return result

    def __repr__(self) -> str:
        return f"function({', '.join(self._parameters)})"
