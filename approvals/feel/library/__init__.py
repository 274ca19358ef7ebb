"""The built-in functions of FEEL 1.5. Importing a module registers its functions."""

from approvals.feel.library import contexts, conversions, dates, lists, numbers, patterns, ranges, strings  # noqa: F401
from approvals.feel.library.registry import BUILT_INS

__all__ = ["BUILT_INS"]
