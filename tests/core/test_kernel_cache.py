"""The cache of compiled kernels, and the locks around it."""

import multiprocessing
import os
import subprocess
import sys

import pytest

SCRIPT = """
from phraseproj_cp.core.kernels.compiled import kernels_of
for kernel in kernels_of(["core.kernels.hashing"])[:1]:
    kernel.cache.is_filled()
    kernel.compile_unless_taken()
    print(len(kernel.dispatcher.signatures), sum(kernel.dispatcher.stats.cache_hits.values()))
"""

FORKING = """
import multiprocessing
from phraseproj_cp import Projector, Settings
projector = Projector(Settings())
def one(_):
    return projector.project_text("Aino works in Oslo", [(14, 18, "LOC")], "Aino trabaja en Oslo")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(one, [0]))
"""


def printed(script, **variables):
    environment = os.environ | variables
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_file_is_compiled_again_and_mended(tmp_path, pattern):
    assert printed(SCRIPT, NUMBA_CACHE_DIR=str(tmp_path)) == "1 0"
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:9])
    assert printed(SCRIPT, NUMBA_CACHE_DIR=str(tmp_path)) == "1 0"
    assert printed(SCRIPT, NUMBA_CACHE_DIR=str(tmp_path)) == "1 1"


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_process_that_is_forked_after_the_import_can_project():
    assert printed(FORKING) == "[[(16, 20, 'LOC')]]"
