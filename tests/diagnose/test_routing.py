"""route, routes and impact, against ibtracert and dump_fts."""
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.topology import Topology, fat_tree

QUICK = ("--interval", "0.05")


@pytest.fixture(scope="module", name="tree")
def _tree():
    """Three levels, two LIDs a host, and more than one block of them."""
    with Simulator(fat_tree(40, 6), sm_options=("-l", "1")) as sim:
        sim.nodes = sim.json("nodes")["nodes"]
        (sim.folder / "net").write_text(sim.run("ibnetdiscover").stdout)
        (sim.folder / "tables").write_text(sim.run("dump_fts").stdout)
        yield sim


def saved(sim, *args, tables="tables", **options):
    return ibscope_json("-f", sim.folder / "net", "-f", sim.folder / tables, *args, **options)


def traced(sim, source, destination):
    """Each hop as ibtracert gives it: the port out, the next node, and the port in."""
    lines = sim.run("ibtracert", source, destination).stdout
    return [(int(out), name, int(arrival)) for out, arrival, name in
            re.findall(r'^\[(\d+)\] -> .*\}\[(\d+)\] lid \S+ "(.*)"', lines, re.M)]


def hops(path):
    return [(hop["from"]["port"], hop["to"]["name"], hop["to"]["port"]) for hop in path["hops"]]


def table_entries(sim):
    """{switch: {lid: port}} for the hosts' LIDs, from dump_fts."""
    hosts = {node["lid"] + n for node in sim.nodes if node["type"] == "ca" for n in (0, 1)}
    dump = (sim.folder / "tables").read_text()
    parts = re.split(r"^Unicast lids .*\((\S+)\):$", dump, flags=re.M)
    return {name: {int(lid, 16): int(port)
                   for lid, port in re.findall(r"^0x(\w{4}) (\d+)", text, re.M)
                   if int(lid, 16) in hosts}
            for name, text in zip(parts[1::2], parts[2::2])}


def edited(sim, switch, entries):
    """Writes the tables again with some of one switch's entries changed."""
    lines, inside = [], False
    for line in (sim.folder / "tables").read_text().splitlines():
        inside = f"({switch})" in line if line.startswith("Unicast") else inside
        if inside and line.startswith("0x") and int(line[:6], 16) in entries:
            line = f"{line[:7]}{entries[int(line[:6], 16)]:03}{line[10:]}"
        lines.append(line)
    (sim.folder / "edited").write_text("\n".join(lines) + "\n")
    return "edited"


def lid_of(sim, name):
    return next(node["lid"] for node in sim.nodes if node["name"].startswith(name))


def test_route_agrees_with_ibtracert(tree):
    lids = [node["lid"] + n for node in tree.nodes for n in range(1 + (node["type"] == "ca"))]
    seeded = random.Random(5)

    def compare(pair):
        answer = tree.json("route", *pair, *QUICK)
        assert answer["forward"]["reached"] and answer["back"]["reached"]
        assert hops(answer["forward"]) == traced(tree, *pair), pair
        assert hops(answer["back"]) == traced(tree, *reversed(pair)), pair
        return len(answer["forward"]["hops"])

    with ThreadPoolExecutor(3) as pool:
        lengths = list(pool.map(compare, [seeded.sample(lids, 2) for _ in range(150)]))
    assert max(lengths) >= 6


def test_route_reads_only_the_blocks_on_its_way(tree):
    done = tree.ibscope("--trace", "route", "node0001", "node0040", *QUICK)
    asked = [line for line in done.stderr.splitlines()
             if re.search("GetResp (LinearF|LFT)", line)]
    assert 5 <= len(asked) <= 10


def test_route_adds_the_path_record(tree):
    source, destination = lid_of(tree, "node0002"), lid_of(tree, "node0033")
    record = tree.run("saquery", "-p", "--src-to-dst", f"{source}:{destination}").stdout
    forward = tree.json("route", source, destination, *QUICK)["forward"]
    assert forward["sl"] == int(re.search(r"\bsl\.+(\w+)", record)[1], 16)
    assert forward["mtu"] == 128 << (int(re.search(r"mtu\.+(\w+)", record)[1], 16) & 0x3f)


