"""What the nodes answer. Positions are from the IBA layouts, not from ibscope's field tables."""
from hardware.network import SWITCH

SMP, SA, PMA = 0x81, 0x03, 0x04
NODE_DESCRIPTION, NODE_INFO, SWITCH_INFO, PORT_INFO, LFT = 0x10, 0x11, 0x12, 0x15, 0x19
MFT, MELLANOX_PORT_INFO = 0x1b, 0xff90
CLASS_PORT_INFO, PORT_COUNTERS, PORT_COUNTERS_EXTENDED = 0x01, 0x12, 0x1d
MC_MEMBER_RECORD = 0x38
BUSY, REDIRECT, UNSUPPORTED, BAD_VALUE = 0x01, 0x02, 0x0c, 0x1c
KNOWS_EXTENDED_SPEEDS = 1 << 31
DATA = 64 * 8  # where an SMP's or PMA's attribute starts, in bits

WIDTHS = {"1X": 1, "4X": 2, "8X": 4, "12X": 8, "2X": 16}
BASIC_SPEEDS = {"SDR": 1, "DDR": 2, "QDR": 4, "FDR10": 4}
EXTENDED_SPEEDS = {"FDR": 1, "EDR": 2, "HDR": 4, "NDR": 8}
NARROW_COUNTERS = {"SymbolErrorCounter": (32, 16), "LinkDownedCounter": (56, 8),
                   "PortXmitData": (192, 32), "PortRcvData": (224, 32), "PortXmitWait": (320, 32),
                   "PortRcvSwitchRelayErrors": (96, 16),
                   "PortXmitDiscards": (112, 16), "PortRcvConstraintErrors": (136, 8),
                   "VL15Dropped": (176, 16)}
WIDE_COUNTERS = {"PortXmitData": (64, 64), "PortRcvData": (128, 64), "PortRcvPkts": (256, 64),
                 "PortUnicastRcvPkts": (384, 64)}
WIDE_WAIT = {"PortXmitWait": (1344, 64)}


def get(data, bit, width):
    return int.from_bytes(data, "big") >> (len(data) * 8 - bit - width) & (1 << width) - 1


def put(data, *fields):
    """A copy of `data` with each (bit, width, value) written into it."""
    number = int.from_bytes(data, "big")
    for bit, width, value in fields:
        shift = len(data) * 8 - bit - width
        number = number & ~((1 << width) - 1 << shift) | value << shift
    return number.to_bytes(len(data), "big")


def pack(*fields):
    return put(bytes(64), *fields)


def with_status(reply, status):
    return put(reply, (33, 15, status))


def node_info(request, at):
    node = at.node
    return pack((0, 8, 1), (8, 8, 1), (16, 8, node.kind), (24, 8, len(node.ports) - 1),
                (32, 64, node.guid), (96, 64, node.guid), (160, 64, at.guid), (224, 16, 8),
                (240, 16, node.device), (288, 8, at.number), (296, 24, 0x2c9))


def port_asked(request, at):
    number = request.modifier & ~KNOWS_EXTENDED_SPEEDS
    if number >= len(at.node.ports):
        return None
    return at.node[number] if number or at.node.kind == SWITCH else at


def speed_fields(request, port):
    """As on the switches that withhold extended speeds from an asker that does not know them."""
    if port.speed in BASIC_SPEEDS or not request.modifier & KNOWS_EXTENDED_SPEEDS:
        return [(280, 4, BASIC_SPEEDS.get(port.speed, 4))]
    if port.speed == "XDR":
        return [(449, 2, 1), (451, 2, 1), (453, 3, 1)]
    code = EXTENDED_SPEEDS[port.speed]
    return [(496, 4, code), (500, 4, 2 * code - 1), (507, 5, 2 * code - 1)]


def port_info(request, at):
    port, node = port_asked(request, at), at.node
    if not port or (request.modifier & KNOWS_EXTENDED_SPEEDS and not node.extended_speeds):
        return BAD_VALUE
    has_sm, width = node.network.has_sm, WIDTHS[port.width]
    fields = [(224, 8, at.number), (232, 8, width), (240, 8, width), (248, 8, width), (256, 4, 7),
              (260, 4, 1 if not port.is_up else 4 if has_sm else 2),
              (264, 4, 5 if port.is_up else 2), (284, 4, 7), (288, 4, 5), (332, 4, 5),
              *speed_fields(request, port)]
    if port is port.end:  # a switch's external ports leave these at zero
        fields += [(64, 64, 0xfe80 << 48), (128, 16, port.lid * has_sm), (144, 16, has_sm),
                   (160, 32, 3 << 14 if node.extended_speeds else 1 << 11),
                   (480, 16, 0x1c30 * node.extended_speeds)]
    return pack(*fields)


def mellanox_port_info(request, at):
    is_fdr10 = port_asked(request, at).speed == "FDR10"
    return pack((56, 8, is_fdr10), (88, 8, is_fdr10), (120, 8, is_fdr10))


def switch_info(request, at):
    return pack((0, 16, at.node.lft_capacity), (32, 16, 512), (48, 16, at.node.lft_top))


def lft(request, at):
    """LID n leaves by port n % 4 + 1."""
    if request.modifier * 64 >= at.node.lft_capacity:
        return BAD_VALUE
    return bytes(lid % 4 + 1 for lid in range(64))


def mft(request, at):
    """Every group leaves by port 1."""
    return b"\0\2" * 32


def counters(layout):
    def answer(request, at):
        number = request.mad[65]
        fields = [(8, 8, number)]
        has_wait = layout is WIDE_COUNTERS and at.node.has_wide_wait
        for name, (bit, width) in (layout | WIDE_WAIT if has_wait else layout).items():
            value = at.node[number].counters.get(name, 0)
            value = value(request.tried_us / 1e6) if callable(value) else value
            fields.append((bit, width, min(int(value), (1 << width) - 1)))
        return put(bytes(192 if has_wait else 64), *fields)
    return answer


AGENTS = {
    (SMP, NODE_DESCRIPTION): lambda request, at: at.node.description,
    (SMP, NODE_INFO): node_info,
    (SMP, SWITCH_INFO): switch_info,
    (SMP, PORT_INFO): port_info,
    (SMP, LFT): lft,
    (SMP, MFT): mft,
    (SMP, MELLANOX_PORT_INFO): mellanox_port_info,
    (PMA, CLASS_PORT_INFO): lambda request, at: pack((0, 8, 1), (8, 8, 1),
                                                     (16, 16, at.node.pma_capabilities),
                                                     (57, 1, at.node.has_wide_wait)),
    (PMA, PORT_COUNTERS): counters(NARROW_COUNTERS),
    (PMA, PORT_COUNTERS_EXTENDED): counters(WIDE_COUNTERS),
}


def answer(request, at):
    """The reply of the node at port `at`, or None."""
    node, is_smp = at.node, request.mgmt_class == SMP
    if node.mute or (is_smp and node.m_key not in (None, get(request.mad, 192, 64))):
        return None
    agent = AGENTS.get((request.mgmt_class, request.attribute), lambda *_: UNSUPPORTED)
    result = agent(request, at)
    status, data = (result, b"") if isinstance(result, int) else (0, result)
    data = data.ljust(64, b"\0")
    reply = put(request.mad, (24, 1, 1), (32, 1, is_smp), (33, 15, status))
    return node.script(request, reply[:64] + data + reply[64 + len(data):])


def sa_table(reply, records):
    """The whole table, as the kernel hands it over once RMPP has put it together."""
    header = put(reply[:56], (33, 15, 0), (352, 16, len(records[0]) // 8))
    return header + b"".join(records)
