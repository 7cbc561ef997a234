"""SLs, VLs and weights, against what opensm was told and what smpquery and saquery then say."""
import csv
import itertools
import math
import re
from collections import Counter

import pytest
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import Topology, fat_tree

QUICK = ("--interval", "0.05")
VLS = [0, 1, 2, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 15, 7]
LOW, HIGH, MTU = [(0, 192), (1, 64), (2, 0), (3, 16)], [(0, 0), (1, 64)], 2048


def port_guid(host):
    return hex(0x0002c90300100001 + 0x10 * host)


def sm_options(folder, partitions, **qos):
    (folder / "partitions").write_text(partitions)
    (folder / "options").write_text("".join(f"qos_{name} {value}\n" for name, value in qos.items()))
    return "-Q", "-F", folder / "options", "-P", folder / "partitions"


@pytest.fixture(scope="module", name="sim")
def _sim(tmp_path_factory):
    """SL 2 has a VL without a weight, SL 14 is dropped, and SL 15 is starved but not in use."""
    options = sm_options(
        tmp_path_factory.mktemp("qos"),
        "Default=0x7fff : ALL=limited, SELF=full;\n"
        f"storage=0x10,sl=2 : {port_guid(1)}=full, {port_guid(5)}=limited;\n"
        f"lost=0x20,sl=14 : {port_guid(3)}=full, {port_guid(6)}=full;\n"
        f"backup=0x30,sl=3 : {port_guid(4)}=full, {port_guid(9)}=full;\n"
        f"also=0x40,sl=2 : {port_guid(4)}=full, {port_guid(9)}=full;\n",
        max_vls=8, sl2vl=",".join(map(str, VLS)),
        vlarb_low=",".join(f"{vl}:{weight}" for vl, weight in LOW),
        vlarb_high=",".join(f"{vl}:{weight}" for vl, weight in HIGH))
    with Simulator(fat_tree(12, 8), sm_options=options) as sim:
        sim.ibscope("save", "saved")
        yield sim


@pytest.fixture(name="ask", params=["live", "saved"])
def _ask(request, sim):
    source = () if request.param == "live" else ("-f", "saved")
    return lambda *args, **options: sim.json(*source, *args, **options)


def arbitrate(low_turn_is_one_packet):
    """Each VL's part of the packets, from playing the arbiter with every queue full.

    ibsim keeps VLHighLimit at 0, which allows one packet. test_scripted.py tries other limits.
    """
    def turns(table):
        return [[vl] * math.ceil(weight * 64 / MTU) for vl, weight in table if weight]

    high = itertools.cycle(sum(turns(HIGH), []))
    sent = Counter()
    for turn in [[vl] for vl in sum(turns(LOW), [])] if low_turn_is_one_packet else turns(LOW):
        sent.update([next(high)])
        sent.update(turn)
    return {vl: sent[vl] / sum(sent.values()) for vl in range(16)}


@pytest.mark.parametrize("place", [("leaf001", 5), ("node0001",)])
def test_each_sl_leads_to_its_vl_and_share(ask, place):
    answer = ask("show", "qos", *place)
    entries, bounds = answer["entries"], (arbitrate(True), arbitrate(False))
    assert [(entry["sl"], entry["vl"]) for entry in entries] == list(enumerate(VLS))
    assert {entry["sl"]: entry["fate"] for entry in entries if entry["fate"] != "sent"} == {
        2: "starved", 14: "dropped", 15: "starved"}
    assert (entries[1]["high_weight"], entries[1]["low_weight"]) == (64, 64)
    assert (answer["high_limit"], answer["mtu"]) == (0, MTU)
    for entry in entries:
        assert [entry["share_least"], entry["share_most"]] == pytest.approx(
            sorted(bound[entry["vl"]] for bound in bounds), abs=1e-3)


def test_an_adapter_s_page_says_whose_traffic_an_sl_is(ask):
    for host, own in (("node0001", {2: ["0x0010"]}), ("node0005", {2: ["0x0010"]}),
                      ("node0003", {14: ["0x0020"]})):
        assert {entry["sl"]: entry["partitions"] for entry in ask("show", "qos", host)["entries"]
                if entry["partitions"]} == {0: ["0x7fff"], **own}


def test_the_shares_of_vlarb_make_one_link(sim):
    entries = [entry for entry in sim.json("show", "vlarb", "leaf001", 5)["entries"]
               if entry["weight"]]
    assert sum(entry["share_most" if entry["priority"] == "high" else "share_least"]
               for entry in entries) == pytest.approx(1, abs=1e-3)
    text = sim.ibscope("show", "vlarb", "leaf001", 5).stdout
    assert "VLHighLimit is 0" in text and "100%" not in text


@pytest.mark.parametrize("a, b, sl, fate", [
    ("node0001", "node0005", 2, "starved"), ("node0003", "node0006", 14, "dropped"),
    ("node0004", "node0009", 3, "sent")])
