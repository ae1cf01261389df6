"""A part imports only from those below it, and no modules import each other in a ring."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "phraseproj_cp"

# From the bottom. Those on one line know nothing of each other.
LAYERS = [
    "version core",
    "formats solvers",
    "translation tagging",
    "settings",
    "corpus",
    "model",
    "pipeline",
    "api",
    "dataset",
    "experiments review",
    "cli",
    "__init__ __main__",
]
RANK = {part: rank for rank, line in enumerate(LAYERS) for part in line.split()}
MODULES = {
    ".".join(p.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): p
    for p in PACKAGE.rglob("*.py")
}


def imports(module):
    """Those inside functions and for type checking too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("phraseproj_cp"):
            base = node.module.partition(".")[2]
            for alias in node.names:
                inner = f"{base}.{alias.name}".lstrip(".")
                yield inner if inner in MODULES else base or "__init__"


def test_no_import_runs_upward_or_sideways():
    pairs = {(m.partition(".")[0], i.partition(".")[0]) for m in MODULES for i in imports(m)}
    assert len(pairs) > 30
    assert [(a, b) for a, b in pairs if a != b and RANK[a] <= RANK[b]] == []


def test_there_is_no_cycle():
    order = TopologicalSorter({module: set(imports(module)) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)
