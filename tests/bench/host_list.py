#!/usr/bin/python3
"""usage: host_list.py

Lists the nodes of a fat tree of 44,000 hosts with no FILTER, with a host list of 10,000 ranges, and
with that list as the scope. Exits with 1 if either takes more than twice as long as none.
"""
import sys
import tempfile
from pathlib import Path

from open_file import IBSCOPE, best_seconds, generate

HOSTS, RANGES, MOST_RATIO = 44000, 10000, 2


def main():
    hosts = "node[" + ",".join(f"{4 * n + 1:04}-{4 * n + 2:04}" for n in range(RANGES)) + "]"
    with tempfile.TemporaryDirectory() as folder:
        command = (IBSCOPE, "-f", generate(Path(folder), HOSTS), "nodes")
        plain = best_seconds(*command)
        times = {"FILTER": best_seconds(*command, hosts),
                 "--scope": best_seconds(*command, "--scope", hosts)}
    print(f"no list: {plain:.3f} s")
    for name, seconds in times.items():
        print(f"{RANGES:,} ranges as {name}: {seconds:.3f} s, {seconds / plain:.2f} times as long")
    return max(times.values()) > MOST_RATIO * plain


if __name__ == "__main__":
    sys.exit(main())
