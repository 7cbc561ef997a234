"""Tests wait for a condition, never for a time."""
import time

from support.program import PATIENCE_S


def wait_for(condition, describe=lambda: "the condition never held"):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return result
