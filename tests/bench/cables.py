"""`cables` on 860 scripted nodes, each of which takes 500 us over a MAD. Time is simulated."""
import sys
from collections import Counter

from hardware.network import Network, cable
from physical.nvidia import VendorKernel, optical
from support.measure import MISSED, verdict

AGENT_US, WINDOW = 500, 64


def fat_tree():
    network = Network()
    spines = [network.switch(f"spine{number}", 40) for number in range(1, 21)]
    for number in range(1, 41):
        leaf = network.switch(f"leaf{number}", 40)
        for port, spine in enumerate(spines, 1):
            cable(leaf[port], network.host(f"host{number}-{port}")[1])
            cable(leaf[20 + port], spine[number])
    return network


def main():
    network = fat_tree()
    by_lid = {port.lid: port for port in network.ports()}
    network.by_lid = lambda start, lid: by_lid[lid]
    kernel = VendorKernel(network["leaf1"][1].peer)
    for name, node in network.nodes.items():
        node.delay_us = AGENT_US
        for port in node.ports[1:]:
            if port.peer and port.peer.node.kind == node.kind:
                kernel.cage(name, port.number).module = optical(f"{name}-{port.number}")

    cables = kernel.json("cables")["cables"]
    assert len(network.nodes) == 860 and len(cables) == 1600
    assert all(each[end]["serial"] for each in cables for end in "ab")
    asked = kernel.vendor_requests()
    seconds = (max(request.ended_us for request in asked) - asked[0].sent_us) / 1e6
    busiest = max(Counter(request.lid for request in asked).values())
    ratio = seconds / (max(len(asked) / WINDOW, busiest) * AGENT_US / 1e6)
    print(f"cables: {len(asked):,} MADs in {seconds:.2f} s after discovery, {busiest} to one node:",
          verdict(f"{ratio:.2f} times the limit", 1.5, ratio <= 1.5))


main()
sys.exit(bool(MISSED))
