"""Jams on a routed tree of scripted devices, whose ticks differ 64-fold from EDR to NDR."""
import random

import pytest
from diagnose.test_scripted import MASTER, amend, run_sm
from hardware.agents import LFT
from hardware.kernel import Kernel
from hardware.network import CA, SWITCH, tree
from hardware.traffic import TICKS_WHEN_BLOCKED, send, set_generation, stall
from support.program import ibscope_json

HOSTS = 4
BOTH = pytest.mark.parametrize("speed", ["EDR", "NDR"])


def port_towards(switch, host):
    """The odd hosts of every leaf are reached through spine1, and the even ones through spine2."""
    leaf, number = int(host.name[4]), int(host.name[5])
    if switch.name.startswith("spine"):
        return leaf
    return number if switch.name == f"leaf{leaf}" else HOSTS + 2 - number % 2


def busy_tree(speed):
    """Every link is between 60% and 99% full, and every port waits a little."""
    network, chance = tree(leaves=4, hosts=HOSTS), random.Random(speed)
    set_generation(network, speed)
    run_sm(network["host11"], MASTER)
    hosts = {node[1].lid: node for node in network.nodes.values() if node.kind == CA}
    for node in network.nodes.values():
        if node.kind == SWITCH:
            table = bytes(port_towards(node, hosts[lid]) if lid in hosts else 255
                          for lid in range(64))
            amend(node, LFT, lambda *_, table=table: table)
    for port in network.ports():
        if port.peer:
            send(port, chance.choice([0.6, 0.75, 0.93, 0.99]))
            stall(port, chance.uniform(0.002, 0.008))
    return network


def path(network, source, target):
    ports = [network[source][1]]
    while (node := ports[-1].peer.node).kind == SWITCH:
        ports.append(node[port_towards(node, network[target])])
    return ports


def hold_up(ports, share=0.6):
    for port in ports:
        send(port, 0.95 - share)
        stall(port, share)


def slow_receiver(network, target, *sources):
    for source in sources:
        hold_up(path(network, source, target))


def full_link(network, hop, *flows):
    """That hop of the flows is one link, which does not wait at all."""
    for flow in flows:
        ports = path(network, *flow)
        hold_up(ports[:hop])
        send(ports[hop], 0.98)
        stall(ports[hop], 0)


def kernel_of(network):
    return Kernel(network["host11"][1])


def names(ends):
    return {end["name"] for end in ends}


def congestion(answer, *severities):
    return {(finding["ends"][0]["name"], finding["ends"][0]["port"]): finding
            for finding in answer["findings"]
            if "congestion" in finding["kinds"] and finding["severity"] in severities}


def jams(network, *args):
    found = congestion(kernel_of(network).json("problems", *args, status=1), "warning")
    return {root: finding["jam"] for root, finding in found.items()}


@BOTH
def test_a_busy_healthy_fabric_stays_quiet_and_is_asked_for_no_table(speed):
    kernel = kernel_of(busy_tree(speed))
    assert congestion(kernel.json("problems"), "warning", "note") == {}
    assert not kernel.sent(LFT)


@BOTH
def test_a_slow_receiver(speed):
    network = busy_tree(speed)
    slow_receiver(network, "host21", "host12", "host33")
    [(root, jam)] = jams(network).items()
    assert (root, jam["root"]) == (("leaf2", 1), "slow-receiver")
    assert jam["stalled"] == pytest.approx(0.6, abs=0.01)
    assert (names(jam["hosts"]), names(jam["held_hosts"])) == ({"host21"}, {"host12", "host33"})
    assert {(end["name"], end["port"]) for end in jam["held_ports"]} == {
        ("host12", 1), ("host33", 1), ("leaf1", 5), ("leaf3", 5), ("spine1", 2)}


@BOTH
def test_a_full_link_to_a_host(speed):
    network = busy_tree(speed)
    for number in 2, 3, 4:
        send(network["leaf2"][number], 0.99 if number % 2 == 0 else 0.5)
    full_link(network, 3, ("host12", "host21"), ("host33", "host21"))
    [(root, jam)] = jams(network).items()
    assert (root, jam["root"], names(jam["hosts"])) == (("leaf2", 1), "full-link", {"host21"})
    assert names(jam["held_hosts"]) == {"host12", "host33"}


