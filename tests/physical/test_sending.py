"""What is sent, and what becomes of devices that refuse, ignore or garble a register."""
import zlib

import pytest
from hardware.agents import DATA, NODE_INFO, get, put

from physical.nvidia import (FORE, MFCR, MFSM, MSGI, MTMP, NO_SUCH_REGISTER, PCAM, PDDR, PLIB, PMLP,
                             PPCNT, PPHCR, optical, page_of)

SNAPSHOT_HEADER_SIZE = 28
RATES = {f"{kind}_ber{when}" for kind in ("raw", "effective", "symbol") for when in ("", "_now")}
IDENTITY = {"vendor", "part", "serial", "temperature_c", "rx_dbm", "tx_dbm", "type"}
CABLE_REGISTERS = [
    ("PCAM", (PCAM, 0), set()), ("PLIB", (PLIB, 0), set()), ("PMLP", (PMLP, 0), set()),
    ("PDDR page 0", (PDDR, 0), {"fec"}), ("PDDR page 1", (PDDR, 1), set()),
    ("PDDR page 3", (PDDR, 3), IDENTITY),
    ("PDDR page 6", (PDDR, 6), {"down_reason", "last_down_reason"}),
    ("PPCNT group 0x16", (PPCNT, 0x16), RATES),
    ("PPCNT group 0x23", (PPCNT, 0x23), {"fec_histogram", "fec_margin"}),
    ("PPHCR", (PPHCR, 0), {"fec_margin"})]
DEVICE_REGISTERS = [("MTMP", MTMP, {"temperature_c"}), ("MSGI", MSGI, {"serial", "part"}),
                    ("MFCR", MFCR, {"fans_rpm"}), ("FORE", FORE, set()), ("MFSM", MFSM, set())]
FAULTS = pytest.mark.parametrize("fault, words, status", [
    (NO_SUCH_REGISTER, "does not support", 0), ("mute", "does not reply", 3),
    ("garble", "garbled", 3)])


def nulls(side):
    return {key for key, value in side.items() if value is None}


@FAULTS
@pytest.mark.parametrize("name, register, lost", CABLE_REGISTERS)
def test_a_port_register_fails_alone(kernel, name, register, lost, fault, words, status):
    cage = kernel.cage("leaf1", 3)
    cage.module, cage.last_drop = optical("OPT1"), (1, 2, 0)
    kernel.devices["leaf1"].faults[register] = fault
    answer = kernel.json("cables", "leaf1", 3, status=status)
    cable, = answer["cables"]
    assert nulls(cable["a"]) - {"label"} == lost | {"length_m"}
    assert cable["b"]["serial"] == "SN-leaf1-3"
    line, = answer["stderr"].splitlines()
    assert f"({name}) from leaf1" in line and words in line


@FAULTS
@pytest.mark.parametrize("name, register, lost", DEVICE_REGISTERS)
def test_a_chassis_register_fails_alone(kernel, name, register, lost, fault, words, status):
    kernel.devices["leaf1"].faults[register, 0] = fault
    answer = kernel.json("devices", "leaf1", status=status)
    assert nulls(answer["devices"][0]) == lost
    line, = answer["stderr"].splitlines()
    assert f"({name}) from leaf1" in line and words in line


def test_a_reply_about_another_port_or_page_is_not_believed(kernel, network):
    honest = network["leaf1"].script
    for place in (36 * 8 + 8, 36 * 8 + 56):
        network["leaf1"].script = lambda request, reply: (
            put(honest(request, reply), (place, 8, 9)) if request.modifier == PDDR
            else honest(request, reply))
        side = kernel.sides("leaf1", 3, status=3)["leaf1", 3]
        assert (side["serial"], side["raw_ber"]) == (None, 5e-10)


