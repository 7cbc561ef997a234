"""What watching a quiet fabric of 860 nodes costs, beside one pass of the stock tools."""
import sys

from support.measure import MISSED, measure, verdict
from support.program import IBSCOPE
from support.simulator import Simulator
from support.topology import fat_tree

LINKED_PORTS, INTERVAL_S, FIRST_ROUNDS, ROUNDS = 3200, 0.5, 4, 48


def main():
    with Simulator(fat_tree(800), sm_options=["-s", 0]) as fabric:
        short, long = (measure(fabric, IBSCOPE, "--interval", INTERVAL_S, "--mads-per-second",
                               1000000, "events", rounds * INTERVAL_S).wire
                       for rounds in (FIRST_ROUNDS, FIRST_ROUNDS + ROUNDS))
        peer = measure(fabric, "ibqueryerrors", "--counters", statuses=(0, 1)).wire
    for key, name, target in (("sent", "MADs", 1.5), ("smps", "SMPs", 0.15)):
        cost = (long[key] - short[key]) / ROUNDS / LINKED_PORTS
        print(verdict(f"{cost:.3f} {name} a linked port a round", target, cost <= target),
              f"{cost * LINKED_PORTS / peer[key]:.2f} times a pass of ibqueryerrors")
    # Fewer would mean that rounds were missed, and the figures above too good.
    assert long["sent"] - short["sent"] >= ROUNDS * LINKED_PORTS


main()
sys.exit(bool(MISSED))
