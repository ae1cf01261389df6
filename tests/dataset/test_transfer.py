"""`transfer`, with translators of the tests' own: a command, and a server."""

import json
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from phraseproj_cp import Settings, transfer

# It says each line backwards, logs it, and loses any that has "vanish".
BACKWARDS = """import sys
for line in sys.stdin:
    print(line, end="", file=open("asked", "a"))
    if "vanish" not in line:
        print(*reversed(line.split()))
"""
COMMAND = "--translator-command", f"{shlex.quote(sys.executable)} backwards.py {{to}}"


def conll(*sentences):
    """The capitalised words are names."""
    rows = ([f"{w}\t{'B-' + w[0] if w.istitle() else 'O'}\n" for w in s.split()] for s in sentences)
    return "".join("".join(own) + "\n" for own in rows)


@pytest.fixture
def data(desk):
    desk.write("backwards.py", BACKWARDS)
    desk.write("my-train.conll", conll("Anton sings well", "we vanish now", "call Berta today"))
    desk.write("dev.conll", conll("greet Carla warmly"))
    return "transfer", "dev.conll", "my-train.conll", "--max-left-out", 0.5, "-o", "data", "--to"


def asked(desk):
    return Counter(filter(None, desk.read("asked").splitlines()))


def test_a_lost_line_shifts_nothing_is_counted_and_nothing_else_is_translated_twice(desk, data):
    said = desk.ok(*data, "de", *COMMAND).err
    assert "the reply was of the wrong number of lines for 1" in said
    assert desk.read("data/de/my-train.conll") == conll("well sings Anton", "today Berta call")
    assert "| `de/my-train.conll` | 3 | 3 | 2 | 1 |" in desk.read("data/README.md")
    Path("asked").unlink()
    desk.ok(*data, "de", *COMMAND)
    assert set(asked(desk)) == {"we vanish now"}


def test_an_edit_in_the_store_is_used_and_kept(desk, data):
    desk.ok(*data, "de", *COMMAND)
    (store,) = Path("data/translations").glob("*/en-de.jsonl")
    edited = store.read_text().replace("warmly Carla greet", "grüß Carla herzlich")
    store.write_bytes(f"\ufeff{edited.strip()}".replace("\n", "\r\n").encode())
    for _ in range(2):
        desk.ok(*data, "de", *COMMAND)
        assert conll("grüß Carla herzlich") in desk.read("data/de/dev.conll")


def test_all_splits_and_languages_share_their_tags_and_load_as_one_data_set(desk, data):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    for language in ("de", "fr"):
        desk.ok(*data, language, *COMMAND, "--output-format", "parquet")
    for language in ("de", "fr"):
        found = datasets.load_dataset("data", language, cache_dir="cache")
        names = {tuple(own.features["ner_tags"].feature.names) for own in found.values()}
        assert (set(found), names) == (
            {"my_train", "dev"},
            {("O", "B-A", "I-A", "B-B", "I-B", "B-C", "I-C")},
        )


def test_the_training_file_learns_nothing_from_the_others(desk, data):
    desk.ok(*data, "de", *COMMAND)
    together = desk.read("data/reports/de/my-train.jsonl")
    desk.ok(
        "transfer", "my-train.conll", "--max-left-out", 0.5, "-o", "alone", "--to", "de", *COMMAND
    )
    assert desk.read("alone/reports/de/my-train.jsonl") == together


def test_given_translations_and_a_sentence_that_lost_a_phrase(desk):
    desk.write(
        "a.jsonl",
        [
            {"tokens": ["Ada", "Bob"], "spans": [[0, 1, "X"], [1, 2, "Y"]]},
            {"tokens": ["Eva"], "spans": []},
        ],
    )
    desk.write("a.de", "Ada\nEva\n")
    for settings, written in ((None, 2), (Settings(min_coverage=1), 1)):
        (counts,) = transfer(
            "a.jsonl", ["de"], "data", settings, translations="{name}.{to}"
        ).values()
        assert (counts["written"], counts["incomplete"]) == (written, 2 - written)


def test_a_run_that_can_write_no_record_fails_and_leaves_the_earlier_files(desk):
    desk.write("in", conll("Anna sings very well"))
    job = "transfer", "in", "--to", "de", "--translations", "de", "-o", "data"
    desk.write("de", "Anna singt sehr gut\n")
    desk.ok(*job)
    desk.write("de", "Anna sings very well\n")
    assert "no record can be written in de" in desk.refused(*job, "--max-left-out", 1)
    assert desk.read("data/de/in") == conll("Anna singt sehr gut")


