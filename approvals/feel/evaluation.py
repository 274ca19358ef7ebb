"""The state of one evaluation: its clock, its budget and the inputs that it found missing."""

import decimal
from collections.abc import Callable
from contextvars import ContextVar
from datetime import datetime
from typing import Any, TypeVar

from approvals.feel.errors import FeelLimitError

MAX_TEXT_LENGTH = 50_000
MAX_NESTING = 120
MAX_CALL_DEPTH = 100
MAX_STEPS = 5_000_000
MAX_STRING_LENGTH = 1_000_000
MAX_PATTERN_SECONDS = 1.0
CHARACTERS_PER_STEP = 20

# IEEE 754 decimal128, as the standard prescribes.
NUMBERS = decimal.Context(prec=34, Emin=-6143, Emax=6144, rounding=decimal.ROUND_HALF_EVEN)

T = TypeVar("T")


class Evaluation:
    __slots__ = ("depth", "missing", "now", "pattern_seconds", "steps")

    def __init__(self, now: datetime | None) -> None:
        self.now = now
        self.steps = MAX_STEPS
        self.depth = 0
        self.pattern_seconds = MAX_PATTERN_SECONDS
        self.missing: dict[str, None] = {}

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        """Call `work` under this budget, with FEEL's number rules in place of the thread's own."""
        token = _current.set(self)
        outer = decimal.getcontext()
        decimal.setcontext(NUMBERS.copy())
        try:
            return work(*arguments)
        except RecursionError:
            raise FeelLimitError("The evaluation nests too deeply.") from None
        except decimal.Overflow:
            raise FeelLimitError(f"A number is too large: the limit is 10 ** {NUMBERS.Emax + 1}.") from None
        finally:
            decimal.setcontext(outer)
            _current.reset(token)


_current: ContextVar[Evaluation] = ContextVar("evaluation")
current = _current.get


def spend(steps: int) -> None:
    evaluation = current()
    evaluation.steps -= steps
    if evaluation.steps < 0:
        raise FeelLimitError(f"The evaluation takes more than {MAX_STEPS:,} steps.")


def check_string(length: int) -> None:
    if length > MAX_STRING_LENGTH:
        raise FeelLimitError(f"A string is longer than {MAX_STRING_LENGTH:,} characters.")


def reserve_string(length: int) -> None:
    """Pay for a string before it is built."""
    check_string(length)
    spend(length // CHARACTERS_PER_STEP)
