"""Workers, the cluster, the budget and resuming, with real processes."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

SENTENCES = 6000
JOB = ["project", "in", "-o", "out", "--report", "report", "--objective", "links"]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sends signals")


def written():
    return Path("out").read_bytes(), Path("report").read_bytes()


@pytest.fixture
def unbroken(desk):
    desk.generated("in", SENTENCES, phrases=4, noise=0.2)
    desk.ok(*JOB, "--workers", 1)
    expected = written()
    os.remove("out")
    os.remove("report")
    return expected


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
    return [pid for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def interrupted(how=signal.SIGKILL, chunks=2):
    process = start("--workers", "2", "--resume")
    wait_for_chunks(chunks)
    os.killpg(process.pid, how)
    return process.communicate()[1], process.returncode


@pytest.mark.parametrize("objective", ["links", "logprob"])
def test_one_worker_and_two_write_the_same_bytes(desk, objective):
    desk.generated("in", 700, phrases=4)
    results = []
    for workers in (1, 2):
        desk.ok(*JOB, "--objective", objective, "--workers", workers)
        results.append(written())
    assert results[0] == results[1]
    assert [record["id"] for record in desk.records("out")] == list(range(1, 701))


def test_a_real_cluster_writes_the_same_bytes(desk):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    desk.generated("in", 700, phrases=4)
    desk.ok(*JOB, "--objective", "logprob", "--workers", 1)
    expected = written()
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster:
        desk.ok(*JOB, "--objective", "logprob", "--cluster", cluster.scheduler_address)
        assert written() == expected
        desk.write("in", desk.read("in") + "{\n")
        assert "in:701:" in desk.refused(*JOB, "--cluster", cluster.scheduler_address)


def test_a_bad_record_in_a_worker_stops_the_run_with_its_line(desk):
    desk.write("in", desk.read(desk.generated("in", 600, phrases=2)) + "{\n")
    assert "in:601: this is not JSON" in desk.refused(*JOB, "--workers", 2)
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
def test_a_worker_that_dies_costs_only_a_retry(unbroken):
    process = start("--workers", "2")
    wait_for_chunks(2)
    os.kill(workers_of(process)[0], signal.SIGKILL)
    process.communicate()
    assert (process.returncode, written()) == (0, unbroken)


@linux_only
def test_a_killed_run_leaves_no_orphan(desk):
    desk.generated("in", SENTENCES, phrases=4)
    process = start("--workers", "2")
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
