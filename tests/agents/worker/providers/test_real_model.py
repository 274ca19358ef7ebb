"""Opt-in: a real model behind a Chat Completions server. It tests the plumbing, and none of the model's judgement."""

import json
import os

import pytest
from jsonschema import Draft202012Validator

from agents.worker.providers import FunctionCall, FunctionOutput, Message, ModelCancelledError, ModelConfig, complete
from tests.agents.worker.providers.samples import TOOLS, record

URL = os.environ.get("COUNTERSIGN_TEST_MODEL_URL")
PART = record({"part": {"enum": ["bolt", "nut"]}}, {"urgent": {"type": "boolean"}})
PARTS = {"type": "array", "minItems": 1, "maxItems": 2, "items": {"oneOf": [PART, record({"none": {"const": True}})]}}


@pytest.mark.skipif(not URL, reason="COUNTERSIGN_TEST_MODEL_URL is not set")
def test_a_real_model_over_http():
    config = ModelConfig(os.environ.get("COUNTERSIGN_TEST_MODEL", "openai-chat:local"), url=URL, timeout=300)
    order, story = [Message(role="user", text="Order a bolt.")], [Message(role="user", text="Tell a very long story.")]

    heard = []
    reply = complete(config, "You take orders.", order, schema=PARTS, max_tokens=300, on_text=heard.append)
    Draft202012Validator(PARTS).validate(json.loads(reply.text))
    assert heard
    assert not reply.relaxed
    assert min(reply.usage.input_tokens, reply.usage.output_tokens) > 0

    assert complete(config, "", story, max_tokens=2).cut_off

    heard.clear()
    with pytest.raises(ModelCancelledError):
        complete(config, "", story, on_text=heard.append, cancelled=lambda: bool(heard))

    call = FunctionCall(call_id="call_1", name="start", arguments='{"kind": "start", "item": "read"}')
    history = [*order, call, FunctionOutput(call_id="call_1", output="Started.")]
    assert complete(config, "", history, tools=TOOLS[:1], max_tokens=10).usage.output_tokens > 0
