"""`devices`, and the findings on fans, firmware and symbol errors."""
import re
import shutil

import pytest
from hardware.network import cable
from support.program import environment

from physical.nvidia import VendorKernel


class KernelForLibibmad(VendorKernel):
    """libibmad registers classes that it does not use, and waits inside umad_recv()."""

    def _open(self, *_):
        return (0,)

    def _register(self, _, fd, mgmt_class, *__):
        return (mgmt_class,)

    def _receive(self, data, fd, room, timeout_ms, *_):
        self._poll(data, fd, timeout_ms)
        return super()._receive(data, fd, room, 0)


def test_vendstat_agrees(kernel, network):
    device, = kernel.json("devices", "leaf2")["devices"]
    vendstat = shutil.which("vendstat", path=environment()["PATH"])
    said = KernelForLibibmad(network["host11"][1]).ibscope(
        "-N", network["leaf2"][0].lid, program=vendstat).stdout
    theirs = dict(re.findall(r"(\w+): +(\S+)", said))
    assert device["firmware"] == theirs["fw_version"]
    assert device["psid"] == theirs["fw_psid"].strip("'")
    assert device["uptime_s"] == int(theirs["hw_uptime"], 16)


def test_one_switch_gives_its_fans_and_serial_number(kernel):
    device, = kernel.json("devices", "leaf2")["devices"]
    assert (device["model"], device["temperature_c"]) == ("Quantum", 51)
    assert (device["serial"], device["fans_rpm"]) == ("MT2101X01234", [6000, 5400, 6100])
    assert re.search(r"Temperature +51 C \(warns at 105\)\nFan 1 +6000 rpm",
                     kernel.ibscope("devices", "leaf2").stdout)


def kinds_and_names(kernel):
    return [(finding["kind"], [end["name"] for end in finding["ends"]])
            for finding in kernel.findings()]


def test_a_stopped_fan_but_not_a_switch_that_measures_none(kernel):
    kernel.devices["leaf1"].fans = (6000, 0, 6100)
    kernel.devices["leaf2"].fans = (0, 0, 0)
    kernel.devices["spine1"].celsius = 106
    assert kinds_and_names(kernel) == [
        ("fan", ["leaf1"]), ("chip-temperature", ["spine1"])]


def test_a_survey_of_firmware_has_the_odd_device_first(kernel):
    kernel.devices["leaf1"].firmware = (27, 2008, 2500)
    odd, *others = kernel.json("survey", "firmware", "leaf,spine")["values"]
    assert odd["text"] == "27.2008.2500 on " + kernel.devices["leaf1"].psid
    assert [end["name"] for end in odd["ends"]] == ["leaf1"] and len(others) == 1


def test_mixed_firmware_is_told_once_for_each_psid(kernel):
    kernel.devices["leaf1"].firmware = (27, 2008, 2500)
    kernel.devices["leaf2"].firmware = (27, 2012, 999)
    kernel.devices["host21"].firmware, kernel.devices["host21"].psid = (20, 1, 1), "MT_0000000970"
    assert kinds_and_names(kernel) == [("mixed-firmware", ["leaf2", "leaf1"])]


@pytest.mark.parametrize("speed, errors, is_fault", [
    ("NDR", 2, False), ("NDR", 3, True), ("HDR", 3, False)])
def test_the_limit_in_12_minutes_needs_no_register(kernel, network, speed, errors, is_fault):
    cable(network["leaf2"][2], network["host22"][1], "4X", speed)
    network["leaf2"][2].counters["SymbolErrorCounter"] = lambda seconds: errors * (seconds > 0.5)
    said = kernel.ibscope("problems", status=(0, 1)).stdout
    assert ("at least 3 within 12 minutes; the limit is 2.88" in said) == is_fault
    assert not kernel.vendor_requests()


@pytest.mark.parametrize("minutes, is_fault", [(120, True), (130, False)])
def test_the_limit_in_125_minutes(kernel, network, minutes, is_fault):
    cable(network["leaf2"][2], network["host22"][1], "4X", "NDR")
    network["leaf2"][2].counters["SymbolErrorCounter"] = lambda seconds: 4 * (seconds > 60)
    said = kernel.ibscope("problems", "--interval", minutes * 60, status=(0, 1)).stdout
    assert ("at least 4 within 125 minutes; the limit is 3." in said) == is_fault