def test_route_pairs_rails_and_marks_the_bottleneck():
    answer = ibscope_json("--demo", "route", "gpu007", "gpu011", *QUICK)
    assert [(pair["from"]["name"], pair["to"]["name"]) for pair in answer["pairs"]] == [
        (f"gpu007 mlx5_{rail}", f"gpu011 mlx5_{rail}") for rail in (0, 1, 3)]
    assert [hop["width"] for hop in answer["forward"]["hops"] if hop["bottleneck"]] == ["1X"]


def test_sound_tables_are_quiet_and_counted_as_dump_fts_has_them(tree):
    answer = tree.json("routes")
    assert answer["findings"] == [] and answer["not_run"] == []
    assert {(port["name"], port["port"]): port["destinations"]
            for port in answer["ports"] if port["destinations"]} == Counter(
        (switch, port) for switch, table in table_entries(tree).items() for port in table.values())
    assert saved(tree, "routes")["ports"] == answer["ports"]


def test_a_black_hole():
    with Simulator(fat_tree(16, 8)) as sim:
        out = sim.json("route", "node0005", "node0016", *QUICK)["forward"]["hops"][1]["from"]
        sim.kill_sm()
        assert sim.json("routes")["findings"] == []
        sim.console(f'Unlink "leaf002"[{out["port"]}]')
        found = sim.json("routes", status=1)["findings"]
        forward = sim.json("route", "node0005", "node0016", *QUICK, status=1)["forward"]
    assert {finding["kind"] for finding in found} == {"black-hole"}
    assert any(finding["ends"] == [out] and finding["severity"] == "error" for finding in found)
    assert forward["reached"] is False and len(forward["hops"]) == 1 and forward["sl"] is None
    assert f"leaf002 sends them to port {out['port']}, which has no link" in forward["reason"]


@pytest.mark.parametrize("port, kind, words", [
    (255, "black-hole", "has no route"), (77, "black-hole", "does not have"),
    (1, "black-hole", "leads to node0004"), (0, "black-hole", "the switch itself"),
    (4, "forwarding-loop", "forwarding loop")])
def test_a_wrong_entry(tree, port, kind, words):
    tables = edited(tree, "leaf002", {lid_of(tree, "node0005"): port})
    [finding] = saved(tree, "routes", tables=tables, status=1)["findings"]
    assert (finding["kind"], finding["severity"]) == (kind, "error")
    assert words in finding["message"] and "node0005" in finding["evidence"]
    answer = saved(tree, "route", "node0001", "node0005", tables=tables, status=1)
    assert words in answer["forward"]["reason"] and answer["back"]["reached"]


def test_a_gap_that_no_packet_meets_is_a_note(tree):
    tables = edited(tree, "core001", {lid_of(tree, "leaf001"): 255, lid_of(tree, "spine002"): 255})
    found = saved(tree, "routes", tables=tables, status=None)["findings"]
    assert found and all(finding["severity"] != "error" for finding in found)
    tables = edited(tree, "core001", {lid_of(tree, "spine002"): 255})
    assert [f["kind"] for f in saved(tree, "routes", tables=tables)["findings"]] == ["unused-gaps"]


def test_uneven_uplinks(tree):
    entries = {lid: 4 for lid, port in table_entries(tree)["leaf003"].items() if port == 5}
    [finding] = saved(tree, "routes", tables=edited(tree, "leaf003", entries), status=1)["findings"]
    assert finding["kind"] == "uneven-uplinks"
    assert [(end["name"], end["port"]) for end in finding["ends"]] == [
        ("leaf003", 4), ("leaf003", 5)]


def ring():
    fabric = Topology()
    for n in range(5):
        fabric.host(f"host{n}").switch(f"ring{n}").cable(f"host{n}", 1, f"ring{n}", 1)
    for n in range(5):
        fabric.cable(f"ring{n}", 2, f"ring{(n + 1) % 5}", 3)
    return fabric


