import pytest
from django.core.management import CommandError, call_command
from django.test import override_settings

from agents.evaluation.management.commands.check_model import Command
from tests.model_servers import PROVIDERS, Answer, Call, Failure, ModelServer

ORDER = {"part": "bolt", "quantity": 3}


def check(server, **changes):
    with override_settings(**server.settings() | changes):
        call_command(Command())


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_working_model_passes(provider, capsys):
    script = ["Hello.", ORDER, Answer(calls=[Call("place_order", ORDER)], thinking="Order it."), "Done."]
    with ModelServer(provider, script) as server:
        check(server)
    assert [line[:2] for line in capsys.readouterr().out.splitlines()[1:]] == ["ok"] * 3
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"MODEL_KEY": "sk-mistyped"}, "Set COUNTERSIGN_MODEL_KEY"),
        ({"MODEL": "openai-chat:nonesuch"}, "Check the name in COUNTERSIGN_MODEL"),
        ({"MODEL": "openai:gpt-4.1"}, "openai-chat"),
        ({}, "Check that the server is up"),
    ],
)
def test_the_first_fault_is_named_with_its_remedy(changes, remedy, capsys):
    server = ModelServer("openai-chat", lambda _: Failure(503, retry_after=0))
    with server, pytest.raises(CommandError, match="address, key and model name"):
        check(server, **changes)
    said = capsys.readouterr().out
    assert remedy in said
    assert "sk-" not in said


def test_a_model_that_babbles_fails_both_abilities(capsys):
    server = ModelServer("openai-chat", lambda _: '{"part": "bo')
    with server, pytest.raises(CommandError, match="structured output, tool calls"):
        check(server)
    assert """the reply began '{"part": "bo'""" in capsys.readouterr().out


@pytest.mark.parametrize(("model", "message"), [("", "No model is configured"), ("gpt-5", "must be provider:name")])
def test_bad_settings_send_nothing(model, message):
    with ModelServer("openai") as server, pytest.raises(CommandError, match=message):
        check(server, MODEL=model)
    assert server.requests == []
