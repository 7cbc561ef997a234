"""Replies that are late, wrong or missing, and a local port that fails."""
import itertools

import pytest
from hardware.agents import (BUSY, DATA, LFT, MC_MEMBER_RECORD, NODE_DESCRIPTION, NODE_INFO, PMA,
                             PORT_COUNTERS, PORT_INFO, REDIRECT, SA, SMP, put, sa_table,
                             with_status)
from hardware.kernel import cables_in


def assert_whole(kernel, network, *options):
    links = kernel.json(*options, "links")
    assert cables_in(links) == network.cables(network["host11"][1])
    assert {(link["width"], link["speed"], link["state"]) for link in links["links"]} == {
        ("4X", "HDR", "Active")}


def spoil(attribute, change):
    return lambda request, reply: change(reply) if request.attribute == attribute else reply


def test_replies_match_although_the_upper_tid_bits_are_rewritten(kernel, network):
    assert_whole(kernel, network)
    assert all(request.mad[8:10] == b"\x5e\xed" for request in kernel.requests)


def test_a_timeout_that_is_only_a_header_still_names_the_place(kernel, network):
    network["host22"].mute = True
    links = kernel.json("links", status=3)
    assert "no reply from the node behind leaf2 port 2" in links["stderr"]
    assert cables_in(links) == network.cables(network["host11"][1])


def test_a_send_that_is_never_reported_on_ends_too(kernel, network):
    kernel.on_send = lambda request: request.path == (1, 2)
    assert "behind leaf1 port 2" in kernel.ibscope("links", status=3).stderr


def test_a_reply_after_the_timeout_is_not_taken_for_another(kernel, network):
    def dawdle(request, reply):
        kernel.inject(request.local, reply, after_us=1_600_000)

    network["host12"].script = dawdle
    for node in "leaf2", "host21":
        network[node].delay_us = 200_000
    links = kernel.json("links", status=3)
    assert kernel.now_us > 1_700_000
    assert cables_in(links) == network.cables(network["host11"][1]) - {
        frozenset({("host12", 1), ("leaf1", 2)})}


def test_a_slow_reply_within_the_timeout_counts(kernel, network):
    network["leaf2"].delay_us = 150_000
    assert_whole(kernel, network)


@pytest.mark.parametrize("stray, after_us", [
    (lambda reply: reply[:64] + b"\xee" * 192, 1000),
    (lambda reply: put(reply[:64] + b"\xee" * 192, (96, 32, 0xdead0000)), 0),
    (lambda reply: put(reply[:64] + b"\xee" * 192, (8, 8, 0x07)), 0),
    (lambda reply: put(reply[:64] + b"\xee" * 192, (24, 8, 0x05)), 0),
    (lambda reply: put(reply[:64] + b"\xee" * 192, (24, 8, 0x86)), 0),
    (lambda reply: reply[:20], 0),
    (lambda reply: b"", 0),
], ids=["duplicate", "unknown TID", "other class", "trap", "other method", "cut header", "empty"])
def test_stray_mads_are_ignored(kernel, network, stray, after_us):
    def add_stray(request, reply):
        kernel.inject(request.local, stray(reply), after_us)
        return reply

    for node in network.nodes.values():
        node.script = add_stray
    assert_whole(kernel, network)


@pytest.mark.parametrize("change", [
    lambda reply: reply[:24], lambda reply: reply[:64], lambda reply: reply[:100],
    lambda reply: put(reply, (128, 16, NODE_INFO)), lambda reply: put(reply, (160, 32, 5)),
], ids=["header only", "no payload", "half a payload", "other attribute", "other modifier"])
@pytest.mark.parametrize("attribute, command", [(NODE_DESCRIPTION, ["nodes"]),
                                                (LFT, ["show", "lft", "leaf2"])])
def test_a_garbled_reply_is_reported(kernel, network, change, attribute, command):
    network["leaf2"].script = spoil(attribute, change)
    assert "garbled" in kernel.ibscope(*command, status=3).stderr


def test_the_extended_speeds_bit_need_not_be_echoed(kernel, network):
    network["leaf2"].script = spoil(PORT_INFO, lambda reply: put(reply, (160, 1, 0)))
    assert_whole(kernel, network)


def test_counters_of_another_port_are_not_shown(kernel, network):
    network["leaf2"][1].counters["SymbolErrorCounter"] = 9
    network["leaf2"].script = lambda request, reply: (
        put(reply, (DATA + 8, 8, 7)) if request.mgmt_class == PMA and request.mad[65] else reply)
    port, = kernel.json("counters", "leaf2", 1, status=3)["ports"]
    assert not port["counters"].get("SymbolErrorCounter")


def test_a_busy_node_is_asked_again_after_a_pause(kernel, network):
    answers = itertools.count()
    network["host22"].script = lambda request, reply: (
        with_status(reply, BUSY) if next(answers) < 3 else reply)
    assert_whole(kernel, network)
    times = [request.sent_us for request in kernel.sent((SMP, NODE_INFO), network["host22"])]
    pauses = [later - earlier for earlier, later in zip(times, times[1:])]
    assert len(pauses) == 3 and 1000 < pauses[0] < pauses[1] < pauses[2]


