"""The benchmarks take too long to run here, but must at least fit today's package."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def our_imports():
    """Each name that a benchmark takes from the project, inside functions too."""
    trees = [ast.parse(path.read_text("utf-8")) for path in (ROOT / "benchmarks").rglob("*.py")]
    return {
        (node.module, alias.name)
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith(("phraseproj_cp", "benchmarks"))
        for alias in node.names
    }


def test_all_that_the_benchmarks_import_from_the_project_exists():
    for library in ("ctranslate2", "psutil", "pycrfsuite", "sacrebleu", "transformers"):
        pytest.importorskip(library, reason="needs the translate and the dev extra")
    wanted = our_imports()
    missing = [
        (module, name)
        for module, name in wanted
        if not hasattr(__import__(module, fromlist=[name]), name)
    ]
    assert wanted and missing == []
