"""A worker process, and the channel to it. `python -m` runs this module as the worker.

Each worker has pipes of its own. The standard pool shares one, and hangs if a worker is killed in
the middle of a message. It also imports the user's main script again, which this does not.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any


class WorkerDiedError(Exception):
    """The process ended before it had answered."""


def collect_garbage_rarely() -> None:
    """For processes of our own: a chunk makes many short-lived objects, and hardly any cycles."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or the last collections walk every library that was imported


class _Channel:
    """Messages of bytes over two pipes. Threads wait, so that neither end holds up the other."""

    def __init__(
        self, incoming: IO[bytes], outgoing: IO[bytes], deliver: Callable[[bytes | None], None]
    ) -> None:
        """`deliver` is called with each message that comes in, and with None after the last."""
        self._outgoing = outgoing
        self._sender = ThreadPoolExecutor(1)
        self._receiver = threading.Thread(target=_receive, args=(incoming, deliver), daemon=True)
        self._receiver.start()

    def send(self, message: bytes) -> None:
        self._sender.submit(self._write, message)

    def _write(self, message: bytes) -> None:
        pickle.dump(message, self._outgoing)
        self._outgoing.flush()

    def close(self) -> None:
        """Call this once the other end is gone."""
        self._sender.shutdown(cancel_futures=True)
        with suppress(OSError):
            self._outgoing.close()
        self._receiver.join()


def _receive(incoming: IO[bytes], deliver: Callable[[bytes | None], None]) -> None:
    with incoming, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            deliver(pickle.load(incoming))
    deliver(None)


class Worker:
    """The parent's end. Calls are made in the worker one after another, and answered in order."""

    def __init__(self) -> None:
        environment = {
            "OPENBLAS_NUM_THREADS": "1",
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # so that only the parent sees Ctrl-C
        )
        assert self._process.stdin and self._process.stdout
        self._unanswered: deque[Future[bytes]] = deque()
        self._lock = threading.Lock()
        self.is_alive = True
        self._channel = _Channel(self._process.stdout, self._process.stdin, self._deliver)

    @property
    def load(self) -> int:
        """How many calls it has yet to answer."""
        return len(self._unanswered)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future[bytes]:
        """Start a call. `unpack_reply` makes its result of the future's bytes."""
        reply: Future[bytes] = Future()
        message = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        with self._lock:
            if self.is_alive:
                self._unanswered.append(reply)
                self._channel.send(message)
            else:
                reply.set_exception(WorkerDiedError())
        return reply

    def _deliver(self, message: bytes | None) -> None:
        with self._lock:
            if message is not None:
                self._unanswered.popleft().set_result(message)
                return
            self.is_alive = False
            while self._unanswered:
                self._unanswered.popleft().set_exception(WorkerDiedError())

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._channel.close()


def unpack_reply(reply: bytes) -> Any:
    """The result of a call in a worker. If the call raised an error, so does this."""
    result, error = pickle.loads(reply)
    if error:
        error, trace = error
        raise error from RuntimeError(f"in a worker:\n{trace}")
    return result


def _answer(message: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(message)
        return pickle.dumps((function(*arguments), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:  # the parent raises it
        return pickle.dumps((None, (error, traceback.format_exc())))


def _serve() -> None:
    """Answer calls until the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, Ctrl-C reaches every process
    collect_garbage_rarely()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # so that no library prints among the replies
    calls: SimpleQueue[bytes] = SimpleQueue()

    def deliver(message: bytes | None) -> None:
        if message is None:
            os._exit(0)
        calls.put(message)

    channel = _Channel(sys.stdin.buffer, replies, deliver)
    while True:
        channel.send(_answer(calls.get()))


if __name__ == "__main__":
    _serve()
