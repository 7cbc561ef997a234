"""`cables` on scripted devices. The values of real modules are those that mlxlink printed."""
import re

import pytest
from hardware.network import unplug
from support.program import ibscope, ibscope_json

from physical.nvidia import (NO_ERRORS, NO_SUCH_REGISTER, PCAM, PDDR, PLIB, PMLP, Cage, copper,
                             optical)


def test_a_real_optical_module(kernel):
    kernel.cage("leaf1", 3).module = optical("OPT1")
    side = kernel.sides("leaf1", 3)["leaf1", 3]
    assert side["rx_dbm"] == [3.608, 3.292, 3.237, 2.651]
    assert side["tx_dbm"] == [2.219, 1.219, 1.720, 1.300]
    assert (side["vendor"], side["part"], side["serial"]) == ("Light Ltd", "OSFP-400G-DR4", "OPT1")
    assert (side["length_m"], side["temperature_c"], side["fec"]) == (None, 62, "RS(544,514)")
    assert (side["raw_ber"], side["effective_ber"], side["symbol_ber"]) == (5e-10, 0, 0)
    assert side["raw_ber_now"] == pytest.approx(5e-10, rel=0.02) and side["symbol_ber_now"] == 0
    assert (side["fec_margin"], side["alarms"], side["down_reason"]) == (7, [], None)
    page = kernel.ibscope("cables", "leaf1", 3).stdout
    for words in ("OSFP optical module, 1310 nm DFB", "40.242.17", "2025-03-22", "62 C (-10 to 80)",
                  "3.23 V", "-9.91 to 7.00 dBm", "-6.90 to 7.00 dBm", "249.3-266.4 mA (40 to 480)",
                  "7 (8 of 15 used)", " 1A "):
        assert words in page


def test_passive_copper_measures_nothing_and_is_healthy(kernel):
    side = kernel.sides("host12", 1)["host12", 1]
    assert (side["serial"], side["length_m"]) == ("SN-leaf1-2", 1)
    assert (side["temperature_c"], side["rx_dbm"], side["tx_dbm"]) == (None, None, None)
    assert kernel.findings() == [] and not [r for r in kernel.registers() if r.modifier == PLIB]


@pytest.mark.parametrize("has_pcam", [True, False])
def test_older_firmware_gives_whole_dbm(kernel, has_pcam):
    device = kernel.devices["leaf1"]
    device.features, device.faults = (0, 43), {} if has_pcam else {(PCAM, 0): NO_SUCH_REGISTER}
    device.cages[3].module = optical("OPT1", (2, 0, -2, -6), (1, 1, 0, 1), alarms=(4, -6, 4, -4))
    side = kernel.sides("leaf1")["leaf1", 3]
    assert (side["rx_dbm"], side["alarms"]) == ([2, 0, -2, -6], [])
    assert side["symbol_ber"] == (0 if not has_pcam else None)


def test_each_port_of_a_twin_module_is_blamed_only_for_its_own_lanes(kernel):
    twin = optical("TWIN", rx=(1000,) * 6 + (50, 1000), tx=(1000,) * 8)
    kernel.devices["leaf1"].cages |= {3: Cage(twin), 4: Cage(twin, lanes=(4, 5, 6, 7))}
    sides = kernel.sides()
    assert sides["leaf1", 3]["rx_dbm"] == [0] * 4
    assert sides["leaf1", 4]["rx_dbm"] == [0, 0, -13.01, 0]
    finding, = kernel.findings()
    assert (finding["kind"], finding["ends"][0]["port"]) == ("optical-power", 4)


@pytest.mark.parametrize("rx, is_mapped, is_fault", [
    ((1000, 0, 1000, 1000), True, True), ((1000, 0, 1000, 1000), False, False),
    ((0, 0, 0, 0), True, False), ((102, 5011, 1000, 1000), True, False),
    ((101, 1000, 1000, 1000), False, True), ((5012, 1000, 1000, 1000), True, True)])
def test_which_light_is_a_fault(kernel, rx, is_mapped, is_fault):
    kernel.cage("leaf1", 3).module = optical("OPT1", rx)
    kernel.devices["leaf1"].faults = {} if is_mapped else {(PMLP, 0): NO_SUCH_REGISTER}
    assert [finding["kind"] for finding in kernel.findings()] == ["optical-power"] * is_fault


def test_only_symbol_errors_are_a_fault_and_the_others_rank(kernel):
    kernel.cage("leaf2", 1).bers = ((3, 5), (2, 11), NO_ERRORS)
    kernel.cage("leaf2", 2).bers = ((1, 7), NO_ERRORS, NO_ERRORS)
    kernel.cage("leaf1", 2).bers = ((1, 9), (1, 11), (5, 12))
    kernel.cage("host11", 1).bers = ((1, 9), (1, 11), (6, 12))
    cables = kernel.json("cables")["cables"]
    assert [cable["b"]["name"] for cable in cables[:4]] == ["host11", "host12", "host21", "host22"]
    assert len(cables) == 8
    finding, = kernel.findings()
    assert (finding["kind"], finding["ends"][0]["name"]) == ("symbol-ber", "host11")


def test_a_hot_module(kernel):
    kernel.cage("leaf1", 3).module = optical("OPT1", celsius=81)
    kernel.cage("leaf1", 4).module = optical("OPT2", celsius=80)
    assert [(each["kind"], each["ends"][0]["port"]) for each in kernel.findings()] == [
        ("module-temperature", 3)]


