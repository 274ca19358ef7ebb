"""Nodes to closures. A tree is walked once, here; evaluating it is only calls."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import assert_never

from approvals.feel import loops, nodes
from approvals.feel.arithmetic import ARITHMETIC, negative
from approvals.feel.comparison import COMPARISONS, all_of, any_of, interval, negate, satisfies, within
from approvals.feel.evaluation import current, spend
from approvals.feel.functions import Closure
from approvals.feel.library import BUILT_INS
from approvals.feel.nodes import Node
from approvals.feel.scope import ABSENT, Code, Scope
from approvals.feel.values import Function, Range, Value, member

Test = Callable[[Value, Scope], bool | None]

_OPERATORS = ARITHMETIC | COMPARISONS
_PASS_STEPS = 6
_CALL_STEPS = 12


class Compiler:
    """Compiles nodes, and notes the names that they read. A `declared` name hides the built-in of that name."""

    def __init__(self, declared: Iterable[str] = ()) -> None:
        self.names: set[str] = set()  # Free, and read outside any filter.
        self.filter_names: set[str] = set()  # Free, unless the filtered items have entries of these names.
        self.called_names: set[str] = set()  # Called as functions, and not built in.
        self.steps = 0  # What running everything compiled so far costs, loops and calls aside.
        self._declared = frozenset(declared)
        self._bound: list[dict[str, bool]] = []
        self._filters = 0

    def compile(self, node: Node) -> Code:
        self.steps += 1
        match node:
            case nodes.Literal(value):
                return lambda _: value
            case nodes.Name() | nodes.Path():
                return self._reference(node)
            case nodes.Filter():
                return self._filter(node)
            case nodes.Call():
                return self._call(node)
            case nodes.Operation(left, operator, right):
                return self._apply(_OPERATORS[operator], left, right)
            case nodes.Negation(operand):
                return self._apply(negative, operand)
            case nodes.Junction(conjunctive, operands):
                settle, codes = all_of if conjunctive else any_of, [self.compile(operand) for operand in operands]
                return lambda scope: settle(code(scope) for code in codes)
            case nodes.Between(subject, low, high):
                return self._apply(_between, subject, low, high)
            case nodes.In(subject, tests):
                code, test = self.compile(subject), self.compile_tests(nodes.UnaryTests(tests))
                return lambda scope: test(code(scope), scope)
            case nodes.InstanceOf(subject, wanted):
                code = self.compile_value(subject)
                return lambda scope: (value := code(scope)) is not None and wanted.admits(value, constrained=False)
            case nodes.If(condition, then, otherwise):
                holds, yes, no = self.compile(condition), self.compile_value(then), self.compile_value(otherwise)
                return lambda scope: yes(scope) if holds(scope) is True else no(scope)
            case nodes.For() | nodes.Quantified():
                return self._loop(node)
            case nodes.List(items):
                codes = [self.compile_value(item) for item in items]
                return lambda scope: [code(scope) for code in codes]
            case nodes.Context():
                return self._context(node)
            case nodes.Interval(start, end, start_included, end_included):
                return self._apply(lambda low, high: interval(low, high, start_included, end_included), start, end)
            case nodes.UnaryComparison(operator, point):
                return self._apply(lambda value: Range.comparing(operator, value), point)
            case nodes.Lambda():
                return self._lambda(node)
            case nodes.Native(function, operands):
                return self._apply(function, *operands)
            case nodes.Embedded(compile_itself):
                return compile_itself(self)
            case _:
                assert_never(node)

    def compile_value(self, node: Node) -> Code:
        """Compile where a function can be passed on. Elsewhere an absent `date` or `number` is a missing input."""
        if isinstance(node, nodes.Name) and (built_in := self._built_in(node)):
            name = node.name
            return lambda scope: built_in if (value := scope.read(name, ())) is ABSENT else value
        return self.compile(node)

    def compile_tests(self, node: nodes.UnaryTests) -> Test:
        if not node.tests:
            return lambda value, scope: True
        tests = [self._test(test) for test in node.tests]
        passes: Test = tests[0] if len(tests) == 1 else lambda value, scope: any_of(t(value, scope) for t in tests)
        return (lambda value, scope: negate(passes(value, scope))) if node.negated else passes

    def _test(self, node: Node) -> Test:
        self.steps += 2
        match node:
            case nodes.Literal(point):
                return lambda value, _: satisfies(value, point)
            case nodes.UnaryComparison(operator, nodes.Literal(point)):
                compare = COMPARISONS[operator]
                return lambda value, _: compare(value, point)
            case nodes.Interval(nodes.Literal(start), nodes.Literal(end), start_included, end_included):
                span = Range(start, end, start_included, end_included)
                return lambda value, _: within(value, span)
        with self._binding("?") as read:
            code = self.compile(node)
        if read["?"]:
            return lambda value, scope: all_of([code(Scope({"?": value}, scope))])
        return lambda value, scope: satisfies(value, code(scope))

    def _apply(self, function: Callable[..., Value], *operands: Node) -> Code:
        codes = [self.compile(operand) for operand in operands]
        if len(codes) == 2:
            left, right = codes
            return lambda scope: function(left(scope), right(scope))
        return lambda scope: function(*[code(scope) for code in codes])

    def _reference(self, node: nodes.Name | nodes.Path) -> Code:
        root: Node = node
        path: tuple[str, ...] = ()
        while isinstance(root, nodes.Path):
            path = (root.name, *path)
            root = root.subject
        self.steps += len(path) + len(self._bound)
        if not isinstance(root, nodes.Name):
            return _members(self.compile(root), path, _spelling(node))
        if not self._note(root.name) and not path:
            return _read(root.name, path, None)
        return _read(root.name, path, _spelling(node))

    def _note(self, name: str) -> bool:
        """Note that a name is read, and tell whether it is free."""
        for bound in reversed(self._bound):
            if name in bound:
                bound[name] = True
                return False
        (self.filter_names if self._filters else self.names).add(name)
        return True

    def _built_in(self, node: Node) -> Function | None:
        if not isinstance(node, nodes.Name) or node.name in self._declared:
            return None
        return None if any(node.name in bound for bound in self._bound) else BUILT_INS.get(node.name)

    @contextmanager
    def _binding(self, *names: str) -> Iterator[dict[str, bool]]:
        """Bind names for a while. The dictionary tells which of them were read."""
        self._bound.append(dict.fromkeys(names, False))
        yield self._bound[-1]
        self._bound.pop()

    def _call(self, node: nodes.Call) -> Code:
        self.steps += _CALL_STEPS
        built_in, names = self._built_in(node.function), node.names
        callee = self.compile(nodes.Literal(built_in) if built_in else node.function)
        if isinstance(node.function, nodes.Name) and not built_in:
            self.called_names.add(node.function.name)
        passes_functions = built_in is None or built_in in (BUILT_INS["sort"], BUILT_INS["list replace"])
        codes = [(self.compile_value if passes_functions else self.compile)(item) for item in node.arguments]
        if names and len(set(names)) < len(names):
            return lambda _: None

        def run(scope: Scope) -> Value:
            function = callee(scope)
            if not isinstance(function, Function):
                return None
            arguments = [code(scope) for code in codes]
            if names is None:
                return function.call(arguments)
            return function.call_by_name(dict(zip(names, arguments, strict=True)))

        return run

    def _filter(self, node: nodes.Filter) -> Code:
        subject, before = self.compile(node.subject), self.steps
        self._filters += 1
        with self._binding("item"):
            condition = self.compile(node.condition)
        self._filters -= 1
        return loops.filtered(subject, condition, self.steps - before + _PASS_STEPS)

    def _loop(self, node: nodes.For | nodes.Quantified) -> Code:
        sources, before = [], self.steps
        with self._binding() as bound:
            for name, start, end in node.iterations:
                sources.append(loops.Source(name, self.compile(start), self.compile(end) if end else None))
                bound[name] = False
            if isinstance(node, nodes.For):
                bound["partial"] = False
            body = self.compile(node.body if isinstance(node, nodes.For) else node.condition)
        steps = self.steps - before + _PASS_STEPS
        if isinstance(node, nodes.For):
            return loops.loop(sources, body, steps, reads_partial=bound["partial"])
        return loops.quantified(sources, body, steps, universal=node.universal)

    def _context(self, node: nodes.Context) -> Code:
        entries = {}
        # A function can call itself and its later siblings, since they all exist by the time that it runs.
        with self._binding(*(key for key, value in node.entries if isinstance(value, nodes.Lambda))) as bound:
            for key, value in node.entries:
                entries[key] = self.compile_value(value)
                bound[key] = False
            result = self.compile_value(node.result) if node.result else None
        if len(entries) < len(node.entries):
            return lambda _: None

        def run(scope: Scope) -> Value:
            values: dict[str, Value] = {}
            inner = Scope(values, scope)
            for key, code in entries.items():
                values[key] = code(inner)
            return result(inner) if result else values

        return run

    def _lambda(self, node: nodes.Lambda) -> Code:
        parameters, before = dict(node.parameters), self.steps
        with self._binding(*parameters):
            body = self.compile_value(node.body)
        steps = self.steps - before + _CALL_STEPS + 2 * len(parameters)
        return lambda scope: Closure(parameters, body, scope, steps)


def _between(value: Value, low: Value, high: Value) -> bool | None:
    return within(value, Range(low, high, True, True))


def _spelling(node: Node) -> str | None:
    """The dotted name under which a path is reported as missing. Filters are left out of it."""
    match node:
        case nodes.Name(name):
            return name
        case nodes.Path(subject, name):
            return (start := _spelling(subject)) and f"{start}.{name}"
        case nodes.Filter(subject):
            return _spelling(subject)
    return None


def _read(name: str, path: tuple[str, ...], spelling: str | None) -> Code:
    def run(scope: Scope) -> Value:
        value = scope.read(name, path)
        if value is ABSENT:
            value = None
        if spelling and (value is None or (path and _has_holes(value))):
            current().missing[spelling] = None
        return value

    return run


def _members(subject: Code, path: tuple[str, ...], spelling: str | None) -> Code:
    def run(scope: Scope) -> Value:
        value = subject(scope)
        for step in path:
            value = member(value, step)
        if spelling and (value is None or _has_holes(value)):
            current().missing[spelling] = None
        return value

    return run


def _has_holes(value: Value) -> bool:
    if type(value) is not list:
        return False
    spend(len(value) // 4)
    return any(item is None for item in value)
