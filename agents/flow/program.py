"""A compiled workflow."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from agents.flow.builder import SourceError
from agents.flow.checker import Checker, Plan
from agents.flow.datatypes import Schema, schema_of
from agents.flow.diagnostics import Diagnostic, Report, suggestion
from agents.flow.errors import FlowError
from agents.flow.parser import parse
from agents.flow.syntax import Workflow


@dataclass(frozen=True)
class Program:
    """Safe to share between threads. Each schema is a fresh copy."""

    diagnostics: tuple[Diagnostic, ...]
    plan: Plan = field(repr=False)

    @property
    def ok(self) -> bool:
        return all(found.severity != "error" for found in self.diagnostics)

    @property
    def name(self) -> str:
        return self.plan.workflow.name

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(self.plan.types)

    @property
    def teams(self) -> Mapping[str, str]:
        """Each alias with its team's name."""
        return dict(self.plan.teams)

    @property
    def checks(self) -> Mapping[str, int]:
        """Each check function with the line of its first call."""
        return dict(self.plan.checks)

    @property
    def input_schema(self) -> Schema | None:
        return self._boundary_schema("input")

    @property
    def output_schema(self) -> Schema | None:
        return self._boundary_schema("output")

    def schema(self, type_name: str) -> Schema:
        if type_name not in self.plan.types:
            raise FlowError(f"No type is called `{type_name}`.{suggestion(type_name, self.types)}")
        return schema_of(self.plan.types[type_name])

    def _boundary_schema(self, role: str) -> Schema | None:
        declared = self.plan.boundaries.get(role)
        return schema_of(declared) if declared else None


def compile(source: str) -> Program:  # noqa: A001
    """Check a workflow. Bad source gives diagnostics, never an exception."""
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    report = Report(source)
    try:
        workflow = parse(source)
    except SourceError as error:
        report.error(error.code, str(error), error.span)
        workflow = Workflow(error.span, name="")
    plan = Checker(workflow, report).check()
    return Program(report.in_source_order(), plan)
