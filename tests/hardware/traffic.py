"""Loads and stalls on scripted ports. The ticks are the figures of the ibdiagnet manual's rule."""
from hardware.network import SWITCH

SWITCH_IB_2, QUANTUM, QUANTUM_2 = 0xcf08, 0xd2f0, 0xd2f2
CHIPS = {"EDR": SWITCH_IB_2, "HDR": QUANTUM, "NDR": QUANTUM_2}
# Of a 4X link.
BITS_A_SECOND = {"EDR": 100e9, "HDR": 200e9, "NDR": 400e9}
TICKS_WHEN_BLOCKED = {"EDR": 9.766e7, "HDR": 3.125e9, "NDR": 6.25e9}


def set_generation(network, speed):
    for node in network.nodes.values():
        node.has_wide_wait = True
        if node.kind == SWITCH:
            node.device = CHIPS[speed]
        for port in node.ports:
            port.speed = speed


def send(port, load):
    words = load * BITS_A_SECOND[port.speed] / 32
    port.counters["PortXmitData"] = lambda seconds: words * seconds
    port.peer.counters["PortRcvData"] = lambda seconds: words * seconds


def stall(port, share):
    ticks = share * TICKS_WHEN_BLOCKED[port.speed]
    port.counters["PortXmitWait"] = lambda seconds: ticks * seconds
