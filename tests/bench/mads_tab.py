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
        screen.read(0.2)
        if screen.cpu_s() - before_s < 0.002:
            break
        keys.append(screen.key_ms(b"j"))
    report(f"{what}, {screen.cpu_s() - began_cpu_s:.1f} s", keys)


def type_line(screen, line):
    """All but its end, which is what is timed. A bell keeps it from being taken for a paste."""
    os.write(screen.terminal, b"\a" + line[:-1].encode())
    screen.read(0.5)
    return line[-1].encode() + b"\r"


def measure_capture(screen, capture):
    keys_until_idle(screen, "opening", type_line(screen, f":decode {capture}"))
    for what, key in (("moving", b"j"), ("paging", b"\x06"), ("first and last", b"gG"),
                      ("the pair", b"p"), ("the next failure", b"n")):
        report(what, [screen.key_ms(key) for _ in range(10)])
    keys_until_idle(screen, "the conversation", b"o")
    keys_until_idle(screen, "and back", b"o")
    for line in ("/Lid=10", "/leaf002 port 3 set"):
        keys_until_idle(screen, line, type_line(screen, line))
        keys_until_idle(screen, "dropping the filter", b"\x7f")
    keys_until_idle(screen, "sorting by Took", b"sjjjjjj\r")
    report("pair and failure, sorted", [screen.key_ms(key) for key in (b"p", b"n")])
    print(f"memory: {screen.megabytes():.0f} MB")
    keys_until_idle(screen, "reading it again, sorted", b"r")
    keys_until_idle(screen, "opening a short one instead",
                    type_line(screen, f":decode {capture}.short"))


def measure_paste(screen, packets):
    count = LARGEST_PASTE // (2 * MAD_SIZE + 1)
    starts = range(MAD_AT, count * RECORD, RECORD)
    rest = memoryview(b"\a\033[200~" + b"".join(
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
        capture.with_suffix(".short").write_bytes(data)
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
