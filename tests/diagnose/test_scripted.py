"""Faults that ibsim cannot hold, planted in the scripted agents. Positions are the IBA's."""
import pytest
from hardware.agents import DATA, PORT_INFO, SMP, SWITCH_INFO, get, pack, put, with_status
from hardware.kernel import Kernel
from hardware.network import tree, unplug

P_KEYS, MFT, SM_INFO = 0x16, 0x1b, 0x20
STANDBY, MASTER = 2, 3


def amend(node, attribute, change):
    """change(modifier, payload) gives the payload that the node answers with."""
    earlier = node.script

    def script(request, reply):
        reply = earlier(request, reply)
        if (request.mgmt_class, request.attribute) != (SMP, attribute):
            return reply
        data = change(request.modifier, reply[DATA // 8:128])
        return with_status(reply[:DATA // 8] + data + reply[128:], 0)
    node.script = script


def set_port_field(port, *field):
    amend(port.node, PORT_INFO,
          lambda modifier, data: put(data, field) if modifier & 0xff == port.number else data)


def run_sm(node, state):
    amend(node, PORT_INFO, lambda _, data: put(data, (160, 32, get(data, 160, 32) | 2)))
    amend(node, SM_INFO, lambda *_: pack((164, 4, state)))


@pytest.fixture(name="network")
def _network():
    network = tree()
    run_sm(network["host11"], MASTER)
    return network


def ask(network, *args, status=0):
    return Kernel(network["host11"][1]).json(*args, status=status)


def faults(network, status=1):
    return [(finding["kind"], {(end["name"], end["port"]) for end in finding["ends"]})
            for finding in ask(network, "problems", status=status)["findings"]
            if finding["severity"] != "note"]


@pytest.mark.parametrize("bit", [288, 344], ids=["MTU", "VLs"])
def test_ends_that_disagree(network, bit):
    set_port_field(network["leaf2"][3], bit, 4, 2)
    set_port_field(network["spine1"][2], bit, 4, 2)
    assert faults(network, status=0) == []
    set_port_field(network["spine1"][2], bit, 4, 3)
    assert faults(network) == [("link-mismatch", {("leaf2", 3), ("spine1", 2)})]


def test_two_masters(network):
    run_sm(network["host22"], STANDBY)
    assert faults(network, status=0) == []
    run_sm(network["host22"], MASTER)
    assert faults(network) == [("several-master-sms", {("host11", 1), ("host22", 1)})]


def test_duplicate_guids(network):
    network["host22"].guid = network["host12"].guid
    assert faults(network) == [("duplicate-guid", {("host12", None), ("host22", None)})]


def test_our_own_port_is_down(network):
    unplug(network["host11"][1])
    assert faults(network) == [("link-down", {("host11", 1)})]


def test_congestion_is_traced_to_a_full_link_that_does_not_wait(network):
    for port in network["leaf1"][3], network["spine1"][2]:
        port.counters["PortXmitWait"] = lambda seconds: 5e7 * seconds
    network["leaf2"][1].counters["PortXmitData"] = lambda seconds: 196e9 / 32 * seconds
    assert faults(network) == [("congestion", {("leaf2", 1), ("host21", 1)})]


def test_a_silent_agent_makes_the_answer_partial(network):
    network["host22"].script = lambda request, reply: reply if request.mgmt_class == SMP else None
    [skipped] = ask(network, "problems", status=3)["not_run"]
    assert "host22" in skipped["reason"]


@pytest.mark.parametrize("allowed, can_talk", [(0x0010, True), (0x0011, False)])
def test_a_switch_that_enforces_partitions(network, allowed, can_talk):
    for host in "host12", "host21":
        amend(network[host], P_KEYS, lambda *_: pack((0, 16, 0x8010)))
    amend(network["leaf2"], SWITCH_INFO, lambda _, data: put(data, (112, 16, 32)))
    amend(network["leaf2"], P_KEYS, lambda *_: pack((0, 16, allowed)))
    set_port_field(network["leaf2"][1], 348, 1, 1)
    assert ask(network, "partitions", "host12", "host21")["can_talk"] is can_talk


@pytest.mark.parametrize("changes, flaw", [
    ({}, None),
    ({"leaf2": [1]}, "one way only"),
    ({"leaf2": [1, 3, 6]}, "no link"),
    ({"leaf2": [1, 2], "spine1": [1]}, "not joined up"),
    ({"leaf1": [1, 3, 4], "leaf2": [1, 3, 4], "spine2": [1, 2]}, "loop")])
def test_flaws_in_a_multicast_tree(network, changes, flaw):
    ports = {"leaf1": [1, 3], "leaf2": [1, 3], "spine1": [1, 2], "spine2": [], **changes}
    for name, numbers in ports.items():
        table = pack((5 * 16, 16, sum(1 << number for number in numbers)))
        amend(network[name], SWITCH_INFO, lambda _, data: put(data, (32, 16, 64)))
        amend(network[name], MFT, lambda block, _, table=table: table if block == 1 else pack())
    [group] = ask(network, "multicast")["groups"]
    assert (group["mlid"], group["flaw"]) == (0xc000 + 32 + 5, flaw)
    assert {"host11", "host21"} <= {end["name"] for end in group["members"]}


def test_a_link_that_goes_down_between_the_readings(network):
    port, kernel = network["leaf2"][1], Kernel(network["host11"][1])
    kernel.at(0.5, unplug, port)
    kernel.at(0.5, port.counters.update, {"LinkDownedCounter": 1})
    [finding] = [finding for finding in kernel.json("problems")["findings"]
                 if finding["kinds"] == ["link-down"]]
    assert finding["severity"] == "note" and "probably off" in finding["message"]
    assert [end["name"] for end in finding["ends"]] == ["leaf2", "host21"]


def test_nagios_cannot_tell_while_an_agent_is_silent(network):
    assert Kernel(network["host11"][1]).ibscope("problems", "--nagios").stdout.startswith(
        "IBSCOPE OK")
    network["host22"].script = lambda request, reply: reply if request.mgmt_class == SMP else None
    assert Kernel(network["host11"][1]).ibscope("problems", "--nagios", status=3).stdout.startswith(
        "IBSCOPE UNKNOWN")


def while_unplugging(network, *ports):
    kernel = Kernel(network["host11"][1])
    for port in ports:
        kernel.at(0.5, unplug, port)
        kernel.at(0.5, port.counters.update, {"LinkDownedCounter": 1})
    found = [finding for finding in kernel.json("problems", status=1)["findings"]
             if finding["severity"] != "note"]
    return [(finding["kind"], finding["cause"] == found[0]["id"]) for finding in found]


def test_an_uplink_that_goes_down_explains_its_lack(network):
    assert while_unplugging(network, network["leaf2"][4]) == [
        ("link-down", False), ("fewer-uplinks", True)]


def test_a_switch_that_vanishes_explains_its_links(network):
    assert while_unplugging(network, network["leaf1"][4], network["leaf2"][4]) == [
        ("missing-switch", False), ("link-down", True), ("link-down", True)]
