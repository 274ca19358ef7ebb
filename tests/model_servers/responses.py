"""OpenAI's Responses API."""

from tests.model_servers.chat import Chat
from tests.model_servers.schema_rules import check_object_root, check_openai
from tests.model_servers.script import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, pieces, require, text_in

USAGE = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


class Responses:
    prefix = "/v1"
    route = r"/v1/responses"
    model = "gpt-6.1-sol"
    bad_key_status = 401
    error = Chat.error

    def read(self, request):
        body = request.body
        request.key = request.headers.get("authorization", "").removeprefix("Bearer ")
        request.model, request.streams = body["model"], bool(body.get("stream"))
        request.instructions = body.get("instructions") or ""
        for item in body["input"]:
            if item.get("type") == "function_call_output":
                request.outputs[item["call_id"]] = text_in(item["output"])
            elif item.get("role") in ("system", "developer"):
                request.instructions += text_in(item["content"])
            elif "role" in item:
                request.texts.append(text_in(item["content"]))
        request.schema = body.get("text", {}).get("format", {}).get("schema")
        request.tools = {tool["name"]: tool["parameters"] for tool in body.get("tools", ())}

    def check(self, request, thoughts):
        if request.schema is not None:
            (check_openai if request.body["text"]["format"].get("strict") else check_object_root)(request.schema)
        for tool in request.body.get("tools", ()):
            (check_openai if tool.get("strict") else check_object_root)(tool["parameters"])
        called, reasoning = set(), set()
        for item in request.body["input"]:
            if item.get("type") == "reasoning":
                reasoning.add(item.get("encrypted_content"))
            elif item.get("type") == "function_call":
                called.add(item["call_id"])
                if item["call_id"] in thoughts and item.get("id"):
                    require(thoughts[item["call_id"]].signature in reasoning, "A call lacks its reasoning item.")
            elif item.get("type") == "function_call_output":
                require(item["call_id"] in called, "No tool call found for function call output.")
        require(called <= request.outputs.keys(), "No tool output found for function call.")

    def whole(self, answer, request):
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1790000000,
            "model": request.model,
            "status": "incomplete" if answer.cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if answer.cut_off else None,
            "error": None,
            "output": list(self._items(answer, request)),
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": USAGE,
        }

    def events(self, answer, request):
        for number, (kind, data) in enumerate(self._events(self.whole(answer, request))):
            yield f"response.{kind}", {"type": f"response.{kind}", "sequence_number": number, **data}

    def _events(self, response):
        begun = {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
        yield "created", {"response": response | begun}
        for index, item in enumerate(response["output"]):
            at = {"item_id": item["id"], "output_index": index}
            blank = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
            yield "output_item.added", {"output_index": index, "item": item | blank}
            if item["type"] == "message":
                part, at = item["content"][0], at | {"content_index": 0}
                yield "content_part.added", at | {"part": part | {"text": ""}}
                yield from (("output_text.delta", at | {"delta": p, "logprobs": []}) for p in pieces(part["text"]))
                yield "output_text.done", at | {"text": part["text"], "logprobs": []}
                yield "content_part.done", at | {"part": part}
            elif item["type"] == "function_call":
                yield from (("function_call_arguments.delta", at | {"delta": p}) for p in pieces(item["arguments"]))
                yield "function_call_arguments.done", at | {"name": item["name"], "arguments": item["arguments"]}
            yield "output_item.done", {"output_index": index, "item": item}
        yield response["status"], {"response": response}

    def _items(self, answer, request):
        if answer.thinking:
            wanted = "reasoning.encrypted_content" in request.body.get("include", ())
            content = answer.signature if wanted else None
            yield {"type": "reasoning", "id": f"rs_{answer.signature}", "summary": [], "encrypted_content": content}
        if answer.text:
            content = [{"type": "output_text", "text": answer.text, "annotations": []}]
            yield {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
        for call in answer.calls:
            ids = {"id": f"fc_{call.id}", "call_id": call.id}
            yield {"type": "function_call", **ids, "name": call.name, "arguments": call.text, "status": "completed"}
