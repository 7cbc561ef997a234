"""Small fabrics of the shapes that real clusters have, with names of the usual forms."""
import re
from itertools import product

from support.topology import Topology


class Cluster(Topology):
    """Cables take the next free port at each end."""

    def managed(self, name, ports=40, model="MQM8700", slot="U1", **details):
        return self.switch(name, ports, description=f"MF0;{name.split('/')[0]}:{model}/{slot}",
                           **details)

    def free_port(self, name):
        return min(set(range(1, 255)) - set(self.nodes[name]["links"]))

    def join(self, a, b, cables=1, rate="4xHDR"):
        for _ in range(cables):
            self.cable(a, self.free_port(a), b, self.free_port(b), rate)
        return self

    def plug(self, adapter, switch, **details):
        return self.host(adapter, **details).join(adapter, switch)

    def remove(self, name):
        for peer, port, _ in self.nodes.pop(name)["links"].values():
            del self.nodes[peer]["links"][port]
        return self

    def unplug(self, name, port):
        peer, far, _ = self.nodes[name]["links"].pop(port)
        del self.nodes[peer]["links"][far]
        return self

    def __str__(self):
        """As a subnet manager would leave it, with a LID for each node."""
        lids = {name: lid for lid, name in enumerate(self.nodes, 1)}
        text = re.sub(r'"([^"]*)" lid 0', lambda end: f'"{end[1]}" lid {lids[end[1]]}',
                      super().__str__())
        return "\n\n".join(block.replace("lid 0", f"lid {lid}")
                           for block, lid in zip(text.split("\n\n"), lids.values())) + "\n"

    def with_factory_names(self):
        for node in self.nodes.values():
            node["description"] = ("Quantum Mellanox Technologies" if node["kind"] == "Switch"
                                   else "MT4123 ConnectX6   Mellanox Technologies")
        return self


def pods(count=3, leaves=4, spines=4, hosts=4, cores_each=2):
    """A fat tree. Spine n of every pod is cabled to the same cores. Hosts take the first ports."""
    fabric = Cluster()
    for pod in range(1, count + 1):
        for spine in range(1, spines + 1):
            fabric.managed(f"spine{pod}-{spine:02}")
        for leaf in range(1, leaves + 1):
            fabric.managed(f"leaf{pod}-{leaf:02}")
            for host in range(hosts):
                fabric.plug(f"cn{pod}{leaf:02}{host:02} mlx5_0", f"leaf{pod}-{leaf:02}")
            for spine in range(1, spines + 1):
                fabric.join(f"leaf{pod}-{leaf:02}", f"spine{pod}-{spine:02}")
    for core in range(spines * cores_each):
        fabric.managed(f"core{core + 1:02}")
        for pod in range(1, count + 1):
            fabric.join(f"spine{pod}-{core // cores_each + 1:02}", f"core{core + 1:02}")
    return fabric


def rails(units=3, count=4, hosts=4, spines=2):
    """Each host has an adapter on every leaf of its unit; each leaf, two cables to every spine."""
    fabric = Cluster()
    for spine in range(1, spines + 1):
        fabric.managed(f"ib-spine-{spine:02}")
    for unit, rail in product(range(1, units + 1), range(count)):
        leaf = f"ib-su{unit}-leaf-{rail + 1:02}"
        fabric.managed(leaf)
        for host in range(1, hosts + 1):
            fabric.plug(f"su{unit}-gpu-{host:02} mlx5_{rail}", leaf)
        for spine in range(1, spines + 1):
            fabric.join(leaf, f"ib-spine-{spine:02}", 2)
    return fabric


def torus(side=4, hosts=2):
    fabric = Cluster()
    for x, y in product(range(side), repeat=2):
        fabric.managed(f"sw-x{x}y{y}")
        for host in range(hosts):
            fabric.plug(f"n{x}{y}{host} mlx5_0", f"sw-x{x}y{y}")
    for x, y in product(range(side), repeat=2):
        fabric.join(f"sw-x{x}y{y}", f"sw-x{(x + 1) % side}y{y}")
        fabric.join(f"sw-x{x}y{y}", f"sw-x{x}y{(y + 1) % side}")
    return fabric


def director(fabric, name, system, blades=4, spines=2):
    """Returns the names of its leaf blades."""
    for slot in [f"L{n + 1:02}" for n in range(blades)] + [f"S{n + 1:02}" for n in range(spines)]:
        fabric.managed(f"{name}/{slot}", model="MCS8500", slot=f"{slot}/U1", system=system)
    for blade, spine in product(range(blades), range(spines)):
        fabric.join(f"{name}/L{blade + 1:02}", f"{name}/S{spine + 1:02}", 2)
    return [f"{name}/L{n + 1:02}" for n in range(blades)]


def xdr(hosts=3):
    """Two leaves and a spine of four planes each, with their management rings."""
    fabric = Cluster()
    planes = range(1, 5)
    for number, box in enumerate(("leaf01", "leaf02", "spine01")):
        for plane in planes:
            fabric.managed(f"{box}/{plane}", 149, "Q3400_RA", f"U{plane}", system=0x100 + number,
                           device=0xd2f4)
        for plane in planes:
            fabric.cable(f"{box}/{plane}", 145, f"{box}/{plane % 4 + 1}", 146, "1xHDR")
    for rail, leaf in enumerate(("leaf01", "leaf02")):
        for host in range(1, hosts + 1):
            fabric.host(f"gpu{host:02} mlx5_{rail}", 4, device=0x1023)
            for plane in planes:
                fabric.cable(f"gpu{host:02} mlx5_{rail}", plane, f"{leaf}/{plane}", host, "1xXDR")
        for plane in planes:
            fabric.cable(f"{leaf}/{plane}", 73, f"spine01/{plane}", rail + 1, "1xXDR")
    return fabric
