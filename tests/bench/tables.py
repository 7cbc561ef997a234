"""Printing, filtering and sorting a table of about 100,000 rows.

usage: tables.py

In batch use the peer is the same command without a query, whose output a script would filter. In
the explorer, each key of an expression and of the sort menu must be drawn within 50 ms.
"""
import os
import sys
import tempfile
from pathlib import Path

from open_file import best_seconds, generate
from support.measure import MISSED, least_costs, verdict
from support.program import IBSCOPE, ibscope
from support.release import release_program
from support.routed_snapshot import write_routed_snapshot
from support.timed_screen import Screen

HOSTS = 44000
EXPRESSION = "(a.port>3 and name~node) or speed!=HDR"


def measure_json(topology):
    """Beside the release, on a snapshot of the cables alone and on one with every table."""
    light = topology.with_name("light")
    ibscope("-f", topology, "save", light)
    routed = write_routed_snapshot(topology.with_name("routed"), HOSTS, 64)
    for path in light, routed:
        ours, theirs = least_costs(*([program, "-f", path, "--json", "links"]
                                     for program in (IBSCOPE, release_program())))
        speed = theirs.seconds / ours.seconds
        words = f"--json links, {path.name}: {ours.seconds:.2f} s, {speed:.1f} times as fast"
        print(verdict(words, 1.5, speed >= 1.5))


def measure_batch(path):
    whole_s = best_seconds(IBSCOPE, "-f", path, "--json", "links")
    for options in ["--where", "name~node0001"], ["--sort", "b", "--limit", "10"]:
        ratio = best_seconds(IBSCOPE, "-f", path, "--json", "links", *options) / whole_s
        print(f"links {' '.join(options):26}",
              verdict(f"{ratio:.2f} of the time for every row", 1, ratio <= 1))


def measure_keys(path):
    screen = Screen([IBSCOPE, "-f", path], {}, path.parent)
    screen.read(60, b"Fabric")
    screen.read(3)
    os.write(screen.terminal, b":links\r")
    screen.read(60, b"From")
    screen.read(1)
    # No row shows until the sort has ended, so the keys that meet its work are those of the menu.
    for what, keys in (("typing an expression", f"/{EXPRESSION}"),
                       ("sorting", "\rsj\rsjjkk\rsjj\rsjjkkjjkk\r")):
        worst_ms = max(screen.drawn_ms(key) for key in keys)
        print(f"{what:32}", verdict(f"worst key {worst_ms:.0f} ms", 50, worst_ms <= 50))
    screen.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        topology = generate(Path(folder), HOSTS)
        measure_json(topology)
        measure_batch(topology)
        measure_keys(topology)
    sys.exit(bool(MISSED))