def test_route_follows_the_sl(ask, a, b, sl, fate):
    answer = ask("route", a, b, *QUICK, status=int(fate != "sent"))
    for way in answer["forward"], answer["back"]:
        assert (way["sl"], way["reached"]) == (sl, fate == "sent")
        assert [(hop["vl"], hop["fate"]) for hop in way["hops"]] == [(VLS[sl], fate)] * 4
        assert fate == "sent" or f"are {fate}" in way["reason"]


def test_route_s_new_columns_come_last_in_csv(sim):
    text = sim.ibscope("--csv", "route", "node0004", "node0009", *QUICK).stdout
    heading = next(csv.reader(text.splitlines()))
    assert heading.index("vl") > heading.index("bottleneck")


def test_two_whose_sl_is_blocked_cannot_talk(ask):
    for pair, word in (("node0003", "node0006"), "dropped"), (("node0001", "node0003"), None):
        answer = ask("partitions", *pair)
        assert answer["can_talk"] is (word is None)
        assert word is None or word in answer["paths"][0]["reason"]
    answer = ask("partitions", "node0004", "node0009")
    assert (answer["can_talk"], answer["shared"]) == (True, ["0x0030"])
    assert [(path["sl"], path["reached"]) for path in answer["paths"]] == [(3, True), (2, False)]


def test_routes_reports_only_the_sls_in_use_and_only_on_their_members_cables(ask):
    answer = ask("routes", status=1)
    assert answer["qos"]["sls"] == [0, 2, 3, 14] and answer["not_run"] == []
    assert {(finding["kind"], finding["severity"], re.search(r"SL (\d+)", finding["message"])[1]):
            sorted(end["name"][:8] for end in finding["ends"] if end["name"].startswith("node"))
            for finding in answer["findings"]} == {
        ("dropped-sl", "error", "14"): ["node0003", "node0006"],
        ("starved-sl", "error", "2"): ["node0001", "node0004", "node0005", "node0009"]}


def test_problems_judges_the_sls_of_a_snapshot_as_routes_does(sim):
    def of_sls(command):
        return [finding for finding in sim.json("-f", "saved", command, status=1)["findings"]
                if finding["kind"].endswith("-sl")]

    assert len(of_sls("problems")) == 2 and of_sls("problems") == of_sls("routes")
    assert "CRITICAL" in sim.ibscope("-f", "saved", "problems", "--nagios", status=2).stdout


@pytest.mark.parametrize("options", [(), ("--nagios",)])
def test_problems_says_that_its_all_clear_leaves_qos_out(sim, options):
    text = sim.ibscope("problems", *QUICK, *options).stdout
    assert "Not checked: forwarding and QoS; see `routes`." in text


def test_problems_vouches_for_the_qos_of_a_healthy_snapshot():
    with Simulator(fat_tree(8, 8)) as sim:
        sim.ibscope("save", "saved")
        text = sim.ibscope("-f", "saved", "problems").stdout
    assert re.search(r"Checked .*\(.*QoS.*\).* Not checked: forwarding; see", text)


def test_a_quick_snapshot_says_what_it_lacks(sim):
    sim.ibscope("save", "--quick", "quick")
    saved = ("-f", sim.folder / "quick")
    assert "does not hold" in ibscope(*saved, "show", "qos", "node0001", status=3).stderr
    assert [each["check"] for each in ibscope_json(*saved, "routes")["not_run"]] == [
        "service levels"]
    assert "was not checked" in ibscope(*saved, "partitions", "node0003", "node0006").stdout
    assert "VLs were not checked" in ibscope(*saved, "route", "node0001", "node0005").stdout
    assert "not checked" not in sim.ibscope("-f", "saved", "route", "node0004", "node0009").stdout


def test_the_explorer_has_the_page(sim):
    with Terminal(80, 24) as terminal:
        terminal.start("-f", sim.folder / "saved")
        terminal.search("node0001")
        terminal.expect("PortInfo")
        terminal.press("[", "[", "[", "[")
        terminal.expect(r"2 +2 +0 +0 +0% +starved")


def test_a_dropped_sl_that_the_sa_does_not_name_may_be_one_of_several(tmp_path):
    options = sm_options(tmp_path, "Default=0x7fff : ALL=limited, SELF=full;\n"
                         f"lost=0x20,sl=9 : {port_guid(3)}=full, {port_guid(6)}=full;\n",
                         sl2vl=",".join(["0"] * 8 + ["15"] * 8))
    with Simulator(fat_tree(8, 8), sm_options=options) as sim:
        way = sim.json("route", "node0003", "node0006", *QUICK, status=1)["forward"]
        [finding] = sim.json("routes", status=1)["findings"]
        assert sim.json("route", "node0002", "node0006", *QUICK)["forward"]["sl"] is None
    assert way["sl"] is None and "one of 8-15" in way["reason"]
    assert finding["kind"] == "dropped-sl" and "0x0020" in finding["message"]


