"""A chain of switches in each text form that -f reads, written from the tools' format strings.

The tools themselves are the peers where they run under ibsim. These serve where they do not, as
ibdiagnet's, and where a file must be tiny or huge.
"""
from dataclasses import dataclass, field


@dataclass(eq=False)
class Node:
    name: str
    guid: int
    lid: int
    ports: int
    links: dict = field(default_factory=dict)

    @property
    def is_switch(self):
        return self.ports > 1

    @property
    def port_guid(self):
        return self.guid + (not self.is_switch)


def tree(leaves, hosts):
    """Each leaf has `hosts` hosts, a cable to the next leaf and the last, and one port down."""
    nodes = []

    def add(name, ports):
        nodes.append(Node(name, 0x0002c90300000000 + 16 * (len(nodes) + 1), len(nodes) + 1, ports))
        return nodes[-1]

    def cable(a, a_port, b, b_port):
        a.links[a_port], b.links[b_port] = (b, b_port), (a, a_port)

    switches = [add(f"MF0;leaf{number}:MQM8700/U1", hosts + 3) for number in range(leaves)]
    for number, switch in enumerate(switches):
        for port in range(1, hosts + 1):
            cable(switch, port, add(f"n{number}-{port} mlx5_0", 1), 1)
        if number:
            cable(switches[number - 1], hosts + 1, switch, hosts + 2)
    return nodes


def every_port(node):
    return [(port, *node.links.get(port, (None, 0))) for port in range(1, node.ports + 1)]


def cabled(nodes):
    return [(node, port, *far) for node in nodes for port, far in sorted(node.links.items())]


def ibnetdiscover(nodes):
    def end(node, port):
        return f"[{port}]" + ("" if node.is_switch else f"({node.port_guid:x}) ")

    def named(node):
        return f'"{"S" if node.is_switch else "H"}-{node.guid:016x}"'

    for node in nodes:
        own = f"lid {node.lid} lmc 0"
        yield (f'{"Switch" if node.is_switch else "Ca"}\t{node.ports} {named(node)}\t\t'
               f'# "{node.name}"' + (f" enhanced port 0 {own}" if node.is_switch else ""))
        for _, port, far, far_port in cabled([node]):
            yield (f"{end(node, port)}\t{named(far)}{end(far, far_port)}\t\t# "
                   f'{"" if node.is_switch else own} "{far.name}" lid {far.lid} 4xHDR')
        yield ""


def ibsim(nodes):
    for node in nodes:
        yield f'{"Switch" if node.is_switch else "Hca"}\t{node.ports} "{node.name}"'
        for _, port, far, far_port in cabled([node]):
            yield f'[{port}]\t"{far.name}"[{far_port}]'
        yield ""


def port_list(nodes):
    def end(node, port):
        return f'{"SW" if node.is_switch else "CA"} {node.lid:5} {port:2} {node.port_guid:#018x}'

    for node in nodes:
        for port, far, far_port in every_port(node):
            yield end(node, port) + (f" 4x HDR - {end(far, far_port)} ( '{node.name}' - "
                                     f"'{far.name}' )" if far else f" 4x ???  '{node.name}'")


def link(node, port, far, far_port, with_guid):
    start = f"{node.lid:6} {port:4}[  ] =="
    if not far:
        return start + '(                Down/ Polling)==>             [  ] "" ( )'
    guid = f"{far.port_guid:#018x} " if with_guid else ""
    return (f"{start}( 4X        53.125 Gbps Active/  LinkUp)==>  {guid}{far.lid:6} "
            f'{far_port:4}[  ] "{far.name}" ( )')


def iblinkinfo(nodes):
    for node in nodes:
        yield f"Switch: {node.guid:#018x} {node.name}:" if node.is_switch else f"CA: {node.name}:"
        for port in every_port(node):
            guid = "" if node.is_switch else f"{node.port_guid:#018x} "
            yield f"      {guid}{link(node, *port, False)}"


def iblinkinfo_lines(nodes):
    for node in nodes:
        for port in every_port(node):
            yield f'{node.port_guid:#018x} "{node.name:>30}" {link(node, *port, True)}'