@BOTH
def test_a_full_link_between_switches(speed):
    network = busy_tree(speed)
    for leaf in 1, 3, 4:
        send(network["spine1"][leaf], 0.5)
    full_link(network, 2, ("host12", "host21"), ("host33", "host23"))
    [(root, jam)] = jams(network).items()
    assert (root, jam["root"]) == (("spine1", 2), "full-link")
    assert names(jam["hosts"]) == {"host21", "host23"}
    assert names(jam["held_hosts"]) == {"host12", "host33"}


@BOTH
def test_two_jams_at_one_switch_are_kept_apart_by_their_routes(speed):
    network = busy_tree(speed)
    send(network["leaf2"][4], 0.5)
    slow_receiver(network, "host21", "host12")
    full_link(network, 3, ("host33", "host22"), ("host44", "host22"))
    assert {root: (jam["root"], names(jam["held_hosts"]))
            for root, jam in jams(network).items()} == {
        ("leaf2", 1): ("slow-receiver", {"host12"}),
        ("leaf2", 2): ("full-link", {"host33", "host44"})}


def calm_tree(has_tables):
    network = busy_tree("NDR")
    for port in network.ports():
        if port.peer:
            send(port, 0.5)
        if not has_tables:
            port.node.lft_capacity = 0
    return network


@pytest.mark.parametrize("has_tables", [True, False])
def test_two_jams_that_cannot_be_kept_apart_are_not_passed_off_as_one(has_tables):
    network = calm_tree(has_tables)
    slow_receiver(network, "host21", "host12")
    full_link(network, 3, ("host33", "host22"), ("host44", "host22"))
    found = congestion(kernel_of(network).json("problems", status=1), "warning")
    finding = found["leaf2", 1]
    others = [(end["name"], end["port"]) for end in finding["jam"]["other_roots"]]
    if has_tables:
        assert (len(found), others, finding["jam"]["certain"]) == (2, [], True)
        assert "starts here:" in finding["message"] and "It holds up" in finding["evidence"]
    else:
        assert (others, finding["jam"]["certain"]) == ([("leaf2", 2)], False)
        assert "perhaps elsewhere too" in finding["message"]
        assert "may hold up" in finding["evidence"] and "leaf2 port 2" in finding["evidence"]


@pytest.mark.parametrize("has_tables", [True, False])
def test_a_host_that_may_wait_for_a_full_link_of_its_leaf_is_not_blamed_on_a_jam(has_tables):
    """No table tells where a host sends to."""
    network = calm_tree(has_tables)
    slow_receiver(network, "host21", "host12")
    full_link(network, 1, ("host13", "host14"))
    answer = kernel_of(network).json("problems", status=1)
    finding = congestion(answer, "warning")["leaf2", 1]
    assert "It may hold up" in finding["evidence"] and not finding["jam"]["certain"]
    assert ("leaf1", 4) in congestion(answer, "note")


def test_without_tables_a_full_link_is_a_certain_root_only_if_it_is_the_only_way_on():
    network = calm_tree(has_tables=False)
    full_link(network, 3, ("host12", "host21"))
    [finding] = congestion(kernel_of(network).json("problems", status=1), "warning").values()
    assert "starts here:" in finding["message"] and finding["jam"]["certain"]
    send(network["leaf2"][4], 0.99)
    found = congestion(kernel_of(network).json("problems", status=1), "warning")
    assert found.keys() == {("leaf2", 1), ("leaf2", 4)}
    assert all("may start here" in each["message"] and not each["jam"]["certain"]
               for each in found.values())


def test_a_jam_that_leads_out_of_the_scope_has_no_certain_root():
    network = calm_tree(has_tables=True)
    slow_receiver(network, "host21", "host12")
    answer = kernel_of(network).json("problems", "host12,host33", status=1)
    [finding] = congestion(answer, "warning").values()
    assert "may start here: what lies beyond is outside the scope" in finding["message"]
    assert not finding["jam"]["certain"]


def test_a_cable_that_is_full_both_ways_has_two_jams():
    network = busy_tree("NDR")
    for port in network.ports():
        if port.peer:
            send(port, 0.5)
    full_link(network, 2, ("host12", "host21"), ("host33", "host23"))
    full_link(network, 1, ("host22", "host41"), ("host24", "host43"))
    found = congestion(kernel_of(network).json("problems", status=1), "warning", "note")
    assert {root: names(finding["jam"]["held_hosts"]) for root, finding in found.items()} == {
        ("spine1", 2): {"host12", "host33"}, ("leaf2", 5): {"host22", "host24"}}


def test_a_receiver_that_is_mostly_idle_does_not_hide_a_full_link():
    network = busy_tree("NDR")
    full_link(network, 3, ("host12", "host21"), ("host33", "host21"))
    send(network["leaf2"][3], 0.1)
    stall(network["leaf2"][3], 0.08)
    assert jams(network)["leaf2", 1]["root"] == "full-link"


