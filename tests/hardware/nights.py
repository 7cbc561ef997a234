"""Outages, restarts and flaps on scripted devices, and what each should be told as."""
from dataclasses import dataclass

from diagnose.test_scripted import MASTER, amend, run_sm
from hardware.agents import DATA, PORT_INFO, SMP, port_asked, put
from hardware.network import SWITCH, Network, cable, unplug

INITIALIZE = 2


@dataclass(frozen=True)
class Planted:
    kind: str
    names: frozenset
    start_s: float
    end_s: float | None


class Site:
    """Three leaves and three spines. A gpu has an adapter on each leaf, and a cpu has only one."""

    def __init__(self, gpus=2, sm_delay_s=4, sm_host="cpu1"):
        self.network = network = Network()
        self.kernel, self.sm_delay_s, self.active_at = None, sm_delay_s, {}
        for leaf in 1, 2, 3:
            switch = network.switch(f"leaf{leaf}", 4 + gpus)
            for spine in 1, 2, 3:
                cable(switch[spine], network.switch(f"spine{spine}", 3)[leaf])
            cable(switch[4], network.host(f"cpu{leaf} mlx5_0")[1])
            for gpu in range(1, gpus + 1):
                cable(switch[4 + gpu], network.host(f"gpu{gpu} mlx5_{leaf}")[1])
        self.off_for_good = set()
        self.local = network["cpu1 mlx5_0"][1]
        self.wiring = {port: port.peer for port in network.ports() if port.peer}
        for node in network.nodes.values():
            node.script = self._until_active
        master = network[f"{sm_host} mlx5_0"]
        run_sm(master, MASTER)
        amend(self.local.node, PORT_INFO, lambda _, data: put(data, (144, 16, master[1].lid)))
        self._carry_traffic(self.wiring)

    def _carry_traffic(self, ports):
        began_s = self.kernel.now_us / 1e6 if self.kernel else -1e6
        for port in ports:
            port.counters = {"PortXmitData": lambda seconds: seconds - began_s}

    def _until_active(self, request, reply):
        is_port_info = (request.mgmt_class, request.attribute) == (SMP, PORT_INFO)
        port = is_port_info and port_asked(request, request.arrival)
        if port and port.peer and (port.peer.node.mute or
                                   request.tried_us / 1e6 < self.active_at.get(port, 0)):
            return put(reply, (DATA + 260, 4, INITIALIZE))
        return reply

    def nodes(self, device):
        return [node for name, node in self.network.nodes.items() if name.split()[0] == device]

    def ports(self, device):
        return [port for node in self.nodes(device) for port in node.ports if port in self.wiring]

    def pull(self, port):
        for end in (port, port.peer) if port.peer else ():
            end.counters["LinkDownedCounter"] = end.counters.get("LinkDownedCounter", 0) + 1
        unplug(port)

    def plug(self, port):
        if self.wiring[port] in self.off_for_good:
            return
        cable(port, self.wiring[port])
        self.active_at[port] = self.kernel.now_us / 1e6 + self.sm_delay_s
        self.active_at[port.peer] = self.active_at[port]

    def power_cycle(self, device, at_s, lasts_s, stagger_s=0, silent_s=0):
        """It stays off if `lasts_s` is None. Its links come back `stagger_s` apart, and it answers
        `silent_s` later."""
        for order, port in enumerate(self.ports(device)):
            self.kernel.at(at_s, self.pull, port)
            if not lasts_s:
                self.kernel.at(at_s, self.off_for_good.add, port)
            else:
                self.kernel.at(at_s + lasts_s, self._carry_traffic, [port])
                self.kernel.at(at_s + lasts_s + order * stagger_s, self.plug, port)
        nodes = self.nodes(device)
        for node in nodes if silent_s else ():
            self.kernel.at(at_s, setattr, node, "mute", True)
            self.kernel.at(at_s + lasts_s + silent_s, setattr, node, "mute", False)
        return Planted("switch-outage" if nodes[0].kind == SWITCH else "host-restart",
                       frozenset(node.name for node in nodes), at_s, lasts_s and at_s + lasts_s)

    def flap(self, port, moments_s, lasts_s):
        for at_s in moments_s:
            self.kernel.at(at_s, self.pull, port)
            self.kernel.at(at_s + lasts_s, self.plug, port)
        return Planted("cable", frozenset((port.node.name, self.wiring[port].node.name)),
                       moments_s[0], moments_s[-1] + lasts_s)


def plant_night(site, chance, count, spacing_s):
    """One incident in each stretch of `spacing_s`. No cable flaps in two of them."""
    cables = [port for port in site.wiring
              if port.node.name.startswith("leaf") and site.wiring[port] is not site.local]
    chance.shuffle(cables)
    planted = []
    for turn in range(count):
        at_s = 100 + turn * spacing_s + chance.uniform(0, 60)
        what = chance.choice(["spine", "leaf", "gpu", "gpu", "cpu", "flap", "flap"])
        if what == "flap":
            moments_s = [at_s + 40 * fall for fall in range(chance.randint(1, 4))]
            planted.append(site.flap(cables.pop(), moments_s, chance.uniform(3, 25)))
            continue
        number = chance.choice({"spine": "123", "leaf": "123", "gpu": "12", "cpu": "23"}[what])
        planted.append(site.power_cycle(what + number, at_s,
                                        chance.choice([10, 45, 150, 200]), chance.uniform(0, 2)))
    return planted
