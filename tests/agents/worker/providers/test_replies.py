import json

import pytest
from jsonschema import Draft202012Validator

from agents.worker.providers import Usage, complete, say_text
from tests.agents.worker.providers.samples import ASK, TEXT, TOOLS, TURN, record
from tests.model_servers import PROVIDERS, Answer, Failure, ModelServer, Raw

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
streamed_or_not = pytest.mark.parametrize("on_text", [None, len], ids=["whole", "streamed"])
SAID = {"say": {"text": "Reading the 物料 list."}, "actions": [{"kind": "start", "item": "read"}]}


@every_provider
@streamed_or_not
def test_a_schema_is_accepted_and_the_reply_comes_back_with_its_usage(provider, on_text):
    with ModelServer(provider, [SAID]) as server:
        reply = complete(server.config(), "The manual.", ASK, schema=TURN, on_text=on_text)
    (request,) = server.requests
    assert json.loads(reply.text) == SAID
    assert reply.usage == Usage(input_tokens=120, output_tokens=30, cached_tokens=100)
    assert not any([reply.cut_off, reply.empty, reply.relaxed, reply.calls])
    assert reply.seconds > 0
    assert request.instructions.startswith("The manual.")
    assert request.texts == ["Take the turn."]
    assert (request.schema is None) == (provider == "deepseek")


@every_provider
def test_a_root_that_is_no_object_is_wrapped_and_unwrapped(provider):
    with ModelServer(provider, [{"value": ["a", "b"]}]) as server:
        reply = complete(server.config(), "", ASK, schema={"type": "array", "items": TEXT})
    assert (reply.text, server.rejections) == ('["a", "b"]', [])


@every_provider
@streamed_or_not
def test_cut_off_and_empty_replies_are_reported_with_their_usage(provider, on_text):
    script = [Answer('{"say": {"te', cut_off=True), Answer("   "), Answer(), Answer(thinking="Hm.", cut_off=True)]
    with ModelServer(provider, script) as server:
        replies = [complete(server.config(), "", ASK, schema=TURN, on_text=on_text) for _ in script]
    assert [(reply.text, reply.cut_off, reply.empty, reply.usage.tokens) for reply in replies] == [
        ('{"say": {"te', True, False, 150),
        ("", False, True, 150),
        ("", False, True, 150),
        ("", True, True, 150),
    ]
    assert replies[1].entries == []


@every_provider
def test_narration_arrives_while_the_reply_is_still_streaming(provider):
    heard, sentence = [], "Reading the parts list, and then pricing each one of its many lines."
    with ModelServer(provider, [Answer(json.dumps({"say": {"text": sentence}}), drip=0.03)]) as server:
        complete(server.config(), "", ASK, schema=TURN, on_text=lambda text: heard.append(say_text(text)))
    assert heard[-1] == sentence
    assert all(sentence.startswith(text) for text in heard)
    assert any(0 < len(text) < len(sentence) for text in heard)


@every_provider
def test_the_token_limit_is_sent(provider):
    with ModelServer(provider, ["Hello."]) as server:
        complete(server.config(), "", ASK, max_tokens=777)
    assert 'okens": 777' in json.dumps(server.requests[0].body)


def test_deepseek_gets_json_mode_and_the_schema_after_the_instructions():
    with ModelServer("deepseek", [SAID]) as server:
        complete(server.config(), "The manual.", ASK, schema=TURN)
    (request,) = server.requests
    assert request.body["response_format"] == {"type": "json_object"}
    assert [message["role"] for message in request.body["messages"]] == ["system", "user"]
    assert request.instructions.rpartition("\n")[2].startswith("{say: {text: string")


def test_openai_is_asked_to_cache_the_instructions_and_not_to_store_the_exchange():
    with ModelServer("openai", ["Hello."]) as server:
        complete(server.config(), "The manual.", ASK)
    body = server.requests[0].body
    (stable,) = body["input"][0]["content"]
    assert (stable["text"], "prompt_cache_breakpoint" in stable, body["store"]) == ("The manual.", True, False)


WIDE = record({"id": TEXT}, {f"column_{number}": TEXT for number in range(30)} | {"count": {"type": "integer"}})


def test_more_optional_fields_than_anthropic_takes_travel_as_one_typed_list():
    listed = {"id": "a", "optional_fields": [{"name": "column_3", "value": "x"}, {"name": "count", "value": 2}]}
    with ModelServer("anthropic", [listed]) as server:
        reply = complete(server.config(), "", ASK, schema=WIDE)
    assert (json.loads(reply.text), reply.relaxed) == ({"id": "a", "column_3": "x", "count": 2}, False)
    enforced = Draft202012Validator(server.requests[0].schema)
    assert enforced.is_valid(listed)
    assert not enforced.is_valid({"id": "a", "optional_fields": [{"name": "count", "value": "two"}]})


def test_a_schema_that_anthropic_rejects_is_shown_instead_and_stays_out_of_the_cached_part():
    script = [Failure(400, "Schema is too complex for compilation."), '```json\n{"column_3": "x"}\n```']
    with ModelServer("anthropic", script) as server:
        reply = complete(server.config(), "The manual.", ASK, schema=WIDE)
    stable, shown = server.requests[-1].body["system"]
    assert (reply.text, reply.relaxed) == ('{"column_3": "x"}', True)
    assert (stable["text"], stable["cache_control"]["type"]) == ("The manual.", "ephemeral")
    assert "column_29" in shown["text"]
    assert "cache_control" not in shown


def test_a_schema_that_openai_rejects_is_shown_instead():
    with ModelServer("openai", [{"code": "c7"}]) as server:
        reply = complete(server.config(), "", ASK, schema=record({"code": {"enum": [f"c{n}" for n in range(1001)]}}))
    assert (reply.text, reply.relaxed) == ('{"code": "c7"}', True)
    assert server.rejections == ["More than 1000 enum values."]


def test_a_server_without_strict_tools_is_asked_again_without():
    with ModelServer("openai-chat", [Failure(400, "Unknown field: strict"), "Done."]) as server:
        assert complete(server.config(), "", ASK, tools=TOOLS).relaxed
    assert [bool(r.body["tools"][0]["function"].get("strict")) for r in server.requests] == [True, False]


def test_a_completion_without_choices_is_an_empty_reply_with_its_usage():
    usage = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [], "usage": usage}
    with ModelServer("openai-chat", [Raw(json.dumps(body))]) as server:
        reply = complete(server.config(), "", ASK)
    assert (reply.empty, reply.usage.tokens) == (True, 9)


def test_a_schema_and_tools_exclude_each_other():
    with ModelServer("ollama") as server, pytest.raises(ValueError, match="not both"):
        complete(server.config(), "", ASK, schema=TURN, tools=TOOLS)
