"""What a workflow is handed in order to reach the world."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from pydantic import JsonValue
from pydantic_core import from_json

from agents.flow.datatypes import Schema

# The first call and two repairs.
ATTEMPTS = 3

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Repair:
    """An earlier reply, and what was wrong with it."""

    reply: str
    problems: tuple[str, ...]


@dataclass(frozen=True)
class AgentRequest:
    """`task` is the author's instruction. `input` is anybody's data, and must be quoted as such."""

    agent: str
    task: str
    input: JsonValue
    schema: Schema
    repairs: tuple[Repair, ...] = ()


@dataclass(frozen=True)
class Host:
    """`parallel` calls these from several threads at once."""

    ask: Callable[[AgentRequest], str]
    checks: Mapping[str, Callable[..., bool]] = field(default_factory=dict)
    is_member: Callable[[str, str], bool] = lambda team, username: False
    emit: Callable[[str, dict[str, Any]], object] = lambda event_type, data: None


def read_reply(reply: str) -> JsonValue:
    """The JSON in a model's reply, with or without a code fence. Raises `ValueError`."""
    fenced = _FENCED.fullmatch(reply.strip())
    return cast(JsonValue, from_json((fenced[1] if fenced else reply).encode(), allow_inf_nan=False))
