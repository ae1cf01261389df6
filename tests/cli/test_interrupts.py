"""Ctrl-C at a moment at which Python would drop it."""

import time

import pytest

from phraseproj_cp.cli.interrupts import never_dropped


class Interrupted:
    def __del__(self):
        raise KeyboardInterrupt


@pytest.mark.parametrize("goes_on", [True, False])
def test_an_interrupt_in_a_destructor_ends_the_work(goes_on):
    steps = 0
    with pytest.raises(KeyboardInterrupt), never_dropped():
        Interrupted()
        while goes_on and steps < 3000:
            time.sleep(0.01)
            steps += 1
    assert steps < 3000
