"""Faults that ibsim cannot hold, planted in the scripted agents. Positions are the IBA's."""
import pytest
from hardware.agents import (DATA, LFT, PMA, PORT_COUNTERS, PORT_INFO, SA, SMP, SWITCH_INFO, get,
                             pack, put, with_status)
from hardware.kernel import Kernel
from hardware.network import cable, tree, unplug

P_KEYS, SL_TO_VL, VL_ARBITRATION, MFT, SM_INFO = 0x16, 0x17, 0x18, 0x1b, 0x20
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


def route_by_spine1(network):
    """Gives the switches of tree() true routes to its hosts."""
    for switch, exits in (("leaf1", (1, 2, 3, 3)), ("leaf2", (3, 3, 1, 2)),
                          ("spine1", (1, 1, 2, 2))):
        table = pack(*((network[host][1].lid * 8, 8, out) for host, out in
                       zip(("host11", "host12", "host21", "host22"), exits)))
        amend(network[switch], LFT, lambda *_, table=table: table)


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


def test_a_link_that_is_set_to_be_slow_needs_its_setting_before_a_new_cable():
    network = tree(hosts=4)
    run_sm(network["host11"], MASTER)
    cable(network["leaf2"][1], network["host21"][1], "1X")
    for port in network["leaf2"][1], network["host21"][1]:
        set_port_field(port, 240, 8, 3)  # LinkWidthSupported is 1X or 4X
    [finding] = ask(network, "problems", status=1)["findings"]
    assert finding["kind"] == "slow-link" and "so change that first" in finding["evidence"]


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
    """By the cabling alone, since these tables are refused."""
    for name in "leaf1", "spine1", "leaf2":
        network[name].lft_capacity = 0
    for port in network["leaf1"][3], network["spine1"][2]:
        port.counters["PortXmitWait"] = lambda seconds: 1.5e9 * seconds
    network["leaf2"][1].counters["PortXmitData"] = lambda seconds: 196e9 / 32 * seconds
    assert faults(network) == [("congestion", {("leaf2", 1), ("host21", 1)})]


def test_a_silent_agent_makes_the_answer_partial(network):
    network["host22"].script = lambda request, reply: reply if request.mgmt_class == SMP else None
    [skipped] = ask(network, "problems", status=3)["not_run"]
    assert "host22" in skipped["reason"]


@pytest.mark.parametrize("switch", ["leaf2", "spine1"])
@pytest.mark.parametrize("allowed, can_talk", [(0x0010, True), (0x0011, False)])
def test_a_switch_that_enforces_partitions(network, switch, allowed, can_talk):
    route_by_spine1(network)
    for host in "host12", "host21":
        amend(network[host], P_KEYS, lambda *_: pack((0, 16, 0x8010)))
    amend(network[switch], SWITCH_INFO, lambda _, data: put(data, (112, 16, 32)))
    amend(network[switch], P_KEYS, lambda *_: pack((0, 16, allowed)))
    set_port_field(network[switch][1], 348, 1, 1)
    assert ask(network, "partitions", "host12", "host21")["can_talk"] is can_talk


def test_two_in_one_partition_cannot_talk_without_a_route(network):
    route_by_spine1(network)
    for host in "host12", "host21":
        amend(network[host], P_KEYS, lambda *_: pack((0, 16, 0x8010)))
    amend(network["spine1"], LFT, lambda *_: b"\xff" * 64)
    answer = ask(network, "partitions", "host12", "host21")
    assert answer["can_talk"] is False and "spine1 has no route" in answer["paths"][0]["reason"]


