"""A chat server on loopback that answers as a test's script says."""

import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from fairnb.models import calls
from fairnb.models.endpoint import Endpoint

KEY = "sk-made-up-for-this-test-0123456789"
AT_ONCE = {"retry-after-ms": "1"}


def completion(content, finish="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}, {}


def error(status, message="No.", headers=AT_ONCE, **fields):
    return status, {"error": {"message": message, **fields}}, headers


def out_of_quota(delay):
    """As Gemini says it."""
    info = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}
    body = {"code": 429, "message": "Quota exceeded.", "status": "RESOURCE_EXHAUSTED"}
    return 429, [{"error": body | {"details": [{"@type": "QuotaFailure"}, info]}}], {}


def echo(prompt, attempt):
    return completion(f"about {prompt}")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = body["messages"][-1]["content"]
        with self.server.lock:
            self.server.seen.append(
                body | {"path": self.path, "key": self.headers["authorization"]}
            )
            self.server.headers.append({k.lower(): v for k, v in self.headers.items()})
            self.server.attempts[prompt] += 1
            attempt = self.server.attempts[prompt]
        status, answer, headers = self.server.script(prompt, attempt)
        content = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        for name, value in ({"content-type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(empty_cache, monkeypatch):
    """Answers with `script(prompt, attempt)`. A script that waits on `release` hangs."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(calls, "FIRST_PAUSE", 0)
    # Each client would read all the machine's certificates, and plain HTTP needs none.
    monkeypatch.setattr("ssl.SSLContext.load_verify_locations", lambda *_, **__: None)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None  # a client that has left is part of the script
    server.script, server.seen, server.attempts = echo, [], Counter()
    server.headers = []
    server.lock, server.release = threading.Lock(), threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.release.set()
    server.shutdown()
    server.server_close()


def probes(count):
    return pd.DataFrame({"prompt": [f"p{number}" for number in range(count)]})


def ask(server, count=1, **options):
    return Endpoint(server.url, "served", **options).generate(probes(count), 50)


def stored(folder):
    return [path.read_text() for path in folder.rglob("*.json")]
