#!/usr/bin/python3
"""usage: verify.py

Checks fat trees of 3,000 to 48,000 cables against their plans, as a sheet and as ibdm's .topo, with
a fifth of the cables swapped in pairs. The peer is `links` on the same file. Exits with 1 if the
time or the memory for each cable more than doubles over that range, or if a plan takes over four
times as long as `links`.
"""
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[0] = str(Path(__file__).resolve().parents[1])
from support.program import IBSCOPE, environment, ibscope  # noqa: E402
from support.topology import fat_tree  # noqa: E402

RUNS = 3
HOSTS = (1024, 4096, 16384)
MOST_GROWTH, MOST_TIMES_LINKS = 2, 4


def measure(*arguments):
    """The best time in seconds, and the memory in MB."""
    def once():
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", IBSCOPE, *arguments], env=environment(),
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert done.returncode < 2, done.stderr
        return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024
    return min(once() for _ in range(RUNS))


def write_plans(topology):
    header, *rows = ibscope("-f", topology, "export", "plan").stdout.splitlines()
    cables = [row.split(",") for row in rows]
    for one, other in zip(cables[::10], cables[1::10]):
        one[2:], other[2:] = other[2:], one[2:]
    sheet, ibdm = topology.with_suffix(".csv"), topology.with_suffix(".ibdm")
    sheet.write_text("\n".join([header, *map(",".join, cables)]))

    def port(name):
        return name.replace("Port ", "P") if name.startswith("Port") else name.split()[1] + "/P1"
    ibdm.write_text("".join(f"SW {a}\n  {port(a_port)} -> T {b} {port(b_port)}\n"
                            for a, a_port, b, b_port in cables))
    return len(cables), sheet, ibdm


def main():
    costs = []
    print(f"{'cables':>7}{'links':>18}{'verify sheet':>18}{'verify .topo':>18}")
    with tempfile.TemporaryDirectory() as folder:
        for hosts in HOSTS:
            topology = Path(folder, f"{hosts}.topo")
            topology.write_text(fat_tree(hosts, 40 if hosts < 16000 else 64))
            count, *plans = write_plans(topology)
            figures = [measure("-f", topology, "links"),
                       *(measure("-f", topology, "verify", plan) for plan in plans)]
            print(f"{count:7,}" + "".join(f"{s:9.3f} s{mb:4.0f} MB" for s, mb in figures))
            costs.append([each / count for figure in figures[1:] for each in figure])
    growth = max(last / first for first, last in zip(costs[0], costs[-1]))
    print(f"time or memory a cable, largest to smallest: at most {growth:.2f}")
    times_links = max(seconds for seconds, _ in figures[1:]) / figures[0][0]
    print(f"the largest, in times `links`: at most {times_links:.1f}")
    return growth > MOST_GROWTH or times_links > MOST_TIMES_LINKS


if __name__ == "__main__":
    sys.exit(main())
