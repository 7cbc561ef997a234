"""A program on a pseudo-terminal, with the time that its keys take, for the benchmarks."""
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

from support.program import PATIENCE_S, environment

# Without a recording, this key only says so, in every view.
PROBE, PROBE_ANSWER = b".", b"nothing later"


class Screen:
    """A program on a terminal of 160 by 50."""

    def __init__(self, command, env, folder):
        self.terminal, other_end = pty.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 160, 0, 0))
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            command, stdin=other_end, stdout=other_end, stderr=other_end, cwd=folder,
            env=environment(TERM="xterm-256color", **env), start_new_session=True)
        os.close(other_end)
        self.seen = b""

    def read(self, seconds, until=None):
        """Returns whether `until` came. What came is added to self.seen."""
        start, deadline = len(self.seen), time.monotonic() + seconds
        while not (until and re.search(until, self.seen[start:])):
            if not select.select([self.terminal], [], [], max(deadline - time.monotonic(), 0))[0]:
                return False
            self.seen += os.read(self.terminal, 1 << 16)
            if time.monotonic() > deadline:
                return False
        return True

    def key_ms(self, key):
        """The probe is sent behind the key, so its message shows that the key has been drawn."""
        os.write(self.terminal, b"\0")
        self.read(1, b"\033")  # the last message must be gone, or the next is not drawn
        self.read(0.08)
        began, began_cpu_s = time.monotonic(), self.cpu_s()
        os.write(self.terminal, key + PROBE)
        assert self.read(10, PROBE_ANSWER), "a key was not answered"
        return (time.monotonic() - began) * 1000, (self.cpu_s() - began_cpu_s) * 1000

    def drawn_ms(self, key):
        """The work that a key starts goes on in slices, so each key meets the work of the last.

        This is the explorer's time on the processor, which other programs' load does not lengthen.
        """
        self.read(0.02)
        began_s = self.cpu_s()
        os.write(self.terminal, key.encode())
        assert self.read(10, b"(?s)."), "a key was not answered"
        return (self.cpu_s() - began_s) * 1000

    def cpu_s(self):
        """Of the main thread: ibsim's library has another, which polls."""
        pid = self.process.pid
        return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9

    def megabytes(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def close(self):
        os.write(self.terminal, b"q")
        try:
            self.read(10, b"\0never")
        except OSError:
            pass
        self.process.wait(PATIENCE_S)
