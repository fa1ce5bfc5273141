"""A stand-in model on loopback. It has the agent read each path, and keeps what it was sent."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _openai_events(path, turn):
    delta = {"role": "assistant", "content": "ok"}
    if path:
        read = {"name": "Read", "arguments": json.dumps({"file_path": path})}
        call = {"index": 0, "id": f"call{turn}", "type": "function", "function": read}
        delta = {"role": "assistant", "tool_calls": [call]}
    for part, finish in ((delta, None), ({}, "tool_calls" if path else "stop")):
        chunk = {"id": f"turn{turn}", "object": "chat.completion.chunk", "created": 1}
        choices = [{"index": 0, "delta": part, "finish_reason": finish}]
        yield "data: " + json.dumps(chunk | {"model": "stand-in", "choices": choices})
    yield "data: [DONE]"


def _anthropic_events(path, turn):
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": "stand-in"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}
    if path:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": "Read", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"file_path": path})}
    stop = {"stop_reason": "tool_use" if path else "end_turn"}
    for kind, fields in {
        "message_start": {"message": start | {"content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": stop, "usage": usage},
        "message_stop": {},
    }.items():
        yield f"event: {kind}\ndata: " + json.dumps({"type": kind} | fields)


@contextmanager
def stand_in(paths):
    """Gives the server's address, and the list that the conversation's requests are added to."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            protocols = {"completions": _openai_events, "messages": _anthropic_events}
            events = protocols.get(self.path.partition("?")[0].rpartition("/")[2])
            if not events:
                self.send_error(404)
                return
            request, turn, path = json.loads(body), len(requests), None
            if request.get("tools"):  # A request for a title, or the like, has none.
                requests.append(request)
                path = next(iter(paths[turn:]), None)
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(event + "\n\n" for event in events(path, turn)).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
