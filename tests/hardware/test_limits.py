"""How gently it sends. kernel.py checks in every test that only Get and GetTable leave."""
import functools
import random
from collections import Counter

import pytest
from hardware.agents import NODE_INFO, PMA, PORT_INFO, SMP
from hardware.kernel import Kernel, cables_in
from hardware.network import tree


def most_at_once(requests, key=lambda request: None, silent_after_us=10**9):
    steps = sorted((time, step, index) for index, request in enumerate(requests) for time, step in (
        (request.sent_us, 1), (min(request.ended_us, request.sent_us + silent_after_us), -1)))
    counts, most = Counter(), 0
    for _, step, index in steps:
        counts[key(requests[index])] += step
        most = max(most, counts[key(requests[index])])
    return most


def of_class(kernel, mgmt_class):
    return [request for request in kernel.requests if request.mgmt_class == mgmt_class]


@pytest.fixture
def network():
    return tree(leaves=6, hosts=8, spines=4)


@pytest.mark.parametrize("options, window", [([], 8), (["--outstanding", 1], 1),
                                             (["--outstanding", 3], 3)])
def test_the_smp_window_is_filled_and_never_passed(kernel, options, window):
    kernel.ibscope(*options, "links")
    assert most_at_once(kernel.requests) == window


def test_a_node_has_two_requests_at_most(kernel):
    kernel.ibscope("counters")
    known = [request for request in of_class(kernel, SMP) if request.attribute != NODE_INFO]
    assert most_at_once(known, lambda request: request.arrival.node) == 2
    assert most_at_once(of_class(kernel, PMA), lambda request: request.arrival.node) == 2
    assert 8 < most_at_once(of_class(kernel, PMA)) <= 64


def test_a_switch_forwards_two_probes_at_most(kernel):
    kernel.ibscope("links")
    probes = [request for request in kernel.sent((SMP, NODE_INFO)) if request.path]
    assert most_at_once(probes, lambda request: request.arrival.peer.node) == 2


def test_nothing_is_read_twice_and_a_cable_is_probed_from_one_end(kernel, network):
    kernel.ibscope("links")
    reads = Counter((request.arrival.node, request.attribute, request.modifier)
                    for request in kernel.requests if request.attribute != NODE_INFO)
    assert max(reads.values()) == 1
    cables, switches = len(network.cables(network["host11"][1])), 10
    assert len(kernel.sent((SMP, NODE_INFO))) <= 1 + cables + switches + 2


def test_a_directed_route_needs_no_discovery(kernel):
    kernel.ibscope("show", "nodeinfo", "0,1,9")
    assert {request.path for request in kernel.requests} == {(), (1,), (1, 9)}
    assert len(kernel.requests) < 10


def test_silent_requests_give_their_places_back(kernel, network):
    for name, node in network.nodes.items():
        node.mute = name[:5] in ("host2", "host3", "host4")
    links = kernel.json("links", status=3)
    assert cables_in(links) == network.cables(network["host11"][1])
    assert most_at_once(kernel.requests) > 8
    assert most_at_once(kernel.requests, silent_after_us=62_500) == 8
    assert kernel.now_us < 2e6  # one timeout of 1.5 s, and not one for every eight hosts


def test_the_window_narrows_on_loss_and_widens_again():
    network = tree(leaves=9, hosts=24, spines=4)
    kernel, lost = Kernel(network["host11"][1]), []

    def lose_some(request, reply):
        if len(kernel.requests) > 150 and len(lost) < 8 and request.attribute != NODE_INFO:
            lost.append(request)
            return None
        return reply

    for node in network.nodes.values():
        node.script = lose_some
    kernel.ibscope("links")
    later = [request for request in kernel.requests if request.sent_us > lost[-1].sent_us + 62_500
             and request not in lost]
    assert most_at_once(later[:12]) <= 4
    assert most_at_once(later) == 8


def test_every_cable_is_found_through_steady_loss(kernel, network):
    chance = random.Random(1)
    for node in network.nodes.values():
        node.script = lambda request, reply: None if chance.random() < 0.05 else reply
    assert cables_in(kernel.json("links")) == network.cables(network["host11"][1])
    assert any(request.tries > 1 for request in kernel.requests)


def test_a_switch_that_falls_silent_is_not_asked_about_every_port():
    network = tree(hosts=36)
    kernel, leaf = Kernel(network["host11"][1]), network["leaf2"]
    asked = functools.partial(kernel.sent, (SMP, PORT_INFO), leaf)
    kernel.on_send = lambda request: setattr(leaf, "mute", len(asked()) > 2)
    assert "leaf2 has stopped answering" in kernel.ibscope("links", status=3).stderr
    assert len(asked()) < 12


def test_watching_keeps_under_its_cap_and_a_quarter_of_it_in_smps(kernel):
    kernel.ibscope("--mads-per-second", 200, "events", 11)
    watched = [request for request in kernel.requests if 1e6 <= request.sent_us < 11e6]
    assert 1500 < len(watched) <= 2020
    assert sum(request.mgmt_class == SMP for request in watched) <= 505
