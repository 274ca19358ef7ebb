"""How a run can stop."""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger.messages import Message


@dataclass(frozen=True)
class Problem:
    """One way in which a value falls short of its type."""

    path: tuple[str | int, ...]
    message: Message

    def __str__(self) -> str:
        return f"{spell_path(self.path)}: {self.message}" if self.path else str(self.message)


def spell_path(path: Sequence[str | int]) -> str:
    """`parts[2].mpn`"""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


class FlowError(Exception):
    pass


class RequirementError(FlowError):
    """A `require` failed. The exception's text is the author's message."""


class CapabilityViolationError(FlowError):
    def __init__(self, team: str, username: str) -> None:
        super().__init__(f"{username!r} is not a member of the team {team!r}.")
        self.team = team
        self.username = username


class UnfitValueError(FlowError):
    def __init__(self, summary: str, problems: Sequence[Problem]) -> None:
        super().__init__(" ".join([summary, *map(str, problems)]))
        self.problems = tuple(problems)


class InputError(UnfitValueError):
    """The input or the context does not fit its declared type."""


class ExpectationError(UnfitValueError):
    """An agent's last reply, or a value on its way through the workflow, does not fit its type."""
