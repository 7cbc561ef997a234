"""Each refused try is a violation on the device, so what stays silent is left alone."""
import errno
from collections import Counter

import pytest
from hardware.agents import (MC_MEMBER_RECORD, NODE_INFO, PMA, PORT_COUNTERS, PORT_INFO, SA, SMP,
                             get, put, sa_table)
from hardware.kernel import SM_DISABLED, Kernel, LocalPort, cables_in
from hardware.network import cable, tree, unplug
from hardware.test_limits import most_at_once

START_S = 1_000_000_000  # of umad_shim.c's clock


def tries(kernel, node, mgmt_class, begin_s, end_s):
    return sum(request.tries for request in kernel.requests
               if request.mgmt_class == mgmt_class and request.arrival
               and request.arrival.node is node and begin_s <= request.sent_us / 1e6 < end_s)


def events(kernel, seconds, *options, status=0):
    return kernel.json(*options, "events", seconds, status=status)["events"][::-1]


def drop(node, *attribute):
    node.script = lambda request, reply: (
        None if (request.mgmt_class, request.attribute)[:len(attribute)] == attribute else reply)


@pytest.mark.parametrize("name", ["host22", "leaf2"])
@pytest.mark.parametrize("dropped, from_s", [((PMA,), 0), ((PMA,), 3), ((PMA, PORT_COUNTERS), 0)])
def test_a_silent_agent_gets_two_tries_a_minute_and_one_event(kernel, network, name, dropped,
                                                              from_s):
    node = network[name]
    kernel.at(from_s, drop, node, *dropped)
    told = events(kernel, 240, "--interval", 2)
    silent = [request for request in kernel.requests if request.sent_us > 120e6
              and request.ended_us and request.ended_us - request.sent_us >= 500_000]
    assert 1 <= sum(request.tries for request in silent) <= 4
    assert [(event["kind"], event["ends"][0]["name"]) for event in told] == [("agent-silent", name)]


@pytest.mark.parametrize("name, is_dropped, message", [
    ("leaf2", lambda request: request.mgmt_class == PMA and request.mad[65] == 2,
     "leaf2 port 2 does not answer PortCounters"),
    ("host22", lambda request: (request.mgmt_class, request.attribute) == (SMP, NODE_INFO),
     "host22 does not answer NodeInfo")])
def test_one_ignored_port_or_probe_is_left_alone_too(kernel, network, name, is_dropped, message):
    kernel.at(3, setattr, network[name], "script",
              lambda request, reply: None if is_dropped(request) else reply)
    event, = events(kernel, 180, "--interval", 2)
    assert event["message"].startswith(message)
    assert 1 <= sum(request.tries for request in kernel.requests if request.sent_us > 120e6
                    and request.arrival.node is network[name] and is_dropped(request)) <= 2
    assert tries(kernel, network[name], PMA, 120, 180) >= 30


def test_a_limited_member_goes_back_to_a_full_member_that_was_silent_for_a_while(kernel, network):
    kernel.ports[0].pkeys = (0x7fff, 0, 0, 0)
    kernel.at(5, drop, network["leaf2"], PMA)
    kernel.at(8, drop, network["leaf2"], None)
    assert not events(kernel, 30)
    assert tries(kernel, network["leaf2"], PMA, 20, 30) >= 40


def test_an_agent_that_answers_again_is_read_again(kernel, network):
    drop(network["host22"], PMA)
    kernel.at(20, drop, network["host22"], None)
    assert [event["kind"] for event in events(kernel, 60)] == ["agent-silent", "agent-back"]
    assert tries(kernel, network["host22"], PMA, 50, 60) >= 10


def test_a_limited_member_explains_and_stops_after_one_round(network):
    for name in ("host12", "host21", "host22"):
        drop(network[name], PMA)
    limited = LocalPort("mlx5_0", network["host11"][1], pkeys=(0x7fff, 0, 0, 0))
    assert "limited member" in Kernel(limited).ibscope("counters", status=3).stderr
    kernel = Kernel(limited)
    assert [event["kind"] for event in events(kernel, 90)] == ["limited-member"]
    assert tries(kernel, network["host22"], PMA, 0, 90) == 3
    assert tries(kernel, network["leaf2"], PMA, 80, 90) > 40