@pytest.mark.parametrize("has_wide_wait, readings", [(False, 2), (True, 1)])
def test_route_reads_the_narrow_counters_again_only_for_what_the_wide_lack(
        network, has_wide_wait, readings):
    route_by_spine1(network)
    network["leaf1"].has_wide_wait = has_wide_wait
    network["leaf1"][3].counters["PortXmitWait"] = lambda seconds: 500 + 1e6 * seconds
    kernel = Kernel(network["host11"][1])
    hops = kernel.json("route", "host12", "host21")["forward"]["hops"]
    assert hops[1]["wait_per_second"] == pytest.approx(1e6, rel=0.02)
    asked = kernel.sent((PMA, PORT_COUNTERS), network["leaf1"])
    assert [request.mad[65] for request in asked].count(3) == readings


def give_qos(port, high_limit, vls_from):
    """Four VLs, and packets of 4 KiB. Low gives VL 0 three and VL 2 one; high has VL 1."""
    for field in (296, 4, 4), (304, 8, high_limit), (312, 8, 8), (320, 8, 8), (344, 4, 3):
        set_port_field(port, *field)
    amend(port.node, SL_TO_VL, lambda modifier, _: bytes.fromhex(
        vls_from(modifier >> 8 & 0xff)).ljust(64, b"\0"))
    amend(port.node, VL_ARBITRATION, lambda modifier, _: bytes(
        [1, 64] if modifier >> 16 == 3 else [0, 192, 2, 1, 5, 200]).ljust(64, b"\0"))


@pytest.mark.parametrize("high_limit, least, most", [
    (0, 1 / 3, 1 / 2), (6, 6 / 8, 6 / 7), (255, 1, 1)])
def test_the_high_limit_divides_the_link(network, high_limit, least, most):
    give_qos(network["leaf2"][3], high_limit, lambda _: "012350")
    entries = ask(network, "show", "qos", "leaf2", 3)["entries"]
    assert [entry["fate"] for entry in entries[:5]] == ["sent"] * 3 + ["starved", "dropped"]
    assert [entries[sl][bound] for sl in (1, 0) for bound in ("share_least", "share_most")] == (
        pytest.approx([least, most, (1 - most) * 3 / 4, (1 - least) * 3 / 4], abs=1e-3))


def test_an_sl_can_leave_on_a_vl_that_depends_on_where_it_came_in(network):
    give_qos(network["leaf2"][3], 0, lambda port: "30" if port == 2 else "00")
    entries = ask(network, "show", "qos", "leaf2", 3)["entries"]
    assert [(entry["in"], entry["fate"]) for entry in entries if entry["sl"] == 0] == [
        ([0, 1, 4, 5, 6], "sent"), ([2], "starved")]


def test_two_ports_are_compared_by_each_sl_s_share(network):
    give_qos(network["leaf1"][3], 0, lambda _: "01")
    give_qos(network["leaf2"][3], 0, lambda _: "03")
    answer = ask(network, "compare", "--only", "qos", "leaf1", 3, "with", "leaf2", 3, status=1)
    assert [(each["name"], each["a"], each["b"]) for each in answer["differences"]] == [
        ("SL 1", "VL 1, 33-50%", "VL 3 (starved)")]


def test_routes_says_when_a_qos_table_gets_no_reply(network):
    def checks_not_run():
        return [each["check"] for each in ask(network, "routes", status=1)["not_run"]]

    give_qos(network["leaf2"][3], 0, lambda _: "00")
    assert "some service levels" not in checks_not_run()
    earlier = network["leaf2"].script
    network["leaf2"].script = lambda request, reply: (
        None if request.attribute == VL_ARBITRATION else earlier(request, reply))
    assert "some service levels" in checks_not_run()


def test_a_silent_sa_leaves_it_unknown_whether_two_can_talk_past_a_starved_sl(network):
    route_by_spine1(network)
    for host in "host12", "host21":
        amend(network[host], P_KEYS, lambda *_: pack((0, 16, 0x8010)))
    give_qos(network["leaf2"][3], 0, lambda _: "03")
    earlier = network["leaf1"].script
    network["leaf1"].script = lambda request, reply: (
        None if request.mgmt_class == SA else earlier(request, reply))
    assert ask(network, "partitions", "host12", "host21", status=3)["can_talk"] is None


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
