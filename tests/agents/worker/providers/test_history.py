import json

import pytest
from pydantic import ValidationError

from agents.worker.providers import FunctionCall, FunctionOutput, History, Message, Summary, complete
from tests.agents.worker.providers.samples import ASK, TOOLS
from tests.model_servers import PROVIDERS, Answer, Call, ModelServer

READ, PRICE = {"kind": "start", "item": "read"}, {"kind": "start", "item": "price"}
CALL = FunctionCall(call_id="a", name="start", arguments="{}")
OUTPUT = FunctionOutput(call_id="a", output="Started.")


def stored(entries):
    return History.model_validate_json(History(entries=entries).model_dump_json()).entries


def outputs_of(reply):
    return [FunctionOutput(call_id=call.call_id, output=f"Result of {call.call_id}") for call in reply.calls]


def two_calls():
    calls = [Call("start", READ | {"note": None}, "one"), Call("act", {"value": PRICE}, "two")]
    return Answer("Starting both.", calls, thinking="Both are enabled.")


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("on_text", [None, len], ids=["whole", "streamed"])
def test_a_tool_loop_survives_storage_with_its_thinking_and_outputs_in_any_order(provider, on_text):
    answer = two_calls()
    with ModelServer(provider, [answer, "Done."]) as server:
        reply = complete(server.config(), "", ASK, tools=TOOLS, on_text=on_text)
        history = stored([*ASK, *reply.entries, *reversed(outputs_of(reply))])
        assert complete(server.config(), "", history, tools=TOOLS, on_text=on_text).text == "Done."
    sent = server.requests[1]
    assert server.rejections == []
    assert [(call.name, json.loads(call.arguments)) for call in reply.calls] == [("start", READ), ("act", PRICE)]
    assert sent.texts == ["Take the turn.", "Starting both."]
    assert [f"Result of {call_id}" in sent.outputs[call_id] for call_id in ("one", "two")] == [True, True]
    if provider in ("openai", "anthropic", "gemini"):
        assert answer.signature in json.dumps(sent.body)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_output_may_follow_its_call_and_later_calls_may_be_left_out(provider):
    with ModelServer(provider, [two_calls(), "Done.", "Done."]) as server:
        reply = complete(server.config(), "", ASK, tools=TOOLS)
        (one, two), (first, second) = reply.calls, outputs_of(reply)
        complete(server.config(), "", [*ASK, one, first, two, second], tools=TOOLS)
        complete(server.config(), "", [*ASK, one, first, *ASK], tools=TOOLS)
    assert server.rejections == []
    assert [list(request.outputs) for request in server.requests] == [[], ["one", "two"], ["one"]]


@pytest.mark.parametrize("provider", [provider for provider in PROVIDERS if provider != "anthropic"])
def test_a_history_moves_to_another_provider_without_the_first_ones_thinking(provider):
    answer = two_calls()
    with ModelServer("anthropic", [answer]) as first, ModelServer(provider, ["Done."]) as second:
        reply = complete(first.config(), "", ASK, tools=TOOLS)
        complete(
            second.config(), "", [Summary(text="Two files came."), *reply.entries, *outputs_of(reply)], tools=TOOLS
        )
    (request,) = second.requests
    assert request.texts[0].endswith("Two files came.")
    assert list(request.outputs) == ["one", "two"]
    assert answer.signature not in json.dumps(request.body)
    assert answer.thinking not in json.dumps(request.body)


@pytest.mark.parametrize("provider", [provider for provider in PROVIDERS if provider != "gemini"])
def test_broken_arguments_reach_the_caller_as_written_and_can_be_answered(provider):
    with ModelServer(provider, [Answer(calls=[Call("start", '{"kind": "sta', "a")]), "Sorry."]) as server:
        reply = complete(server.config(), "", ASK, tools=TOOLS, on_text=len)
        error = FunctionOutput(call_id="a", output="That is not JSON.", failed=True)
        complete(server.config(), "", [*ASK, *reply.entries, error], tools=TOOLS)
    assert reply.calls[0].arguments == '{"kind": "sta'
    assert "That is not JSON." in server.requests[1].outputs["a"]


def test_a_repeated_call_id_is_replaced():
    calls = [Call("start", READ, "a"), Call("start", READ, "b"), Call("unknown", "", "b")]
    with ModelServer("ollama", [Answer(calls=calls), "Done."]) as server:
        reply = complete(server.config(), "", [*ASK, CALL, OUTPUT], tools=TOOLS)
        complete(server.config(), "", [*ASK, CALL, OUTPUT, *reply.entries, *outputs_of(reply)], tools=TOOLS)
    assert len(server.requests[1].outputs) == 4
    assert (reply.calls[2].name, reply.calls[2].arguments) == ("unknown", "{}")


@pytest.mark.parametrize(
    ("history", "fault"),
    [
        ([*ASK, CALL], "one call and one output: a"),
        ([*ASK, OUTPUT], "one call and one output: a"),
        ([*ASK, CALL, OUTPUT, OUTPUT], "one call and one output: a"),
        ([], "must end with"),
        ([*ASK, Message(role="assistant", text="Done.")], "must end with"),
    ],
)
def test_a_history_that_providers_reject_is_never_sent(history, fault):
    with ModelServer("ollama") as server, pytest.raises(ValueError, match=fault):
        complete(server.config(), "", history)


@pytest.mark.parametrize("data", [{"format": 2}, {"entries": [{"kind": "summary", "text": "", "extra": 1}]}])
def test_another_stored_format_is_refused(data):
    with pytest.raises(ValidationError):
        History.model_validate(data)
