"""What a server is told to say, and what it records."""

import json
import uuid
from dataclasses import dataclass, field

INPUT_TOKENS, OUTPUT_TOKENS, CACHED_TOKENS = 120, 30, 100


@dataclass
class Call:
    name: str
    arguments: dict | str
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Answer:
    """A reply. With `thinking` and calls, the server demands the thinking back along with the calls."""

    text: str = ""
    calls: list[Call] = field(default_factory=list)
    thinking: str = ""
    cut_off: bool = False
    # Seconds before the first byte, and between the events of a stream.
    delay: float = 0
    drip: float = 0
    # Close the connection after this many events of a stream.
    breaks_after: int | None = None

    @property
    def signature(self):
        """Hexadecimal in groups of four, which is also valid base64."""
        return uuid.uuid5(uuid.NAMESPACE_OID, self.thinking).hex


@dataclass
class Failure:
    """An error, in the provider's own envelope."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    retry_after: int | None = None


@dataclass
class Raw:
    """Any bytes at all."""

    body: str
    content_type: str = "application/json"
    status: int = 200


@dataclass
class Received:
    """One request. The fields after `port` read the same for every provider."""

    path: str
    headers: dict
    body: dict
    port: int
    key: str = ""
    model: str = ""
    streams: bool = False
    instructions: str = ""
    # The text of each user and assistant message, and each function output by its call id.
    texts: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    # The enforced output schema, and each tool's parameters, as they were sent.
    schema: dict | None = None
    tools: dict[str, dict] = field(default_factory=dict)

    @property
    def prompt(self):
        return "\n".join([self.instructions, *self.texts, *self.outputs.values()])


class InvalidRequestError(Exception):
    """The provider would answer 400."""


def require(condition, message):
    if not condition:
        raise InvalidRequestError(message)


def pieces(text):
    return [text[start : start + 8] for start in range(0, len(text), 8)]


def text_in(content):
    """The text of a message's content, which is a string or a list of blocks."""
    return content if isinstance(content, str) else "\n".join(b["text"] for b in content or () if "text" in b)
