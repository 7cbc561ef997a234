#!/usr/bin/python3
"""usage: host_list.py

Lists the nodes and the links of a fat tree of 44,000 hosts with no FILTER, with a host list of
10,000 ranges, and with that list as the scope. Exits with 1 if a list more than doubles the time.
"""
import sys
import tempfile
from pathlib import Path

from open_file import IBSCOPE, best_seconds, generate

HOSTS, RANGES, MOST_RATIO = 44000, 10000, 2


def ratios(path, command, hosts):
    plain = best_seconds(IBSCOPE, "-f", path, command)
    print(f"{command}, no list: {plain:.3f} s")
    for name, words in ("FILTER", [hosts]), ("--scope", ["--scope", hosts]):
        seconds = best_seconds(IBSCOPE, "-f", path, command, *words)
        print(f"  {RANGES:,} ranges as {name}: {seconds:.3f} s, {seconds / plain:.2f} times that")
        yield seconds / plain


def main():
    hosts = "node[" + ",".join(f"{4 * n + 1:04}-{4 * n + 2:04}" for n in range(RANGES)) + "]"
    with tempfile.TemporaryDirectory() as folder:
        path = generate(Path(folder), HOSTS)
        return max(*ratios(path, "nodes", hosts), *ratios(path, "links", hosts)) > MOST_RATIO


if __name__ == "__main__":
    sys.exit(main())