def lst_line(node, port, far, far_port):
    def end(node, port):
        return (f'{{ {"SW" if node.is_switch else "CA"} Ports:{node.ports:02x} '
                f"SystemGUID:{node.guid:016x} NodeGUID:{node.guid:016x} "
                f"PortGUID:{node.port_guid:016x} VenID:000002c9 DevID:d2f00000 Rev:000000a0 "
                f"{{{node.name}}} LID:{node.lid:04x} PN:{port:02x} }}")

    return f"{end(node, port)} {end(far, far_port)} PHY=4x LOG=ACT SPD=50"


def lst(nodes):
    """ibdiagnet's, which has each cable once."""
    for node, port, far, far_port in cabled(nodes):
        if node.guid < far.guid:
            yield lst_line(node, port, far, far_port)


def net_dump(nodes):
    def label(node, port):
        return f"1/{(port + 1) // 2}/{2 - port % 2}" if node.is_switch else f"B9D0F0/0/0/{port}"

    yield "# File created at   : 2025-03-31 23:43:18 UTC +0000"
    for node in filter(lambda node: node.is_switch, nodes):
        yield f'\n"{node.name}", Mellanox, {node.guid:#018x}, LID {node.lid}'
        yield ("  #     : IB# : Sta  : PhysSta : MTU : LWA : LSA : FEC mode : Retran : "
               "Neighbor Guid : N# : NLID : Neighbor Description")
        for port, far, far_port in every_port(node):
            yield f"  {label(node, port):6}: {port:<3} : " + (
                f"ACT  : LINK UP : 5   : 4x  : 50  : STD-RS   : NO-RTR : {far.guid:#018x} : "
                f'{label(far, far_port)} : {far.lid} : "{far.name}"' if far else
                "DOWN : POLL    : N/A : N/A : N/A : N/A      : N/A    :      :      :      : ")
    yield "\n# File closed at : 2025-03-31 23:43:18 UTC +0000"


def fdbs(nodes):
    """Routes to the first 64 LIDs, so that the text grows as the fabric does."""
    for node in filter(lambda node: node.is_switch, nodes):
        yield f"osm_ucast_mgr_dump_ucast_routes: Switch {node.guid:#018x}"
        yield "LID    : Port : Hops : Optimal"
        near = {far.lid: port for _, port, far, _ in cabled([node])} | {node.lid: 0}
        for lid in range(1, min(len(nodes), 64) + 1):
            yield f"0x{lid:04X} : " + (f"{near[lid]:03}  : 01   : yes" if lid in near
                                       else "UNREACHABLE")


def symbol_errors(node, port):
    return (node.lid + port) % 1000


def ibqueryerrors(nodes):
    for node in nodes:
        yield f'Errors for {f"{node.guid:#x} " if node.is_switch else ""}"{node.name}"'
        for _, port, far, far_port in cabled([node]):
            yield (f"   GUID {node.port_guid:#x} port {port}: [SymbolErrorCounter == "
                   f"{symbol_errors(node, port)}] [PortXmitData == 5000000000 (18.626GB)]")
            yield f"       Link info: {link(node, port, far, far_port, True)}"


def perfquery(nodes):
    for node, port, _, _ in cabled(nodes):
        yield f"# Port counters: Lid {node.lid} port {port} (CapMask: 0x1200)"
        yield f"{'SymbolErrorCounter:':.<33}{symbol_errors(node, port)}"
        yield f"# Port extended counters: Lid {node.lid} port {port} (CapMask: 0x1200)"
        yield f"{'PortXmitData:':.<33}5000000000"


def pm(nodes):
    for node, port, _, _ in cabled(nodes):
        yield "-" * 55
        yield (f"Port={port} Lid={node.lid:#06x} GUID={node.port_guid:#018x} Device=54000 "
               f"Port Name=x/U1/P{port}")
        yield "-" * 55
        yield f"symbol_error_counter={symbol_errors(node, port):#010x}"
        yield "port_xmit_data=0xffffffff"
        yield f"port_xmit_data_extended={5000000000:#018x}"
        yield "port_rcv_errors_extended=NA"


TOPOLOGIES = [ibnetdiscover, ibsim, port_list, iblinkinfo, iblinkinfo_lines, lst, net_dump]
COUNTERS = [ibqueryerrors, perfquery, pm]


def printed(form, nodes):
    return "".join(line + "\n" for line in form(nodes))
