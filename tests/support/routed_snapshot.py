"""A three-tier fat tree with its tables and counters, as a snapshot.

It is written from doc/formats.md and the wire layouts, since no simulator holds a whole subnet.
"""
import random
import runpy
import struct
import zlib

from support.program import ROOT

TAKEN_US = 1_790_000_000_000_000
SMP, PMA = 1, 4
NO_ROUTE = 255


def pack(size, *fields):
    """Each field is its first bit, its width and its value."""
    number = sum(value << size * 8 - bit - width for bit, width, value in fields)
    return number.to_bytes(size, "big")


def record(mad_class, attribute, data, port=0, block=0):
    return struct.pack(">BHBIBBHQB", mad_class, attribute, port, block, 1, 0, 0, TAKEN_US,
                       len(data)) + data


class Tree:
    def __init__(self, hosts, radix, seed=None):
        self.chance = None if seed is None else random.Random(seed)
        self.nodes = runpy.run_path(str(ROOT / "tests/tools/mkfabric"))["fat_tree"](hosts, radix)
        self.hosts, self.half = hosts, radix // 2
        self.lids = {node.name: at + 1 for at, node in enumerate(self.nodes)}
        self.leaves, self.spines, self.cores = (
            [node for node in self.nodes if node.role == role]
            for role in ("leaf", "spine", "core"))
        assert self.cores, "too few hosts for three tiers"

    def lid(self, node):
        return self.lids[node.name]

    def upward(self, switch):
        """Where a switch sends the LIDs of all that is not beneath it: hosts, leaves, and so on."""
        half, first = self.half, self.half + 1
        planes = len(self.cores) // half
        table = bytearray([NO_ROUTE]) * (len(self.nodes) + 1)
        if switch.role == "core":
            return table
        spread = 1 if switch.role == "leaf" else half
        turn = b"".join(bytes([first + up]) * spread for up in range(half))
        table[1:self.hosts + 1] = (turn * (self.hosts // len(turn) + 1))[:self.hosts]
        if self.chance:
            uplinks = [port for port in switch.peers if port >= first]
            by_byte = bytes(uplinks[byte % len(uplinks)] for byte in range(256))
            table[1:self.hosts + 1] = self.chance.randbytes(self.hosts).translate(by_byte)
        above = [first] * len(self.leaves)
        if switch.role == "leaf":
            above += [first + n % half for n in range(len(self.spines))]
            above += [first + n // planes for n in range(len(self.cores))]
        else:
            plane = (switch.number - 1) % half
            above += [first if n % half == plane else NO_ROUTE for n in range(len(self.spines))]
            above += [first + n % planes if n // planes == plane else NO_ROUTE
                      for n in range(len(self.cores))]
        table[self.hosts + 1:] = above
        return table

    def beneath(self, node):
        """The ranges of LIDs, each as its first and its count, of a node and all below it."""
        own = [(self.lid(node), 1)]
        if node.role == "node":
            return own
        width = 1 if node.role == "leaf" else self.half
        leaf = (node.number - 1) // width * width
        hosts = min(width * self.half, self.hosts - leaf * self.half)
        return own + [(leaf * self.half + 1, hosts),
                      (self.hosts + leaf + 1, min(width, len(self.leaves) - leaf))]

    def table(self, switch):
        table = self.upward(switch)
        for port, (peer, _) in switch.peers.items():
            if self.lid(peer) < self.lid(switch):
                for first, count in self.beneath(peer):
                    table[first:first + count] = bytes([port]) * count
        table[self.lid(switch)] = 0
        return table.ljust(-(-len(table) // 64) * 64, bytes([NO_ROUTE]))

    def port_info(self, node, port):
        is_end = node.role == "node" or not port
        is_up = is_end or port in node.peers
        address = [(128, 16, self.lid(node)), (144, 16, 1), (160, 32, 1 << 14)] if is_end else []
        return pack(64, *address, (232, 8, 2), (240, 8, 2), (248, 8, 2), (256, 4, 7),
                    (260, 4, 4 if is_up else 1), (264, 4, 5 if is_up else 2), (280, 4, 4),
                    (284, 4, 7), (288, 4, 5), (332, 4, 5), (496, 4, 4), (500, 4, 7), (507, 5, 7))

    def records(self, node):
        is_host, guid = node.role == "node", node.guid
        end = int(is_host)
        yield record(SMP, 0x10, (node.name + " mlx5_0" * is_host).encode().ljust(64, b"\0"))
        yield record(SMP, 0x11, pack(
            40, (0, 8, 1), (8, 8, 1), (16, 8, 2 - end), (24, 8, node.ports), (32, 64, guid),
            (96, 64, guid), (160, 64, guid), (224, 16, 8), (240, 16, 0x101b if is_host else 0xd2f0),
            (288, 8, 1), (296, 24, 0x2c9)), end)
        if not is_host:
            yield record(SMP, 0x12, pack(20, (0, 16, 0xc000), (48, 16, len(self.nodes))))
        for port in range(end, node.ports + 1):
            yield record(SMP, 0x15, self.port_info(node, port), port)
        yield record(SMP, 0x16, b"\xff\xff".ljust(64, b"\0"), end)
        table = b"" if is_host else self.table(node)
        for block in range(len(table) // 64):
            yield record(SMP, 0x19, table[block * 64:block * 64 + 64], block=block)
        yield record(PMA, 0x01, pack(72, (0, 8, 1), (8, 8, 1), (16, 16, 0x1200)), end)
        for port in sorted(node.peers):
            yield record(PMA, 0x12, pack(44, (8, 8, port)), port)
        for port in sorted(node.peers):
            data = (guid * 2654435761 + port * 40503) % (1 << 44)
            yield record(PMA, 0x1d, pack(192, (8, 8, port), (64, 64, data), (128, 64, data // 2),
                                         (192, 64, data >> 9), (256, 64, data >> 10)), port)

    def contents(self, node, with_tables):
        parts = [bytes(5)]
        for port in range(node.ports + 1):
            peer, far = node.peers.get(port, (None, 0))
            parts.append(struct.pack(">QIB10x", node.guid * (port == (node.role == "node")),
                                     self.lid(peer) if peer else 0, far))
        records = [each for each in self.records(node) if with_tables or each[:3] != b"\1\0\x19"]
        return b"".join([*parts, struct.pack(">I", len(records)), *records])

    def body(self, with_tables):
        yield struct.pack(">QBI", TAKEN_US, 2, len(self.nodes))
        for node in self.nodes:
            yield struct.pack(">QBB2x", node.guid, 1 if node.role == "node" else 2, node.ports)
        yield struct.pack(">IB", 1, 1)
        for node in self.nodes:
            yield self.contents(node, with_tables)


def write_routed_snapshot(path, hosts, radix, with_tables=True, seed=None):
    """Hosts "node0001 mlx5_0"... have the LIDs from 1. The uplinks share them evenly.

    They take them in turn, so most blocks of the tables are alike. With a seed, they take them at
    random.
    """
    packer, size, packed = zlib.compressobj(1), 0, []
    for part in Tree(hosts, radix, seed).body(with_tables):
        size += len(part)
        packed.append(packer.compress(part))
    header = b"\x89ibscope\r\n\x1a\n" + struct.pack(">IQ", 1, size)
    path.write_bytes(b"".join([header, struct.pack(">I", zlib.crc32(header)), *packed,
                               packer.flush()]))
    return path
