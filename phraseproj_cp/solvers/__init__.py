"""Solvers know no file, format or language. A new one is a file here and a line in `SOLVERS`."""

from collections.abc import Callable

from phraseproj_cp.problem import Answer, Problem
from phraseproj_cp.solvers import auto, bfs, cpsat, greedy
from phraseproj_cp.solvers.effort import Effort

SOLVERS: dict[str, Callable[[Problem, Effort], Answer]] = {
    "auto": auto.solve,
    "cpsat": cpsat.solve,
    "bfs": bfs.solve,
    "greedy": greedy.solve,
}
