"""Healthy fabrics of many shapes, on the scripted devices. A seed gives the same one every time."""
import functools
import random
from itertools import permutations

from diagnose.test_scripted import MASTER, amend, run_sm
from hardware.agents import NODE_INFO, put
from hardware.network import CA, SWITCH, Network, cable, unplug


class Fabric(Network):
    """It has been in use for a while. We are on its first adapter, which also runs the SM."""

    def __init__(self, shape, seed):
        super().__init__()
        self.chance = random.Random(f"{shape} {seed}")
        self.spare_ports = self.chance.choice([0, 0, 1, 3])
        self.by_lid = functools.cache(super().by_lid)  # whoever changes cables clears it
        SHAPES[shape](self, self.chance)
        self.local = self.adapters()[0][1]
        run_sm(self.local.node, MASTER)
        for port in self.ports():
            if port.peer:
                self.wear(port)
        if self.chance.random() < 0.3:
            self.switch_off(host_of(self.chance.choice(self.adapters())))

    def switch(self, name, ports=8, **details):
        return super().switch(name, ports + self.spare_ports, has_wide_wait=True, **details)

    def adapters(self):
        return [node for node in self.nodes.values() if node.kind == CA and node[1].peer]

    def wear(self, port):
        data = self.chance.randrange(10**11, 10**12)
        port.counters = {"PortXmitData": data, "PortRcvData": data, "PortRcvPkts": data // 500,
                         "SymbolErrorCounter": self.chance.choice([0, 0, 0, 0, 2]),
                         "LinkDownedCounter": self.chance.choice([0, 0, 1]),
                         "PortXmitDiscards": self.chance.choice([0, 0, 0, 7])}

    def switch_off(self, host):
        for adapter in self.adapters():
            if host_of(adapter) == host != host_of(self.local.node):
                unplug(adapter[1])

    def add_leaf(self, name, hosts, host_ports, uplinks, **details):
        """Hosts take the first ports, and the cables to the switches `uplinks` those after."""
        leaf = self.switch(name, host_ports + len(uplinks), **details)
        for number, host in enumerate(hosts, 1):
            cable(self.host(host)[1], leaf[number])
        for number, upper in enumerate(uplinks, host_ports + 1):
            cable(leaf[number], free_port(upper))
        return leaf

    def add_chip(self, slot, ports):
        """Of the one director."""
        chip = self.switch(slot, ports, description=f"MF0;big:MCS8500/{slot}/U1".encode())
        amend(chip, NODE_INFO, lambda _, data: put(data, (32, 64, 0x0002c90600000000)))
        return chip

    def routes(self):
        """For each port, the pairs of hosts that have a shortest path out of it."""
        hops = {adapter: hops_from(adapter) for adapter in self.adapters()}
        pairs = [(a, b) for a, b in permutations(hops, 2) if rail_of(a) == rail_of(b)]
        return {port: [(host_of(a), host_of(b)) for a, b in pairs
                       if hops[a][port.node] + 1 + hops[b][port.peer.node] == hops[a][b]]
                for port in self.ports() if port.peer}


def host_of(adapter):
    return adapter.name.split()[0]


def rail_of(adapter):
    return adapter.name.split()[1]


def free_port(switch):
    return next(port for port in switch.ports[1:] if not port.peer)


def hops_from(start):
    hops, queue = {start: 0}, [start]
    for node in queue:
        for far in [port.peer.node for port in node.ports if port.peer]:
            if far not in hops:
                hops[far] = hops[node] + 1
                queue += [far] if far.kind == SWITCH else []
    return hops


def host_names(group, count, rail=0):
    return [f"cn{group:02}{number:02} mlx5_{rail}" for number in range(1, count + 1)]


def host_counts(chance, leaves, full):
    """The last leaf may be part-filled."""
    return [full] * (leaves - 1) + [chance.choice([full, chance.randint(1, full)])]


def two_tiers(fabric, chance):
    leaves, full, trunk = chance.randint(3, 6), chance.randint(2, 4), chance.choice([1, 1, 2])
    spines = [fabric.switch(f"spine{n + 1}", leaves * trunk) for n in range(chance.randint(2, 4))]
    for leaf, hosts in enumerate(host_counts(chance, leaves, full), 1):
        fabric.add_leaf(f"leaf{leaf}", host_names(leaf, hosts), full,
                        [spine for spine in spines for _ in range(trunk)])


def three_tiers(fabric, chance):
    """Spine n of every pod is cabled to the same cores."""
    pods, leaves, cores_each = chance.randint(2, 3), chance.randint(2, 3), chance.randint(1, 2)
    groups = [[fabric.switch(f"core{group + 1}{n + 1}", pods) for n in range(cores_each)]
              for group in range(2)]
    counts = iter(host_counts(chance, pods * leaves, 2))
    for pod in range(1, pods + 1):
        spines = [fabric.add_leaf(f"spine{pod}-{n}", [], leaves, cores)
                  for n, cores in enumerate(groups, 1)]
        for leaf in range(1, leaves + 1):
            fabric.add_leaf(f"leaf{pod}-{leaf}", host_names(10 * pod + leaf, next(counts)), 2,
                            spines)


def rails(fabric, chance):
    """Each host has an adapter on every leaf of its unit."""
    units, count, full = 2, chance.randint(2, 3), chance.randint(4, 5)
    spines = [fabric.switch(f"spine{n + 1}", units * count) for n in range(chance.randint(2, 3))]
    for unit, hosts in enumerate(host_counts(chance, units, full), 1):
        for rail in range(count):
            fabric.add_leaf(f"leaf{unit}-{rail}", host_names(unit, hosts, rail), full, spines)


def director(fabric, chance):
    """Hosts, or leaves of their own, hang from its blades. The last blade may have none yet."""
    count, trunk, has_leaves = chance.randint(3, 4), chance.randint(1, 2), chance.random() < 0.5
    spines = [fabric.add_chip(f"S{n + 1:02}", count * trunk) for n in range(2)]
    blades = [fabric.add_chip(f"L{n + 1:02}", 3 + 2 * trunk) for n in range(count)]
    for blade in blades:
        for number, spine in enumerate(spines * trunk, 4):
            cable(blade[number], free_port(spine))
    used = blades[:chance.randint(3, count)]
    for group, hosts in enumerate(host_counts(chance, 3 if has_leaves else len(used), 3), 1):
        if has_leaves:
            fabric.add_leaf(f"leaf{group}", host_names(group, hosts), 3, used)
        else:
            for name in host_names(group, hosts):
                cable(fabric.host(name)[1], free_port(used[group - 1]))


SHAPES = {"two-tiers": two_tiers, "three-tiers": three_tiers, "rails": rails, "director": director}
