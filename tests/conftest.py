"""No test may hang, even in a wait that takes no timeout, such as reading a pipe."""
import signal

import pytest
from support.program import PATIENCE_S


@pytest.hookimpl(hookwrapper=True)
def limit_time(item):
    """A file may set its own LIMIT_S. The alarm repeats, since cleaning up may wait as well."""
    limit_s = getattr(item.module, "LIMIT_S", 5 * PATIENCE_S)
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"still waiting after {limit_s} s"))
    signal.setitimer(signal.ITIMER_REAL, limit_s, min(limit_s, PATIENCE_S))
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = limit_time
