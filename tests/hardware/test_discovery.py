"""Fabrics that are odd, wrong, or changing while they are discovered."""
import random

import pytest
from hardware.agents import DATA, NODE_INFO, PORT_INFO, SMP, put
from hardware.kernel import Kernel, cables_in
from hardware.network import Network, cable, swap, tree, unplug


def discover(network, status=0, start="host11"):
    """Expects exactly the cables that can be reached."""
    links = Kernel(network[start][1]).json("links", status=status)
    assert cables_in(links) == network.cables(network[start][1])
    return links


def chain(length):
    network = Network()
    last = network.host("host11")[1]
    for number in range(1, length + 1):
        switch = network.switch(f"link{number}", 3)
        cable(last, switch[1])
        last = switch[2]
    return network


def test_a_chain_of_63_hops_is_followed_to_its_end():
    discover(chain(63))


def test_a_longer_chain_is_cut_and_says_so():
    links = Kernel(chain(70)["host11"][1]).json("links", status=3)
    assert len(links["links"]) == 63
    assert "behind link63 port 2 is more than 63 hops away" in links["stderr"]


def test_a_short_way_that_is_found_late_brings_the_far_end_into_reach():
    network = chain(70)
    slow = network.switch("slow", 2, delay_us=100_000)
    cable(network["link1"][3], slow[1])
    cable(slow[2], network["link40"][3])
    discover(network)


def test_two_adapters_back_to_back():
    network = Network()
    cable(network.host("host11")[1], network.host("other")[1])
    discover(network)


def test_a_cable_between_two_ports_of_one_switch():
    network = tree()
    cable(network["leaf2"][5], network["leaf2"][6])
    discover(network)


def test_discovery_never_goes_through_an_adapter():
    network = tree()
    bridge, local = network.host("bridge", 2), network.host("local", 2)
    cable(bridge[1], network["leaf1"][5])
    cable(bridge[2], network.switch("other fabric")[1])
    cable(local[1], network["leaf1"][6])
    cable(local[2], network["leaf2"][6])
    assert "other fabric" not in str(discover(network, start="local"))


def test_nodes_with_one_name_stay_apart():
    network = tree()
    for node in network.nodes.values():
        node.description = b"localhost"
    kernel = Kernel(network["host11"][1])
    assert len({node["guid"] for node in kernel.json("nodes")["nodes"]}) == 8
    assert len(kernel.json("links")["links"]) == 8


def test_no_subnet_manager_is_needed():
    network = tree()
    network.has_sm = False
    assert {link["state"] for link in discover(network)["links"]} == {"Initialize"}


@pytest.mark.parametrize("name", ["host12", "spine1", "leaf2"])
def test_one_mute_node_does_not_end_the_scan(name):
    network = tree(leaves=3)
    network[name].mute = True
    assert "no reply from the node behind" in discover(network, status=3)["stderr"]


def test_a_switch_whose_port_0_alone_does_not_answer():
    network = tree()
    network["leaf2"].script = lambda request, reply: (
        None if (request.attribute, request.modifier) == (PORT_INFO, 0) else reply)
    links = discover(network, status=3)
    assert "PortInfo of leaf2 port 0 got no reply" in links["stderr"]
    assert {link["speed"] for link in links["links"]} == {"HDR"}


@pytest.mark.parametrize("name", ["host22", "leaf2"])
@pytest.mark.parametrize("field", [(24, 8, 0), (24, 8, 255), (288, 8, 9), (288, 8, 0), (16, 8, 0),
                                   (16, 8, 9), (96, 64, 0)],
                         ids=["0 ports", "255 ports", "arrival beyond", "arrival 0", "type 0",
                              "type 9", "GUID 0"])
def test_a_node_that_talks_nonsense_is_left_out_and_named(name, field):
    network = tree()
    bit, width, value = field
    network[name].script = lambda request, reply: (
        put(reply, (DATA + bit, width, value)) if request.attribute == NODE_INFO else reply)
    links = Kernel(network["host11"][1]).json("links", status=3)
    assert "cannot be true" in links["stderr"]
    network[name].mute = True
    assert cables_in(links) == network.cables(network["host11"][1])


def test_a_switch_with_254_ports():
    network = tree()
    cable(network["leaf2"][5], network.switch("wide", 254)[254])
    cable(network["wide"][253], network.host("far")[1])
    discover(network)


