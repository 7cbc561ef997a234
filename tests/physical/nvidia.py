"""NVIDIA's vendor MADs on the scripted network. Positions are from the wire layout."""
from dataclasses import dataclass, field

from hardware import agents
from hardware.agents import BAD_VALUE, get, put
from hardware.kernel import Kernel, LocalPort
from hardware.network import SWITCH

VENDOR, GENERAL_INFO, ACCESS_REGISTER, NO_SUCH_REGISTER = 0x0a, 0x17, 0x51, 0x14
PMLP, PPCNT, PLIB, PDDR, PPHCR, PCAM = 0x5002, 0x5008, 0x500a, 0x5031, 0x503e, 0x507f
MFCR, MFSM, FORE, MTMP, MSGI = 0x9001, 0x9003, 0x9007, 0x900a, 0x9021
NO_ERRORS = (15, 255)
LOCAL_PORTS = 82

# The bits that a request may have set, in its first eight bytes.
INDEX_BITS = {PDDR: 0x00ff4000_20000007, PPCNT: 0x00ff403f << 32, PPHCR: 0x00ff4000 << 32,
              PLIB: 0xff << 48, PMLP: 0xff << 48, MFSM: 0xff << 56,
              PCAM: 0, MFCR: 0, FORE: 0, MTMP: 0, MSGI: 0}
# Where a request to a multi-plane adapter names the plane, in four bits.
PLANE_AT = {PDDR: 20, PMLP: 20, PPCNT: 52, PPHCR: 24}


