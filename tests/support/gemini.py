"""A stand-in for Gemini, for Ollama and for an OpenAI-compatible server, on loopback.

The fixture `gemini` points this process and its children at it. Requests are answered from `script`,
and once that is empty by `answer`.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import certifi
import pytest

KEY = "a-key-that-only-the-stand-in-takes"
THOUGHT = "Weighing the offer."


@dataclass
class Asked:
    path: str
    key: str
    body: dict

    @property
    def is_chat(self):
        return "messages" in self.body

    @property
    def is_ollama(self):
        return "/api/chat" in self.path

    @property
    def system(self):
        return self.body["messages"][0]["content"] if self.is_chat else self.body["system_instruction"]

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"] if self.is_chat else self.body["input"]

    @property
    def schema(self):
        if self.is_ollama:
            return self.body["format"]
        wanted = self.body["response_format"]
        return (wanted["json_schema"] if self.is_chat else wanted)["schema"]


@dataclass
class Http:
    """A whole response. Any other answer is the model's output: a string as it is, the rest as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


HANG, DROP = object(), object()


def failure(status, code, message="It went wrong.", **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Http(status, {"error": {"code": code, "message": message}}, headers)


def rate_limit(seconds=0):
    return failure(429, "rate_limit_exceeded", "Slow down.", retry_after=seconds)


def fitting(schema):
    """A value that fits: the first choice, and the upper half of a range."""
    if "enum" in schema:
        return schema["enum"][0]
    match schema.get("type"):
        case "object":
            return {name: fitting(part) for name, part in schema.get("properties", {}).items()}
        case "array":
            return [fitting(schema["items"])] * schema.get("minItems", 0)
        case "integer" | "number":
            return (schema.get("minimum", 0) + schema.get("maximum", 0) + 1) // 2
        case "boolean":
            return False
        case "string":
            return "Shall we?"
    return None


def agreeable(asked):
    """Accepts whenever the schema lets it."""
    answer = fitting(asked.schema)
    if "accept" in asked.schema.get("properties", {}).get("action", {}).get("enum", ()):
        answer["action"] = "accept"
    return answer


def _interaction(text):
    steps = [
        {"type": "thought", "summary": [{"type": "text", "text": THOUGHT}]},
        {"type": "model_output", "content": [{"type": "text", "text": text}]},
    ]
    usage = {"total_input_tokens": 100, "total_output_tokens": 20, "total_thought_tokens": 7}
    return {"model": "gemini-stand-in-001", "status": "completed", "steps": steps, "usage": usage}


def _completion(text, finish_reason="stop"):
    choice = {"message": {"content": text, "reasoning_content": THOUGHT}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}


def _ollama_answer(text, done_reason="stop"):
    """As Ollama 0.24 gives it."""
    message = {"role": "assistant", "content": text, "thinking": THOUGHT}
    counts = {"prompt_eval_count": 100, "eval_count": 20}
    return {"model": "m:8b", "message": message, "done": True, "done_reason": done_reason, **counts}


def out_of_tokens(text):
    return Http(200, _ollama_answer(text, "length"))


def incomplete(text):
    return Http(200, _interaction(text) | {"status": "incomplete"})


def cut_off(text):
    return Http(200, _completion(text, "length"))


GEMINI_FAILED = Http(200, {"status": "failed", "errors": [{"message": "The model is overloaded."}]})
ROUTER_ERROR = Http(200, {"error": {"code": 502, "message": "Provider returned error"}})
ROUTER_ERROR_IN_CHOICE = Http(200, _completion('{"action": "rej', "error"))
WRONG_LIMIT_FIELD = failure(
    400, "unsupported_parameter", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
)
CONTEXT_LENGTH = failure(
    400, "context_length_exceeded", "This model's maximum context length is 8192 tokens."
)
FAILED_PRECONDITION = failure(400, "failed_precondition", "User location is not supported for the API use.")
CREDITS_DEPLETED = failure(429, "too_many_requests", "Your prepayment credits are depleted.")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        key = self.headers.get("x-goog-api-key") or self.headers.get("authorization", "").removeprefix(
            "Bearer "
        )
        response = self.server.respond(Asked(self.path, key, body))
        if response is HANG:
            self.server.closing.wait()
        elif response is not DROP:
            payload = (
                response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            )
            self.send_response(response.status)
            headers = {"content-type": "application/json", "content-length": len(payload), **response.headers}
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": KEY}
        self.requests = []
        self.script = deque()
        self.answer = agreeable
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def respond(self, asked):
        self.requests.append(asked)
        if asked.key != KEY and not asked.is_chat:
            return failure(401, "unauthenticated", f"The key {asked.key} is unknown.")
        try:
            answer = self.script.popleft()
        except IndexError:
            answer = self.answer(asked)
        if isinstance(answer, Http) or answer is HANG or answer is DROP:
            return answer
        text = answer if isinstance(answer, str) else json.dumps(answer)
        wrap = _ollama_answer if asked.is_ollama else _completion if asked.is_chat else _interaction
        return Http(200, wrap(text))


@pytest.fixture
def gemini(monkeypatch, tmp_path):
    # Away from the developer's own .env.
    monkeypatch.chdir(tmp_path)
    # The stand-in needs no TLS, but each client loads every trusted certificate, at 60 ms a time.
    first, end, _ = certifi.contents().partition("-----END CERTIFICATE-----\n")
    (tmp_path / "trusted.pem").write_text(first + end)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
    with StandIn() as stand_in:
        for name, value in {**stand_in.env, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        yield stand_in
