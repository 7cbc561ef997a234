"""A made-up fabric: nodes, cables and routing. agents.py says what the nodes answer."""
from dataclasses import dataclass, field

CA, SWITCH = 1, 2


@dataclass(eq=False, repr=False)
class Port:
    node: "Node"
    number: int
    lid: int = 0
    peer: "Port | None" = None
    width: str = "4X"
    speed: str = "HDR"
    counters: dict = field(default_factory=dict)  # a value may be a function of the time

    @property
    def end(self):
        return self.node[0] if self.node.kind == SWITCH else self

    @property
    def guid(self):
        return self.node.guid + self.end.number

    @property
    def is_up(self):
        return bool(self.peer) or self.number == 0


class Node:
    def __init__(self, network, kind, name, ports, **details):
        self.network, self.kind, self.name = network, kind, name
        self.guid = 0x0002c90500000000 + 0x100 * (len(network.nodes) + 1)
        self.description = name.encode()
        self.ports = [Port(self, number) for number in range(ports + 1)]
        self.device = 0xd2f0 if kind == SWITCH else 0x101b
        self.extended_speeds = True
        self.pma_capabilities = 1 << 9 | 1 << 12
        self.has_wide_wait = False  # PortXmitWait in 64 bits; the wide error counters stay at zero
        self.lft_top, self.lft_capacity = 63, 0xc000
        self.m_key = None  # if set, SMPs with another key are dropped
        self.mute = False  # it neither answers nor forwards, though its links stay up
        self.delay_us = 100  # for each MAD, one at a time
        self.script = lambda request, reply: reply  # may change the reply; None drops it
        assert details.keys() <= vars(self).keys()
        vars(self).update(details)
        for port in self.ports[:1] if kind == SWITCH else self.ports[1:]:
            network.last_lid += 1
            port.lid = network.last_lid

    def __getitem__(self, number):
        return self.ports[number]


class Network:
    def __init__(self):
        self.nodes = {}
        self.last_lid = 0
        self.has_sm = True
        self.has_changed = False

    def __getitem__(self, name):
        return self.nodes[name]

    def host(self, name, ports=1, **details):
        return self.nodes.setdefault(name, Node(self, CA, name, ports, **details))

    def switch(self, name, ports=8, **details):
        return self.nodes.setdefault(name, Node(self, SWITCH, name, ports, **details))

    def ports(self):
        return [port for node in self.nodes.values() for port in node.ports]

    def reachable(self, start):
        """The ports that SMPs from `start` can leave by."""
        exits = list(start.node.ports[1:]) if start.node.kind == SWITCH else [start]
        seen = {start.node}
        for port in exits:
            far = port.peer and port.peer.node
            if far and far.kind == SWITCH and not far.mute and far not in seen:
                seen.add(far)
                exits += far.ports[1:]
        return exits

    def cables(self, start):
        """Those that can be found from `start`, each as a set of (name, port number)."""
        return {frozenset((end.node.name, end.number) for end in (port, port.peer))
                for port in self.reachable(start) if port.peer and not port.peer.node.mute}

    def by_lid(self, start, lid):
        ends = [start] + [port.peer.end for port in self.reachable(start) if port.peer]
        return next((port for port in ends if port.lid == lid and self.has_sm), None)


def follow(start, path):
    """The port where a directed route arrives, or None."""
    at = start
    for hop, number in enumerate(path):
        node = at.node
        assert not hop or node.kind == SWITCH or node.network.has_changed, "sent through a CA"
        if (hop and node.kind != SWITCH) or node.mute or number >= len(node.ports):
            return None
        if not (at := node[number].peer):
            return None
    return at


def unplug(port):
    if port.peer:
        port.node.network.has_changed = True
        port.peer.peer, port.peer = None, None


def cable(a, b, width="4X", speed="HDR"):
    unplug(a)
    unplug(b)
    a.peer, b.peer = b, a
    a.width, a.speed = b.width, b.speed = width, speed


def swap(a, b):
    """Exchanges the cables in two ports."""
    far_a, far_b = a.peer, b.peer
    cable(a, far_b)
    cable(b, far_a)


def upheave(kernel, chance, ports, count):
    """Moves cables and silences nodes at random, within the first 20 seconds."""
    def upset():
        a, b = chance.sample(ports, 2)
        if a.peer and b.peer and a.peer is not b:
            swap(a, b)
        elif chance.random() < 0.7:
            cable(a, b)
        elif chance.random() < 0.5:
            unplug(a)
        else:
            a.node.mute = True
            kernel.at(kernel.now_us / 1e6 + chance.uniform(0.1, 8), setattr, a.node, "mute", False)

    for _ in range(count):
        kernel.at(chance.uniform(1, 12), upset)


def tree(leaves=2, hosts=2, spines=2):
    """Port h of "leafL" has "hostLH", and the ports after those go to port L of each "spineS"."""
    network = Network()
    for leaf in range(1, leaves + 1):
        switch = network.switch(f"leaf{leaf}", hosts + spines + 2)
        for host in range(1, hosts + 1):
            cable(network.host(f"host{leaf}{host}")[1], switch[host])
        for spine in range(1, spines + 1):
            cable(switch[hosts + spine], network.switch(f"spine{spine}", leaves + 2)[leaf])
    return network
