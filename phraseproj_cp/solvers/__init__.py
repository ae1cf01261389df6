"""Solvers know no file, format or language.

A new one is a file here with `solve(problem, effort)`, and its name in `SOLVERS`.
"""

SOLVERS = ("auto", "cpsat", "bfs", "paper", "greedy")