def test_the_p_key_is_followed_to_another_index(kernel):
    kernel.at(3, setattr, kernel.ports[0], "pkeys", (0x8001, 0xffff, 0, 0))
    events(kernel, 8)
    assert {request.pkey for request in kernel.requests
            if request.mgmt_class == PMA and request.sent_us > 3.6e6} == {0xffff}


@pytest.mark.parametrize("options, first_tries", [(["-y", 7], 3), ([], 4)])
def test_a_node_behind_another_m_key_is_asked_again_only_when_its_link_changes(
        kernel, network, options, first_tries):
    host = network["host22"]
    host.m_key = 0x1234
    kernel.at(100, unplug, host[1])
    kernel.at(106, cable, host[1], network["leaf2"][2])
    events(kernel, 150, *options, status=3)
    assert tries(kernel, host, SMP, 0, 100) == first_tries
    assert 1 <= tries(kernel, host, SMP, 100, 150) <= first_tries


def write_keys(folder, network, but=None):
    """In the form of OpenSM's files, which tests/fabric/test_keys.py has it write."""
    ports = [port for port in network.ports() if port.peer and port.node.name != but]
    (folder / "neighbors").write_text("".join(
        f"{port.guid:#018x}:{port.number} {port.peer.guid:#018x}:{port.peer.number}\n\n"
        for port in ports))
    (folder / "new").write_text("".join(f"{port.guid:#018x} {port.node.m_key:#018x}\n\n"
                                        for port in ports))
    (folder / "new").rename(folder / "guid2mkey")


def test_each_port_gets_its_own_key_and_new_files_bring_a_new_try(kernel, network, tmp_path):
    for number, node in enumerate(network.nodes.values()):
        node.m_key = 0xa0 + number
    write_keys(tmp_path, network, but="host22")
    kernel.at(30, write_keys, tmp_path, network)
    told = events(kernel, 35, "--keys", tmp_path)
    assert [event["message"] for event in told] == ["host22 appeared behind leaf2 port 2"]
    wrong = [request for request in kernel.requests if request.mgmt_class == SMP
             and get(request.mad, 192, 64) != request.arrival.node.m_key]
    assert [request.arrival.node.name for request in wrong] == ["host22"]


def test_a_folder_without_keys_is_named(kernel, tmp_path):
    assert "guid2mkey: No such file" in kernel.ibscope("--keys", tmp_path, "links", status=2).stderr


def test_a_quiet_fabric_costs_little():
    network = tree(leaves=6, hosts=6, spines=4)
    kernel = Kernel(network["host11"][1])
    events(kernel, 54)
    sent = Counter(request.mgmt_class for request in kernel.requests if request.sent_us >= 6e6)
    port_rounds = 48 * sum(bool(port.peer) for port in network.ports())
    assert port_rounds <= sent.total() <= 1.5 * port_rounds
    assert sent[SMP] <= 0.15 * port_rounds


@pytest.mark.parametrize("at_s", [7.1, 8.1, 9.1])
@pytest.mark.parametrize("has_sm", [True, False])
def test_a_fault_is_seen_within_four_rounds(at_s, has_sm):
    network = tree(leaves=6, hosts=6, spines=4)
    network.has_sm = has_sm
    kernel = Kernel(network["host11"][1])
    kernel.at(at_s, unplug, network["leaf3"][9])
    kernel.at(at_s, unplug, network["host52"][1])
    network["leaf4"][3].counters["SymbolErrorCounter"] = lambda time_s: 5 * (time_s > at_s)
    told = [event["kind"] for event in events(kernel, 14) if event["time"] - START_S <= at_s + 4]
    assert Counter(told) == Counter({"link-down": 2, "node-lost": 1, "errors-rising": int(has_sm)})