def test_a_ring_has_a_credit_loop_under_minhop():
    with Simulator(ring()) as sim:
        [finding] = sim.json("routes", status=1)["findings"]
    assert finding["kind"] == "credit-loop" and "SL-to-VL" in finding["evidence"]
    assert sorted((end["name"], end["port"]) for end in finding["ends"]) == [
        (f"ring{n}", port) for n in range(5) for port in (2, 3)]


def test_a_ring_has_none_under_updn(tmp_path):
    (tmp_path / "roots").write_text(ring().guid("ring0") + "\n")
    with Simulator(ring(), sm_options=("-R", "updn", "-a", tmp_path / "roots")) as sim:
        assert sim.json("routes")["findings"] == []


def test_a_topology_alone_says_what_it_lacks(tree):
    for command in ("routes",), ("route", "node0001", "node0040"):
        assert "dump_fts" in ibscope("-f", tree.folder / "net", *command, status=2).stderr
    assert ibscope_json("-f", tree.folder / "net", "impact", "leaf001", "4")["routes"] == {
        "from_a": None, "from_b": None}


@pytest.mark.parametrize("hop", range(3))
def test_impact_agrees_with_walking_every_pair(tree, hop):
    out = saved(tree, "route", "node0004", "node0040")["forward"]["hops"][hop]["from"]
    end = (out["name"], out["port"])
    far, tables = {}, table_entries(tree)
    for link in tree.json("links")["links"]:
        a, b = ((link[side]["name"], link[side]["port"]) for side in "ab")
        far[a], far[b] = b, a
    hosts = [node for node in tree.nodes if node["type"] == "ca"]
    routes, senders, receivers = Counter(), set(), set()
    for source in hosts:
        for to, lid in ((to, to["lid"] + n) for to in hosts if to != source for n in (0, 1)):
            way = [(source["name"], 1)]
            while (at := far[way[-1]][0]) in tables:
                way.append((at, tables[at][lid]))
            for crossed in {end, far[end]} & set(way):
                routes[crossed] += 1
                senders.add(source["name"])
                receivers.add(to["name"])
    answer = tree.json("impact", *end)
    assert answer["routes"] == {"from_a": routes[end], "from_b": routes[far[end]]} and senders
    assert {host["name"] for host in answer["hosts"] if host["sends"]} == senders
    assert {host["name"] for host in answer["hosts"] if host["receives"]} == receivers


def test_impact_without_an_sm_counts_the_cables_that_wait_for_one():
    with Simulator(fat_tree(16, 8), sm=False) as sim:
        impact = sim.json("impact", "leaf001", "5", status=None)
    assert (impact["parallel_left"]["links"], impact["upward_left"]["links"]) == (1, 3)
    assert impact["cut_off"] == [] and not impact["cuts_us_off"]


def test_impact_tells_what_is_left_and_who_is_cut_off():
    fabric = Topology().host("admin").switch("annex").switch("main").switch("twice")
    fabric.cable("admin", 1, "annex", 1).cable("annex", 8, "main", 8)
    fabric.cable("twice", 7, "main", 6).cable("twice", 8, "main", 7, "4xEDR")
    for n, switch in enumerate(["main", "main", "twice"], 1):
        fabric.host(f"node{n}").cable(f"node{n}", 1, switch, n)
    with Simulator(fabric) as sim:
        bridge, pair = sim.json("impact", "main", "8"), sim.json("impact", "main", "6")
        assert "has no link" in sim.ibscope("impact", "main", "5", status=2).stderr
    assert [end["name"] for end in bridge["cut_off"]] == ["admin"]
    assert bridge["cuts_us_off"] and bridge["cuts_sm_off"]
    assert pair["cut_off"] == [] and not pair["cuts_us_off"] and not pair["cuts_sm_off"]
    assert pair["parallel_left"] == {"links": 1, "bits_per_second": 100e9}
