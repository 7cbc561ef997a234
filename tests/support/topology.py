"""Topologies in the text format that ibsim loads."""
import sys

from support.program import ROOT, run

DEVICES = {"Switch": 0xd2f0, "Ca": 0x101b, "Rt": 0xc839}
GUID_KEYS = {"Switch": "switchguid", "Ca": "caguid", "Rt": "rtguid"}


def fat_tree(hosts, radix=40):
    """Hosts "node0001 mlx5_0"..., under "leaf001"... and "spine001"..., all at 4X HDR."""
    return run(sys.executable, ROOT / "tests/tools/mkfabric", hosts, radix).stdout


class Topology:
    """Clients attach to the first node. Its name is the one that ibsim's console knows."""

    def __init__(self):
        self.nodes = {}

    def add(self, kind, name, ports, description=None, guid=None, system=None, device=None):
        self.nodes[name] = {"kind": kind, "ports": ports, "links": {}, "system": system,
                            "device": device or DEVICES[kind],
                            "description": name if description is None else description,
                            "guid": guid or 0x0002c90400000000 + 0x100 * (len(self.nodes) + 1)}
        return self

    def host(self, name, ports=1, **details):
        return self.add("Ca", name, ports, **details)

    def switch(self, name, ports=8, **details):
        return self.add("Switch", name, ports, **details)

    def router(self, name, ports=2, **details):
        return self.add("Rt", name, ports, **details)

    def cable(self, a, a_port, b, b_port, rate="4xHDR"):
        self.nodes[a]["links"][a_port] = (b, b_port, rate)
        self.nodes[b]["links"][b_port] = (a, a_port, rate)
        return self

    def guid(self, name):
        return f"0x{self.nodes[name]['guid']:016x}"

    def __str__(self):
        lines = []
        for name, node in self.nodes.items():
            kind, is_switch = node["kind"], node["kind"] == "Switch"
            lines += ["vendid=0x2c9", f"devid={node['device']:#x}",
                      f"sysimgguid={node['system'] or node['guid']:#x}",
                      f"{GUID_KEYS[kind]}={node['guid']:#x}",
                      f'{kind}\t{node["ports"]} "{name}"\t# "{node["description"]}"'
                      + (" enhanced port 0 lid 0 lmc 0" if is_switch else "")]
            own = "" if is_switch else "lid 0 lmc 0 "
            lines += [f'[{port}]\t"{peer}"[{far}]\t# {own}"{peer}" lid 0 {rate}'
                      for port, (peer, far, rate) in sorted(node["links"].items())]
            lines.append("")
        return "\n".join(lines) + "\n"
