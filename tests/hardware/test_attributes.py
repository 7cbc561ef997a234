"""Values that real devices give and ibsim cannot, and mistakes that other tools have shipped."""
import pytest
from hardware.agents import (DATA, LFT, MELLANOX_PORT_INFO, PMA, PORT_COUNTERS_EXTENDED, PORT_INFO,
                             SMP, UNSUPPORTED, put, with_status)
from hardware.network import cable


def rate_of(kernel, name):
    link, = kernel.json("links", name)["links"]
    return link["width"], link["speed"]


@pytest.mark.parametrize("width, speed", [
    ("1X", "SDR"), ("8X", "DDR"), ("12X", "QDR"), ("4X", "FDR10"), ("4X", "FDR"), ("4X", "EDR"),
    ("2X", "HDR"), ("4X", "NDR"), ("2X", "NDR"), ("4X", "XDR"), ("1X", "XDR")])
@pytest.mark.parametrize("host", ["host11", "host22"])
def test_every_width_and_speed(kernel, network, host, width, speed):
    cable(network[host][1], network[host][1].peer, width, speed)
    assert rate_of(kernel, host) == (width, speed)


def test_an_external_port_has_the_capabilities_of_port_0(kernel, network):
    cable(network["leaf2"][4], network["spine2"][2], "4X", "NDR")
    fields = kernel.json("show", "portinfo", "0,1,3,2", 4)["fields"]
    assert "NDR" in next(field["text"] for field in fields if field["name"] == "LinkSpeedExtActive")


def test_capabilities_that_only_an_external_port_claims_are_ignored(kernel, network):
    cable(network["host22"][1], network["leaf2"][2], "4X", "DDR")
    network["leaf2"].extended_speeds = False
    network["leaf2"].script = lambda request, reply: (
        put(reply, (DATA + 160, 32, 1 << 14), (DATA + 496, 4, 2))
        if (request.attribute, request.modifier) == (PORT_INFO, 2) else reply)
    assert rate_of(kernel, "host22") == ("4X", "DDR")


def test_an_old_adapter_that_refuses_the_extended_speeds_bit(kernel, network):
    cable(network["host22"][1], network["leaf2"][2], "4X", "DDR")
    network["host22"].extended_speeds = False
    node, = kernel.json("nodes", "host22")["nodes"]
    assert node["lid"] == network["host22"][1].lid


def test_only_devices_known_to_have_it_get_the_mellanox_attribute(kernel, network):
    cable(network["host22"][1], network["leaf2"][2], "4X", "FDR10")
    network["leaf2"].device = 0x7320
    assert rate_of(kernel, "host22") == ("4X", "FDR10")
    assert [request.arrival.node.name for request in kernel.sent((SMP, MELLANOX_PORT_INFO))] == [
        "host22"]


def test_the_64th_byte_of_a_description_is_kept(kernel, network):
    network["host22"].description = b"x" * 63 + b"Z"
    assert "x" * 63 + "Z" in [node["description"] for node in kernel.json("nodes")["nodes"]]
    assert "x" * 63 + "Z" in kernel.ibscope("show", "nodedesc", "0,1,3,2,2").stdout


@pytest.mark.parametrize("spelling", ["0x0002C9050000AB00", "0x2c9050000ab00",
                                      "0002:c905:0000:ab00"])
def test_guids_are_compared_as_numbers(kernel, network, spelling):
    network["host22"].guid = 0x0002c9050000ab00
    assert "host22" in kernel.ibscope("show", "nodedesc", spelling).stdout


@pytest.mark.parametrize("top, capacity, blocks, last", [
    (63, 0xc000, 1, 63), (64, 0xc000, 2, 64), (127, 0xc000, 2, 127), (128, 0xc000, 3, 128),
    (5000, 128, 2, 127), (0xffff, 0xffff, 768, 0xbfff)])
def test_the_lft_is_read_to_its_top_and_within_its_capacity(kernel, network, top, capacity, blocks,
                                                            last):
    network["leaf2"].lft_top, network["leaf2"].lft_capacity = top, capacity
    answer = kernel.json("show", "lft", "leaf2")
    assert [request.modifier for request in kernel.sent((SMP, LFT))] == list(range(blocks))
    assert (answer["entries"][-1]["lid"], answer["entries"][-1]["port"]) == (last, last % 4 + 1)
    assert (f"LinearFdbTop is {top}, beyond" in answer["stderr"]) == (top > last)


def test_a_block_that_does_not_come_is_reported(kernel, network):
    network["leaf2"].lft_top = 191
    network["leaf2"].script = lambda request, reply: (
        None if (request.attribute, request.modifier) == (LFT, 1) else reply)
    answer = kernel.json("show", "lft", "leaf2", status=3)
    assert "got no reply" in answer["stderr"]
    assert not any(entry["port"] for entry in answer["entries"] if 64 <= entry["lid"] < 128)


def test_a_refusal_is_shown_with_its_status(kernel):
    done = kernel.ibscope("show", "pkeys", "host22", status=3)
    assert "is not supported (status 0x000c)" in done.stderr


def busiest(kernel):
    return kernel.json("top", "--count", 1, "host22")["ports"][0]


@pytest.mark.parametrize("width, lanes", [("1X", 1), ("2X", 2), ("4X", 4)])
def test_data_is_counted_in_four_octets_whatever_the_width(kernel, network, width, lanes):
    cable(network["host22"][1], network["leaf2"][2], width, "HDR")
    network["host22"][1].counters["PortXmitData"] = lambda seconds: seconds * 1e9
    port = busiest(kernel)
    assert port["out_bits_per_second"] == pytest.approx(32e9, rel=0.01)
    assert port["load"] == pytest.approx(32 / (50 * lanes), rel=0.01)


def test_a_saturated_counter_is_not_shown_as_idle(kernel, network):
    network["host22"].pma_capabilities = 0
    network["host22"][1].counters["PortXmitData"] = 1 << 40
    port = busiest(kernel)
    assert port["out_bits_per_second"] is None and port["saturated"] == ["out"]
    assert "saturated" in kernel.ibscope("counters", "host22").stdout


def test_counters_that_an_agent_lacks_are_absent(kernel, network):
    network["host22"].pma_capabilities = 0
    port, = kernel.json("counters", "host22", "1")["ports"]
    assert port["counters"].get("PortXmitWait") is None
    assert not kernel.sent((PMA, PORT_COUNTERS_EXTENDED))


def test_an_agent_that_claims_wide_counters_and_refuses_them(kernel, network):
    network["host22"][1].counters["PortXmitData"] = 77
    network["host22"].script = lambda request, reply: (
        with_status(reply, UNSUPPORTED) if request.attribute == PORT_COUNTERS_EXTENDED else reply)
    assert kernel.json("counters", "host22")["ports"][0]["counters"]["PortXmitData"] == 77


def test_one_mute_agent_does_not_end_a_sweep(kernel, network):
    network["host12"].script = lambda request, reply: None if request.mgmt_class == PMA else reply
    answer = kernel.json("counters", status=3)
    assert "host12" in answer["stderr"]
    assert sum((port["counters"] or {}).get("PortXmitData") == 0 for port in answer["ports"]) == 15


@pytest.mark.parametrize("command", [["counters"], ["top", "--count", 1],
                                     ["show", "counters", "leaf2", 1]])
def test_without_a_subnet_manager_counters_say_why_they_are_missing(kernel, network, command):
    network.has_sm = False
    assert "subnet manager" in kernel.ibscope(*command, status=3).stderr
    assert all(request.mgmt_class == SMP for request in kernel.requests)
