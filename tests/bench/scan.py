"""ibscope beside infiniband-diags on 860 nodes, each of which takes 500 us over a MAD."""
import functools
import sys

from support.measure import MISSED, measure, side_by_side, verdict
from support.program import IBSCOPE
from support.simulator import Simulator
from support.topology import fat_tree

CABLES = 1600


def describe(name, run):
    return f"{name} {run.seconds:.2f} s, {run.wire['sent']:,} MADs"


def cables(run):
    return run.output.count("4X")


def race(timed, command, peer, target):
    ours, theirs = side_by_side(lambda: timed(IBSCOPE, command), lambda: timed(*peer.split()))
    # An SMP that gets no answer gives up its place in the window before its timeout.
    window = 8 + ours.wire["timeouts"]
    assert not ours.wire["not_reads"] and ours.wire["most_smps_in_flight"] <= window, ours.wire
    ratio = theirs.seconds / ours.seconds
    print(f"{describe(command, ours)}; {describe(peer, theirs)}:",
          verdict(f"{ratio:.1f} times as fast", target, ratio >= target), flush=True)
    return ours


def main():
    with Simulator(fat_tree(800)) as fabric:
        timed = functools.partial(measure, fabric, WIRE_AGENT_US=500)
        healthy = race(timed, "links", "ibnetdiscover", 4.5)
        assert cables(healthy) == CABLES
        sent = healthy.wire["sent"]
        print("links:", verdict(f"{sent:,} MADs", "5,900", sent <= 5900))
        race(timed, "links", "ibnetdiscover -o 8", 2.5)
        race(functools.partial(timed, statuses=(0, 1)), "counters", "ibqueryerrors --counters", 6)
        race(timed, "routes", "dump_fts", 4)

        lossy = timed(IBSCOPE, "links", WIRE_LOSS=1)
        print(describe("links with 1% loss", lossy) + ":",
              verdict(f"{cables(lossy):,} cables", f"{CABLES:,}", cables(lossy) == CABLES))

        fabric.kill_sm()
        fabric.console('Error "leaf007" 100')
        ours, theirs = timed(IBSCOPE, "links", statuses=(3,)), timed("ibnetdiscover")
        assert cables(ours) == CABLES - 40
        longer = ours.seconds - healthy.seconds
        print(f"{describe('links with a mute switch', ours)}; {describe('ibnetdiscover', theirs)}:",
              verdict(f"{longer:.2f} s longer than without", 2, longer <= 2))


main()
sys.exit(bool(MISSED))
