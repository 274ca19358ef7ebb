"""Sentences that are stored once and shown in each reader's language. Pure Python, so workers use them too."""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import TypeAlias

from pydantic import BaseModel, ConfigDict

__all__ = ["Message", "Text", "day", "moment", "money", "msg", "number"]

_SLOT = re.compile(r"%\((\w+)\)s")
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
        value = text.params.get(slot[1], slot[0])
        return ", ".join(render(each, translate, spell) for each in (value if isinstance(value, list) else [value]))

    # Not `%`: an outside agent chooses its own ids, and a stray sign in one must not raise.
    return _SLOT.sub(fill, translate(text.id)) if text.id else ""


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
