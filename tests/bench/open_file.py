#!/usr/bin/python3
"""usage: open_file.py [TOPOLOGY]

Opens ibnetdiscover's text with `ibscope -f` and loads it into ibsim, and compares their times. The
text is TOPOLOGY, or that of a fat tree of 5,000 hosts. Trees of 2,500 to 40,000 hosts then show how
the time grows, for text and for snapshots. Exits with 1 if ibscope is slower than ibsim, or if its
time for each link more than doubles over that range.
"""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[0] = str(Path(__file__).resolve().parents[1])
from support.program import IBSCOPE, environment, ibscope, ibscope_json  # noqa: E402
from support.topology import fat_tree  # noqa: E402

RUNS = 5
SIZES = (2500, 5000, 10000, 20000, 40000)
MOST_GROWTH = 2


def best_seconds(*command, stdin=b"", **env):
    def once():
        start = time.perf_counter()
        subprocess.run(command, input=stdin, env=environment(**env), check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start
    return min(once() for _ in range(RUNS))


def open_seconds(path):
    """The filter matches one node, so the time is that of opening and sorting."""
    return best_seconds(IBSCOPE, "-f", path, "nodes", "leaf001")


def ibsim_seconds(path):
    nodes = ibscope_json("-f", path, "nodes")["nodes"]
    switches = sum(node["type"] == "switch" for node in nodes)
    ports = sum((node["ports"] or 2) + 1 for node in nodes)
    return best_seconds("ibsim", "-N", str(len(nodes) + 8), "-S", str(switches + 8),
                        "-P", str(ports + 64), path, stdin=b"quit\n",
                        IBSIM_SOCKNAME=f"ibscope{os.getpid()}")


def generate(folder, hosts):
    """The tree goes through `export`, which gives it the GUIDs and comments of a real file."""
    path = Path(folder, f"{hosts}.topo")
    path.write_text(ibscope("-f", "-", "export", "ibnetdiscover", stdin=fat_tree(hosts, 64)).stdout)
    return path


def main(given=None):
    with tempfile.TemporaryDirectory() as folder:
        paths = {hosts: generate(folder, hosts) for hosts in SIZES}
        compared = given or paths[5000]
        ours, theirs = open_seconds(compared), ibsim_seconds(compared)
        print(f"{Path(compared).name}: ibscope {ours:.3f} s, ibsim {theirs:.3f} s, "
              f"{theirs / ours:.1f} times as fast (best of {RUNS})")
        print(f"{'hosts':>7}{'links':>9}{'text':>10}{'snapshot':>10}")
        costs = []
        for hosts, path in paths.items():
            snapshot = path.with_suffix(".snapshot")
            links = ibscope_json("-f", path, "save", snapshot)["links"]
            seconds = open_seconds(path), open_seconds(snapshot)
            costs.append([each / links for each in seconds])
            print(f"{hosts:7,}{links:9,}{seconds[0]:8.3f} s{seconds[1]:8.3f} s")
    growth = [last / first for first, last in zip(costs[0], costs[-1])]
    print(f"time a link, largest to smallest: text {growth[0]:.2f}, snapshot {growth[1]:.2f}")
    return ours > theirs or max(growth) > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