@pytest.mark.parametrize("window", [1, 8])
def test_silent_smps_are_bounded_by_four_windows(window):
    network = tree(leaves=4, hosts=24)
    for name, node in network.nodes.items():
        node.mute = name[:5] in ("host2", "host3", "host4")
    kernel = Kernel(network["host11"][1])
    links = kernel.json("--outstanding", window, "links", status=3)
    assert cables_in(links) == network.cables(network["host11"][1])
    assert most_at_once(kernel.requests) <= 4 * window


def test_a_mute_switch_with_64_cables_costs_two_seconds():
    network = tree(leaves=64, hosts=1)
    network["spine2"].mute = True
    kernel = Kernel(network["host11"][1])
    kernel.ibscope("links", status=3)
    assert kernel.now_us < 2e6


def test_65535_is_no_lid(kernel, network):
    host = network["host22"][1]
    kernel.at(3, setattr, host, "lid", host.lid)
    host.lid = 0xffff
    assert not events(kernel, 20)

    for node in network.nodes.values():
        node.script = lambda request, reply: (
            put(reply, (512 + 128, 16, 0xffff)) if request.attribute == PORT_INFO else reply)
    network.has_sm = False
    findings = Kernel(network["host11"][1]).json("problems", status=1)["findings"]
    assert [finding["kind"] for finding in findings
            if finding["severity"] != "note"] == ["no-master-sm"]


def test_an_sm_lid_of_65535_is_no_sm_out_of_sight(kernel, network):
    for node in network.nodes.values():
        node.script = lambda request, reply: (
            put(reply, (512 + 128, 32, 0xffffffff)) if request.attribute == PORT_INFO else reply)
    network.has_sm, network["host22"].mute = False, True
    findings = kernel.json("problems", status=(1, 3))["findings"]
    assert "no-master-sm" in [finding["kind"] for finding in findings]


def test_omni_path_is_passed_over(network):
    opa = LocalPort("hfi1_0", tree()["host11"][1])
    kernel = Kernel(opa, LocalPort("mlx5_0", network["host11"][1]))
    kernel.ibscope("nodes")
    assert {request.local.device for request in kernel.requests} == {"mlx5_0"}
    assert "hfi1_0/1 (Omni-Path)" in Kernel(opa).ibscope("nodes", status=2).stderr


def test_a_multi_plane_adapter_without_its_smi_device_is_told_how_to_get_one(network):
    half = LocalPort("mlx5_0", network["host11"][1], classes=(PMA, SA), capabilities=SM_DISABLED)
    said = Kernel(half).ibscope("nodes", status=2).stderr
    assert "rdma dev add smi0 type SMI parent mlx5_0" in said and "virtual" not in said


def test_a_local_refusal_suggests_the_m_key(kernel):
    kernel._send = lambda *_: (-errno.EIO, errno.EINVAL)
    assert "-y" in kernel.ibscope("nodes", status=2).stderr


def test_a_silent_sa_makes_multicast_partial_and_a_long_table_is_counted(kernel, network):
    drop(network["leaf1"], SA)
    assert "the SA does not answer" in kernel.ibscope("multicast", status=3).stderr
    network["leaf1"].script = lambda request, reply: (
        sa_table(reply, [b"\xff" * 56] * 1800)
        if (request.mgmt_class, request.attribute) == (SA, MC_MEMBER_RECORD) else reply)
    assert ": 1800 records" in Kernel(network["host11"][1]).ibscope("--trace", "multicast").stderr


def test_our_own_port_in_initialize_is_not_taken_for_a_fabric_without_an_sm(kernel, network):
    network["host11"].script = lambda request, reply: (
        put(reply, (512 + 260, 4, 2)) if request.attribute == PORT_INFO else reply)
    said = kernel.ibscope("counters", status=3).stderr
    assert "Our own port is not Active" in said and "no subnet manager has set" not in said


def test_counters_mention_that_no_sm_runs(kernel):
    assert "No subnet manager is running" in kernel.ibscope("counters").stderr
