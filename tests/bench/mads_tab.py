"""How the MADs tab feels with a long capture, and while the largest paste is read.

usage: mads_tab.py [MADS]    a million unless given

The capture is a sweep of OpenSM on ibsim, repeated. A key counts by the processor time from its
press to its drawing, which a busy machine disturbs least. Keys are pressed while the work goes on.
"""
import os
import sys
import tempfile
import time
from pathlib import Path

from support.measure import MISSED, verdict
from support.program import IBSCOPE
from support.simulator import Simulator
from support.tap import tap_sweep
from support.timed_screen import Screen
from support.topology import fat_tree

FILE_HEADER, RECORD, MAD_AT, MAD_SIZE = 24, 322, 60, 256
LARGEST_PASTE = 16 << 20
MOST_MS = 50


def report(what, keys):
    times_ms, cpu_ms = zip(*keys)
    print(f"{what:36} worst of {len(keys):3}: {max(times_ms):5.1f} ms by the clock, processor",
          verdict(f"{max(cpu_ms):5.1f} ms", MOST_MS, max(cpu_ms) <= MOST_MS), flush=True)


def keys_until_idle(screen, what, start):
    """The time is that of the whole work, with the keys that were answered meanwhile."""
    began_cpu_s = screen.cpu_s()
    keys = [screen.key_ms(start)]
    while True:
        before_s = screen.cpu_s()
        screen.read(0.1)
        if screen.cpu_s() - before_s < 0.005:
            break
        keys.append(screen.key_ms(b"j"))
    report(f"{what}, {screen.cpu_s() - began_cpu_s:.1f} s", keys)


def measure_capture(screen, capture):
    """A bell before a line keeps it from being taken for a paste."""
    keys_until_idle(screen, "opening", f"\a:decode {capture}\r".encode())
    for what, key in (("moving", b"j"), ("paging", b"\x06"), ("first and last", b"gG"),
                      ("the pair", b"p"), ("the next failure", b"n")):
        report(what, [screen.key_ms(key) for _ in range(10)])
    for what, keys in (("the conversation", b"Go"), ("and back", b"o"),
                       ("filtering by a field", b"\a/Lid=10\r"),
                       ("filtering by words", b"\a/leaf002 port 3 set\r"),
                       ("dropping the filter", b"\x7f"), ("sorting by Took", b"sjjjjjj\r"),
                       ("the pair, sorted", b"p"), ("the next failure, sorted", b"n")):
        keys_until_idle(screen, what, keys)
    print(f"memory: {screen.megabytes():.0f} MB")
    keys_until_idle(screen, "reading it again, sorted", b"r")


def measure_paste(screen, packets):
    count = LARGEST_PASTE // (2 * MAD_SIZE + 1)
    starts = range(MAD_AT, count * RECORD, RECORD)
    rest = memoryview(b"\033[200~" + b"".join(
        packets[at:at + MAD_SIZE].hex().encode() + b"\r" for at in starts))
    while rest:
        rest = rest[os.write(screen.terminal, rest[:4096]):]
        screen.read(0)
    screen.read(1)
    keys = [screen.key_ms(b"\033[201~")]
    began = time.monotonic()
    while f"{count:,} MADs".encode() not in screen.seen:
        assert time.monotonic() - began < 60, "the paste was not listed"
        keys.append(screen.key_ms(b"j"))
    report(f"a paste of 16 MiB, {count:,} MADs", keys)


def main(count=1000000):
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "capture")
        with Simulator(fat_tree(100), sm=False) as simulator:
            tap_sweep(simulator, capture)
        data = capture.read_bytes()
        sweep = data[FILE_HEADER:]
        packets = (sweep * (count * RECORD // len(sweep) + 1))[:count * RECORD]
        capture.write_bytes(data[:FILE_HEADER] + packets)
        print(f"The MADs tab on {count:,} MADs.", flush=True)
        screen = Screen([IBSCOPE, "--demo"], {}, folder)
        screen.read(10, b"MAD/s")
        os.write(screen.terminal, b" ")
        measure_capture(screen, capture)
        measure_paste(screen, packets)
        screen.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    sys.exit(bool(MISSED))
