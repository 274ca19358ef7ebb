"""A workflow's teams and named types, and how a written type resolves against them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar, assert_never

from agents.flow import syntax
from agents.flow.datatypes import ANY, BUILT_IN, Array, Member, Object, Type, Unchecked
from agents.flow.diagnostics import Report, Span, suggestion
from agents.flow.limits import MAX_DEPTH, MAX_TYPE_SIZE

_T = TypeVar("_T")

# What authors bring from other languages, which no spelling distance would find.
_FOREIGN_NAMES = {"string": "text", "str": "text", "int": "number", "integer": "number", "float": "number"}


def distinct(named: Iterable[tuple[syntax.Name, _T]], report: Report) -> dict[str, _T]:
    """The first of each name. Any later one is an error."""
    first: dict[str, tuple[syntax.Name, _T]] = {}
    for name, value in named:
        if name.text in first:
            line = first[name.text][0].span.line
            report.error("duplicate-name", f"`{name.text}` is already defined on line {line}.", name.span)
        else:
            first[name.text] = name, value
    return {text: value for text, (_, value) in first.items()}


class Declarations:
    def __init__(self, workflow: syntax.Workflow, report: Report) -> None:
        self._report = report
        self.teams = distinct(((each.alias, each.team) for each in workflow.teams), report)
        self._written = distinct(((each.name, each) for each in workflow.declarations), report)
        # A type that is still unresolved when another refers to it is part of a cycle, which has been reported.
        self.types: dict[str, Type] = dict.fromkeys(self._written, ANY)
        for declaration in self._dependencies_first():
            self.types[declaration.name.text] = self._declare(declaration)

    def resolve(self, written: syntax.TypeSyntax, *, at_boundary: bool = False) -> Type:
        match written:
            case syntax.NamedType():
                return BUILT_IN.get(written.name) or self.types.get(written.name) or self._unknown(written, at_boundary)
            case syntax.MemberType():
                return self.member(written.alias)
            case syntax.ArrayType(bounds=bounds):
                if bounds and bounds[0] > bounds[1]:
                    message = f"No list has at least {bounds[0]} and at most {bounds[1]} items."
                    self._report.error("invalid-bounds", message, written.span)
                return Array(self.resolve(written.element, at_boundary=at_boundary), bounds)
            case _:
                assert_never(written)

    def member(self, alias: syntax.Name) -> Type:
        if alias.text in self.teams:
            return Member(alias.text)
        hint = suggestion(alias.text, self.teams) or f' Add `use team "..." as {alias.text}`.'
        self._report.error("unknown-team", f"No team is called `{alias.text}` here.{hint}", alias.span)
        return ANY

    def within_limits(self, built: Type, span: Span) -> Type:
        if not built.too_complex:
            return built
        message = f"Written out, this type is over {MAX_DEPTH} levels deep or has over {MAX_TYPE_SIZE:,} parts."
        self._report.error("too-complex", message, span)
        return ANY

    def _unknown(self, written: syntax.NamedType, at_boundary: bool) -> Type:
        hint = suggestion(_FOREIGN_NAMES.get(written.name.lower(), written.name), chain(BUILT_IN, self.types))
        if at_boundary:
            message = f"`{written.name}` is not declared, so it is external and its values are not checked.{hint}"
            self._report.info("external-type", message, written.span)
        else:
            self._report.error("unknown-type", f"No type is called `{written.name}`.{hint}", written.span)
        return Unchecked(written.name)

    def _declare(self, declaration: syntax.Declaration) -> Type:
        name = declaration.name.text
        if name in BUILT_IN:
            self._report.info("shadowed-type", f"`{name}` always means the built-in type.", declaration.span)
        fields = distinct(((field.name, field) for field in declaration.fields), self._report)
        declared = Object(
            {key: self.resolve(field.type) for key, field in fields.items()},
            frozenset(key for key, field in fields.items() if field.optional),
            name,
        )
        return self.within_limits(declared, declaration.span)

    def _dependencies_first(self) -> Iterator[syntax.Declaration]:
        """A depth-first walk without recursion, since a chain of declarations may be long."""
        seen: set[str] = set()
        cyclic: set[str] = set()
        for root in self._written:
            trail = {} if root in seen else {root: self._references(root)}
            seen.add(root)
            while trail:
                reference = next(trail[next(reversed(trail))], None)
                if reference is None:
                    yield self._written[trail.popitem()[0]]
                elif reference.name in trail:
                    names = list(trail)
                    self._report_cycle(names[names.index(reference.name) :], cyclic, reference.span)
                elif reference.name not in seen:
                    seen.add(reference.name)
                    trail[reference.name] = self._references(reference.name)

    def _references(self, name: str) -> Iterator[syntax.NamedType]:
        for field in self._written[name].fields:
            written = field.type
            while isinstance(written, syntax.ArrayType):
                written = written.element
            if isinstance(written, syntax.NamedType) and written.name in self._written and written.name not in BUILT_IN:
                yield written

    def _report_cycle(self, cycle: list[str], reported: set[str], span: Span) -> None:
        if reported.isdisjoint(cycle):
            self._report.error("recursive-type", f"A type cannot hold itself: {' -> '.join([*cycle, cycle[0]])}.", span)
        reported.update(cycle)
