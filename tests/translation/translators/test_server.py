"""The chat client, against a server of the test's own."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.translators import translator_for
from phraseproj_cp.translation.translators.base import Direction, Fault, Machine, Request


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(body | {"path": self.path})
        status, answer = self.server.answer(body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *given):
        pass


def said(content, ending="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": ending}]}


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.answer = [], lambda body: said("Hallo")
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


def ask(url, terms=(), **more):
    translator = translator_for(
        TranslationOptions(translator=url, translator_model="m", **more), Machine()
    )
    return translator.translate([Request("Hello", terms)], Direction("en", "de"), 1, 0)[0]


def test_the_instruction_the_terms_and_the_request_reach_the_server(server):
    ask(
        server.url,
        [("Hello", "Servus")],
        instruction="Be formal.",
        request={"top_p": 0.5, "seed": None},
    )
    (body,) = server.asked
    assert "Be formal." in body["messages"][0]["content"]
    assert '{"Hello": "Servus"}' in body["messages"][0]["content"]
    assert (body["top_p"], "seed" in body) == (0.5, False)


def test_fields_that_a_reasoning_model_refuses_are_dropped(server):
    def answer(body):
        refused = body.keys() & {"max_tokens", "temperature"}
        return (
            (400, {"error": {"message": f"'{min(refused)}' is not supported"}})
            if refused
            else said("Hallo")
        )

    server.answer = answer
    assert ask(server.url) == ["Hallo"]
    assert "max_completion_tokens" in server.asked[-1]


def test_a_thinking_model_gets_room(server):
    server.answer = lambda body: said("Hallo") if body["max_tokens"] > 3000 else said("", "length")
    assert ask(server.url) == ["Hallo"]


def test_only_a_reply_that_stopped_by_itself_is_whole(server):
    server.answer = lambda body: said("Hal", "content_filter")
    assert ask(server.url) == Fault("ended by content_filter")


def test_a_spent_quota_ends_the_run_at_once_with_the_whole_message(server):
    message = "Spent. " * 60 + "See your plan"
    server.answer = lambda body: (
        429,
        {"error": {"message": message, "code": "insufficient_quota"}},
    )
    with pytest.raises(ConnectionError, match=message):
        ask(server.url)
    assert len(server.asked) == 1


def test_the_key_is_hidden_in_errors_and_not_cut_out_of_translations(server, monkeypatch):
    monkeypatch.setenv("PHRASEPROJ_API_KEY", "all")
    assert ask(server.url) == ["Hallo"]
    server.answer = lambda body: (401, {"error": "the key all is wrong"})
    with pytest.raises(ConnectionError, match="the key … is wrong"):
        ask(server.url)


def test_a_server_that_is_not_there_ends_the_run():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="cannot be reached"):
            ask(f"http://127.0.0.1:{unused.getsockname()[1]}")


def test_a_proxy_is_used_except_for_this_machine(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    ask("http://translator.invalid/v1")
    ask(server.url)
    paths = [body["path"] for body in server.asked]
    assert paths == ["http://translator.invalid/v1/chat/completions", "/v1/chat/completions"]


def test_a_store_is_of_one_address_and_one_request(desk, server):
    desk.write("in", "Ana B-PER\nsings O\n")
    job = "transfer", "in", "--to", "de", "-o", "data", "--translator-model", "m", "--translator"
    others = ([f"{server.url}/other"], [server.url, "--request", '{"top_p": 1}'])
    for number, way in enumerate([[server.url], *others, [f"{server.url}/v1/"]]):
        server.answer = lambda body, number=number: said(f"Ana singt{number}")
        desk.ok(*job, *way)
        assert f"singt{number % 3}" in desk.read("data/de/in")


@pytest.mark.parametrize(
    "answer",
    [
        said("Hallo", "eos"),
        said([{"type": "thinking", "thinking": "A greeting."}, {"type": "text", "text": "Hallo"}]),
    ],
)
def test_other_servers_end_and_wrap_a_reply_in_their_own_ways(server, answer):
    server.answer = lambda body: answer
    assert ask(server.url) == ["Hallo"]


def test_an_overloaded_server_is_asked_again(server):
    server.answer = lambda body: said("Hallo") if server.asked[1:] else (529, {"error": "busy"})
    assert ask(server.url) == ["Hallo"]


def test_the_prompt_moves_into_the_users_message_if_there_is_no_system_role(server):
    refusal = 400, {"error": {"message": "Developer instruction is not enabled for this model"}}
    server.answer = lambda body: refusal if len(body["messages"]) > 1 else said("Hallo")
    assert ask(server.url) == ["Hallo"]
    (message,) = server.asked[-1]["messages"]
    assert message["role"] == "user"
    assert "into German" in message["content"] and message["content"].endswith("Hello</text>")
