"""A language model on loopback that follows a script, and streams as OpenAI's chat API does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEST_TOOL = "wp-cli-testing_test_plugin_external_wp"


class Loopback:
    """Gives each POST's JSON to `answer`, which returns a content type and a body."""

    def __enter__(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                kind, body = owner.answer(asked)
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, asked):
        self.requests.append(asked)
        return "application/json", "{}"


def say(text="", tool=None, **arguments):
    return text, tool, arguments


class Model(Loopback):
    """Each request gets the next of `script`."""

    def __init__(self):
        self.script = []

    def answer(self, asked):
        self.requests.append(asked)
        text, tool, arguments = self.script.pop(0) if self.script else say("The script has ended.")
        deltas = [{"role": "assistant", "content": text}]
        if tool:
            function = {"name": tool, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": f"call_{len(self.requests)}", "type": "function"}
            deltas.append({"tool_calls": [{**call, "function": function}]})
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"})
        head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        chunks = [json.dumps({**head, "choices": [choice]}) for choice in choices]
        return "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])

    def offered(self):
        return [tool["function"]["name"] for tool in self.requests[-1]["tools"]]

    def tool_results(self):
        messages = self.requests[-1]["messages"]
        return [str(message["content"]) for message in messages if message["role"] == "tool"]

    def opencode_config(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"http://{self.address}/v1", "apiKey": "none"},
            "models": {"scripted": {"tool_call": True}},
        }
        return {
            "enabled_providers": ["local"],
            "provider": {"local": provider},
            "model": "local/scripted",
        }