def test_routes_gives_no_all_clear_while_an_sl_is_starved_and_the_sa_is_gone(tmp_path):
    options = sm_options(tmp_path, "Default=0x7fff,sl=2 : ALL=full;\n", vlarb_low="0:64,1:64")
    with Simulator(fat_tree(8, 8), sm_options=options) as sim:
        sim.kill_sm(gently=True)
        text = sim.ibscope("-t", 50, "routes", status=3).stdout
    assert "Not run: the partitions' service levels" in text and "SLs in use" not in text


def test_a_large_fabric_is_asked_for_one_port_of_each_kind(tmp_path):
    options = sm_options(tmp_path, "Default=0x7fff : ALL=full;\n"
                         f"storage=0x10,sl=2 : {port_guid(77)}=full, {port_guid(215)}=limited;\n",
                         vlarb_low="0:64,1:64")
    with Simulator(fat_tree(280), sm_options=options) as sim:
        answer = sim.json("routes", status=1)
    [finding] = answer["findings"]
    assert {end["name"][:8] for end in finding["ends"] if end["name"].startswith("node")} == {
        "node0077", "node0215"}
    assert answer["qos"]["ports_checked"] < answer["qos"]["ports"] / 10


def ring(hosts_each=1, switches=6):
    fabric = Topology()
    for n, port in itertools.product(range(switches), range(1, hosts_each + 1)):
        fabric.host(f"host{n}x{port}")
    for n in range(switches):
        fabric.switch(f"ring{n}", hosts_each + 2)
        for port in range(1, hosts_each + 1):
            fabric.cable(f"host{n}x{port}", 1, f"ring{n}", port)
    for n in range(switches):
        fabric.cable(f"ring{n}", hosts_each + 1, f"ring{(n + 1) % switches}", hosts_each + 2)
    return fabric


def kinds(answer):
    return [finding["kind"] for finding in answer["findings"]]


def paths_asked(sim, status):
    return sim.ibscope("--trace", "routes", status=status).stderr.count("Get PathRecord")


@pytest.mark.parametrize("engine", ["lash", "dfsssp"])
def test_an_engine_that_separates_by_vl_has_no_credit_loop(engine):
    with Simulator(ring(2), sm_options=("-R", engine, "-Q")) as sim:
        assert f"{engine} tables configured" in sim.log("opensm0.log")
        sim.ibscope("save", "saved")
        for answer in sim.json("routes"), sim.json("-f", "saved", "routes"):
            assert (kinds(answer), answer["not_run"]) == ([], [])
            assert answer["qos"]["avoids_loops_by_sl"]

        sim.ibscope("save", "--quick", "quick")
        answer = sim.json("-f", "quick", "routes", status=3)
        assert kinds(answer) == [] and answer["not_run"][0]["check"] == "credit loops"


def test_lash_has_one_if_its_sls_share_a_vl(tmp_path):
    options = sm_options(tmp_path, "Default=0x7fff : ALL=full;\n", sl2vl=",".join("1" * 16))
    with Simulator(ring(), sm_options=("-R", "lash", *options)) as sim:
        [finding] = sim.json("routes", status=1)["findings"]
    assert finding["kind"] == "credit-loop" and "on VL 1." in finding["evidence"]


def test_a_loop_is_found_among_the_paths_that_were_not_asked_for_first(tmp_path):
    fabric = ring(2, switches=5)
    apart = [hex(fabric.nodes[name]["guid"] + 1) for name in ("host0x1", "host2x1")]
    options = sm_options(tmp_path, "Default=0x7fff : ALL=full;\n"
                         f"apart=0x10,sl=1 : {apart[0]}=full, {apart[1]}=full;\n")
    with Simulator(fabric, sm_options=options) as sim:
        [finding] = sim.json("routes", status=1)["findings"]
        assert paths_asked(sim, status=1) >= 10 * 8
    assert finding["kind"] == "credit-loop" and "on VL 0." in finding["evidence"]


@pytest.mark.parametrize("engine, status, found, not_run", [
    ("minhop", 1, ["credit-loop"], []), ("lash", 0, [], []), ("dfsssp", 3, [], ["credit loops"])])
def test_too_many_hosts_to_ask_for_every_path(engine, status, found, not_run):
    with Simulator(ring(22), sm_options=("-R", engine, "-Q")) as sim:
        answer = sim.json("routes", status=status)
        assert paths_asked(sim, status) < 100
    assert kinds(answer) == found
    assert [each["check"] for each in answer["not_run"]] == not_run


@pytest.mark.parametrize("command", [("route", "node0001", "node0005", *QUICK), ("routes",)],
                         ids=["route", "routes"])
def test_adaptive_routing_is_not_held_out_as_a_way_round_a_starved_sl(sim, command):
    assert sim.json(*command, status=1)["adaptive_routing"] is None
    text = sim.ibscope(*command, status=1).stdout
    assert "starved" in text and "daptive" not in text
