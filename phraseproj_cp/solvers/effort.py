"""The time limit of one sentence."""

from time import perf_counter


class Effort:
    """Work is counted in estimated seconds, so that a run stops at the same point every time.

    The clock stops CP-SAT's search, and is a backstop for the rest.
    """

    __slots__ = ("clock_fired", "cpsat_work", "deadline", "left", "max_nodes")

    def __init__(self, seconds: float, max_nodes: int = 100_000) -> None:
        self.left = seconds
        self.max_nodes = max_nodes
        self.deadline = perf_counter() + seconds
        self.clock_fired = False
        self.cpsat_work = 0.0
        """CP-SAT's own count of its work, presolve included, which it calls deterministic time."""

    def spend(self, seconds: float) -> bool:
        """Book work before doing it. False, with nothing booked, if it does not fit."""
        if seconds > self.left:
            return False
        if perf_counter() > self.deadline:
            self.clock_fired = True
            return False
        self.left -= seconds
        return True

    def clock_left(self) -> float:
        return self.deadline - perf_counter()