@pytest.mark.parametrize("fault, most", [("mute", 2), (NO_SUCH_REGISTER, 1)])
def test_a_failing_register_is_not_asked_of_every_port(kernel, fault, most):
    kernel.devices["leaf1"].faults[PDDR, 6] = fault
    sides = kernel.sides(status=(0, 3))
    assert sum((r.modifier, page_of(r)) == (PDDR, 6) for r in kernel.registers("leaf1")) == most
    assert all(side["serial"] and side["raw_ber"] for side in sides.values())


def test_plain_commands_send_no_vendor_mad(kernel, tmp_path):
    kernel.ibscope("save", "--quick", "--deep", tmp_path / "deep")
    kernel.requests.clear()
    for command in (["problems"], ["problems", "--baseline", tmp_path / "deep"], ["counters"],
                    ["save", "--quick", tmp_path / "plain"], ["show", "all", "leaf1"],
                    ["show", "--related", "nodeinfo", "leaf1"]):
        kernel.ibscope(*command, status=(0, 1, 3))
    assert kernel.requests and not kernel.vendor_requests()


def test_a_node_is_asked_one_register_at_a_time(kernel):
    kernel.findings()
    asked = [each for each in kernel.vendor_requests() if each.arrival.node.name == "leaf1"]
    assert len(asked) > 20
    assert all(first.ended_us <= second.sent_us for first, second in zip(asked, asked[1:]))
    assert {(request.qp, request.qkey) for request in asked} == {(1, 0x80010000)}


def test_only_nvidias_devices_that_announce_it_are_asked(kernel, network):
    kernel.devices["leaf2"].has_registers = False
    network["host12"].description = b"Mellanox Technologies Aggregation Node"
    network["host21"].script = lambda request, reply: (
        put(reply, (DATA + 296, 24, 0x1175)) if request.attribute == NODE_INFO else reply)
    answer = kernel.json("cables")
    assert "from leaf2. The device does not announce" in answer["stderr"]
    assert "from host21. It is not an NVIDIA device" in answer["stderr"]
    assert not {"host12", "host21"} & {r.arrival.node.name for r in kernel.vendor_requests()}
    assert not kernel.registers("leaf2") and len(answer["cables"]) == 7


def test_a_node_that_wants_a_vs_key_is_asked_no_more(kernel):
    kernel.devices["leaf2"].vs_key = 0x5ec2e75ec2e7
    answer = kernel.json("cables", status=3)
    line, = answer["stderr"].splitlines()
    assert "leaf2" in line and "VS_Key" in line and "--keys" in line
    assert len(kernel.registers("leaf2")) == 3


def test_the_vs_key_comes_from_the_sms_file_and_is_never_shown(kernel, network, tmp_path):
    key = kernel.devices["leaf2"].vs_key = 0x5ec2e75ec2e75ec2
    (tmp_path / "guid2vskey").write_text(f"0x{network['leaf2'].guid:016x} 0x{key:016x}\n")
    done = kernel.ibscope("--keys", tmp_path, "--trace", "save", "--deep", tmp_path / "s")
    assert kernel.sides("-f", tmp_path / "s")["leaf2", 1]["serial"] == "SN-leaf2-1"
    assert {(r.arrival.node.name, get(r.mad, 192, 64)) for r in kernel.vendor_requests()
            if any(r.mad[24:32])} == {("leaf2", key)}
    body = zlib.decompress((tmp_path / "s").read_bytes()[SNAPSHOT_HEADER_SIZE:])
    assert key.to_bytes(8, "big") not in body and "5ec2" not in done.stderr


def test_without_an_sm_nothing_is_asked(kernel, network):
    network.has_sm = False
    assert "no subnet manager" in kernel.ibscope("cables", status=3).stderr
    assert not kernel.vendor_requests()


@pytest.mark.parametrize("command", [["cables", "leaf1", 3, "--interval", "0.1"],
                                     ["devices", "leaf1"]])
def test_text_and_json_send_the_same(kernel, command):
    def asked(*options):
        kernel.requests.clear()
        kernel.ibscope(*command, *options, status=(0, 3))
        return {(each.arrival.node.name, each.attribute, each.modifier) for each in kernel.requests}

    assert asked() == asked("--json") != set()
