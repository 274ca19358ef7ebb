"""The names of the months in many languages, without the rest of Babel's data, which takes 1 MB for each."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, TypeAlias, get_args

Width: TypeAlias = Literal["wide", "abbreviated"]
Context: TypeAlias = Literal["format", "stand-alone"]


def get_month_names(width: Width, context: Context = "format", locale: str = "en") -> Mapping[int, str]:
    """As Babel's function of this name."""
    return _all_of(locale)[context, width]


@cache
def _all_of(locale: str) -> dict[tuple[Context, Width], dict[int, str]]:
    from babel import Locale, localedata

    months = Locale.parse(locale).months
    names = {(each, width): dict(months[each][width]) for each in get_args(Context) for width in get_args(Width)}
    localedata.clear_caches()
    return names
