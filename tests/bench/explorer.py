"""How the explorer feels on a large fabric: first screen, keys, idle CPU and memory.

usage: explorer.py [HOSTS [SECONDS]]    16000 hosts, and 120 seconds of watching, unless given

The peer for the first screen and for keys is `less` on the same pseudo-terminal.
"""
import os
import statistics
import sys
import time

from support.measure import MISSED, verdict
from support.program import IBSCOPE
from support.simulator import Simulator
from support.timed_screen import Screen
from support.topology import fat_tree


def report(what, keys, peer_ms):
    """Processor time is what a busy machine disturbs least."""
    times_ms, cpu_ms = zip(*keys)
    median = statistics.median(times_ms)
    print(f"{what:34} median {median:5.1f} ms, worst {max(times_ms):5.1f} ms, of {len(times_ms):3}"
          f"   {median / peer_ms:5.1f} times less's   processor {statistics.median(cpu_ms):.1f} ms,"
          f" worst {max(cpu_ms):.1f} ms",
          verdict("", "16 ms, and 50 at worst", median <= 16 and max(times_ms) <= 50), flush=True)


def measure_less(folder):
    screen = Screen(["less", "topology"], {}, folder)
    screen.read(10, b"vendid")
    first_ms, times_ms = (time.monotonic() - screen.began) * 1000, []
    for _ in range(20):
        screen.read(0.05)
        began = time.monotonic()
        os.write(screen.terminal, b" ")
        screen.read(10, rb":\033\[K")
        times_ms.append((time.monotonic() - began) * 1000)
    screen.close()
    return first_ms, statistics.median(times_ms)


def measure_keys(screen, peer_ms):
    during_discovery = []
    while b"MAD/s" not in screen.seen:
        during_discovery.append(screen.key_ms(b"j"))
    report("a key during discovery", during_discovery, peer_ms)
    for what, opener, key in (("a key in the map, during a sweep", b"1g\t", b"l"),
                              ("a key in the map, coloured by load", b"s", b"l"),
                              ("a key in the tree, during a sweep", b"ss\t", b"j"),
                              ("a key in the tree's hosts", b"Gl", b"j"),
                              ("a key in Top, during a sweep", b"2", b"j"),
                              ("sorting Top again", b"2", b"sj\r"),
                              ("a key in the heat map", b"m", b"j"),
                              ("a key during the routing audit", b"4", b"j")):
        os.write(screen.terminal, opener)
        screen.read(0.5)
        report(what, [screen.key_ms(key) for _ in range(100)], peer_ms)


def measure_rest(screen, seconds):
    os.write(screen.terminal, b"2")
    sizes = []
    for _ in range(4):
        screen.read(seconds / 4)
        sizes.append(round(screen.megabytes()))
    print("memory with every counter live    ",
          verdict(f"{', '.join(map(str, sizes))} MB, over {seconds} s", 200, max(sizes) <= 200))
    os.write(screen.terminal, b" ")
    screen.read(3)
    before = screen.cpu_s()
    screen.read(5)
    print(f"CPU in 5 s while paused            {(screen.cpu_s() - before) * 1000:.1f} ms")


def main(hosts=16000, seconds=120):
    print(f"The explorer on mkfabric {hosts}; waiting for opensm.", flush=True)
    with Simulator(fat_tree(hosts), sm_options=["-s", 0]) as simulator:
        peer_first_ms, peer_key_ms = measure_less(simulator.folder)
        screen = Screen([IBSCOPE], simulator.environment(), simulator.folder)
        screen.read(10, b"Fabric")
        first_ms = (time.monotonic() - screen.began) * 1000
        print(f"{'first screen':34}", verdict(f"{first_ms:.0f} ms", 100, first_ms <= 100),
              f"{first_ms / peer_first_ms:.1f} times less's")
        measure_keys(screen, peer_key_ms)
        screen.close()
        # Without the cap, so that every port has its history within the run.
        screen = Screen([IBSCOPE, "--mads-per-second", "1000000"], simulator.environment(),
                        simulator.folder)
        screen.read(600, b"MAD/s")
        measure_rest(screen, seconds)
        screen.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    sys.exit(bool(MISSED))
