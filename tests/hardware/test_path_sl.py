"""Counters and registers go on the SL that the SA gives for their path."""
import pytest
from hardware.agents import PMA, SA, SMP, get, put, sa_table, with_status
from hardware.kernel import Kernel
from hardware.network import cable, tree, unplug

DATA, PATH_RECORD, GET, GET_TABLE = 56 * 8, 0x35, 0x01, 0x12


class Routing:
    """An SA at leaf1, and agents that hear only what comes on their path's SL."""

    def __init__(self, network, is_strict=True):
        self.network, self.shift, self.change = network, 0, lambda reply: reply
        for node in network.nodes.values():
            node.script = self.script(node.script, is_strict)

    def sl(self, lid):
        return 1 + (lid + self.shift) % 7

    def script(self, before, is_strict):
        def answer(request, reply):
            if request.mgmt_class == SA:
                return self.change(self.paths(request, reply))
            if is_strict and request.mgmt_class != SMP and request.sl != self.sl(request.lid):
                return None
            return before(request, reply)
        return answer

    def paths(self, request, reply):
        def record(lid):
            return put(bytes(64), (320, 16, lid), (336, 16, request.local.port.lid),
                       (428, 4, self.sl(lid)))

        if request.method == GET:
            return (with_status(reply, 0)[:56]
                    + record(get(request.mad, DATA + 320, 16)).ljust(200, b"\0"))
        return sa_table(reply, [record(port.lid) for port in self.network.ports() if port.lid])


def queries(kernel):
    return kernel.sent((SA, PATH_RECORD))


def counter_requests(kernel, since_s=0):
    return [request for request in kernel.requests
            if request.mgmt_class == PMA and request.sent_us >= since_s * 1e6]


def keeps_to_paths(kernel, routing, since_s=0):
    return {request.sl - routing.sl(request.lid)
            for request in counter_requests(kernel, since_s)} == {0}


def watch(kernel, seconds, interval=1):
    return kernel.json("--interval", interval, "events", seconds)


@pytest.mark.parametrize("size", [(2, 2), (6, 9)])
@pytest.mark.parametrize("command", [["counters"], ["top"], ["events", 20]], ids=str)
def test_the_whole_fabric_takes_one_table(size, command):
    network = tree(*size)
    kernel, routing = Kernel(network["host11"][1]), Routing(network)
    kernel.ibscope(*command)
    query, = queries(kernel)
    assert (query.method, get(query.mad, 384, 64)) == (GET_TABLE, 1 << 5 | 7 << 11)
    assert [get(query.mad, DATA + bit, width) for bit, width in ((336, 16), (392, 8), (400, 16))
            ] == [network["host11"][1].lid, 0x81, 0xffff]
    assert len({request.lid for request in counter_requests(kernel)}) == len(network.nodes)
    assert keeps_to_paths(kernel, routing)


def test_one_port_takes_one_path_and_a_wrong_sa_key_is_not_in_its_way(kernel, network, tmp_path):
    routing, lid = Routing(network), network["leaf2"][0].lid
    (tmp_path / "conf").write_text("sa_key=0x77\n")
    kernel.ibscope("-z", tmp_path / "conf", "counters", "leaf2", 1)
    query, = queries(kernel)
    assert (query.method, get(query.mad, DATA + 320, 16), get(query.mad, 288, 64)) == (GET, lid, 0)
    assert {request.sl for request in counter_requests(kernel)} == {routing.sl(lid)}


def test_the_topology_takes_no_path(kernel):
    kernel.ibscope("links")
    assert not queries(kernel)


@pytest.mark.parametrize("change, delay_s", [
    (lambda reply: None, 0.3), (lambda reply: with_status(reply, 0x100), 0.01),
    (lambda reply: reply[:70], 0.01), (lambda reply: put(reply, (352, 16, 0))[:56], 0.01)])
@pytest.mark.parametrize("target", [[], ["leaf2", 1]], ids=str)
def test_without_paths_counters_are_soon_read_on_sl_0(kernel, network, change, delay_s, target):
    Routing(network, is_strict=False).change = change
    kernel.ibscope("counters", *target)
    assert len(queries(kernel)) == 1
    assert {request.sl for request in counter_requests(kernel)} == {0}
    assert kernel.now_us < (delay_s + 0.02) * 1e6


def test_a_table_that_comes_late_is_still_used(kernel, network):
    def delay(request):
        network["leaf1"].delay_us = 900_000 if request.mgmt_class == SA else 100

    Routing(network)
    kernel.on_send = delay
    kernel.ibscope("counters")
    assert [query.tries for query in queries(kernel)] == [1]


def test_a_silent_sa_is_asked_ever_less_and_heard_when_it_is_back(kernel, network):
    routing = Routing(network, is_strict=False)
    routing.change = lambda reply: None if kernel.now_us < 100e6 else reply
    watch(kernel, 200, 5)
    assert len(queries(kernel)) <= 5
    assert keeps_to_paths(kernel, routing, 180)


def test_an_agent_that_falls_silent_has_its_path_asked_for_again(kernel, network):
    routing = Routing(network)
    kernel.at(20, setattr, routing, "shift", 1)
    watch(kernel, 45)
    late = counter_requests(kernel, 35)
    assert len({request.lid for request in late}) == len(network.nodes)
    assert keeps_to_paths(kernel, routing, 35)
    assert len(queries(kernel)) <= 8


@pytest.mark.parametrize("link_falls, by_s", [(True, 100), (False, 640)])
def test_new_routes_are_learnt_though_every_agent_answers(kernel, network, link_falls, by_s):
    routing = Routing(network, is_strict=False)
    kernel.at(20, setattr, routing, "shift", 1)
    if link_falls:
        kernel.at(20, unplug, network["leaf2"][3])
    watch(kernel, by_s + 30, 10)
    assert keeps_to_paths(kernel, routing, by_s)
    assert len(queries(kernel)) <= 3


def test_a_host_that_comes_later_takes_one_path(kernel, network):
    routing = Routing(network)

    def plug_in():
        cable(network.host("late")[1], network["leaf2"][5])

    kernel.at(2, plug_in)
    watch(kernel, 40)
    lid = network["late"][1].lid
    assert [query.method for query in queries(kernel)] == [GET_TABLE, GET]
    assert {request.sl for request in counter_requests(kernel) if request.lid == lid} == {
        routing.sl(lid)}
