"""The decision graph at run time. An element is evaluated when it is first read, and once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, assert_never

from approvals.dmn.boxed import coerce
from approvals.dmn.items import completed
from approvals.dmn.trace import Trace, current_trace
from approvals.feel import Value
from approvals.feel.evaluation import spend
from approvals.feel.functions import Closure
from approvals.feel.scope import ABSENT, Code, Scope
from approvals.feel.types import ANY, Type
from approvals.feel.values import from_python, member, weighed

_SERVICE_STEPS = 30


@dataclass(eq=False)
class Input:
    name: str
    type: Type = ANY


@dataclass(eq=False)
class Logic:
    """A decision, or a knowledge model, whose value is a function."""

    name: str
    is_decision: bool
    type: Type = ANY
    code: Code = field(default=lambda _: None)
    steps: int = 0
    requirements: dict[str, "Vertex"] = field(default_factory=dict)


@dataclass(eq=False)
class Service:
    name: str
    type: Type = ANY
    parameters: list[Input | Logic] = field(default_factory=list)
    outputs: list[Logic] = field(default_factory=list)


@dataclass(eq=False)
class Namespace:
    """The required elements of an imported model, under the import's name."""

    name: str
    requirements: dict[str, "Vertex"] = field(default_factory=dict)


@dataclass(eq=False)
class Column:
    """One output of a required decision's table, which Camunda's models read by its bare name."""

    name: str
    decision: Logic


Vertex: TypeAlias = Input | Logic | Service | Namespace | Column


class Run:
    """The values of the graph's elements for one set of inputs."""

    __slots__ = ("_inputs", "_trace", "_values")

    def __init__(self, inputs: Mapping[str, Any], trace: Trace, values: dict[Vertex, Value]) -> None:
        self._inputs = inputs
        self._trace = trace
        self._values = values

    def value(self, vertex: Vertex) -> Value:
        value = self._values.get(vertex, ABSENT)
        if value is ABSENT:
            value = self._values[vertex] = self._evaluate(vertex)
        return value

    def _evaluate(self, vertex: Vertex) -> Value:
        match vertex:
            case Input():
                return self._input(vertex)
            case Logic():
                spend(vertex.steps)
                value = vertex.code(_Requirements(vertex.requirements, self))
                if vertex.is_decision:
                    self._trace.decisions[vertex.name] = weighed(value)
                return value
            case Service():
                parameters = {parameter.name: parameter.type for parameter in vertex.parameters}
                return Closure(parameters, lambda scope: _serve(vertex, scope.values), Scope({}), _SERVICE_STEPS)
            case Namespace():
                return {name: self.value(required) for name, required in vertex.requirements.items()}
            case Column():
                return member(self.value(vertex.decision), vertex.name)
            case _:
                assert_never(vertex)

    def _input(self, vertex: Input | Logic) -> Value:
        value = from_python(self._inputs.get(vertex.name))
        # A service's run has no inputs of its own, and must not blank what its caller read.
        if value is not None or vertex.name not in self._trace.inputs:
            self._trace.inputs[vertex.name] = value
        if vertex.type is ANY:
            return value
        return coerce(vertex.type, f"The input {vertex.name!r}", completed(value, vertex.type))

    def serve(self, service: Service) -> Value:
        """Call a service with this run's inputs. One that is of the wrong type makes the whole call null."""
        arguments = {parameter.name: self._input(parameter) for parameter in service.parameters}
        if any(value is None and self._trace.inputs[name] is not None for name, value in arguments.items()):
            return None
        return _serve(service, arguments)


def _serve(service: Service, arguments: Mapping[str, Value]) -> Value:
    run = Run({}, current_trace(), {parameter: arguments[parameter.name] for parameter in service.parameters})
    outputs = service.outputs
    value = run.value(outputs[0]) if len(outputs) == 1 else {output.name: run.value(output) for output in outputs}
    return coerce(service.type, f"The result of {service.name!r}", value)


class _Requirements(Scope):
    __slots__ = ("_requirements", "_run")

    def __init__(self, requirements: Mapping[str, Vertex], run: Run) -> None:
        self._requirements = requirements
        self._run = run

    def read(self, name: str, path: tuple[str, ...]) -> Value:
        vertex = self._requirements.get(name)
        if vertex is None:
            return ABSENT
        value = self._run.value(vertex)
        for step in path:
            value = member(value, step)
        return value


def inputs_of(vertex: Vertex) -> list[Input | Logic]:
    """What a caller supplies for this element, at any remove."""
    if isinstance(vertex, Service):
        return vertex.parameters
    found: list[Vertex] = [vertex]
    seen = set(found)
    for each in found:
        required = list(each.requirements.values()) if isinstance(each, Logic | Namespace) else []
        found += [other for other in dict.fromkeys(required) if other not in seen]
        seen.update(required)
    return [each for each in found if isinstance(each, Input)]
