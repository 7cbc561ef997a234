"""A sweep of the real OpenSM, as a capture and as its log, held against tshark and the topology."""
import collections
import gzip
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
        (folder / "topology").write_text(sim.run("ibnetdiscover").stdout)
        (folder / "routes").write_text(sim.run("ibroute", "-D", "0,1").stdout)
        sl_to_vl = sim.run("smpquery", "-D", "sl2vl", "0,1", 7).stdout
    shown = run("tshark", "-r", folder / "pcap", "-T", "fields",
                *(word for field in FIELDS for word in ("-e", field))).stdout
    return SimpleNamespace(pcap=folder / "pcap", log=folder / "log",
                           topology=folder / "topology", routes=folder / "routes",
                           sl_to_vl=sl_to_vl,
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
    "HopCount>2 and attribute!=0x17":
        "smpdirected.hopcount > 2 && infiniband.mad.attributeid != 0x17",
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
    names = [ROUTES[tuple(bytes.fromhex(path)[1:int(hops, 0) + 1])]
             for *_, hops, path in sweep.packets]
    assert [row["node"] for row in listed(sweep.pcap)] == names
    assert "permissive" not in ibscope("decode", "--list", sweep.pcap).stdout
    assert collections.Counter(names) == {
        row["node"]: row["mads"]
        for row in ibscope_json("decode", "--summary", sweep.pcap)["nodes"]}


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
    assert [row["round_trip_us"]
            for row in listed(sweep.pcap, "--sort", "took", "--limit", 5)] == slowest
    assert [row["round_trip_us"]
            for row in ibscope_json("decode", "--summary", sweep.pcap)["slowest"]] == slowest


def test_the_sm_arms_a_port_and_then_activates_it(sweep):
    rows = listed(sweep.pcap, "--where", "node=host2 and changes=LinkState")
    assert [row["changes"] for row in rows] == [
        [{"name": "LinkState", "from": "Initialize", "to": "Armed"}],
        [{"name": "LinkState", "from": "Armed", "to": "Active"}]]


def cables(file, status=0):
    links = ibscope_json("-f", file, "links", status=status)["links"]
    return {frozenset((end["guid"], end["name"], end["port"]) for end in (link["a"], link["b"]))
            for link in links}


@pytest.mark.parametrize("form", ["pcap", "log"])
def test_the_fabric_of_a_sweep_has_ibnetdiscover_s_cables(sweep, form):
    ends = re.findall(r'^\[\d+\]', sweep.topology.read_text(), re.M)
    assert cables(getattr(sweep, form)) == cables(sweep.topology)
    assert 2 * len(cables(sweep.topology)) == len(ends) == 10


def test_a_sweep_fills_the_tables(sweep):
    def routes(*files):
        return ibscope_json(*(word for file in files for word in ("-f", file)), "show", "lft",
                            "leaf1")["entries"]

    assert routes(sweep.pcap) == routes(sweep.topology, sweep.routes) != []
    shown = ibscope_json("-f", sweep.pcap, "show", "sl2vl", "leaf1", 7)["entries"]
    theirs = re.findall(r"in +\d+, out +7: ([|\d ]+)", sweep.sl_to_vl)
    assert [row["vls"] for row in shown] == [[*map(int, re.findall(r"\d+", row))]
                                             for row in theirs] != []


def test_a_capture_beside_a_topology_leaves_the_fabric_as_it_is(sweep):
    alone = ibscope("-f", sweep.topology, "links").stdout
    for first, second in (sweep.pcap, sweep.topology), (sweep.topology, sweep.pcap):
        both = ibscope("-f", first, "-f", second, "links")
        assert both.stdout == alone and "only for the MADs tab" in both.stderr
    assert "both captures" in ibscope("-f", sweep.pcap, "-f", sweep.pcap, "links", status=2).stderr


def test_a_part_of_a_sweep_is_a_partial_fabric(sweep, tmp_path):
    data, whole = sweep.pcap.read_bytes(), cables(sweep.topology)
    probe = listed(sweep.pcap, "--where", "attribute=NodeInfo and node=mute")[0]["number"]
    header, record = 24, 322
    for part in (data[:header + (probe - 1) * record], data[:header] + data[header + 4 * record:],
                 data[:-100], gzip.compress(data)[:-40]):
        (tmp_path / "part").write_bytes(part)
        assert {frozenset((guid, port) for guid, _, port in cable)
                for cable in cables(tmp_path / "part", status=3)} \
            <= {frozenset((guid, port) for guid, _, port in cable) for cable in whole}
        assert "No problems" not in ibscope("-f", tmp_path / "part", "problems", status=None).stdout


def test_a_log_has_no_limit_and_damage_costs_only_its_dump(sweep):
    text, count = sweep.log.read_text(), len(listed(sweep.log))
    padding = "Jan 01 00:00:00 000000 [0] 0x02 -> " + "x" * 1000 + "\n"
    assert ibscope_json("decode", "--summary", stdin=text + padding * 17000)["mads"] == count
    for line_end in "\r\n", "\r":
        assert ibscope_json("decode", "--summary",
                            stdin=text.replace("\n", line_end))["mads"] == count
    row = text.index("01 01 01 01 ")
    line = text.count("\n", 0, text.rindex("SMP dump:", 0, row)) + 1
    done = ibscope("decode", "--summary", stdin=text[:row] + "01 0x" + text[row + 5:], status=3)
    assert f"at line {line};" in done.stderr and done.stdout.startswith(f"{count - 1:,} MADs")
