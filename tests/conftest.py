import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from phraseproj_cp.cli.main import main
from phraseproj_cp.experiments.generator import Recipe, generate
from phraseproj_cp.pipeline.workers import processes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]


def pytest_addoption(parser):
    parser.addoption("--list-skipped", metavar="FILE", help="write the skipped tests' names here")


def pytest_terminal_summary(terminalreporter, config):
    """CI runs these again, once the extras are installed."""
    if path := config.getoption("--list-skipped"):
        names = {report.nodeid for report in terminalreporter.stats.get("skipped", ())}
        Path(path).write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")


class Done(NamedTuple):
    status: int
    out: str
    err: str


class Desk:
    """A scratch folder, which is the working directory, and the command."""

    def __init__(self, capture):
        self._capture = capture

    def write(self, name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def read(self, name):
        return Path(name).read_bytes().decode()

    def records(self, name):
        return [json.loads(line) for line in self.read(name).split("\n") if line]

    def generated(self, name, sentences, **recipe):
        return self.write(name, list(generate(Recipe(sentences=sentences, **recipe))))

    def run(self, *words):
        self._capture.readouterr()
        return Done(main([str(word) for word in words]), *self._capture.readouterr())

    def ok(self, *words):
        done = self.run(*words)
        assert done.status == 0, done.err
        return done

    def refused(self, *words):
        """The one line of the message."""
        done = self.run(*words)
        assert done.status == 2, done
        assert done.err.count("phraseproj: error:") == 1
        return done.err.strip().split("\n")[-1]

    def project(self, annotated, translation=None, links=None, flags=""):
        """Project texts under `links`; the output, and the report is in `report`."""
        self.ok(*self.command(annotated, translation, links, flags))
        return self.read("out")

    def command(self, annotated, translation=None, links=None, flags=""):
        words = ["project", self.write("annotated", annotated)]
        if translation is not None:
            words.append(self.write("translation", translation))
        if links is not None:
            words += ["--links", self.write("links", links)]
        return [*words, "-o", "out", "--report", "report", "--objective", "links", *flags.split()]


@pytest.fixture
def desk(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return Desk(capfd)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def corpora():
    folder = Path(os.environ.get("PHRASEPROJ_CORPORA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the development corpora are not in ../shared/data, nor in $PHRASEPROJ_CORPORA")
    return folder


@pytest.fixture
def helpers_at_once(monkeypatch):
    """Wait for each helper process to start, so that even a small input reaches it.

    Gives the names of the stages that helpers were given.
    """
    stages, create, start = [], processes._Helper.__init__, processes._Helper.start

    def create_and_wait(helper):
        create(helper)
        helper._set_up.result()

    def note_and_start(helper, stage, chunk):
        stages.append(type(stage).__name__)
        return start(helper, stage, chunk)

    monkeypatch.setattr(processes._Helper, "__init__", create_and_wait)
    monkeypatch.setattr(processes._Helper, "start", note_and_start)
    monkeypatch.setattr(processes._Helper, "warm_up", lambda helper, modules: None)
    return stages
