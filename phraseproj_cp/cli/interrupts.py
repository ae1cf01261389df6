"""Making sure that Ctrl-C ends a run.

Python drops an exception that is raised in a destructor, or in a callback from C. Loading a kernel
runs many of those.
"""

import _thread
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_AGAIN_AFTER = 0.01  # seconds, by which the callback has returned


@contextmanager
def never_dropped() -> Iterator[None]:
    """Within this, a dropped KeyboardInterrupt is raised again."""
    usual_hook, timers = sys.unraisablehook, list[threading.Timer]()

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            timers.append(threading.Timer(_AGAIN_AFTER, _thread.interrupt_main))
            timers[-1].start()
        else:
            usual_hook(dropped)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        for timer in timers:
            timer.cancel()
        if timers:  # whatever else has come of the callback that was cut short
            raise KeyboardInterrupt
