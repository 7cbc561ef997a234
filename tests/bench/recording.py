#!/usr/bin/python3
"""usage: recording.py [TOPOLOGY]

Records a made-up day on TOPOLOGY, or on a fat tree with about 26,000 linked ports, at one round a
minute, with both counter attributes of every port in each round. The traffic is of three kinds:

  idle  nothing moves.
  busy  each direction of each port runs jobs of about four hours, at 10 to 180 Gb/s. From minute
        to minute the rate varies by 10% and the mean packet size by 0.1%. A quarter of them wait.
  wild  rate, packet size and waiting are drawn afresh each minute. It has no target.
"""
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[0] = str(Path(__file__).resolve().parents[1])

from support.measure import MISSED, verdict  # noqa: E402
from support.program import BUILD, ibscope, run  # noqa: E402
from support.topology import fat_tree  # noqa: E402

RUNS = {"busy": (1440, 16), "idle": (1440, 1), "wild": (360, None)}  # rounds, and most bytes


def children_seconds():
    """On the processor, as recording.c measures, since others may share the machine."""
    return os.times().children_user + os.times().children_system


def slowest_opening(path):
    """The rounds furthest from a key round take the most work."""
    with closing(sqlite3.connect(path)) as db:
        times = db.execute("SELECT time_us FROM rounds, blocks WHERE id IN "
                           "((first + last) / 2, (first + last) / 2 + 1, last - 1)").fetchall()
    seconds = []
    for time_us, in times:
        start = children_seconds()
        ibscope("-f", path, "--at", f"@{time_us // 1000000 + 1}", "nodes", "absent*", status=3)
        seconds.append(children_seconds() - start)
    return max(seconds)


def seconds_of(*args):
    start = children_seconds()
    ibscope(*args)
    return children_seconds() - start


def report_day(figures, path):
    early, late = figures["round_ms"]
    print(verdict(f"  a round takes {early:.0f} ms early and {late:.0f} ms late", "level",
                  late < 1.25 * early))
    early, late = (each / 1024 for each in figures["kilobytes"])
    print(verdict(f"  memory is {early:.0f} MB early and {late:.0f} MB late", "level",
                  late < 1.05 * early))
    for way in ("back", "forward"):
        usual, most = figures[way + "_ms"]
        print(verdict(f"  a step {way} takes {usual:.0f} ms, at most {most:.0f}", "50", most < 50))
    seconds = slowest_opening(path)
    print(verdict(f"  the slowest moment opens in {seconds:.2f} s", "1 s", seconds < 1))
    print(f"  a port's chart of the day takes {figures['chart_ms']:.0f} ms")
    ratio = seconds_of("-f", path, "top", "--since", "-1d") / seconds_of("-f", path, "top")
    print(verdict(f"  summing the day takes {ratio:.1f} times as long as one round's top", "4",
                  ratio < 4))


def main(topology=None):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "day.db")
        if not topology:
            topology = Path(folder, "topology")
            topology.write_text(str(fat_tree(4300, 40)))
        for kind, (rounds, most) in RUNS.items():
            done = run(BUILD / "recording-bench", topology, path, rounds, kind)
            figures = json.loads(done.stdout)
            size = figures["bytes"] / figures["ports"] / rounds
            words = (f"{kind}: {figures['ports']:,} ports, {rounds:,} rounds, "
                     f"{figures['bytes'] / 1e6:.0f} MB, {size:.2f} bytes a reading")
            print(verdict(words, most, size <= most) if most else words)
            if kind == "busy":
                report_day(figures, path)
            path.unlink()
    return bool(MISSED)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
