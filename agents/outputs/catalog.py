"""An activity's outputs, and who owns each of their fields."""

import logging
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from threading import Event
from typing import Any, NoReturn, TypeAlias

from pydantic import JsonValue

from agents.flow.datatypes import Schema
from agents.flow.diagnostics import suggestion
from agents.flow.host import AgentRequest
from agents.outputs import generation, groups
from agents.outputs.composition import Composition, Provider
from agents.outputs.definitions import Definition, GroupOutput
from agents.outputs.faults import sound_definitions
from agents.outputs.forms import Form
from agents.outputs.results import CatalogError, Checked, Composed, Issue, OutputError, Path, freeze

logger = logging.getLogger(__name__)

Observer: TypeAlias = Callable[[Checked | Composed], object]


class Catalog:
    """Validated when made, and immutable, so threads may share it."""

    def __init__(
        self,
        definitions: Iterable[Definition | Mapping[str, object]],
        providers: Mapping[str, Provider],
        *,
        observer: Observer | None = None,
    ) -> None:
        self._providers = dict(providers)
        self._definitions = sound_definitions(definitions, self._providers)
        self._forms = {
            name: Form(each) for name, each in self._definitions.items() if not isinstance(each, GroupOutput)
        }
        self._observer = observer

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(self._definitions)

    def definition(self, output: str) -> Definition:
        return self._definition(output).model_copy(deep=True)

    def model_schema(self, output: str) -> Schema:
        """All that a model may give: the generated fields, and the keys of the semantic ones."""
        form = self._form(output)
        return form.schema(form.model_rules)

    def check(self, output: str, values: object, *, partial: bool = False) -> Checked:
        """`partial` is for a patch: any field may be absent, and null clears an optional one."""
        good, issues = self._check(output, values, (), partial)
        checked = Checked(output, good, tuple(issues))
        self._observe(checked)
        return checked

    def generate(
        self,
        output: str,
        ask: Callable[[AgentRequest], str],
        *,
        task: str,
        input: JsonValue = None,  # noqa: A002
    ) -> Checked:
        """If the repairs run out, the result has not passed, and keeps the good values for a person to complete."""
        checked = generation.generate(
            self._form(output), lambda schema, repairs: ask(AgentRequest(output, task, input, schema, repairs))
        )
        self._observe(checked)
        return checked

    def compose(self, output: str, values: object, context: Any = None, *, cancel: Event | None = None) -> Composed:
        """Raises `OutputError` with the issues, or `concurrent.futures.CancelledError` once `cancel` is set."""
        composition = Composition(self._providers, context, cancel)
        composition.stop_if_cancelled()
        good, issues = self._check(output, values, (), False)
        if issues:
            self._refuse(output, good, issues)
        value = self._build(composition, output, values, good, ())
        composition.stop_if_cancelled()
        if composition.issues:
            self._refuse(output, good, composition.issues)
        composed = Composed(output, freeze(value), tuple(composition.trace))
        self._observe(composed)
        return composed

    def _definition(self, output: str) -> Definition:
        if output not in self._definitions:
            raise CatalogError([f"No output is called `{output}`.{suggestion(output, self._definitions)}"])
        return self._definitions[output]

    def _form(self, output: str) -> Form:
        if isinstance(self._definition(output), GroupOutput):
            raise CatalogError([f"`{output}` is a group, which has no fields. Ask for each of its items."])
        return self._forms[output]

    def _check(self, output: str, values: object, path: Path, partial: bool) -> tuple[dict[str, Any], list[Issue]]:
        definition = self._definition(output)
        if not isinstance(definition, GroupOutput):
            return self._forms[output].check(values, path, partial=partial)
        good: dict[str, Any] = {}
        items, issues = groups.admit(definition, values, path)
        for item in items:
            good[item.id], found = self._check(item.output, item.values, (*path, item.id), partial)
            issues += found
        return good, issues

    def _build(self, composition: Composition, output: str, values: Any, good: dict[str, Any], path: Path) -> Any:
        if output in self._forms:
            return composition.build(self._forms[output], good, path)
        return {
            item.id: self._build(composition, item.output, item.values, good[item.id], (*path, item.id))
            for item in values
        }

    def _refuse(self, output: str, good: dict[str, Any], issues: list[Issue]) -> NoReturn:
        self._observe(Checked(output, good, tuple(issues)))
        raise OutputError(issues)

    def _observe(self, result: Checked | Composed) -> None:
        if self._observer is None:
            return
        try:
            self._observer(deepcopy(result) if isinstance(result, Checked) else result)
        except Exception:
            logger.exception("The observer failed on %s.", result.output)
