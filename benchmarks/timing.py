"""Running a whole command, and measuring its time and its memory."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

import psutil

from phraseproj_cp.corpus.files import Inputs


class Cost(NamedTuple):
    seconds: float
    peak_mib: float
    """Of all its processes together, looked at ten times a second."""
    summary: str


def command(inputs: Inputs, *flags: object) -> list[str]:
    words = [sys.executable, "-m", "phraseproj_cp", "project", inputs.annotated]
    words += [inputs.translation] if inputs.translation else []
    return [*words, *(f"--links={links}" for links in inputs.links), *map(str, flags)]


def timed(words: list[str], one_core: bool = False) -> Cost:
    """Run a whole command, start-up included. Linux only."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    # A child's peak starts from its parent's size, so a small process stands between them.
    meter = "import os,sys; p=os.spawnvp(1,sys.argv[1],sys.argv[1:]); _,s,u=os.wait4(p,0); print(u.ru_maxrss); sys.exit(bool(s))"  # noqa: E501
    started, together = time.perf_counter(), 0
    process = subprocess.Popen(
        [sys.executable, "-ISc", meter, *pin, *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    while True:
        try:
            output, errors = process.communicate(timeout=0.1)
            break
        except subprocess.TimeoutExpired:
            together = max(together, _memory_below(process.pid))
    seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(errors)
    largest = int(output.split()[-1]) * 1024
    return Cost(seconds, max(together, largest) / 2**20, errors)


def _memory_below(pid: int) -> int:
    """The resident bytes of all of a process's descendants."""
    try:
        return sum(
            child.memory_info().rss for child in psutil.Process(pid).children(recursive=True)
        )
    except psutil.NoSuchProcess:
        return 0
