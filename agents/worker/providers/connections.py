"""Each thread's own model object, HTTP connection and event loop: none of the three can be shared."""

import asyncio
import threading
import weakref
from dataclasses import dataclass
from typing import assert_never

import httpx2
from pydantic_ai.models import Model

from agents.worker.providers.config import ModelConfig

# Given to a server that needs no key, or the SDKs would send it one that they found in the environment.
_NO_KEY = "not-set"
_CONNECT_SECONDS = 10
_KEEP_ALIVE_SECONDS = 60


@dataclass(frozen=True)
class Connection:
    config: ModelConfig
    model: Model
    loop: asyncio.AbstractEventLoop


class _Owner:
    """Held by its thread alone, so that the connection closes when the thread ends or the config changes."""

    def __init__(self, config: ModelConfig) -> None:
        client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(config.timeout, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
        )
        self.connection = Connection(config, _model(config, client), asyncio.new_event_loop())
        # At exit a daemon thread may still be running its loop. The stubs take `atexit` for a slot.
        weakref.finalize(self, _close, client, self.connection.loop).atexit = False  # type: ignore[misc]


class _Thread(threading.local):
    owner: _Owner | None = None


_thread = _Thread()


def connection_for(config: ModelConfig) -> Connection:
    if _thread.owner is None or _thread.owner.connection.config != config:
        _thread.owner = _Owner(config)
    return _thread.owner.connection


def _close(client: httpx2.AsyncClient, loop: asyncio.AbstractEventLoop) -> None:
    loop.run_until_complete(client.aclose())
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()


def _model(config: ModelConfig, client: httpx2.AsyncClient) -> Model:
    """Each SDK takes seconds to import, so only the one in use is."""
    match provider := config.provider:
        case "openai" | "openai-chat" | "deepseek" | "ollama":
            return _openai_model(config, client)
        case "anthropic":
            return _anthropic_model(config, client)
        case "gemini":
            return _gemini_model(config, client)
        case _:
            assert_never(provider)


def _openai_model(config: ModelConfig, client: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.deepseek import DeepSeekProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    sdk = AsyncOpenAI(api_key=config.key or _NO_KEY, base_url=config.base_url, http_client=client, max_retries=0)
    if config.provider == "openai":
        # The Responses API keeps each exchange unless it is told not to.
        settings = OpenAIResponsesModelSettings(openai_store=False)
        return OpenAIResponsesModel(config.name, provider=OpenAIProvider(openai_client=sdk), settings=settings)
    provider = {"deepseek": DeepSeekProvider, "ollama": OllamaProvider}.get(config.provider, OpenAIProvider)
    # Many local models' chat templates allow one system message.
    profile = OpenAIModelProfile(openai_chat_supports_multiple_system_messages=False)
    return OpenAIChatModel(config.name, provider=provider(openai_client=sdk), profile=profile)


def _anthropic_model(config: ModelConfig, client: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    sdk = AsyncAnthropic(api_key=config.key or _NO_KEY, base_url=config.base_url, http_client=client, max_retries=0)
    return AnthropicModel(config.name, provider=AnthropicProvider(anthropic_client=sdk))


def _gemini_model(config: ModelConfig, client: httpx2.AsyncClient) -> Model:
    from google.genai import Client
    from google.genai.types import HttpOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    # This SDK retries only when it is given retry options.
    options = HttpOptions(base_url=config.base_url, api_version="v1beta", httpx_async_client=client)
    sdk = Client(vertexai=False, api_key=config.key or _NO_KEY, http_options=options)
    return GoogleModel(config.name, provider=GoogleProvider(client=sdk))
