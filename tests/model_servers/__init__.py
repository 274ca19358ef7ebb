"""Loopback servers that speak each provider's wire format, and answer from a script.

with ModelServer("anthropic", [{"actions": []}, Failure(503), Answer(calls=[Call("start", {"item": "a"})])]) as server:
    complete(server.config(), ...)
    server.requests[0].schema
"""

from tests.model_servers.script import Answer, Call, Failure, Raw, Received
from tests.model_servers.server import KEY, PROVIDERS, ModelServer

__all__ = ["KEY", "PROVIDERS", "Answer", "Call", "Failure", "ModelServer", "Raw", "Received"]
