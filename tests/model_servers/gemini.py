"""Gemini's generateContent."""

import re

from tests.model_servers.schema_rules import check_gemini, check_object_root
from tests.model_servers.script import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, pieces, require, text_in

STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
USAGE = {
    "promptTokenCount": INPUT_TOKENS,
    "cachedContentTokenCount": CACHED_TOKENS,
    "candidatesTokenCount": OUTPUT_TOKENS,
    "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
}


def parts(content, kind):
    return [part for part in content["parts"] if kind in part]


class Gemini:
    prefix = ""
    route = r"/v1beta/models/([^:]+):(generateContent|streamGenerateContent\?alt=sse)"
    model = "gemini-3-flash-preview"
    bad_key_status = 400

    def read(self, request):
        body = request.body
        request.key = request.headers.get("x-goog-api-key", "")
        request.model, method = re.fullmatch(self.route, request.path).groups()
        request.streams = method.startswith("stream")
        request.instructions = text_in(body.get("systemInstruction", {}).get("parts"))
        for content in body["contents"]:
            request.texts += [part["text"] for part in parts(content, "text") if not part.get("thought")]
            for result in (part["functionResponse"] for part in parts(content, "functionResponse")):
                request.outputs[result["id"]] = "".join(map(str, result["response"].values()))
        request.schema = body.get("generationConfig", {}).get("responseJsonSchema")
        for function in (function for tool in body.get("tools", ()) for function in tool["functionDeclarations"]):
            # Protobuf's JSON takes a field's name in either spelling.
            request.tools[function["name"]] = function.get("parametersJsonSchema") or function["parameters_json_schema"]

    def check(self, request, thoughts):
        if request.schema is not None:
            kind = request.body["generationConfig"].get("responseMimeType")
            require(kind == "application/json", "A response schema needs the JSON mime type.")
            check_gemini(request.schema)
        for parameters in request.tools.values():
            check_object_root(parameters)
            check_gemini(parameters)
        waiting = []
        for content in request.body["contents"]:
            answered = [part["functionResponse"]["name"] for part in parts(content, "functionResponse")]
            require(answered == waiting, "Function response parts must match the function call parts before them.")
            calls = parts(content, "functionCall")
            waiting = [part["functionCall"]["name"] for part in calls]
            if calls:
                signature, thought = calls[0].get("thoughtSignature"), thoughts.get(calls[0]["functionCall"]["id"])
                require(signature, "Function call is missing a thought_signature.")
                require(thought is None or signature == thought.signature, "Corrupted thought signature.")
        require(not waiting, "A function call turn must be followed by a function response turn.")

    def error(self, failure):
        error = {"code": failure.status, "message": failure.message, "status": STATUSES.get(failure.status, "INTERNAL")}
        if failure.code == "invalid_api_key":
            error["message"] = "API key not valid. Please pass a valid API key."
            error["details"] = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}]
        return {"error": error}

    def whole(self, answer, request):
        return self._last(answer, request, [{"text": answer.text}] if answer.text else [])

    def events(self, answer, request):
        for piece in pieces(answer.text):
            yield None, self._chunk(request, [{"text": piece}])
        yield None, self._last(answer, request, [])

    def _last(self, answer, request, said):
        calls = [{"functionCall": {"id": c.id, "name": c.name, "args": c.arguments}} for c in answer.calls]
        if calls:
            calls[0]["thoughtSignature"] = answer.signature
        finish = "MAX_TOKENS" if answer.cut_off else "STOP"
        return self._chunk(request, [*said, *calls], finishReason=finish) | {"usageMetadata": USAGE}

    def _chunk(self, request, said, **ending):
        candidate = {"index": 0, "content": {"role": "model", "parts": said}, **ending}
        return {"candidates": [candidate], "modelVersion": request.model, "responseId": "response-1"}
