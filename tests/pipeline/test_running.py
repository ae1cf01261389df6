"""Workers, the cluster, the budget and resuming, with real processes."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from phraseproj_cp import Settings
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.experiments.generator import Recipe, generate
from phraseproj_cp.pipeline.files import run_files
from phraseproj_cp.pipeline.project import Project
from phraseproj_cp.pipeline.workers import processes

SENTENCES = 6000
JOB = ["project", "in", "-o", "out", "--report", "report", "--objective", "links"]
LOGPROB = ["--objective", "logprob"]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sends signals")


def written():
    return Path("out").read_bytes(), Path("report").read_bytes()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder with the input, and what one unbroken run writes under each objective."""
    folder = tmp_path_factory.mktemp("unbroken")
    records = generate(Recipe(sentences=SENTENCES, phrases=4, noise=0.2))
    (folder / "in").write_text("".join(json.dumps(record) + "\n" for record in records))
    for objective in ("links", "logprob"):
        outputs = [str(folder / f"{objective}.{name}") for name in ("out", "report")]
        run_files(Inputs(str(folder / "in")), outputs, Settings(objective=objective, workers=1))
    return folder


def expected(finished, objective):
    shutil.copy(finished / "in", "in")
    return tuple((finished / f"{objective}.{name}").read_bytes() for name in ("out", "report"))


@pytest.fixture
def unbroken(desk, finished):
    return expected(finished, "links")


def start(*flags, **options):
    words = [sys.executable, "-m", "phraseproj_cp", *JOB, *flags]
    return subprocess.Popen(
        words, stderr=subprocess.PIPE, text=True, start_new_session=True, **options
    )


def wait_until(condition):
    for _ in range(30_000):
        if condition():
            return
        time.sleep(0.002)
    raise TimeoutError


def wait_for_chunks(count):
    journal = Path("out.resume")
    wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") > count)


def workers_of(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    children = [int(pid) for path in lists for pid in path.read_text().split()]
    return [
        pid for pid in children if b"pipeline.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]


def interrupted(how=signal.SIGKILL, chunks=2, flags=()):
    def heed_ctrl_c():  # a shell's background job, as the tests may be, inherits that it is ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = start("--workers", "2", "--resume", *flags, preexec_fn=heed_ctrl_c)
    wait_for_chunks(chunks)
    os.killpg(process.pid, how)
    return process.communicate()[1], process.returncode


@pytest.mark.parametrize("objective", ["links", "logprob"])
def test_one_worker_and_two_write_the_same_bytes(desk, finished, helpers_at_once, objective):
    unbroken = expected(finished, objective)
    desk.ok(*JOB, "--objective", objective, "--workers", 2)
    assert written() == unbroken
    assert [record["id"] for record in desk.records("out")] == list(range(1, SENTENCES + 1))
    assert ("Prepare" in helpers_at_once, "Project" in helpers_at_once) == (
        objective == "logprob",
        True,
    )


def test_a_real_cluster_writes_the_same_bytes(desk):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    desk.generated("in", 700, phrases=4)
    desk.ok(*JOB, "--objective", "logprob", "--workers", 1)
    alone = written()
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster:
        desk.ok(*JOB, "--objective", "logprob", "--cluster", cluster.scheduler_address)
        assert written() == alone
        desk.write("in", desk.read("in") + "{\n")
        assert "in:701:" in desk.refused(*JOB, "--cluster", cluster.scheduler_address)


def test_a_bad_record_in_a_worker_stops_the_run_with_its_line(desk, helpers_at_once):
    lines = desk.read(desk.generated("in", 900, phrases=2)).splitlines(True)
    lines[300] = lines[800] = "{\n"
    desk.write("in", "".join(lines))
    assert "in:301: this is not JSON" in desk.refused(*JOB, "--workers", 2)
    assert helpers_at_once
    assert os.listdir() == ["in"]


def test_a_spent_budget_gives_valid_answers_that_are_honestly_marked(desk):
    desk.generated("in", 5, phrases=12, noise=1)
    assert "a clock limit fired on 5 sentences" in desk.ok(*JOB, "--time-budget", 0).err
    records = desk.records("report")
    assert {(r["status"], r["solver"], r["written"]) for r in records} == {
        ("feasible", "greedy", True)
    }
    assert all(record["objective"] < record["bound"] for record in records)


@linux_only
def test_a_killed_run_resumes_to_the_same_bytes_under_the_default_objective(desk, finished):
    unbroken = expected(finished, "logprob")
    interrupted(flags=LOGPROB)
    assert not Path("out").exists()
    assert "resumed after" in desk.ok(*JOB, *LOGPROB, "--resume", "--workers", 1).err
    assert written() == unbroken


@pytest.mark.parametrize("saving", [[], ["--save-lexicon", "lexicon"]])
def test_a_run_resumes_among_the_later_blocks(desk, monkeypatch, saving):
    monkeypatch.setattr("phraseproj_cp.pipeline.plan._FIRST_BLOCK", 256)
    monkeypatch.setattr("phraseproj_cp.pipeline.plan._LATER_BLOCK_CHUNKS", 2)
    desk.generated("in", 1500, phrases=4)
    job, names = [*JOB, *LOGPROB, *saving, "--workers", 1], ["out", "report", *saving[1:]]
    desk.ok(*job)
    unbroken = [desk.read(name) for name in names]
    for name in names:
        os.remove(name)
    project = Project.__call__

    def stop_late(stage, chunk, shelf):
        if chunk.first > 1000:
            raise KeyboardInterrupt
        return project(stage, chunk, shelf)

    with monkeypatch.context() as patch:
        patch.setattr(Project, "__call__", stop_late)
        assert desk.run(*job).status == 130
    assert "resumed after 1,280" in desk.ok(*job, "--resume").err
    assert [desk.read(name) for name in names] == unbroken


@linux_only
def test_runs_killed_at_random_moments_resume_to_the_same_bytes(desk, unbroken):
    rng = random.Random(0)
    for chunks in (1, 5, 9):
        interrupted(chunks=chunks)
        assert not Path("out").exists()
        for name in ("out.partial", "out.resume"):  # as if killed in the middle of a write
            with open(name, "ab") as file:
                file.write(b'{"sizes": [1'[: rng.randrange(12)])
    assert "resumed after" in desk.ok(*JOB, "--resume", "--workers", 1).err
    assert written() == unbroken
    assert sorted(os.listdir()) == ["in", "out", "report"]


@linux_only
def test_ctrl_c_stops_quietly_and_a_changed_job_is_not_resumed(desk, unbroken):
    message, status = interrupted(signal.SIGINT)
    assert (status, message.count("\n")) == (130, 1)
    assert "--resume" in message
    assert "the settings changed" in desk.refused(*JOB, "--resume", "--on-infeasible", "skip")
    original = desk.read("in")
    desk.write("in", original[::-1].replace("X", "Y", 1)[::-1])
    assert "the inputs changed" in desk.refused(*JOB, "--resume")
    desk.write("in", original)
    assert "resumed after" in desk.ok(*JOB, "--resume").err
    assert written() == unbroken


@linux_only
def test_a_full_disk_can_be_resumed(desk, unbroken):
    import resource

    process = start(
        "--workers",
        "1",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)),
    )
    assert "File too large. Run the same command with --resume" in process.communicate()[1]
    assert (process.returncode, Path("out").exists()) == (1, False)
    assert "resumed after" in desk.ok(*JOB, "--resume").err
    assert written() == unbroken


