"""Amounts, numbers and dates as the reader writes them. Every page and mail formats them here, and nowhere else.

The locale is apart from the language, so that English words can go with German figures.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import copy
from datetime import date, datetime
from decimal import Decimal, InvalidOperation, localcontext
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from django.utils import timezone, translation

from ledger import messages
from ledger.messages import Message, Text

if TYPE_CHECKING:
    from babel import Locale
    from babel.numbers import NumberPattern

Number: TypeAlias = Decimal | int | float | str

# The first of a language stands in for its other regions.
LOCALES = (
    *("en_GB", "en_US", "en_IE", "en_CA", "en_AU", "en_IN", "de_DE", "de_AT", "de_CH", "fr_FR", "fr_CH", "nl_NL"),
    *(
        "it_IT",
        "es_ES",
        "es_MX",
        "pt_PT",
        "pt_BR",
        "pl_PL",
        "cs_CZ",
        "da_DK",
        "sv_SE",
        "nb_NO",
        "fi_FI",
        "zh_CN",
        "ja_JP",
    ),
)
_MOST_DIGITS = 40
_FIGURE = re.compile(r"(-?\d+(?:\.\d+)?) ([A-Z]{3})")
_PLAIN = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_CANONICAL = re.compile(r"-?\d+\.\d+")
_CODE_AT_DIGIT = re.compile(r"(?<=[A-Z])(?=\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/])(\d{1,2})\2(\d{4})")


class _Reader(NamedTuple):
    locale: str
    is_guess: bool


_reader: ContextVar[_Reader | None] = ContextVar("formats", default=None)


@contextmanager
def override(locale: str, *, is_guess: bool = False) -> Iterator[None]:
    """A locale that was only guessed, as from the browser, never settles what a typed `1,250` means."""
    token = _reader.set(_Reader(locale, is_guess) if locale in LOCALES else None)
    try:
        yield
    finally:
        _reader.reset(token)


def nearest(tag: str) -> str:
    """The locale for a language tag such as `de-at` or `zh-hans`, or nothing."""
    language, _, region = tag.lower().partition("-")
    own = [each for each in LOCALES if each.startswith(f"{language}_")]
    return next((each for each in own if each.endswith(f"_{region.upper()}")), own[0] if own else "")


def sample(locale: str) -> str:
    """For a list to choose from: `Deutsch (Deutschland): 1.234,50 € · 31.01.2026`."""
    with override(locale):
        return f"{_locale().display_name}: {money('1234.50', 'EUR')} · {day(date(2026, 1, 31))}"


def number(value: Number | None, places: int | None = None) -> str:
    """With thousands grouped. It keeps the decimals that it has, unless `places` says how many."""
    if (exact := _decimal(value)) is None:
        return _as_it_is(value)
    return _apply(_locale().decimal_formats[None], exact, _places(exact) if places is None else places)


def percent(value: Number | None) -> str:
    """19 is 19%."""
    if (exact := _decimal(value)) is None:
        return _as_it_is(value)
    return _apply(_locale().percent_formats[None], exact.scaleb(-2), _places(exact.normalize()))


def money(amount: Number | None, currency: str | None) -> str:
    """With the currency's sign and decimals. More decimals are shown where fewer would hide a part of the amount."""
    from babel.numbers import get_currency_precision

    if (exact := _decimal(amount)) is None:
        return _as_it_is(amount)
    usual, used = get_currency_precision(currency or ""), _places(exact.normalize())
    places = usual if used <= usual else max(used, 2)
    if not currency:
        return number(exact, places)
    return _CODE_AT_DIGIT.sub("\xa0", _apply(_locale().currency_formats["standard"], exact, places, currency))


def currency_name(code: str) -> str:
    """In the reader's language, or nothing."""
    return str(_parsed(nearest(translation.get_language() or "en") or LOCALES[0]).currencies.get(code, ""))


def figure(text: str) -> str:
    """A case's figure, which is an amount if it is written like `4200.00 EUR`."""
    return money(*found) if (found := amount_of(text)) else text


def amount_of(figure: str) -> tuple[Decimal, str] | None:
    """The amount and the currency in a case's figure."""
    from babel.numbers import is_currency

    found = _FIGURE.fullmatch(figure)
    return (Decimal(found[1]), found[2]) if found and is_currency(found[2]) else None


def day(value: date | str | None) -> str:
    from babel.dates import format_date

    if isinstance(value, str):
        with suppress(ValueError):
            value = date.fromisoformat(value)
    if not isinstance(value, date):
        return _as_it_is(value)
    return format_date(_local(value) if isinstance(value, datetime) else value, _day_pattern(), _locale())


def day_of_year(value: date) -> str:
    """Without the year, as on the axis of a chart."""
    from babel.dates import format_skeleton

    return format_skeleton("MMMd" if _names_months() else "Md", value, locale=_locale())


