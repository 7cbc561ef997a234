"""The largest subnet, opened, audited and compared by this build and by the release in turn.

The targets are for regular tables, whose equal blocks are kept once. Tables with random uplinks are
the other extreme, and a real routing lies between the two.
"""
import sys
import tempfile
from pathlib import Path

from largest import HOSTS, OPEN, RADIX
from open_file import generate
from support.measure import MISSED, least_costs, verdict
from support.program import IBSCOPE
from support.release import release_program
from support.routed_snapshot import write_routed_snapshot

MOST_MEMORY = 0.75


def compare(release, name, words, least_speed=None):
    """Prints the times, and returns the peak memory of each program."""
    ours, theirs = least_costs([IBSCOPE, *words], [release, *words])
    speed = theirs.seconds / ours.seconds
    result = f"{speed:.2f} times as fast"
    if least_speed:
        result = verdict(result, least_speed, speed >= least_speed)
    print(f"{name}: {ours.seconds:.2f} s, the release {theirs.seconds:.2f} s; {result}", flush=True)
    return ours.megabytes, theirs.megabytes


def compare_random_tables(release):
    with tempfile.TemporaryDirectory() as folder:
        routed = write_routed_snapshot(Path(folder, "routed"), HOSTS, RADIX, seed=1)
        compare(release, "diff, random uplinks", ["diff", routed, routed])
        ours, theirs = compare(release, "routes, random uplinks", ["-f", routed, "routes"])
    print(f"opened and audited, random uplinks: {ours:.0f} MB, the release {theirs:.0f} MB;",
          f"{ours / theirs:.2f} of that")


def main():
    release = release_program()
    with tempfile.TemporaryDirectory() as folder:
        text = generate(folder, HOSTS)
        routed = write_routed_snapshot(Path(folder, "routed"), HOSTS, RADIX)
        compare(release, "opening ibnetdiscover's text", ["-f", text, *OPEN], 1.5)
        compare(release, "diff", ["diff", routed, routed], 1.6)
        ours, theirs = compare(release, "routes", ["-f", routed, "routes"], 1.6)
    print(f"opened and audited: {ours:.0f} MB, the release {theirs:.0f} MB;",
          verdict(f"{ours / theirs:.2f} of that", MOST_MEMORY, ours / theirs <= MOST_MEMORY))
    compare_random_tables(release)


if __name__ == "__main__":
    main()
    sys.exit(bool(MISSED))
