"""What the browser keeps, on a machine that is short of time."""

import os
import signal
import threading
import time
from contextlib import contextmanager

from tests.review.reviewer import opened, record, reload


@contextmanager
def stalling(browser):
    """The browser's main process runs only now and then, and so falls behind its pages."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    (main,) = (process["id"] for process in processes if process["type"] == "browser")
    over = threading.Event()

    def stall():
        while not over.wait(0.001):
            os.kill(main, signal.SIGSTOP)
            time.sleep(0.012)
            os.kill(main, signal.SIGCONT)

    thread = threading.Thread(target=stall)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def test_work_outlasts_a_reload_though_the_page_starts_before_the_browser_is_ready(browser, show):
    page = show([record("a")])
    page.set_default_timeout(60_000)
    with stalling(browser):
        for name in "ABCDEFGHIJ":  # it is a race, which a page that does not wait wins at times
            opened(page, "page.html").fill("#maker", name)
            reload(page)
            assert page.input_value("#maker") == name
