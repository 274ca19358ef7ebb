"""What can be wrong with a model."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


class DmnParseError(ValueError):
    """The file is not a DMN model at all. A fault inside a model is a Diagnostic."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(f"line {line}: {message}")
        self.message = message
        self.line = line


class UnknownDecisionError(LookupError):
    """The model has no decision, service or table of this name."""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """With an error, part of the model evaluates to null. With a warning it runs, but maybe not as was meant."""

    severity: Severity
    message: str
    line: int
    element: str  # The name of the decision, or other top-level element, that holds the fault.
