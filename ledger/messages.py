"""Sentences that are stored once and shown in each reader's language. Pure Python, so workers use them too."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import TypeAlias

from pydantic import BaseModel, ConfigDict

__all__ = ["Message", "Text", "day", "moment", "money", "msg", "number"]

_SLOT = re.compile(r"%\((\w+)\)s")
_HAN = r"[\u3400-\u9fff]"
_SPACED_SLOT = re.compile(rf"(?P<before>(?<={_HAN}) |)(?P<slot>%\((?P<name>\w+)\)s)(?P<after> (?={_HAN})|)")
_CHINESE_AT_AN_END = re.compile(rf"^{_HAN}|{_HAN}$")
# The ids of messages that are only a value. A program reads it as it is stored, and a person in their own formats.
MONEY = "%(money)s %(currency)s"
NUMBER = "%(decimal)s"
DAY = "%(iso_day)s"
MOMENT = "%(iso_moment)s"


class Message(BaseModel):
    """A gettext message id with the values of its `%(name)s` slots. A list fills its slot as a series."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    params: dict[str, "str | Message | list[str | Message]"] = {}

    def __str__(self) -> str:
        return render(self)


# A plain string is somebody's own words, and is never translated or formatted.
Text: TypeAlias = str | Message


def msg(message_id: str, /, **params: object) -> Message:
    """Mark a sentence for translation: `msg("Line %(line)s has no quantity.", line=7)`."""
    return Message(
        id=message_id,
        params={
            name: [_text(each) for each in value] if isinstance(value, list | tuple) else _text(value)
            for name, value in params.items()
        },
    )


def money(amount: Decimal | str, currency: str) -> Message:
    return Message(id=MONEY, params={"money": str(amount), "currency": currency})


def number(value: Decimal | int | str) -> Message:
    return Message(id=NUMBER, params={"decimal": str(value)})


def day(value: date | str) -> Message:
    return Message(id=DAY, params={"iso_day": str(value)})


def moment(value: datetime) -> Message:
    return Message(id=MOMENT, params={"iso_moment": value.isoformat(" ", "minutes")})


def render(
    text: Text, translate: Callable[[str], str] = str, spell: Callable[[Message], str | None] | None = None
) -> str:
    """The sentence in English, or in the language of `translate`. `spell` may word an amount or a date."""
    if isinstance(text, str):
        return text
    if spell and (spelled := spell(text)) is not None:
        return spelled

    def fill(slot: re.Match[str]) -> str:
        value = text.params.get(slot["name"], slot["slot"])
        if isinstance(value, list):
            words = series([render(each, translate, spell) for each in value], translate)
        else:
            words = render(value, translate, spell)
        # Chinese sets Latin words and figures apart with spaces, and its own words not.
        return words if _CHINESE_AT_AN_END.search(words) else slot["before"] + words + slot["after"]

    # Not `%`: an outside agent chooses its own ids, and a stray sign in one must not raise.
    return _SPACED_SLOT.sub(fill, translate(text.id)) if text.id else ""


def series(parts: Sequence[str], translate: Callable[[str], str] = str) -> str:
    """With the language's mark between the parts. A Chinese sentence needs none after its own."""
    mark = translate(msg(", ").id)
    return "".join([*(each if each.endswith(("。", "？")) else each + mark for each in parts[:-1]), *parts[-1:]])


def slots(message_id: str) -> list[str]:
    return _SLOT.findall(message_id)


def _text(value: object) -> Text:
    if isinstance(value, datetime):
        return moment(value)
    if isinstance(value, date):
        return day(value)
    if isinstance(value, Decimal) and "." in (plain := f"{value:f}" if abs(value.adjusted()) < 40 else str(value)):
        return number(plain)
    return value if isinstance(value, Message) else str(value)