@pytest.mark.parametrize("attribute, words", [(NODE_DESCRIPTION, "stayed busy"),
                                              (NODE_INFO, "no reply from the node behind leaf2")])
def test_a_node_that_stays_busy_is_given_up(kernel, network, attribute, words):
    network["host22"].script = spoil(attribute, lambda reply: with_status(reply, BUSY))
    assert words in kernel.ibscope("nodes", status=3).stderr
    assert len(kernel.sent((SMP, attribute), network["host22"])) <= 5


def redirect(reply, lid, qp):
    return put(with_status(reply[:64] + bytes(192), REDIRECT), (DATA + 200, 4, 3),
               (DATA + 224, 16, lid), (DATA + 240, 16, 0x8001), (DATA + 264, 24, qp),
               (DATA + 288, 32, 0x1234))


def test_a_redirect_is_followed_and_remembered(kernel, network):
    leaf = network["leaf2"]
    leaf[1].counters["SymbolErrorCounter"] = 9
    leaf.script = lambda request, reply: (
        redirect(reply, leaf[0].lid, 77) if request.qp == 1 else reply)
    kernel.ports[0].pkeys = (0xffff, 0x8001, 0, 0)
    assert kernel.json("counters", "leaf2")["ports"][0]["counters"]["SymbolErrorCounter"] == 9
    first, *rest = (request for request in kernel.requests if request.mgmt_class == PMA)
    assert {(r.qp, r.qkey, r.sl, r.pkey) for r in rest} == {(77, 0x1234, 3, 0x8001)}


@pytest.mark.parametrize("lid, qp", [(None, 77), (0, 77), (0xc001, 77), (None, 0)],
                         ids=["loop", "by GID", "multicast LID", "QP 0"])
def test_a_redirect_that_leads_nowhere_is_reported(kernel, network, lid, qp):
    host = network["host22"]
    host.script = lambda request, reply: (
        redirect(reply, host[1].lid if lid is None else lid, qp) if request.qp else reply)
    assert "host22" in kernel.ibscope("counters", status=3).stderr
    assert len(kernel.sent((PMA, PORT_COUNTERS), host)) == (4 if lid is None and qp else 1)


@pytest.mark.parametrize("pattern", [[True, False, False, False], [True] * 20 + [False] * 5])
def test_signals_lose_nothing(kernel, network, pattern):
    kernel.interrupts = itertools.cycle(pattern).__next__
    assert_whole(kernel, network)


@pytest.mark.parametrize("after", [0, 1, 20, 70])
def test_an_adapter_removed_during_a_scan_is_named(kernel, after):
    kernel.removed = not after
    kernel.on_send = lambda request: setattr(kernel, "removed", len(kernel.requests) >= after)
    done = kernel.ibscope("counters", status=2)
    assert "mlx5_0/1 stopped working" in done.stderr and not done.stdout


def test_an_adapter_removed_between_sweeps_ends_the_watch(kernel):
    kernel.at(2.7, setattr, kernel, "removed", True)
    assert "mlx5_0/1 stopped working" in kernel.ibscope("events", 600, status=2).stderr
    assert kernel.now_us < 10e6


def test_the_m_key_opens_a_protected_fabric(kernel, network):
    for node in network.nodes.values():
        node.m_key = 0x1234
    assert_whole(kernel, network, "-y", "0x1234")
    assert not any(request.mad[24:32].strip(b"\0") for request in kernel.requests
                   if request.mgmt_class != SMP)


@pytest.mark.parametrize("command", [["links"], ["show", "nodeinfo", "0"]])
def test_a_wrong_m_key_is_suggested_and_not_tried_again(kernel, network, command):
    network["host11"].m_key = 0x1234
    assert "M_Key" in kernel.ibscope("-y", "0x99", *command, status=3).stderr
    assert len(kernel.requests) == 1


def test_a_node_with_another_m_key_is_troubled_less_and_less(kernel, network):
    network["host22"].m_key = 0x1234
    done = kernel.ibscope("--interval", 2, "events", 400, status=3)
    assert "behind leaf2 port 2" in done.stderr
    times = [request.sent_us / 1e6 for request in kernel.sent((SMP, NODE_INFO), network["host22"])]
    assert sum(time > 200 for time in times) <= 2


def test_an_sa_table_larger_than_the_buffer_arrives_whole(kernel, network):
    records = [put(bytes(56), (0, 128, 0xff12401b << 96 | number), (288, 16, 0xc000 + number))
               for number in range(300)]
    network["leaf1"].script = lambda request, reply: (
        sa_table(reply, records)
        if (request.mgmt_class, request.attribute) == (SA, MC_MEMBER_RECORD) else reply)
    answer = kernel.ibscope("--json", "multicast", status=(0, 1)).stdout
    assert all(f'"ff12:401b::{number:x}"' in answer for number in range(1, 300))
    assert len(kernel.sent((SA, MC_MEMBER_RECORD))) == 1