def text(bit, width, words):
    return bit, width, int.from_bytes(words.encode("latin-1").ljust(width // 8), "big")


def words(bit, values, width=16):
    return [(bit + width * i, width, value % (1 << width)) for i, value in enumerate(values)]


def copper(serial):
    return [(64, 8, 10), (96, 4, 3), (104, 8, 10), (112, 8, 8), text(224, 128, "Wires Inc"),
            text(352, 128, "DAC-1M"), text(544, 128, serial), text(1472, 64, "260409")]


def optical(serial, rx=(2295, 2134, 2107, 1841), tx=(1667, 1324, 1486, 1349), celsius=62,
            alarms=(5011, 102, 5011, 204)):
    """By default, with the readings that mlxlink gave for a real 400G module."""
    return [(64, 8, 4), (96, 4, 2), (112, 8, 8), text(224, 128, "Light Ltd"),
            text(352, 128, "OSFP-400G-DR4"), (480, 32, 0x3141), (512, 32, 0x28f20011),
            text(544, 128, serial), (672, 16, celsius * 256), (688, 16, 32289), *words(704, rx),
            *words(832, tx), *words(960, (33295, 33295, 31159, 31159)),
            *words(1088, (0x5000, 0xf600, 36300, 29700, *alarms, 60000, 5000)), (1300, 2, 2),
            text(1472, 64, "250322")]


@dataclass
class Cage:
    module: list | None = None  # the fields of PDDR page 3
    lanes: tuple = (0, 1, 2, 3)
    bers: tuple = ((5, 10), NO_ERRORS, NO_ERRORS)
    errors_a_second: tuple = (200, 0, 0)
    fec: int = 7
    histogram: tuple = (22858119037881, 65755507, 7970, 177, 64, 2, 1, 1, 3)
    status: tuple = (0, "No issue was observed")
    last_drop: tuple = (0, 0, 0)  # the blame, and the local and remote reasons


@dataclass
class Device:
    node: object
    firmware: tuple = (27, 2012, 1010)
    psid: str = "MT_0000000063"
    has_registers: bool = True
    features: tuple = (0, 43, 51, 54, 66)
    vs_key: int = 0
    has_planes: bool = False
    takes_ib_ports: bool = True
    last_local_port: int = LOCAL_PORTS
    celsius: int = 51
    fans: tuple = (6000, 5400, 6100)
    faults: dict = field(default_factory=dict)  # by (register, page): a status, "mute", "garble"
    cages: dict = field(default_factory=dict)

    def __post_init__(self):
        self.node.script = self.answer
        for port in self.node.ports[1:]:
            first = port.peer and min(port, port.peer, key=lambda end: end.node.guid)
            self.cages[port.number] = Cage(first and copper(f"SN-{first.node.name}-{first.number}"))

    def answer(self, request, reply):
        if request.mgmt_class != VENDOR:
            return reply
        header = put(request.mad[:36], (24, 1, 1))
        if request.attribute != ACCESS_REGISTER:
            body = request.mad[24:]
            return header[:24] + put(body, *self.general_info() * (request.attribute != 1))
        asked, register = request.mad[36:], request.modifier
        assert self.has_registers and not any(request.mad[32:36] + asked[8:])
        plane_bits = 7 << 60 - PLANE_AT[register] if self.has_planes and register in PLANE_AT else 0
        assert not get(asked, 0, 64) & ~(INDEX_BITS[register] | plane_bits)
        fault = self.faults.get((register, page_of(request)))
        if fault == "mute" or get(request.mad, 192, 64) != self.vs_key:
            return None
        if fault == "garble":
            return put(header, (160, 32, register ^ 1)) + b"\xa5" * 220
        fields = fault or self.register(request, asked)
        if isinstance(fields, int):
            return agents.with_status(header, fields) + asked
        return header + put(asked, *fields)

    def general_info(self):
        return [(80, 16, self.node.device), (288, 32, 93784),
                (448, 128, int.from_bytes(self.psid.encode().ljust(16, b"\0"), "big")),
                *words(608, self.firmware, 32), (1099, 1, self.has_registers)]

    def register(self, request, asked):
        register = request.modifier
        if register >= 0x9000:
            return {MTMP: [(48, 16, self.celsius * 8), (112, 16, 840)],
                    MFCR: [(32, 16, (2 << len(self.fans)) - 2)], FORE: [],
                    MFSM: [(48, 16, (0, *self.fans)[asked[0]])],
                    MSGI: [text(0, 192, "MT2101X01234"), text(256, 160, "MQM8790-HS2F")]}[register]
        if register == PCAM:
            return [(447 - feature, 1, 1) for feature in self.features]
        number = self.ib_port(request, asked)
        if number not in self.cages:
            return BAD_VALUE
        return self.port_register(request, number, self.cages[number])

    def ib_port(self, request, asked):
        """A switch numbers its local ports backwards, so that the two are never confused."""
        by_ib_port = get(asked, 16, 2)
        if self.has_planes and (by_ib_port, asked[1]) == (0, 1):
            # Plane 0 is the aggregate, which is as bad as its worst plane.
            return (get(asked, PLANE_AT[request.modifier], 4)
                    or max(self.cages, key=lambda plane: self.cages[plane].errors_a_second[2]))
        if self.node.kind != SWITCH:
            return request.arrival.number if (by_ib_port, asked[1]) == (0, 1) else None
        if by_ib_port:
            return asked[1] if self.takes_ib_ports else None
        return self.last_local_port + 1 - asked[1]

    def port_register(self, request, number, cage):
        seconds = 86400 + request.tried_us / 1e6
        raw, effective, symbol = (int(rate * seconds) for rate in cage.errors_a_second)
        return {
            (PLIB, 0): lambda: [(22, 10, number)],
            (PMLP, 0): lambda: [(24, 8, len(cage.lanes)),
                                *((44 + 32 * i, 4, lane) for i, lane in enumerate(cage.lanes))],
            (PDDR, 0): lambda: [(288, 16, cage.fec)],
            (PDDR, 1): lambda: [(112, 16, cage.status[0]), text(160, 1600, cage.status[1])],
            (PDDR, 3): lambda: cage.module or [(96, 4, 4)],
            (PDDR, 6): lambda: list(zip((92, 120, 152), (4, 8, 8), cage.last_drop)),
            (PPCNT, 0x16): lambda: [
                (64, 64, int(seconds * 1000)), (128, 64, int(seconds * 4e11)), (192, 64, symbol),
                (320, 64, raw), (1056, 64, effective),
                *((848 + 32 * i, 16, exponent << 8 | 0x30 | coefficient)
                  for i, (coefficient, exponent) in enumerate(cage.bers))],
            (PPCNT, 0x23): lambda: words(64, cage.histogram, 64),
            (PPHCR, 0): lambda: [(0, 4, 1), (40, 8, 16), (72, 8, 15),
                                 *words(128, (n << 16 | n for n in range(16)), 32)],
        }[request.modifier, page_of(request)]()


def page_of(request):
    return {PDDR: request.mad[43], PPCNT: request.mad[39]}.get(request.modifier, 0)


class VendorKernel(Kernel):
    """A kernel on a network all of whose nodes are NVIDIA's, each with its Device in `devices`."""

    def __init__(self, port):
        super().__init__(LocalPort("mlx5_0", port,
                                   classes=(agents.SMP, agents.SA, agents.PMA, VENDOR)))
        self.devices = {name: Device(node) for name, node in port.node.network.nodes.items()}

    def cage(self, name, number):
        return self.devices[name].cages[number]

    def vendor_requests(self):
        return [request for request in self.requests if request.mgmt_class == VENDOR]

    def registers(self, name=None):
        return [request for request in self.sent((VENDOR, ACCESS_REGISTER))
                if name in (None, request.arrival.node.name)]

    def findings(self):
        """Of `problems --deep`, but for the subnet manager that this network lacks."""
        return [finding for finding in self.json("problems", "--deep", status=1)["findings"]
                if finding["kind"] != "no-master-sm"]

    def sides(self, *args, **options):
        """The answer of `cables`, by name and port."""
        return {(side["name"], side["port"]): side
                for cable in self.json("cables", *args, **options)["cables"]
                for side in (cable["a"], cable["b"]) if side["guid"]}
