"""Compiling the kernels, keeping them, and doing without."""

import os
import shutil
import subprocess
import sys

from phraseproj_cp import Settings
from phraseproj_cp.core.kernels.compiled import kernels_of
from phraseproj_cp.pipeline.workers.warming import kernel_modules


def run_apart(*words, **environment):
    command = [sys.executable, "-P", "-m", "phraseproj_cp", *map(str, words)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_a_copy_of_the_package_elsewhere_compiles_nothing(desk, root, examples, tmp_path):
    job = ["project", examples / "slots.jsonl", "-o", "-"]
    expected = desk.ok(*job).out
    shutil.copytree(root / "phraseproj_cp", "elsewhere/phraseproj_cp", copy_function=shutil.copy)
    done = run_apart(*job, PYTHONPATH=str(tmp_path / "elsewhere"))
    assert (done.stdout, "compiling" in done.stderr) == (expected, False)


def test_what_is_compiled_ahead_is_what_a_run_calls(desk, examples):
    desk.ok("project", examples / "en.amr", examples / "zh.tok.txt", "-o", "out")
    kernels = kernels_of(kernel_modules(Settings(), has_links=False))
    called = [kernel for kernel in kernels if kernel.dispatcher.signatures]
    assert len(called) > 12
    assert [
        k.function.__name__ for k in called if k.signature() not in k.dispatcher.signatures
    ] == []


def test_the_kernels_give_the_same_spans_as_plain_python(desk, examples):
    desk.write("long", "Ann\tB-PER\nsees\tO\n5/20\tB-DATE\n.\tO\n" * 14)
    desk.write("long.txt", "安 看 5 / 20 。 " * 14 + "\n")
    desk.generated("hard", 3, phrases=5, noise=1)
    for job in (
        [examples / "en.amr", examples / "zh.tok.txt"],
        [examples / "en.conll", examples / "es.txt", "--tokenize", "es", "--objective", "links"],
        ["long", "long.txt"],
        ["hard", "--objective", "links"],
    ):
        expected = desk.ok("project", *job, "-o", "-").out
        assert run_apart("project", *job, "-o", "-", NUMBA_DISABLE_JIT="1").stdout == expected