@linux_only
@pytest.mark.parametrize("stage_name", ["Prepare", "Project"])
def test_a_worker_that_dies_costs_only_a_retry(
    desk, finished, helpers_at_once, monkeypatch, stage_name
):
    unbroken, start_chunk, killed = expected(finished, "logprob"), processes._Helper.start, []

    def start_and_die(helper, stage, chunk):
        if type(stage).__name__ == stage_name and chunk.first > 1000 and not killed:
            killed.append(helper.worker._process.kill())
        return start_chunk(helper, stage, chunk)

    monkeypatch.setattr(processes._Helper, "start", start_and_die)
    desk.ok(*JOB, *LOGPROB, "--workers", 2)
    assert (len(killed), written()) == (1, unbroken)


@linux_only
def test_a_chunk_that_kills_every_worker_stops_the_run(
    desk, unbroken, helpers_at_once, monkeypatch
):
    start_chunk = processes._Helper.start

    def start_and_die(helper, stage, chunk):
        helper.worker._process.kill()
        return start_chunk(helper, stage, chunk)

    monkeypatch.setattr(processes._Helper, "start", start_and_die)
    done = desk.run(*JOB, "--workers", 2)
    assert (done.status, "killed 3 times" in done.err, Path("out").exists()) == (1, True, False)


@linux_only
def test_a_killed_run_leaves_no_orphan(desk):
    desk.generated("in", SENTENCES, phrases=4)
    process = start("--workers", "3")
    wait_for_chunks(2)
    workers = workers_of(process)
    process.kill()
    process.communicate(timeout=60)  # which ends when no process holds its stderr
    assert len(workers) == 2
    for pid in workers:
        stat = Path(f"/proc/{pid}/stat")
        wait_until(lambda stat=stat: not stat.exists() or ") Z " in stat.read_text())


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, **options) as running:
        yield running


@linux_only
def test_a_run_waits_aloud_for_a_worker_that_joins_late(unbroken, cluster):
    process = start("--cluster", cluster.scheduler_address, "--solver", "bfs")
    wait_for_chunks(1)
    cluster.scale(0)
    assert any("has no workers left" in line for line in process.stderr)
    cluster.scale(2)
    assert f"{SENTENCES:,} written" in process.communicate(timeout=120)[1]


@linux_only
def test_a_dead_scheduler_is_named(unbroken, cluster):
    process = start("--cluster", cluster.scheduler_address, "--solver", "cpsat")
    wait_for_chunks(0)
    wait_for_chunks(1)
    cluster.close()
    message = process.communicate(timeout=120)[1]
    assert (process.returncode, "Traceback" in message) == (1, False), message
    assert "no longer answers" in message