def test_a_down_port_says_why_in_the_firmwares_words(kernel, network):
    unplug(network["leaf2"][2])
    kernel.devices["leaf2"].cages[2] = Cage(optical("OPT1", rx=(3, 0, 0, 0)), last_drop=(2, 1, 35),
                                            status=(57, "Signal not detected\x1b[2J"))
    side = kernel.sides()["leaf2", 2]
    assert (side["down_reason"], side["serial"]) == ("Signal not detected\x1b[2J", "OPT1")
    assert (side["raw_ber"], side["fec"], side["alarms"]) == (None, None, [])
    page = kernel.ibscope("cables", "leaf2", 2).stdout
    assert "Signal not detected" in page and "\x1b" not in page
    assert re.search("Last drop +peer overheated, at the far end", page)
    assert "nothing is plugged in" in kernel.ibscope("cables", "leaf2", 5).stdout


@pytest.mark.parametrize("words", [["sn-SPINE2-2"], ["--serial", "spine2-2"]])
def test_a_cable_is_found_by_its_serial_number(kernel, words):
    assert set(kernel.sides(*words)) == {("leaf2", 4), ("spine2", 2)}


def test_a_filter_reads_only_its_own_cables(kernel):
    assert set(kernel.sides("host22")) == {("leaf2", 2), ("host22", 1)}
    assert {request.arrival.node.name for request in kernel.registers()} == {"leaf2", "host22"}


def test_a_switch_that_refuses_ib_port_numbers_is_asked_by_its_own(kernel):
    expected = kernel.sides()
    kernel.devices["leaf2"].takes_ib_ports = False
    assert kernel.sides() == expected


def test_a_deep_snapshot_keeps_it_all_and_diff_tells_what_was_replaced(kernel, tmp_path):
    kernel.cage("leaf1", 3).module = optical("OPT1")
    kernel.ibscope("save", "--quick", "--deep", tmp_path / "old")
    live, saved = kernel.sides(), kernel.sides("-f", tmp_path / "old")
    assert saved["leaf1", 3]["fec_margin"] == 7
    assert live == {end: side | {"fec_margin": None, "fec_histogram": None}
                    for end, side in saved.items()}
    kernel.cage("leaf2", 2).module = kernel.cage("host22", 1).module = copper("NEW1")
    kernel.devices["spine1"].firmware = (27, 2014, 2084)
    cable, firmware = kernel.json("diff", tmp_path / "old", status=1)["changes"]
    assert (cable["kind"], firmware["kind"]) == ("cable-replaced", "firmware")
    assert "NEW1, was SN-leaf2-2" in cable["message"]
    assert "spine1 changed from 27.2012.1010 to 27.2014.2084" in firmware["message"]


def test_a_prolog_reads_the_registers_of_its_own_cable_alone(kernel):
    assert kernel.json("problems", "--local")["findings"] == [] and not kernel.vendor_requests()
    kernel.cage("leaf1", 1).module = optical("OPT1", rx=(1000, 50, 1000, 1000))
    kernel.cage("leaf1", 2).module = optical("OPT2", celsius=90)
    kernel.devices["host11"].celsius = 106
    found = kernel.json("problems", "--local", "--deep", status=1)["findings"]
    assert {(each["kind"], each["ends"][0]["name"]) for each in found} == {
        ("optical-power", "leaf1"), ("chip-temperature", "host11")}
    assert {(each.arrival.node.name, each.mad[37]) for each in kernel.registers()
            if each.modifier == PDDR} == {("leaf1", 1), ("host11", 1)}


def test_a_prolog_says_which_registers_did_not_come(kernel):
    kernel.devices["leaf1"].vs_key = 1
    assert "VS_Key" in kernel.ibscope("problems", "--local", "--deep", status=3).stdout


@pytest.mark.parametrize("word", ["host99", "0x1234567812345678", "lid:9999"])
def test_an_absent_node_starts_no_search_of_every_port(kernel, word):
    assert word in kernel.ibscope("cables", word, status=(2, 3)).stderr
    assert not kernel.vendor_requests()


def test_a_serial_number_that_is_not_found(kernel):
    assert "No node has that name" in kernel.ibscope("cables", "MT2140FT9", status=3).stderr
    assert "No node" not in kernel.ibscope("cables", "--serial", "MT2140FT9").stderr


def test_a_neighbour_is_asked_for_its_whole_port_map_only_if_that_differs(kernel):
    twin = optical("TWIN", rx=(1000,) * 4 + (2000,) * 4, tx=(1000,) * 8)
    for name, number in (("leaf1", 3), ("leaf1", 4), ("spine1", 1), ("spine2", 1)):
        kernel.devices[name].cages[number] = Cage(twin, lanes=(4, 5, 6, 7))
    kernel.devices["spine2"].last_local_port = 81
    sides = kernel.sides("leaf1")
    assert sides["spine1", 1]["rx_dbm"] == sides["spine2", 1]["rx_dbm"] == [3.01] * 4
    assert [sum(each.modifier == PLIB for each in kernel.registers(name))
            for name in ("leaf1", "spine1", "spine2")] == [82, 1, 82]


def test_the_ticket_gives_the_error_counters():
    counters = ibscope_json("--demo", "counters", "leaf03", 35)["ports"][0]["counters"]
    assert counters["SymbolErrorCounter"]
    ticket = ibscope("--demo", "cables", "leaf03", 35).stdout
    assert "leaf03 port 35 has SymbolErrorCounter" in ticket
