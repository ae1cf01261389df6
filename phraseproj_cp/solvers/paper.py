"""The paper's search as it stands: `bfs` with no pruning, which lists every solution."""

from phraseproj_cp.solvers.bfs import solve_by_listing as solve

__all__ = ["solve"]
