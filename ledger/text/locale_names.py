"""The names of months and countries in many languages, under Babel's own names for them.

Babel would keep all its data on each language for good, which is 1 MB apiece.
"""

from collections.abc import Mapping
from functools import cache
from typing import Literal, TypeAlias, get_args

Width: TypeAlias = Literal["wide", "abbreviated"]
Context: TypeAlias = Literal["format", "stand-alone"]


class Locale:
    def __init__(self, name: str) -> None:
        import babel.localedata

        whole = babel.Locale.parse(name)
        self.territories: dict[str, str] = dict(whole.territories)
        self.months: dict[Context, dict[Width, dict[int, str]]] = {
            context: {width: dict(whole.months[context][width]) for width in get_args(Width)}
            for context in get_args(Context)
        }
        babel.localedata.clear_caches()


_locale = cache(Locale)


def get_month_names(width: Width, context: Context = "format", locale: str = "en") -> Mapping[int, str]:
    return _locale(locale).months[context][width]