def moment(value: datetime | str | None, *, seconds: bool = False) -> str:
    """In the current time zone."""
    from babel.dates import format_time

    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if not isinstance(value, datetime):
        return _as_it_is(value)
    return f"{day(value)} {format_time(_local(value).time(), 'medium' if seconds else 'short', locale=_locale())}"


def said(text: Text) -> str:
    """A stored sentence in the reader's language, with its amounts and dates in their formats."""
    return messages.render(text, translation.gettext, _spelled)


def series(parts: Iterable[object]) -> str:
    """`A, B, C`, with the mark of the reader's language."""
    return messages.series([str(each) for each in parts], translation.gettext)


def labelled(label: object, value: object) -> str:
    return f"{label}{colon()}{value}"


def colon() -> str:
    """What stands between a label and its value."""
    return translation.pgettext("after a label", ": ")


def editable(canonical: str) -> str:
    """A number for a form's field: with the reader's decimal mark, and no grouping."""
    return canonical.replace(".", _marks()[1]) if _CANONICAL.fullmatch(canonical) else canonical


def typed_number(text: str) -> str:
    """A number in the reader's spelling, respelt for `spellings.number`. Any other text stays as it is."""
    group, point = _marks()
    between = r"[ \xa0\u202f]" if group.isspace() else "['’]" if group in "'’" else re.escape(group)
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{between}\d{{2,3}})*{between}\d{{3}}"
    if not (found := re.fullmatch(rf"([-+−]?)({whole})(?:{re.escape(point)}(\d+))?", text.strip())):
        return text
    sign, groups, fraction = found[1], re.split(between, found[2]), found[3]
    if len(groups) == 2 and not fraction and group in ".," and _current().is_guess:
        return sign + ",".join(groups)
    return sign + "".join(groups) + (f".{fraction}" if fraction else "")


def typed_day(text: str) -> str:
    """Settles whether `01/02/2026` is in January or February. Any other text stays as it is."""
    if _current().is_guess or not (found := _YEAR_LAST.fullmatch(text.strip())):
        return text
    order = "".join(dict.fromkeys(re.findall("[dMy]", _locale().date_formats["short"].pattern)))
    first, second = int(found[1]), int(found[3])
    month, of_month = (first, second) if order == "Mdy" else (second, first)
    return f"{found[4]}-{month:02}-{of_month:02}" if order[0] != "y" and month <= 12 else text


def _spelled(message: Message) -> str | None:
    values = {name: value for name, value in message.params.items() if isinstance(value, str)}
    match message.id, values:
        case messages.MONEY, {"money": amount, "currency": currency}:
            return money(amount, currency)
        case messages.NUMBER, {"decimal": value}:
            return number(value)
        case messages.DAY, {"iso_day": value}:
            return day(value)
        case messages.MOMENT, {"iso_moment": value}:
            return moment(value)
    return None


def _current() -> _Reader:
    return _reader.get() or _Reader(nearest(translation.get_language() or "") or LOCALES[0], is_guess=True)


def _locale() -> "Locale":
    return _parsed(_current().locale)


@cache
def _parsed(locale: str) -> "Locale":
    from babel import Locale

    return Locale.parse(locale)


def _marks() -> tuple[str, str]:
    symbols = _locale().number_symbols["latn"]
    return symbols["group"], symbols["decimal"]


def _names_months() -> bool:
    """A month has a name only in the language of the words around it."""
    return (translation.get_language() or "en").startswith(_locale().language)


def _day_pattern() -> str:
    patterns = _locale().date_formats
    if _names_months() or "MMM" not in patterns["medium"].pattern:
        return str(patterns["medium"].pattern)
    return re.sub("y+", "y", patterns["short"].pattern)


def _local(value: datetime) -> datetime:
    return timezone.localtime(value) if timezone.is_aware(value) else value


def _apply(pattern: "NumberPattern", value: Decimal, places: int, currency: str | None = None) -> str:
    exact = copy(pattern)
    exact.frac_prec = (places, places)
    with localcontext(prec=2 * _MOST_DIGITS + 2):
        text: str = exact.apply(value or abs(value), _locale(), currency=currency, currency_digits=False)
    if _marks()[0] != "'":
        return text
    # Babel takes a pair of Swiss grouping marks for a pattern's quotes, and drops them.
    return re.sub(r"\d+", lambda whole: f"{int(whole[0]):,}".replace(",", "’"), text.replace("'", ""), count=1)


def _decimal(value: Number | None) -> Decimal | None:
    """Text such as `007` or `1E5` is a code, and no number."""
    if isinstance(value, str) and not _PLAIN.fullmatch(value):
        return None
    try:
        exact = Decimal(str(value))
    except InvalidOperation:
        return None
    return exact if exact.is_finite() and max(exact.adjusted(), _places(exact)) < _MOST_DIGITS else None


def _places(value: Decimal) -> int:
    return max(0, -int(value.as_tuple().exponent))


def _as_it_is(value: object) -> str:
    return "" if value is None else str(value)
