"""Questions about one port or path, beside infiniband-diags, with 500 us for each MAD."""
import functools
import re
import sys

from support.measure import MISSED, measure, side_by_side, verdict
from support.program import IBSCOPE
from support.simulator import Simulator
from support.topology import fat_tree

FIRST_HOST_GUID, FIRST_LEAF_GUID = 0x0002c90300100000, 0x0002c90300200000


def lid_of(fabric, port_guid):
    return re.search(r"Lid:\.+(\d+)", fabric.run("smpquery", "-G", "portinfo", port_guid).stdout)[1]


def describe(line, run):
    return f"{line} {run.seconds * 1000:.0f} ms, {run.wire['sent']:,} MADs"


def race(timed, line, peer, most_mads):
    ours, theirs = side_by_side(lambda: timed(IBSCOPE, *line.split()), lambda: timed(*peer.split()))
    print(verdict(describe(line, ours), f"{most_mads} MADs", ours.wire["sent"] <= most_mads) + ";",
          describe(peer, theirs), flush=True)


def ask_of(hosts):
    with Simulator(fat_tree(hosts)) as fabric:
        timed = functools.partial(measure, fabric, WIRE_AGENT_US=500)
        middle, leaves = hosts // 2, hosts // 20
        leaf_guid = FIRST_LEAF_GUID + 0x10 * leaves
        leaf = lid_of(fabric, leaf_guid)
        near, far = (lid_of(fabric, FIRST_HOST_GUID + 0x10 * n + 1) for n in (middle, hosts))
        print(f"{hosts:,} hosts")
        race(timed, f"show portinfo {leaf} 3", f"smpquery portinfo {leaf} 3", 60)
        race(timed, f"show portinfo {leaf_guid:#x} 3", f"smpquery -G portinfo {leaf_guid:#x} 3", 60)
        race(timed, f"counters {leaf} 3", f"perfquery -x {leaf} 3", 60)
        race(timed, f"route {near} {far}", f"ibtracert {near} {far}", 200)
        print(describe("nodes, which discovers:", timed(IBSCOPE, "nodes")))
        race(timed, f"show portinfo node{hosts:04}", f"smpquery portinfo {far}", 60)
        race(timed, f"route node{middle:04} node{hosts:04}", f"ibtracert {near} {far}", 200)
        ports = timed(IBSCOPE, "ports", f"leaf{leaves:03}")
        print(verdict(describe("ports of a leaf", ports), "270 MADs", ports.wire["sent"] <= 270))


ask_of(800)
ask_of(2500)
sys.exit(bool(MISSED))
