"""Fabrics that change while `events` watches."""
import random

import pytest
from hardware.agents import NODE_INFO, SMP
from hardware.network import cable, swap, tree, unplug, upheave

START_S = 1_000_000_000  # of umad_shim.c's clock
IDENTITY_ROUND_S = 16  # every cable is probed this often, at the default interval


@pytest.fixture
def network():
    return tree(leaves=3)


def watch(kernel, seconds, status=0):
    """The events, oldest first, after which it must have settled on the true cables."""
    events = kernel.json("events", seconds + IDENTITY_ROUND_S + 2, status=status)["events"][::-1]
    assert not [event for event in events if event["time"] - START_S > seconds]
    start = kernel.ports[0].port
    probed = {frozenset((end.node.name, end.number) for end in (probe.arrival, probe.arrival.peer))
              for probe in kernel.sent((SMP, NODE_INFO))
              if probe.sent_us > seconds * 1e6 and probe.arrival and not probe.arrival.node.mute}
    assert probed == start.node.network.cables(start)
    return events


def kinds(events):
    return [event["kind"] for event in events]


def told(events, kind):
    return [event["message"] for event in events if event["kind"] == kind]


def test_a_steady_fabric_has_no_events(kernel):
    assert not watch(kernel, 1)


def test_a_cable_is_pulled_and_comes_back_slower(kernel, network):
    host, leaf = network["host22"][1], network["leaf2"][2]
    kernel.at(3, unplug, host)
    kernel.at(12, cable, host, leaf, "2X", "HDR")
    events = watch(kernel, 20)
    assert kinds(events) == ["link-down", "node-lost", "link-up"]
    assert "came back at 2X HDR; it was 4X HDR" in events[-1]["message"]


def test_the_cable_that_our_routes_use_is_pulled(kernel, network):
    kernel.at(3, unplug, network["leaf1"][3])
    events = watch(kernel, 12)
    assert kinds(events) == ["link-down"] and "spine1 port 1" in events[0]["message"]


def test_our_own_cable_is_pulled_and_put_back(kernel, network):
    kernel.at(3, unplug, network["host11"][1])
    kernel.at(12, cable, network["host11"][1], network["leaf1"][1])
    events = watch(kernel, 20)
    assert kinds(events) == ["link-down", "node-lost", "link-up"]
    assert "leaf1 and 9 more" in events[1]["message"]


def test_a_host_is_moved_to_another_switch(kernel, network):
    kernel.at(3, cable, network["host22"][1], network["leaf3"][6])
    events = watch(kernel, 12)
    assert set(kinds(events)) <= {"link-down", "node-lost", "link-up"}
    assert "leaf3 port 6 to host22 port 1" in told(events, "link-up")[-1]


def test_a_new_host_is_announced_by_name(kernel, network):
    kernel.at(3, cable, network.host("newcomer")[1], network["leaf3"][6])
    assert told(watch(kernel, 8), "node-new") == ["newcomer appeared behind leaf3 port 6"]


@pytest.mark.parametrize("a, b", [(("leaf2", 1), ("leaf2", 2)), (("leaf2", 1), ("leaf3", 2)),
                                  (("spine1", 2), ("spine1", 3)), (("leaf1", 3), ("leaf1", 4)),
                                  (("leaf1", 2), ("leaf1", 3))])
def test_cables_swapped_between_two_looks_are_told_as_that_and_nothing_else(kernel, network, a, b):
    kernel.at(3, swap, network[a[0]][a[1]], network[b[0]][b[1]])
    events = watch(kernel, 24)
    assert set(kinds(events)) <= {"link-down", "node-lost", "link-up"}
    assert len(told(events, "link-down")) == len(told(events, "link-up")) == 2


@pytest.mark.parametrize("name", ["host22", "spine1", "leaf2"])
def test_only_the_node_that_falls_mute_is_blamed_and_it_comes_back(kernel, network, name):
    kernel.at(3, setattr, network[name], "mute", True)
    kernel.at(20, setattr, network[name], "mute", False)
    events = watch(kernel, 60)
    assert [(event["kind"], event["ends"][0]["name"]) for event in events] == [
        ("node-mute", name), ("node-back", name)]


def test_a_switch_that_was_mute_from_the_start_is_explored_when_it_answers(kernel, network):
    network["leaf2"].mute = True
    kernel.at(5, setattr, network["leaf2"], "mute", False)
    assert len(told(watch(kernel, 16), "node-new")) == 3


def test_a_switch_is_explored_once_the_other_with_its_guid_has_gone(kernel, network):
    first = network.switch("first")
    second = network.switch("second", guid=first.guid)
    cable(network["leaf1"][5], first[1])
    cable(network["leaf3"][5], second[1])
    cable(second[2], network.host("hidden")[1])
    kernel.at(3, unplug, first[1])
    assert "hidden appeared" in told(watch(kernel, 24), "node-new")[-1]


def test_real_changes_of_name_lid_and_speed_are_told(kernel, network):
    kernel.at(3, setattr, network["host22"], "description", b"renamed")
    kernel.at(3, setattr, network["host31"][1], "lid", 99)
    kernel.at(3, cable, network["leaf3"][4], network["spine2"][3], "4X", "EDR")
    assert sorted(kinds(watch(kernel, 22))) == ["lid-changed", "link-changed", "node-renamed"]


@pytest.mark.parametrize("seed", [*range(6), 49])
def test_it_settles_on_the_truth_after_any_upheaval(kernel, network, seed):
    chance = random.Random(seed)
    ports = [port for port in network.ports() if port.number and port.node.name != "host11"
             and port is not network["leaf1"][1]]
    upheave(kernel, chance, ports, 8)
    assert not {"node-renamed", "lid-changed"} & set(kinds(watch(kernel, 70)))


def test_swapped_cables_are_seen_within_four_rounds_by_their_counters(kernel, network):
    def exchange():
        ports = network["leaf1"][3], network["leaf2"][4]
        for port in ports:
            port.counters["LinkDownedCounter"] = port.peer.counters["LinkDownedCounter"] = 1
        swap(*ports)

    kernel.at(3, exchange)
    events = kernel.json("--interval", 1, "events", 7)["events"]
    assert len(told(events, "link-up")) == 2
