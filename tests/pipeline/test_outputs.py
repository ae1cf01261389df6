"""What happens to output files, streams and messages."""

import os
import subprocess
import sys

import pytest

from phraseproj_cp.core.files.destination import Destination

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses locks, devices and a shell")

JOB = "a\tB-X\n", "p\n", "0-0\n"
WRITTEN = "p\tB-X\n\n"


def shell(desk, ending, start=""):
    desk.command(*JOB)
    words = "project annotated translation --links links --objective links"
    line = f"{start} {sys.executable} -m phraseproj_cp {words} {ending}"
    return subprocess.run(line, shell=True, capture_output=True, text=True)


def test_a_second_run_on_one_output_is_refused_and_harms_nothing(desk):
    first = Destination("out")
    first.write(b"mine")
    assert "another run is writing" in desk.refused(*desk.command(*JOB))
    first.finish()
    assert desk.read("out") == "mine"


def test_a_replaced_file_keeps_its_mode(desk):
    os.chmod(desk.write("out", "old"), 0o640)
    assert desk.project(*JOB) == WRITTEN
    assert os.stat("out").st_mode & 0o777 == 0o640


def test_standard_output_by_its_path_is_appended_to(desk):
    desk.write("log", "earlier\n")
    shell(desk, "-o /dev/stdout >> log")
    assert desk.read("log") == "earlier\n" + WRITTEN


@pytest.mark.parametrize(
    ("ending", "message"),
    [("-o /dev/full", "/dev/full: No space left"), ("-o - >&-", "standard output is closed")],
)
def test_an_output_that_fails_is_named(desk, ending, message):
    done = shell(desk, ending)
    assert (done.returncode > 0, message in done.stderr, "Traceback" in done.stderr) == (
        True,
        True,
        False,
    )


def test_with_standard_error_closed_the_summary_stays_out_of_the_data(desk):
    assert shell(desk, "-o - 2>&-").stdout == WRITTEN


def test_with_no_writable_cache_it_compiles_and_says_so(desk):
    done = shell(desk, "-o -", "NUMBA_CACHE_DIR=/dev/null/cache")
    assert (done.stdout, "no cache folder is writable" in done.stderr) == (WRITTEN, True)


def test_lack_of_memory_gets_a_message(desk, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr("phraseproj_cp.pipeline.project.Project.__call__", exhaust)
    done = desk.run(*desk.command(*JOB))
    assert (done.status, "memory ran out" in done.err) == (1, True)


def test_escape_characters_reach_no_terminal(desk):
    assert "\x1b" not in desk.refused(*desk.command(JOB[0], JOB[1], "\x1b[2J\n"))
    file = desk.write("tags", "a\tB-\x1b[2J\n")
    assert "\ufffd[2J" in desk.ok("evaluate", file, file).out
