"""Puts checked values together with those of the providers and the constants."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from threading import Event
from typing import Any, TypeAlias, assert_never

from pydantic import JsonValue

from agents.outputs import templates
from agents.outputs.definitions import (
    BoundField,
    ConstantField,
    GeneratedField,
    MasterOutput,
    RecordOutput,
    SemanticField,
    TextOutput,
)
from agents.outputs.forms import Form, missing
from agents.outputs.results import Issue, Path, Step, freeze
from ledger.messages import msg

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProviderCall:
    """`values` holds the checked generated and semantic fields of the same output, read-only."""

    context: Any
    output: str
    field: str
    item: str | None
    key: str | None
    values: Mapping[str, Any]


Provider: TypeAlias = Callable[[ProviderCall], JsonValue]


@dataclass
class Composition:
    """One call of `compose`. Its results count only if it ends with no issues."""

    providers: Mapping[str, Provider]
    context: Any
    cancel: Event | None
    issues: list[Issue] = field(default_factory=list)
    trace: list[Step] = field(default_factory=list)

    def stop_if_cancelled(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise CancelledError

    def build(self, form: Form, given: dict[str, Any], path: Path) -> Any:
        values = self._gather(form, given, path)
        match form.output:
            case TextOutput():
                return "".join(values.values())
            case MasterOutput(template=template):
                return templates.fill(template, values)
            case RecordOutput():
                return values
            case _:
                assert_never(form.output)

    def _gather(self, form: Form, given: dict[str, Any], path: Path) -> dict[str, Any]:
        values: dict[str, Any] = {}
        item, frozen = str(path[-1]) if path else None, freeze(given)
        for name, owned in form.output.fields.items():
            if name in form.model_rules and name not in given:
                continue
            provider = key = None
            match owned:
                case GeneratedField():
                    values[name] = given[name]
                case ConstantField():
                    values[name] = owned.value
                case SemanticField() | BoundField():
                    provider, key = owned.provider, given.get(name)
                    call = ProviderCall(self.context, form.output.id, name, item, key, frozen)
                    values |= self._provide(form, provider, call, (*path, name))
                case _:
                    assert_never(owned)
            self.trace.append(Step((*path, name), owned.owner, provider, key))
        return values

    def _provide(self, form: Form, provider: str, call: ProviderCall, path: Path) -> dict[str, Any]:
        """The field with its value, or nothing."""
        self.stop_if_cancelled()
        try:
            value = self.providers[provider](call)
        except (CancelledError, TimeoutError):
            raise
        except Exception:
            logger.exception("The provider %s failed for %s.%s.", provider, call.output, call.field)
            message = msg("The provider %(provider)s failed. The server's log has the cause.", provider=provider)
            self.issues.append(Issue("OUTPUT_VALUE", path, message))
            return {}
        rule, required = form.value_rules[call.field], form.output.fields[call.field].required
        if value is None and not (required and rule.allows_null):
            if required:
                self.issues.append(missing(path))
            return {}
        value, issues = rule.apply(value, path)
        self.issues += issues
        return {} if issues else {call.field: value}
