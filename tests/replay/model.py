"""A stand-in model on loopback. It has the agent read each path, and keeps what it was sent."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _openai_events(call, turn):
    delta = {"role": "assistant", "content": "ok"}
    if call:
        read = {"name": call["name"], "arguments": json.dumps(call["input"])}
        calls = [{"index": 0, "id": f"call{turn}", "type": "function", "function": read}]
        delta = {"role": "assistant", "tool_calls": calls}
    for part, finish in ((delta, None), ({}, "tool_calls" if call else "stop")):
        chunk = {"id": f"turn{turn}", "object": "chat.completion.chunk", "created": 1}
        choices = [{"index": 0, "delta": part, "finish_reason": finish}]
        yield "data: " + json.dumps(chunk | {"model": "stand-in", "choices": choices})
    yield "data: [DONE]"


def _anthropic_events(call, turn):
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": "stand-in"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    for kind, fields in {
        "message_start": {"message": start | {"content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": stop, "usage": usage},
        "message_stop": {},
    }.items():
        yield f"event: {kind}\ndata: " + json.dumps({"type": kind} | fields)


def _responses_events(call, turn):
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "ok"}],
    }
    item = {"type": "custom_tool_call", "call_id": f"call{turn}", **call} if call else said
    for kind, fields in {
        "response.output_item.done": {"item": item},
        "response.completed": {"response": {"id": f"turn{turn}"}},
    }.items():
        yield f"event: {kind}\ndata: " + json.dumps({"type": kind} | fields)


def _gemini_events(call, turn):
    part = (
        {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": "ok"}
    )
    answer = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield "data: " + json.dumps({"candidates": [answer]})


PROTOCOLS = {
    "completions": _openai_events,
    "messages": _anthropic_events,
    "responses": _responses_events,
    "streamGenerateContent": _gemini_events,
}


def _is_the_conversation(request):
    """A request for a title, or the like, has no tools, and Codex labels its side sessions."""
    has_tools = any(part.get("tools") for part in (request, *request.get("input", ())))
    return has_tools and "x-openai-subagent" not in request.get("client_metadata", ())


@contextmanager
def stand_in(calls):
    """Gives the server's address, and the list that the conversation's requests are added to."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            events = PROTOCOLS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
            if not events:
                self.send_error(404)
                return
            request, turn, call = json.loads(body), len(requests), None
            if _is_the_conversation(request):
                requests.append(request)
                call = next(iter(calls[turn:]), None)
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(event + "\n\n" for event in events(call, turn)).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
