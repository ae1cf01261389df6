"""The usual executor: this process, and helper processes beside it.

This process is a worker too, whenever the result that it waits for is not there yet. A helper gets
no chunk until it has started up. So a small input is done before any helper could slow it down.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.pipeline.prepare import Shelf
from phraseproj_cp.pipeline.workers import warming
from phraseproj_cp.pipeline.workers.executors import Executor, R, Stage
from phraseproj_cp.pipeline.workers.helper import ping, run_stage, set_stage
from phraseproj_cp.pipeline.workers.worker import Worker, WorkerDiedError, unpack_reply

_TRIES = 3  # of a chunk whose helper dies
_QUEUED_PER_HELPER = 3  # so that it has work left when this process returns from a chunk
_MOST_COMPILERS = 3  # the largest kernel takes a quarter of the time, so more would gain nothing


class _Helper:
    """A worker process, and what it has been told."""

    def __init__(self) -> None:
        self.worker = Worker()
        self._stage: Stage[Any] | None = None
        self._is_warm = False
        self._set_up = self.worker.call(ping)

    @property
    def has_room(self) -> bool:
        is_ready = self._set_up.done() and self.worker.is_alive
        return is_ready and self.worker.load < _QUEUED_PER_HELPER

    def warm_up(self, kernel_modules: Sequence[str]) -> None:
        if not self._is_warm:
            self._set_up = self.worker.call(warming.warm_up, kernel_modules)
            self._is_warm = True

    def start(self, stage: Stage[Any], chunk: Chunk) -> Future[bytes]:
        if stage is not self._stage:  # it may hold the model, so it is sent only once
            self._stage = stage
            self.worker.call(set_stage, stage)
        return self.worker.call(run_stage, chunk)


@dataclass(eq=False)
class _Task:
    stage: Stage[Any]
    chunk: Chunk
    """It is kept raw, so that the task can be done again."""
    helper: _Helper | None = None
    future: Future[Any] | None = None
    """Of the helper's reply; or, with no helper, of the result itself."""


class Processes(Executor):
    def __init__(self, count: int, kernel_modules: Sequence[str]) -> None:
        self.threads = count
        self._kernel_modules = kernel_modules
        self._helpers: list[_Helper] = []
        self._unstarted: deque[_Task] = deque()
        self._shelf: Shelf = {}
        self._keeper: dict[int, _Helper] = {}
        """The helper that keeps a chunk parsed, by the chunk's first number."""
        if count > 1 and warming.need_compiling(kernel_modules):
            self._helpers = [_Helper() for _ in range(min(count - 1, _MOST_COMPILERS))]
            self.warm_up()

    def size(self) -> int:
        return self.threads

    def warm_up(self) -> None:
        for helper in self._helpers:
            helper.warm_up(self._kernel_modules)

    def submit(self, stage: Stage[R], chunk: Chunk) -> Callable[[], R]:
        """Each chunk after the first starts one more helper, until there are enough."""
        if chunk.first > 1 and len(self._helpers) < self.threads - 1:
            self._helpers.append(_Helper())
        task = _Task(stage, chunk)
        keeper = self._keeper.get(chunk.first)
        if keeper and keeper.worker.is_alive and not chunk.is_block:
            self._start_in(keeper, task)
        else:
            self._unstarted.append(task)
        return partial(self._result, task)

    def cancel(self) -> None:
        self._unstarted.clear()

    def close(self) -> None:
        for helper in self._helpers:
            helper.worker.stop()

    def _result(self, task: _Task) -> Any:
        """Work on other chunks until this one is done. If its helper dies, another retries."""
        for _ in range(_TRIES):
            self._work_until_done(task)
            assert task.future
            if not task.helper:
                return task.future.result()
            try:
                return unpack_reply(task.future.result())
            except WorkerDiedError:
                self._start_in(self._replacement_for(task.helper), task)
        raise ChildProcessError(
            f"a worker was killed {_TRIES} times on the sentences from number "
            f"{task.chunk.first:,}, as happens when memory runs out. Try fewer --workers"
        )

    def _work_until_done(self, task: _Task) -> None:
        while True:
            self._feed_helpers()
            if task.future and task.future.done():
                return
            if self._unstarted:
                self._run_here(self._unstarted.popleft())
            elif task.future:
                wait([task.future])

    def _feed_helpers(self) -> None:
        """Give helpers the next chunks; one that is parsed here, only to an idle helper."""
        for helper in self._helpers:
            while helper.has_room and len(self._unstarted) > helper.worker.load + 1:
                if self._unstarted[1].chunk.first not in self._shelf:
                    task = self._unstarted[1]  # the first is for this process
                elif not helper.worker.load:
                    task = self._unstarted[-1]
                else:
                    break
                self._unstarted.remove(task)
                self._start_in(helper, task)

    def _start_in(self, helper: _Helper, task: _Task) -> None:
        task.helper, task.future = helper, helper.start(task.stage, task.chunk)
        self._shelf.pop(task.chunk.first, None)
        if task.chunk.stays_parsed:
            self._keeper[task.chunk.first] = helper

    def _run_here(self, task: _Task) -> None:
        """An error waits for its turn, so that the first bad record is the one reported."""
        task.future = Future()
        try:
            task.future.set_result(task.stage(task.chunk, self._shelf))
        except Exception as error:
            task.future.set_exception(error)

    def _replacement_for(self, dead: _Helper) -> _Helper:
        """A new helper in its place; or any other, if an earlier chunk has already replaced it."""
        if dead in self._helpers:
            dead.worker.stop()
            self._helpers.remove(dead)
            self._helpers.append(_Helper())
        return self._helpers[-1]
