"""Anthropic's Messages API."""

import re

from tests.model_servers.schema_rules import check_anthropic, check_object_root
from tests.model_servers.script import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, pieces, require, text_in

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
# Here, unlike elsewhere, input_tokens leaves out the cached ones.
USAGE = {
    "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
    "cache_read_input_tokens": CACHED_TOKENS,
    "cache_creation_input_tokens": 0,
    "output_tokens": OUTPUT_TOKENS,
}


def blocks(message, kind):
    content = message["content"]
    content = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [block for block in content if block["type"] == kind]


class Messages:
    prefix = ""
    route = r"/v1/messages(\?beta=true)?"
    model = "claude-sonnet-4-6"
    bad_key_status = 401

    def read(self, request):
        body = request.body
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        request.key = request.headers.get("x-api-key", bearer)
        request.model, request.streams = body["model"], bool(body.get("stream"))
        request.instructions = text_in(body.get("system"))
        for message in body["messages"]:
            request.texts += [block["text"] for block in blocks(message, "text")]
            request.outputs |= {b["tool_use_id"]: text_in(b["content"]) for b in blocks(message, "tool_result")}
        request.schema = body.get("output_config", {}).get("format", {}).get("schema")
        request.tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", ())}

    def check(self, request, thoughts):
        require("anthropic-version" in request.headers, "anthropic-version: header is required")
        require("max_tokens" in request.body, "max_tokens: Field required")
        require(all(text.strip() for text in request.texts), "Text content blocks must be non-empty.")
        if request.schema is not None:
            check_anthropic(request.schema)
        for tool in request.body.get("tools", ()):
            check_object_root(tool["input_schema"])
            if tool.get("strict"):
                check_anthropic(tool["input_schema"])
        waiting = set()
        for message in request.body["messages"]:
            answered = {block["tool_use_id"] for block in blocks(message, "tool_result")}
            require(answered == waiting, "Each tool_use block must have a tool_result block in the next message.")
            waiting = {block["id"] for block in blocks(message, "tool_use")}
            require(all(re.fullmatch(r"[\w-]+", call_id) for call_id in waiting), "tool_use.id: invalid pattern")
            signed = [(block["thinking"], block["signature"]) for block in blocks(message, "thinking")]
            for answer in (thoughts[call_id] for call_id in waiting & thoughts.keys()):
                require(signed == [(answer.thinking, answer.signature)], "Thinking blocks cannot be modified.")
        require(not waiting, "Each tool_use block must have a tool_result block in the next message.")

    def error(self, failure):
        kind = ERROR_TYPES.get(failure.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": failure.message}}

    def whole(self, answer, request):
        content = []
        if answer.thinking:
            content.append({"type": "thinking", "thinking": answer.thinking, "signature": answer.signature})
        if answer.text:
            content.append({"type": "text", "text": answer.text})
        content += [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in answer.calls]
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": content,
            "stop_reason": "max_tokens" if answer.cut_off else "tool_use" if answer.calls else "end_turn",
            "stop_sequence": None,
            "usage": USAGE,
        }

    def events(self, answer, request):
        for kind, data in self._events(answer, self.whole(answer, request)):
            yield kind, {"type": kind, **data}

    def _events(self, answer, message):
        begun = {"content": [], "stop_reason": None, "usage": USAGE | {"output_tokens": 1}}
        yield "message_start", {"message": message | begun}
        yield "ping", {}
        for index, (block, deltas) in enumerate(self._blocks(answer)):
            yield "content_block_start", {"index": index, "content_block": block}
            yield from (("content_block_delta", {"index": index, "delta": delta}) for delta in deltas)
            yield "content_block_stop", {"index": index}
        stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        yield "message_delta", {"delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield "message_stop", {}

    def _blocks(self, answer):
        if answer.thinking:
            thought = {"type": "thinking_delta", "thinking": answer.thinking}
            signed = {"type": "signature_delta", "signature": answer.signature}
            yield {"type": "thinking", "thinking": "", "signature": ""}, [thought, signed]
        if answer.text:
            yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in pieces(answer.text)]
        for call in answer.calls:
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(call.text)]
            yield {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}, deltas