def test_further_translations_repeat_no_id(desk, server):
    desk.write(
        "in", [{"id": name, "text": f"greet Anna {name}", "spans": []} for name in ("a", "a-2")]
    )
    desk.ok(*server.job, "-o", "data", "--per-sentence", 2, "--min-parallel", 0)
    assert [own["id"] for own in desk.records("data/de/in")] == ["a", "a-2", "a--2", "a-2--2"]


@pytest.mark.parametrize("name", ["squad.en.json", "brat", "en.amr"])
def test_documents_questions_and_graphs_keep_their_format(desk, data, examples, name):
    more = ["--jamr-files"] * name.endswith("amr")
    desk.ok("transfer", examples / name, "--to", "de", "-o", "data", *COMMAND, *more)
    lines = desk.ok("text", examples / name).out.splitlines()
    found = desk.ok("text", f"data/de/{name}").out.splitlines()
    assert [sorted(own.split()) for own in found] == [
        sorted(own.split()) for own in lines
    ] and found != lines
    assert Path("data/de/en.amr.snt.deps").exists() == bool(more)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["german", *COMMAND], "not a language's code"),
        (["de,fr", "--translations", "{name}.txt"], "needs {to} in it"),
        (["de", *COMMAND, "--per-sentence", 2], "needs a model or a server"),
        (["de", "--translator-command", "no-such-program"], "there is no program"),
        (["de", *COMMAND, "--config", "config"], "translator"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(desk, data, flags, expected):
    desk.write("config", "translator-command: rm\n")
    assert expected in desk.refused(*data, *flags)
    assert not Path("data").exists()


@pytest.mark.skipif(not shutil.which("apertium"), reason="needs apertium and apertium-eng-spa")
def test_apertium_moves_no_word_into_another_sentence(desk):
    desk.write("in", conll("it is red", "house of Anna"))
    desk.ok(
        "transfer", "in", "--to", "es", "-o", "data", "--translator-command", "apertium -u eng-spa"
    )
    assert desk.ok("text", "data/es/in").out.lower().split("\n")[:2] == ["es rojo", "casa de anna"]


class Chat(BaseHTTPRequestHandler):
    """It answers backwards. A word in the text asks for a fault, the first time or always."""

    def do_GET(self):
        self.reply(200, {"data": [{"id": "mock"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = body["messages"][-1]["content"].removeprefix("<text>").removesuffix("</text>")
        self.server.asked.append((text, self.headers["Authorization"]))
        first = [own for own, _ in self.server.asked].count(text) == 1
        fault = text.split()[0] if first or "always" in text else ""
        said = " ".join([*reversed(text.split()), *["ja"] * body["seed"]])
        said = {"empty": "", "loop": "und " * 9, "lines": f"{said}\nor so"}.get(fault, said)
        time.sleep({"slow": 1.5, "pause": 0.1}.get(fault, 0))
        choice = {
            "message": {"content": said},
            "finish_reason": "length" if fault == "cut" else "stop",
        }
        status = {"busy": 503, "moved": 307, "denied": 401}.get(fault, 200)
        self.reply(
            status,
            {
                "choices": None if fault == "malformed" else [choice],
                "key": self.headers["Authorization"],
            },
        )

    def reply(self, status, body):
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *given):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PHRASEPROJ_API_KEY", "sesame")
    monkeypatch.setattr("phraseproj_cp.translation.translators.server._PATIENCE", 1)
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as running:
        running.asked = []
        running.job = (
            "transfer",
            "in",
            "--to",
            "de",
            "--translator",
            f"http://127.0.0.1:{running.server_port}",
        )
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


def test_a_bad_reply_is_tried_again_and_then_counted_and_the_key_is_never_stored(desk, server):
    faults = ("busy", "slow", "cut", "empty", "malformed", "loop", "lines")
    desk.write("in", conll(*(f"{fault} Name{k}" for k, fault in enumerate(faults)), "cut always"))
    said = desk.ok(*server.job, "-o", "data").err
    found = desk.ok("text", "data/de/in").out.replace(" ja", "").splitlines()
    assert found == [f"Name{k} {fault}" for k, fault in enumerate(faults)]
    assert "cut short for 1" in said and {key for _, key in server.asked} == {"Bearer sesame"}
    assert "sesame" not in said + "".join(
        p.read_text() for p in Path("data").rglob("*") if p.is_file()
    )


@pytest.mark.parametrize(("fault", "status"), [("denied", 401), ("moved", 307)])
def test_a_refusal_or_a_redirection_stops_the_run(desk, server, fault, status):
    desk.write("in", conll(f"{fault} Anna"))
    done = desk.run(*server.job, "-o", "data")
    assert (done.status, len(server.asked)) == (1, 1)
    assert f"answers {status}" in done.err and "sesame" not in done.err


def test_several_translations_of_a_sentence_have_ids_of_their_own(desk, server):
    desk.write("in", [{"id": "a", "text": "greet Anna", "spans": [[6, 10, "X"]]}])
    desk.ok(*server.job, "-o", "data", "--per-sentence", 2)
    assert [(own["id"], own["text"]) for own in desk.records("data/de/in")] == [
        ("a", "Anna greet"),
        ("a-2", "Anna greet ja"),
    ]


def test_a_killed_run_ends_with_the_same_bytes_and_repeats_no_stored_translation(desk, server):
    desk.write("in", conll(*(f"pause for Name{k}" for k in range(60))))
    process = subprocess.Popen([sys.executable, "-m", "phraseproj_cp", *server.job, "-o", "killed"])
    while len(server.asked) < 14 and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    (store,) = Path("killed/translations").glob("*/*")
    stored = {line["text"] for line in desk.records(store)[1:]}
    with store.open("a") as file:
        file.write('{"text": "pau')
    server.asked.clear()
    desk.ok(*server.job, "-o", "killed")
    assert stored and stored.isdisjoint(text for text, _ in server.asked)
    desk.ok(*server.job, "-o", "whole")
    killed, whole = (
        {p.relative_to(top): p.read_bytes() for p in Path(top).rglob("*") if p.is_file()}
        for top in ("killed", "whole")
    )
    assert killed == whole


def test_a_translator_that_mostly_fails_leaves_the_earlier_output(desk):
    names = ["Anna", "Bert", "Carl", "Dora", "Emil"]
    desk.write("in", conll(*(f"{name} sings well" for name in names)))
    job = "transfer", "in", "--to", "de", "-o", "data", "--translator-command"
    desk.ok(*job, "sed s/sings/singt/")
    before = desk.read("data/de/in")
    assert "2 of 5 records would be left out" in desk.refused(
        *job, "sed 's/^[AB].*//;s/sings/sang/'"
    )
    assert desk.read("data/de/in") == before
    assert "4 written" in desk.ok(*job, "sed 's/^A.*//;s/sings/sang/'").err


@pytest.mark.parametrize(
    "line",
    [
        "Anna, die Übersetzerin, sagte: der Zug ist spät.",
        "Anna lachte, hahahahaha, sehr laut.",
        "Anna sagte: ich kann dabei nicht helfen.",
        '"Anna gab die beste Bewertung (note zehn)"',
        "Anna.",
    ],
)
def test_a_line_of_the_users_own_file_is_written_whole(desk, line):
    text = "Anna told all the others who were waiting there with her that she was rather happy about it"
    desk.write("in.jsonl", [{"text": text, "spans": [[0, 4, "PER"]]}])
    transfer("in.jsonl", "de", "data", translations=desk.write("de", f"{line}\n"))
    assert [record["text"] for record in desk.records("data/de/in.jsonl")] == [line]


GERMAN = [
    "Anna wohnt seit dem letzten Winter in einer kleinen Stadt.",
    "Bert hat heute seinen alten Wagen an einen Freund verkauft.",
]


def test_text_that_is_surely_not_in_the_stated_language_is_refused(desk):
    desk.write("in.jsonl", [{"text": text, "spans": [[0, 4, "PER"]]} for text in GERMAN])
    job = "transfer", "in.jsonl", "-o", "data", "--translator-command", "rev", "--to", "haw"
    assert "not in English, as --from has it, and looks like German" in desk.refused(*job)
    assert not Path("data").exists()
    desk.ok(*job, "--from", "deu", "--dry-run")
    desk.write("in.jsonl", [{"lang": "de", "text": "Anna singt", "spans": [[0, 4, "PER"]]}])
    assert "says that its language is 'de'" in desk.refused(*job)
