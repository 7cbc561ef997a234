"""`links` beside ibnetdiscover on 1,800 and 18,000 nodes, with no delay and no SM."""
import sys

from support.measure import MISSED, measure, side_by_side, verdict
from support.program import IBSCOPE
from support.simulator import Simulator
from support.topology import fat_tree


def race(hosts):
    topology = fat_tree(hosts)
    nodes = topology.count("vendid=")
    with Simulator(topology, sm=False) as fabric:
        ours, theirs = side_by_side(lambda: measure(fabric, IBSCOPE, "links"),
                                    lambda: measure(fabric, "ibnetdiscover"))
    assert 2 * ours.output.count("4X") == topology.count("4xHDR")
    for name, run in ("links", ours), ("ibnetdiscover", theirs):
        print(f"{nodes:,} nodes, {name}: {run.seconds:.2f} s, {run.seconds / nodes * 1e6:.0f} us a "
              f"node, {run.megabytes:.1f} MB, {run.wire['sent']:,} MADs", flush=True)
    return nodes, ours, theirs


def main():
    few, small, _ = race(1600)
    many, ours, theirs = race(16000)
    speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
    growth = (ours.seconds / many) / (small.seconds / few)
    print("time:", verdict(f"{speed:.1f} times as fast", 2, speed >= 2))
    print("memory:", verdict(f"{memory:.2f} of ibnetdiscover's", 1, memory <= 1))
    print("time a node:", verdict(f"{growth:.2f} of that at {few:,} nodes", "level, within 1.25",
                                  growth <= 1.25))


main()
sys.exit(bool(MISSED))
