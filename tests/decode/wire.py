"""MADs, packets and captures, built from the wire layout without ibscope's help."""
import random
import struct

from support.program import ibscope_json

GET, SET, SEND, TRAP, REPORT, GET_RESP, GET_TABLE_RESP = 0x01, 0x02, 0x03, 0x05, 0x06, 0x81, 0x92
SMP, SA, PMA, CM, CC, DIRECTED = 0x01, 0x03, 0x04, 0x07, 0x21, 0x81
DATA_AT = {SMP: 64, DIRECTED: 64, SA: 56, PMA: 64, CM: 24, CC: 64}
HOST_AND_LEAF = """caguid=0x100
Ca 1 "H-0000000000000100" # "host"
[1] "S-0000000000000200"[3]

switchguid=0x200
Switch 8 "S-0000000000000200" # "leaf"
[3] "H-0000000000000100"[1]
"""


def pack(size, *fields):
    """Each field is (bit, bits, value); the value may be bytes, which are padded on the right."""
    number = 0
    for bit, bits, value in fields:
        if isinstance(value, bytes):
            value = int.from_bytes(value.ljust(bits // 8, b"\0"), "big")
        assert value >> bits == 0
        number |= value << size * 8 - bit - bits
    return number.to_bytes(size, "big")


def mad(class_, method, attribute, data=b"", modifier=0, status=0, tid=0x1234, at=None, header=(),
        base=1, size=256):
    version = 0x80 if base == 0x80 else 2 if class_ in (SA, CM, CC) else 1
    start = struct.pack(">BBBBHHQHHI", base, class_, version, method, status, 0, tid, attribute, 0,
                        modifier)
    at = DATA_AT[class_] if at is None else at
    return pack(size, (0, 192, start), (at * 8, len(data) * 8, data), *header)


def directed(method, attribute, data=b"", path=(0, 1, 7), back=(0, 3, 1), header=(), **options):
    route = [(32, 1, method >> 7), (56, 8, len(path) - 1), (256, 32, 0xffffffff),
             (1024, 512, bytes(path)), (1536, 512, bytes(back))]
    return mad(DIRECTED, method, attribute, data, header=[*route, *header], **options)


def table(attribute, records, step, flags=7, segment=1, length=None, size=256):
    data = records if isinstance(records, bytes) else b"".join(
        record.ljust(step, b"\0") for record in records)
    rmpp = [(192, 8, 1), (200, 8, 1), (213, 3, flags), (224, 32, segment),
            (256, 32, 20 + len(data) if length is None else length), (352, 16, step // 8)]
    return mad(SA, GET_TABLE_RESP, attribute, data, header=rmpp, size=size)


def noise(seed, size):
    return random.Random(seed).randbytes(size)


NODE_INFO = pack(64, (0, 16, 0x0101), (16, 8, 2), (24, 8, 36), (32, 64, 0x0002c90300aabb00),
                 (96, 64, 0x0002c90300aabb01), (160, 64, 0x0002c90300aabb02), (224, 16, 8),
                 (240, 16, 0xd2f0), (288, 8, 5), (296, 24, 0x0002c9))
REQUEST = directed(GET, 0x11, back=(0,))
REPLY = directed(GET_RESP, 0x11, NODE_INFO)


def transport(payload, opcode=0x64):
    """BTH, DETH, the payload and an ICRC."""
    qp = int(payload[1] & 0x7f != SMP)
    return pack(20, (0, 8, opcode), (16, 16, 0xffff), (40, 24, qp), (96, 32, qp * 0x80010000),
                (136, 24, qp)) + payload + b"\xc1\xc2\xc3\xc4"


def grh(inner):
    return pack(40, (0, 4, 6), (32, 16, len(inner)), (48, 8, 0x1b), (64, 16, 0xfe80),
                (184, 8, 1), (192, 16, 0xfe80), (312, 8, 2)) + inner


def infiniband(payload, routed=False, slid=4, dlid=9, opcode=0x64):
    inner = grh(transport(payload, opcode)) if routed else transport(payload, opcode)
    lane = 15 if payload[1] & 0x7f == SMP else 0
    return pack(8, (0, 4, lane), (14, 2, 3 if routed else 2), (16, 16, dlid),
                (37, 11, 2 + len(inner) // 4), (48, 16, slid)) + inner + b"\xd1\xd2"


def ethernet(kind, inner, vlan=False):
    return bytes(range(2, 14)) + b"\x81\x00\x60\x05" * vlan + struct.pack(">H", kind) + inner


def udp(payload):
    return struct.pack(">HHHH", 50000, 4791, 8 + len(transport(payload)), 0) + transport(payload)


def roce2(payload, vlan=False):
    ip = struct.pack(">BBHIBBH", 0x45, 0, 20 + len(udp(payload)), 0x4000, 64, 17, 0)
    return ethernet(0x0800, ip + bytes([10, 0, 0, 1, 10, 0, 0, 2]) + udp(payload), vlan)


def roce2_ipv6(payload):
    packet = grh(udp(payload))
    return ethernet(0x86dd, packet[:6] + b"\x11" + packet[7:])


def roce1(payload):
    return ethernet(0x8915, grh(transport(payload)))


def erf(packet, extensions=0):
    more = b"".join(bytes([0x80 * (left > 1) | 1]) + bytes(7) for left in range(extensions, 0, -1))
    return struct.pack(">QBBHHH", 0, 21 | 0x80 * bool(extensions), 4, 16 + len(more) + len(packet),
                       0, len(packet)) + more + packet


def pcap(link_type, packets, step_us=50):
    return struct.pack("<IHHIIII", 0xa1b2c3d4, 2, 4, 0, 0, 65535, link_type) + b"".join(
        struct.pack("<IIII", *divmod(10**15 + index * step_us, 10**6), len(packet), len(packet))
        + packet for index, packet in enumerate(packets))


def between(slid, dlid, payload):
    return erf(infiniband(payload, slid=slid, dlid=dlid))


def ibdump(mads, step_us=50):
    """LID 4 asks, and LID 9 responds."""
    return pcap(197, [between(9, 4, each) if each[3] & 0x80 else between(4, 9, each)
                      for each in mads], step_us)


# A sweep of two hosts on a switch of three ports.
M_KEY = 0x5ec2e75ec2e75ec2
HOST, SWITCH, FAR = 0x100, 0x200, 0x300


def smp_reply(path, attribute, data, modifier=0, **options):
    return directed(GET_RESP, attribute, data, path=path, modifier=modifier, **options)


def node_replies(path, guid, name, arrival, ports=1):
    info = pack(40, (16, 8, 2 if ports > 1 else 1), (24, 8, ports), (96, 64, guid), (160, 64, guid),
                (288, 8, arrival))
    return [smp_reply(path, 0x11, info), smp_reply(path, 0x10, name)]


def port_reply(path, number, lid=0, is_up=True):
    return smp_reply(path, 0x15, pack(64, (0, 64, M_KEY), (128, 16, lid), (160, 32, 0x40),
                                      (248, 8, 2), (260, 4, 4 if is_up else 1),
                                      (264, 4, 5 if is_up else 2), (280, 4, 1)), number)


SWEEP_START = [*node_replies((0,), HOST, b"here", 1), port_reply((0,), 1, lid=4),
               *node_replies((0, 1), SWITCH, b"leaf", 1, ports=3), port_reply((0, 1), 0, lid=9),
               port_reply((0, 1), 1), port_reply((0, 1), 2), port_reply((0, 1), 3, is_up=False)]
SWEEP = [*SWEEP_START, *node_replies((0, 1, 2), FAR, b"far", 1), port_reply((0, 1, 2), 1, lid=5)]


def decode(paste, *options):
    return ibscope_json("decode", *options, stdin=paste)["mads"]


def decode_one(paste, *options):
    [only] = decode(paste, *options)
    return only


def texts(decoded, group=None):
    return {item["name"]: item["text"] for item in decoded["fields"] + decoded["remarks"]
            if group in (None, item["group"])}
