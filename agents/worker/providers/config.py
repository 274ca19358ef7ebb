"""Which model to call, where, and with which key."""

import math
import re
from dataclasses import dataclass, field
from typing import Literal, cast
from urllib.parse import urlsplit

from agents.worker.providers.errors import ModelConfigError

Provider = Literal["openai", "openai-chat", "anthropic", "gemini", "deepseek", "ollama"]

# Always passed to the SDKs, so that a variable such as OPENAI_BASE_URL cannot send the key elsewhere.
DEFAULT_URLS: dict[Provider, str] = {
    "openai": "https://api.openai.com/v1",
    "openai-chat": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com",
    "deepseek": "https://api.deepseek.com",
    "ollama": "http://localhost:11434/v1",
}


@dataclass(frozen=True)
class ModelConfig:
    """`model` is `provider:name`. `timeout` is in seconds, for a whole call with its retries."""

    model: str
    key: str = field(default="", repr=False)
    url: str = ""
    timeout: float = 60

    def __post_init__(self) -> None:
        # No message repeats a value: a key pasted into the wrong setting would end up in a log.
        if self.provider not in DEFAULT_URLS or not self.name:
            raise ModelConfigError(
                f"COUNTERSIGN_MODEL must be provider:name, where the provider is one of {', '.join(DEFAULT_URLS)}."
            )
        if not re.fullmatch(r"[!-~]*", self.key):
            raise ModelConfigError("COUNTERSIGN_MODEL_KEY holds a space, a line break or a character outside ASCII.")
        if not (self.key or self.url or self.provider == "ollama"):
            raise ModelConfigError(f"The provider {self.provider} needs a key. Set COUNTERSIGN_MODEL_KEY.")
        if self.url and not _is_base_url(self.url):
            raise ModelConfigError(
                "COUNTERSIGN_MODEL_URL must be an http or https address with no password or query, "
                "such as http://localhost:8080/v1."
            )
        if not 0 < self.timeout < math.inf:
            raise ModelConfigError("COUNTERSIGN_MODEL_TIMEOUT must be a number of seconds above zero.")

    @property
    def provider(self) -> Provider:
        return cast(Provider, self.model.partition(":")[0].strip().lower())

    @property
    def name(self) -> str:
        return self.model.partition(":")[2].strip()

    @property
    def base_url(self) -> str:
        return self.url or DEFAULT_URLS[self.provider]

    def redact(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and "@" not in parts.netloc and not re.search(r"[\s?#]", url)
