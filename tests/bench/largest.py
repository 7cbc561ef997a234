"""The largest subnet: 44,000 hosts on 64-port switches, as a snapshot with tables and counters.

The peer is the cost of opening the same file.
"""
import os
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from support.measure import MISSED, least_costs, verdict
from support.program import IBSCOPE
from support.routed_snapshot import write_routed_snapshot
from support.timed_screen import PROBE, PROBE_ANSWER, Screen

HOSTS, RADIX = 44000, 64
OPEN, IMPACT = ("nodes", "leaf001"), ("impact", "leaf001", "33")
WORK = {"opening": OPEN, "routes": ("routes",), "impact": IMPACT,
        "export prometheus": ("export", "prometheus")}


def cost(path, words):
    return least_costs([IBSCOPE, "-f", path, *words])[0]


def commands(routed, bare):
    costs = {name: cost(routed, words) for name, words in WORK.items()}
    for name, (seconds, megabytes) in costs.items():
        print(f"{name}: {seconds:.2f} s, {seconds / costs['opening'][0]:.1f} times opening's; "
              f"{megabytes:.0f} MB", flush=True)
    exported = costs["export prometheus"][1] / costs["opening"][1]
    without = cost(bare, IMPACT)[0] / cost(bare, OPEN)[0]
    audited = costs["routes"][1]
    print("opened and audited:", verdict(f"{audited:.0f} MB", 500, audited <= 500))
    print("export:", verdict(f"{exported:.2f} of opening's memory", 1.02, exported <= 1.02))
    print("impact without tables:", verdict(f"{without:.2f} of opening", 1.5, without <= 1.5))


def longest_wait_ms(screen, line, until):
    """Keys are sent one after another, from the Enter that starts the work until it has ended."""
    os.write(screen.terminal, b":" + line.encode())
    screen.read(0.5)
    start, waits = len(screen.seen), []
    # The keys take turns, since a message that is on the screen already is not drawn again.
    probes = cycle([(PROBE, PROBE_ANSWER), (b",", b"record FILE")])
    for key, (probe, answer) in zip([b"\r"] + [b""] * 100000, probes):
        began = time.monotonic()
        os.write(screen.terminal, key + probe)
        assert screen.read(20, answer + b"|Wrote"), "a key was not answered"
        waits.append(time.monotonic() - began)
        screen.read(0.005)
        if until(screen.seen[start:]):
            return max(waits) * 1000
    raise AssertionError(f"{line} never ended")


def explorer(routed, folder):
    screen = Screen([IBSCOPE, "-f", routed], {}, folder)
    assert screen.read(60, b"problem")
    screen.read(5)
    opened = screen.megabytes()
    for line, until in [("export prometheus", lambda seen: b"HELP" in seen),
                        ("write metrics", lambda seen: (folder / "metrics").exists()),
                        (f"diff {routed}", lambda seen: b"No changes" in seen),
                        ("export report", lambda seen: b"fabric report" in seen),
                        ("survey", lambda seen: b"that differ" in seen),
                        ("export ibnetdiscover", lambda seen: b"vendid" in seen)]:
        wait_ms = longest_wait_ms(screen, line, until)
        print(f":{line.split('/')[0]}:", verdict(f"{wait_ms:.0f} ms at worst", 50, wait_ms <= 50),
              flush=True)
    for line in ["links", "counters", "export prometheus", "routes --all"] * 10:
        os.write(screen.terminal, f":{line}\r".encode())
        screen.read(1.5)
    grown = screen.megabytes() - opened
    print("40 large pages:", verdict(f"{grown:.0f} MB more", 200, grown <= 200))
    screen.close()


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        routed = write_routed_snapshot(folder / "routed", HOSTS, RADIX)
        commands(routed, write_routed_snapshot(folder / "bare", HOSTS, RADIX, with_tables=False))
        explorer(routed, folder)


if __name__ == "__main__":
    main()
    sys.exit(bool(MISSED))