@pytest.mark.parametrize("original, copy", [("host12", "host22"), ("host11", "host22"),
                                            ("leaf1", "host22"), ("spine1", "spine2"),
                                            ("leaf2", "leaf3"), ("leaf1", "leaf3")])
def test_duplicate_guids_are_reported(original, copy):
    network = tree(leaves=3)
    network[copy].guid = network[original].guid
    nodes = Kernel(network["host11"][1]).json("nodes", status=3)
    assert "same GUID" in nodes["stderr"]
    assert {original, copy} <= {node["name"] for node in nodes["nodes"]}


@pytest.mark.parametrize("port_is_used", [False, True])
def test_switches_with_one_guid_that_are_entered_by_different_ports(port_is_used):
    network = tree()
    first = network.switch("first")
    second = network.switch("second", guid=first.guid)
    cable(network["leaf1"][5], first[1])
    cable(network["leaf1"][6], second[2])
    if port_is_used:
        cable(first[2], network.host("hidden")[1])
    assert "same GUID" in discover(network, status=3)["stderr"]


@pytest.mark.parametrize("uplinks", [(1, 2, 3, 4), (1, 3, 2, 4), (3, 4, 1, 2), (1, 4, 2, 3)])
def test_problems_finds_switches_with_one_guid_whose_ports_are_all_plausible(uplinks):
    """Where one has an uplink, the other has a host."""
    network = tree(leaves=2, spines=4)
    first = network.switch("first", 4)
    second = network.switch("second", 4, guid=first.guid)
    for spine, number in enumerate(uplinks, 1):
        own, other = (first, second) if spine <= 2 else (second, first)
        cable(network[f"spine{spine}"][3], own[number])
        cable(other[number], network.host(f"hidden{number}")[1])
    said = Kernel(network["host11"][1]).ibscope("problems", status=(1, 3)).stdout
    assert "GUID" in said


def change_after(kernel, count, change):
    kernel.on_send = lambda request: len(kernel.requests) == count and change() and None


@pytest.mark.parametrize("count", [12, 20, 28, 38, 44, 60, 69, 84])
@pytest.mark.parametrize("fault", ["cable pulled", "switch mute"])
def test_another_way_is_found_when_one_fails_during_discovery(fault, count):
    network = tree(leaves=4, hosts=3)
    start = network["host11"][1]
    # It goes by its GUID if it falls mute before it has told its name.
    network["spine1"].name = f"0x{network['spine1'].guid:016x}"
    network["spine1"].description = network["spine1"].name.encode()
    kernel, before = Kernel(start), network.cables(start)
    change_after(kernel, count, {"cable pulled": lambda: unplug(network["spine1"][1]),
                                 "switch mute": lambda: setattr(network["spine1"], "mute", True)
                                 }[fault])
    links = kernel.json("links", status=(0, 3))
    assert network.cables(start) <= cables_in(links) <= before


@pytest.mark.parametrize("seed", [*range(20), 91])
def test_a_cable_moved_during_discovery_invents_nothing(seed):
    chance, network = random.Random(seed), tree(leaves=4, hosts=3)
    start = network["host11"][1]
    kernel, before = Kernel(start), network.cables(start)
    spine = network[f"spine{chance.randint(1, 2)}"]
    a, b = (spine[number] for number in chance.sample(range(2, 5), 2))
    far = a.peer, b.peer

    def move():
        unplug(a)
        unplug(b)
        kernel.at(kernel.now_us / 1e6 + chance.choice([0.4, 1.2, 1.6]),
                  lambda: (cable(a, far[1]), cable(b, far[0])))

    change_after(kernel, chance.randrange(10, 110), move)
    links = kernel.json("links", status=(0, 3))
    assert "same GUID" not in links["stderr"]
    assert cables_in(links) <= before | network.cables(start)
    assert before & network.cables(start) <= cables_in(links) or links["status"] == 3


def test_an_answer_that_came_by_another_port_is_checked():
    network = tree(spines=1)
    cable(network["spine1"][3], network.switch("leaf3", 6)[5])
    kernel, swapped = Kernel(network["host11"][1]), []

    def swap_once(request):
        if request.path == (1, 3, 2) and request.attribute == PORT_INFO and not swapped:
            swapped.append(swap(network["spine1"][2], network["spine1"][3]))

    kernel.on_send = swap_once
    links = kernel.json("links")
    assert swapped and cables_in(links) == network.cables(network["host11"][1])
    assert len(kernel.sent((SMP, NODE_INFO))) < 40
