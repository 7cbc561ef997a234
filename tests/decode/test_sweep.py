"""A sweep of the real OpenSM, as a capture and as its log, held against tshark and the topology."""
import collections
import re
from types import SimpleNamespace

import pytest
from support.program import ibscope, ibscope_json, run
from support.simulator import Simulator
from support.tap import tap_sweep
from support.topology import Topology

P_KEY_TABLE = 0x16
ROUTES = {(): "sm", (1,): "leaf1", (1, 2): "host2", (1, 7): "leaf2", (1, 8): "leaf2",
          (1, 7, 1): "mute", (1, 8, 1): "mute", (1, 7, 7): "leaf1", (1, 7, 8): "leaf1",
          (1, 8, 7): "leaf1", (1, 8, 8): "leaf1", (1, 1): "sm"}
FIELDS = ["frame.number", "frame.time_relative", "infiniband.mad.method",
          "infiniband.mad.transactionid", "infiniband.smpdirected.hopcount",
          "infiniband.smpdirected.initialpath"]


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    topology = Topology().host("sm").host("host2").host("mute")
    topology.switch("leaf1", description="MF0;leaf1:MQM8700/U1").switch("leaf2")
    topology.cable("sm", 1, "leaf1", 1).cable("host2", 1, "leaf1", 2).cable("mute", 1, "leaf2", 1)
    topology.cable("leaf1", 7, "leaf2", 7).cable("leaf1", 8, "leaf2", 8)
    with Simulator(topology, sm=False) as sim:
        sim.console(f'Error "mute" 100 {P_KEY_TABLE}')
        (folder / "log").write_text(tap_sweep(sim, folder / "pcap", "-Q", "-D", "0x27"))
    shown = run("tshark", "-r", folder / "pcap", "-T", "fields",
                *(word for field in FIELDS for word in ("-e", field))).stdout
    return SimpleNamespace(pcap=folder / "pcap", log=folder / "log",
                           packets=[line.split("\t") for line in shown.splitlines()])


def listed(path, *options):
    return ibscope_json("decode", "--list", *options, path)["list"]


def lost_requests(sweep):
    answered = {tid[-8:] for _, _, method, tid, *_ in sweep.packets if method == "0x81"}
    return [int(number) for number, _, method, tid, *_ in sweep.packets
            if method in ("0x01", "0x02") and tid[-8:] not in answered]


FILTERS = {
    "method=Set and attribute=PortInfo": "mad.method == 2 && infiniband.mad.attributeid == 0x15",
    "Lid=2": "portinfo.lid == 2",
    "LinkState>=Armed and not method=Set": "portinfo.portstate >= 3 && infiniband.mad.method != 2",
    "NodeType=Switch or NodeDesc~host": 'nodeinfo.nodetype == 2 || '
                                        'infiniband.nodedescription.nodestring contains "host"',
    "HopCount>2 and attribute!=0x17": "smpdirected.hopcount > 2 && infiniband.mad.attributeid != 0x17",
    "PortInfo.NeighborMTU=2048 and AttributeModifier=7":
        "portinfo.neighbormtu == 4 && infiniband.mad.attributemodifier == 7",
}


@pytest.mark.parametrize("ours", FILTERS)
def test_filters_agree_with_tshark(sweep, ours):
    theirs = run("tshark", "-r", sweep.pcap, "-Y", "infiniband." + FILTERS[ours], "-T", "fields",
                 "-e", "frame.number").stdout.split()
    assert 0 < len(theirs) < len(sweep.packets)
    assert [str(row["number"]) for row in listed(sweep.pcap, "--where", ours)] == theirs
    whole = ibscope("decode", "--where", ours, sweep.pcap).stdout
    assert re.findall(r"^  Number +(\d+),", whole, re.M) == theirs


def test_routes_are_named_by_the_replies(sweep):
    names = [ROUTES[tuple(bytes.fromhex(path)[1:int(hops, 0) + 1])] for *_, hops, path in sweep.packets]
    assert [row["node"] for row in listed(sweep.pcap)] == names
    assert "permissive" not in ibscope("decode", "--list", sweep.pcap).stdout
    assert collections.Counter(names) == {
        row["node"]: row["mads"] for row in ibscope_json("decode", "--summary", sweep.pcap)["nodes"]}


def test_unanswered_requests(sweep):
    rows = listed(sweep.pcap, "--where", "outcome=unanswered")
    assert [row["number"] for row in rows] == lost_requests(sweep) != []
    assert {(row["node"], row["attribute"]) for row in rows} == {("mute", "PKeyTable")}


def test_the_log_counts_each_timeout_once_and_keeps_its_times(sweep):
    text = sweep.log.read_text()
    summary = ibscope_json("decode", "--summary", sweep.log)
    assert summary["unanswered"] == len(lost_requests(sweep)) == text.count("ERR 3113")
    assert summary["retried"] == 0
    stamps = [int(hours) * 3600 + int(minutes) * 60 + int(seconds) + int(fraction) / 1e6
              for hours, minutes, seconds, fraction
              in re.findall(r"(\d\d):(\d\d):(\d\d) (\d{6}) \[\w+\] 0x20 -> SMP dump:", text)]
    assert [row["time"] % 86400 for row in listed(sweep.log)] == pytest.approx(
        [(stamp - stamps[0]) % 86400 for stamp in stamps], abs=1e-7)


def test_the_slowest(sweep):
    sent, took = {}, []
    for _, time, method, tid, *_ in sweep.packets:
        if method == "0x81":
            took.append(round((float(time) - sent[tid[-8:]]) * 1e6))
        sent[tid[-8:]] = float(time)
    slowest = pytest.approx(sorted(took, reverse=True)[:5], abs=1)
    assert [row["round_trip_us"] for row in listed(sweep.pcap, "--sort", "took", "--limit", 5)] == slowest
    assert [row["round_trip_us"]
            for row in ibscope_json("decode", "--summary", sweep.pcap)["slowest"]] == slowest


def test_the_sm_arms_a_port_and_then_activates_it(sweep):
    rows = listed(sweep.pcap, "--where", "node=host2 and changes=LinkState")
    assert [row["changes"] for row in rows] == [
        [{"name": "LinkState", "from": "Initialize", "to": "Armed"}],
        [{"name": "LinkState", "from": "Armed", "to": "Active"}]]
