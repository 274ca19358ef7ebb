"""The conditions of rules and if-parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from approvals import feel


def is_juel(text: str) -> bool:
    return text.startswith(("${", "#{"))


def compile_expression(text: str) -> feel.Expression:
    return feel.compile_juel(text) if is_juel(text) else feel.compile(text)


@dataclass(frozen=True)
class Condition:
    text: str
    test: feel.Expression | bool

    @classmethod
    def compile(cls, text: str) -> "Condition":
        """Raises FeelSyntaxError."""
        bare = text[2:].removesuffix("}").strip() if is_juel(text) else text
        return cls(text, True if bare == "true" else compile_expression(text))

    @property
    def always(self) -> bool:
        return self.test is True

    def holds(self, variables: Mapping[str, Any], now: datetime | None) -> bool:
        if isinstance(self.test, bool):
            return self.test
        value = self.test.evaluate(variables, now=now)
        # JUEL reads the text "true" as true, and FEEL does not.
        return value is True or (is_juel(self.text) and isinstance(value, str) and value.lower() == "true")


ALWAYS = Condition("true", True)
NEVER = Condition("false", False)
