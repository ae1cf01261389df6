"""No file of the user's is harmed, and no sentence lands beside another's translation."""

import gc
import io
import os
from pathlib import Path

import pytest

from phraseproj_cp import Projector, read, write
from phraseproj_cp.pipeline.project import Project

JOB = ["project", "in", "de", "--links", "links", "--objective", "links"]


@pytest.fixture
def folder(desk):
    Path("in/part").mkdir(parents=True)
    for name, text in {
        "d.txt": "Ida sings",
        "d.ann": "T1\tPER 0 3\tIda\n",
        "tools.conf": "x",
    }.items():
        desk.write(f"in/part/{name}", text)
    desk.write("de", "Ida singt\n"), desk.write("links", "0-0\n")


@pytest.mark.parametrize(
    "flags",
    ["-o in/part/d.ann --output-format jsonl", "-o out --report in/part/d.txt", "-o in/new"],
)
def test_nothing_is_written_into_a_folder_that_is_read(desk, folder, flags):
    assert "also an input" in desk.refused(*JOB, *flags.split())


def test_a_folder_is_replaced_only_as_it_was_left(desk, folder):
    desk.ok(*JOB, "-o", "out")
    assert desk.read("out/part/tools.conf") == "x"
    desk.write("de", "Ida summt\n")
    desk.ok(*JOB, "-o", "out")
    desk.write("out/part/d.ann", "T1\tORG 0 3\tIda\n")
    assert "part/d.ann has been changed" in desk.refused(*JOB, "-o", "out")
    desk.write(
        "out/.phraseproj-files", "part\npart/d.ann\npart/d.txt\npart/tools.conf"
    )  # as 0.2.0 wrote it
    assert "may have been edited" in desk.refused(*JOB, "-o", "out")
    assert sorted(os.listdir()) == ["de", "in", "links", "out"]
    desk.write("out/part/d.ann", "T1\tPER 0 3\tIda\n")
    desk.ok(*JOB, "-o", "out")


def test_the_next_run_clears_a_killed_runs_scratch_folder(desk, folder):
    Path("out.packing/made").mkdir(parents=True)
    desk.write("out.packing/.phraseproj", "")
    desk.ok(*JOB, "-o", "out")
    assert not Path("out.packing").exists()


DAMAGE = {
    "doubled": lambda lines: [*lines[:2], *lines[1:]],
    "removed": lambda lines: [lines[0], *lines[2:]],
    "misspelt": lambda lines: [line.replace("sizes", "sides") for line in lines],
    "miscounted": lambda lines: [line.replace('"written": 512', '"written": 5') for line in lines],
}


@pytest.mark.parametrize(
    ("file", "damage"), [*(("resume", how) for how in DAMAGE), ("partial", "doubled")]
)
def test_a_damaged_journal_or_partial_file_costs_only_time(desk, monkeypatch, file, damage):
    job = ["project", desk.generated("in", 900, phrases=2), "--objective", "links", "--workers", 1]
    desk.ok(*job, "-o", "whole")
    run = Project.__call__

    def interrupted(stage, chunk, shelf):
        if chunk.first > 700:
            raise KeyboardInterrupt
        return run(stage, chunk, shelf)

    with monkeypatch.context() as patch:
        patch.setattr(Project, "__call__", interrupted)
        desk.run(*job, "-o", "out")
    desk.write(f"out.{file}", "".join(DAMAGE[damage](desk.read(f"out.{file}").splitlines(True))))
    assert "900 written" in desk.ok(*job, "-o", "out", "--resume").err
    assert desk.read("out") == desk.read("whole")


@pytest.mark.parametrize("name", ["brat", "jsonl", "squad"])
def test_no_file_is_removed_or_renamed_while_it_is_open(desk, folder, monkeypatch, name):
    """That is Windows's rule."""

    def guarded(action):
        def checked(path, *rest, **options):
            files = (own for own in gc.get_objects() if type(own) is io.FileIO and not own.closed)
            is_lock = os.fspath(path).endswith(".lock")  # which only Windows closes first
            assert is_lock or os.fspath(path) not in {str(file.name) for file in files}
            return action(path, *rest, **options)

        return checked

    for action in ("remove", "unlink", "rename", "replace"):
        monkeypatch.setattr(os, action, guarded(getattr(os, action)))
    desk.ok(*JOB, "-o", "out", "--report", "report", "--output-format", name)
    assert sorted(os.listdir()) == ["de", "in", "links", "out", "report"]


def test_the_same_ids_in_another_order_are_paired_unless_links_count_lines(desk):
    desk.write("in", [{"id": name, "tokens": [name], "spans": [[0, 1, name]]} for name in "abc"])
    desk.write("de", [{"id": name, "tokens": [name.upper()]} for name in "acb"])
    assert "paired by id" in desk.ok("project", "in", "de", "-o", "out").err
    assert [record["tokens"] for record in desk.records("out")] == [["A"], ["B"], ["C"]]
    desk.write("links", "0-0\n" * 3)
    assert "de:2: the id is c, where in has b" in desk.refused(*JOB, "-o", "out")


def test_what_read_gives_serves_fit_stream_and_write(desk):
    sentences = read(desk.write("in", "Ida B-PER\nsings O\n"), desk.write("de", "Ida singt\n"))
    write("out", sentences, Projector.fit(sentences).stream(sentences))
    assert desk.read("out") == "Ida\tB-PER\nsingt\tO\n\n"
    assert (next(sentences).tokens, list(sentences)) == (["Ida", "sings"], [])
