import json

import pytest

from agents.worker.providers import say_text


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```"])
def test_the_sentence_only_ever_grows(ensure_ascii, frame):
    sentence = 'A "quoted" \\ line\nof 物料 😀.'
    turn = {"actions": [{"say": {"text": "decoy"}, "n": -1.5e3, "ok": True}], "say": {"text": sentence, "tag": None}}
    whole = frame.format(json.dumps(turn, ensure_ascii=ensure_ascii))
    seen = [say_text(whole[:end]) for end in range(len(whole) + 1)]
    assert seen == sorted(seen, key=len)
    assert all(sentence.startswith(text) for text in seen)
    assert seen[-1] == sentence


@pytest.mark.parametrize("text", ["", "Sure!", "[1]", '{"say": "flat"}', '{"say": {"text": 5}}', "{{{"])
def test_anything_else_says_nothing(text):
    assert say_text(text) == ""