@pytest.mark.parametrize("words", [[], ["host21"]])
def test_a_host_is_stalled_as_long_as_its_switch_waits_for_it(words):
    network = busy_tree("NDR")
    slow_receiver(network, "host21", "host12")
    rows = kernel_of(network).json("top", "--group", "host", *words)["hosts"]
    stalled = {row["name"]: row["stalled"] for row in rows}
    assert stalled["host21"] == pytest.approx(0.6, abs=0.01)
    assert stalled.get("host12") is None  # its adapter waits, for an unknown share of the time


def test_a_switch_is_not_called_calm_while_one_port_waits_for_an_unknown_share():
    network = busy_tree("NDR")
    stall(network["leaf2"][1], 0.6)
    send(network["leaf2"][1], 0.7)
    [row] = kernel_of(network).json("top", "--group", "switch", "leaf2")["switches"]
    assert row["stalled"] is None


def test_ports_that_wait_for_each_other_are_not_lost():
    """As in a credit loop. The tables are all refused."""
    network = tree(leaves=3, spines=0)
    set_generation(network, "NDR")
    run_sm(network["host11"], MASTER)
    for leaf in 1, 2, 3:
        here, there = network[f"leaf{leaf}"][3], network[f"leaf{leaf % 3 + 1}"][4]
        here.peer, there.peer = there, here
        here.node.lft_capacity = 0
        stall(here, 1)
    [jam] = jams(network).values()
    assert (jam["root"], len(jam["held_ports"])) == ("unexplained", 2)


@pytest.mark.parametrize("doubt", ["unknown chip", "over 100%"])
def test_ticks_of_unknown_worth_raise_no_warning(doubt):
    network = busy_tree("NDR")
    port = network["leaf2"][1]
    hold_up([port])
    if doubt == "unknown chip":
        port.node.device = 0x1234
    else:
        send(port, 0.7)
    [note] = congestion(kernel_of(network).json("problems"), "note").values()
    assert note["jam"]["stalled"] is None and "3.75G ticks" in note["evidence"]
    [row] = kernel_of(network).json("top", "leaf2", "--where", "port=1")["ports"]
    assert row["stalled"] is None
    assert "3.75G ticks" in kernel_of(network).ibscope("top", "leaf2").stdout


def test_a_saturated_wait_is_no_all_clear():
    network = busy_tree("NDR")
    network["leaf2"].has_wide_wait = False
    network["leaf2"][1].counters["PortXmitWait"] = 2**32 - 1
    assert [skipped["check"] for skipped in kernel_of(network).json("problems")["not_run"]] == [
        "congestion at 1 port"]


@BOTH
def test_top_and_route_give_the_share_of_time(speed):
    network = busy_tree(speed)
    slow_receiver(network, "host21", "host12")
    stall(network["leaf2"][1], 0.63)
    worst = kernel_of(network).json("top", "--sort", "stalled")["ports"][0]
    assert (worst["name"], worst["port"]) == ("leaf2", 1)
    assert worst["stalled"] == pytest.approx(0.63, abs=0.01)
    assert worst["wait_per_second"] == pytest.approx(0.63 * TICKS_WHEN_BLOCKED[speed], rel=0.01)
    hops = kernel_of(network).json("route", "host12", "host21")["forward"]["hops"]
    assert [hop["stalled"] and round(hop["stalled"], 2) for hop in hops] == [None, 0.6, 0.6, 0.63]


@pytest.mark.parametrize("options", [[], ["--routes"]])
def test_a_recording_shows_a_jam_even_to_a_job_far_from_its_root(tmp_path, options):
    network = busy_tree("NDR")
    slow_receiver(network, "host21", "host12", "host33")
    kernel_of(network).ibscope("record", tmp_path / "db", "--interval", 10, "--for", 25, *options)
    answer = ibscope_json("-f", tmp_path / "db", "--at", "-0s", "problems", "host33", status=1)
    [(root, finding)] = congestion(answer, "warning").items()
    assert (root, names(finding["jam"]["held_hosts"])) == (("leaf2", 1), {"host12", "host33"})
    assert ("by the cabling" in finding["evidence"]) == (not options)
    [row] = ibscope_json("-f", tmp_path / "db", "--at", "-0s", "top", "--since", "-1h",
                         "--group", "host", "host21")["hosts"]
    assert row["stalled"] == pytest.approx(0.6, abs=0.01)
