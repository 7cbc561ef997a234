"""Registers that hold what other tools printed for healthy HDR and EDR hardware."""
import re

import pytest
from hardware.network import cable

from physical.nvidia import MFSM, NO_ERRORS, PMLP, Cage, text


@pytest.mark.parametrize("raw, shown", [((1, 7), "1e-7"), ((9, 9), "9e-9"), ((6, 8), "6e-8")])
def test_an_hdr100_port_with_raw_errors_alone_is_healthy(kernel, network, raw, shown):
    cable(network["leaf2"][2], network["host22"][1], "2X", "HDR")
    cage = kernel.cage("host22", 1)
    cage.lanes, cage.fec, cage.bers = (0, 1), 12, (raw, NO_ERRORS, NO_ERRORS)
    side = kernel.sides("host22")["host22", 1]
    assert (side["fec"], side["alarms"]) == ("RS(544,514) with PLR", [])
    assert (side["raw_ber"], side["effective_ber"], side["symbol_ber"]) == (float(shown), 0, 0)
    assert re.search(f"Raw BER +{shown} ", kernel.ibscope("cables", "host22", 1).stdout)


def test_a_quantum_with_nine_tachometers(kernel):
    device = kernel.devices["leaf1"]
    device.fans, device.celsius = (5426, 4746, 5426, 4798, 5426, 4815, 5382, 4868, 5471), 34
    found, = kernel.json("devices", "leaf1")["devices"]
    assert (found["fans_rpm"], found["temperature_c"]) == (list(device.fans), 34)
    assert [each.mad[36] for each in kernel.registers() if each.modifier == MFSM] == [*range(1, 10)]
    assert kernel.findings() == []


def qsfp(kind, technology, metres, firmware=0):
    return [(64, 4, technology), (96, 4, kind), (104, 8, metres), text(224, 128, "Mellanox"),
            (512, 32, firmware), text(544, 128, "EDR1")]


@pytest.mark.parametrize("module, kind, metres, firmware", [
    (qsfp(1, 0, 30, 538837208), "QSFP28 active cable, 850 nm VCSEL", 30, ["32.30.216"]),
    (qsfp(3, 10, 2), "QSFP28 passive copper", 2, [])])
def test_edr_cables_that_measure_nothing(kernel, module, kind, metres, firmware):
    kernel.cage("leaf1", 3).module = module
    side = kernel.sides("leaf1")["leaf1", 3]
    assert (side["type"], side["length_m"], side["alarms"]) == (kind, metres, [])
    assert (side["rx_dbm"], side["temperature_c"]) == (None, None)
    assert re.findall(r"Firmware +(\S+)", kernel.ibscope("cables", "leaf1", 3).stdout) == firmware
    assert not [each for each in kernel.registers() if each.modifier == PMLP]


@pytest.mark.parametrize("status, is_listed", [(1024, False), (1027, True)])
def test_a_cage_that_reads_blank_is_empty_if_the_firmware_says_so(kernel, status, is_listed):
    kernel.devices["leaf1"].cages[5] = Cage([(96, 4, 0)], status=(status, ""))
    assert (("leaf1", 5) in kernel.sides("leaf1")) == is_listed
    page = kernel.ibscope("cables", "leaf1", 5).stdout
    assert re.search("Type +(.*)", page)[1] == ("unidentified" if is_listed
                                                else "nothing is plugged in")
