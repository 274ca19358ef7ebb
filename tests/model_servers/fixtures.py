from contextlib import ExitStack

import pytest

from tests.model_servers.server import ModelServer


@pytest.fixture
def model(settings):
    """`model(script)` starts a scripted server, and makes it the configured model. Keywords are further settings."""
    with ExitStack() as servers:

        def start(script=(), provider="openai-chat", **more):
            server = servers.enter_context(ModelServer(provider, script))
            for name, value in (server.settings() | more).items():
                setattr(settings, name, value)
            return server

        yield start
