"""Sentences that are stored once and shown in each reader's language. Pure Python, so workers use them too."""

import re
from collections.abc import Callable
from typing import TypeAlias

from pydantic import BaseModel, ConfigDict

__all__ = ["Message", "Text", "msg"]

_SLOT = re.compile(r"%\((\w+)\)s")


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


def render(text: Text, translate: Callable[[str], str] = str) -> str:
    """The sentence in English, or in the language of `translate`."""
    if isinstance(text, str):
        return text

    def fill(slot: re.Match[str]) -> str:
        value = text.params.get(slot[1], slot[0])
        return ", ".join(render(each, translate) for each in (value if isinstance(value, list) else [value]))

    # Not `%`: an outside agent chooses its own ids, and a stray sign in one must not raise.
    return _SLOT.sub(fill, translate(text.id)) if text.id else ""


def _text(value: object) -> Text:
    return value if isinstance(value, Message) else str(value)
