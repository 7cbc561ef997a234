"""Missing cables and their causes, rails, and the planes of XDR."""
import random
import re

import pytest
from diagnose.test_counts import section
from diagnose.test_known import Site
from diagnose.test_problems import QUICK, faults, only_fault, places
from support.program import ibscope_json
from support.simulator import Simulator
from support.topology import Topology


@pytest.fixture(name="site")
def _site(tmp_path):
    return Site(tmp_path)


def found(site, fabric, status):
    return {"findings": site.lay(fabric).findings(status)}


def expected(finding):
    return {(end["name"], end["port"]) for end in finding["expected"]}


def by_place(answer):
    return {finding["ends"][0]["name"]: finding for finding in faults(answer)}


def tree(leaves=4, spines=4, each=3, without=()):
    """Uplink n of a leaf leaves by port 10 + n. `without` holds pairs of a leaf and an n."""
    fabric = Topology()
    for leaf in range(leaves):
        fabric.host(f"a{leaf}").switch(f"leaf{leaf}", 30).cable(f"a{leaf}", 1, f"leaf{leaf}", 1)
    for spine in range(spines):
        fabric.switch(f"spine{spine}", 40)
    for leaf in range(leaves):
        for up in range(spines * each):
            if (leaf, up) not in without:
                fabric.cable(f"leaf{leaf}", 10 + up, f"spine{up // each}",
                             1 + leaf * each + up % each)
    return fabric


def test_leaves_that_have_each_lost_another_number(site):
    assert found(site, tree(), 0)["findings"] == []
    answer = found(site, tree(without={(1, 0), (2, 3), (2, 7), (3, 1), (3, 4), (3, 11)}), 1)
    assert {name: expected(finding) for name, finding in by_place(answer).items()} == {
        "leaf1": {("spine0", 4)}, "leaf2": {("spine1", 7), ("spine2", 8)},
        "leaf3": {("spine0", 11), ("spine1", 11), ("spine3", 12)}}
    assert "leaf1 port 10 to spine0 port 4" in by_place(answer)["leaf1"]["evidence"]


@pytest.mark.parametrize("leaves, spines, each", [(4, 4, 3), (6, 6, 1), (12, 4, 2), (5, 3, 2)])
def test_taking_a_cable_away_never_removes_the_warning_about_another(site, leaves, spines, each):
    """Up to a third of all uplinks go, one by one."""
    seeded = random.Random(leaves)
    cables = [(leaf, up) for leaf in range(leaves) for up in range(spines * each)]
    for _ in range(4):
        gone = set()
        for cable in seeded.sample(cables, len(cables) // 3):
            gone.add(cable)
            answer = found(site, tree(leaves, spines, each, gone), 1)
            assert {name: len(finding["expected"]) for name, finding in by_place(answer).items()
                    if name.startswith("leaf")} == {
                f"leaf{at}": sum(other == at for other, _ in gone) for at, _ in gone}, gone


@pytest.mark.parametrize("gone", [{(0, 1), (0, 7), (1, 0), (1, 4)},
                                  {(0, 3), (0, 6), (1, 2), (1, 4)}])
def test_two_leaves_without_a_whole_trunk_between_them(site, gone):
    answer = by_place(found(site, tree(2, 2, 4, gone), 1))
    assert {name: len(finding["expected"]) for name, finding in answer.items()} == {
        "leaf0": 2, "leaf1": 2}


def test_the_ends_of_missing_cables_are_paired_in_order(site):
    evidence = by_place(found(site, tree(without={(0, 0), (1, 0), (1, 1)}), 1))["leaf1"]["evidence"]
    assert "leaf1 port 10 to spine0 port 4; leaf1 port 11 to spine0 port 5" in evidence


def test_a_cable_moved_to_the_next_port_is_no_fault(site):
    assert found(site, tree(2, 2, 4, {(1, 4)}).cable("leaf1", 18, "spine1", 9), 0)["findings"] == []


def test_a_cable_that_every_leaf_lacks_still_leaves_its_gaps(site):
    cause, *symptoms = faults(found(site, tree(without={(leaf, 0) for leaf in range(4)}), 1))
    assert places(cause) == {("spine0", None)}
    assert [expected(finding) for finding in symptoms] == [{("spine0", n)} for n in (1, 4, 7, 10)]


@pytest.mark.parametrize("cables", [lambda leaf, spine: 1 + (leaf == spine),
                                    lambda leaf, spine: 2 + (spine > 0)],
                         ids=["in turn", "fewer to one spine"])
def test_uplinks_that_do_not_divide_evenly_are_no_fault(site, cables):
    fabric = tree(each=0)
    for leaf in range(4):
        for spine in [spine for spine in range(4) for _ in range(cables(leaf, spine))]:
            ends = [(name, len(fabric.nodes[name]["links"]) + 1)
                    for name in (f"leaf{leaf}", f"spine{spine}")]
            fabric.cable(*ends[0], *ends[1])
    assert found(site, fabric, 0)["findings"] == []


def test_a_cable_in_another_port_is_no_fault(site):
    assert found(site, tree(without={(1, 0)}).cable("leaf1", 29, "spine0", 39), 0)["findings"] == []


def test_a_spine_is_the_cause_only_where_losses_gather(site):
    answer = by_place(found(site, tree(8, without={(0, 0), (1, 0), (2, 1), (3, 0), (3, 9)}), 1))
    assert answer["spine0"]["kind"] == "missing-downlinks"
    assert expected(answer["spine0"]) == {("leaf0", 10), ("leaf1", 10), ("leaf2", 11),
                                          ("leaf3", 10)}
    assert [name for name, finding in answer.items()
            if finding["cause"] == answer["spine0"]["id"]] == ["leaf0", "leaf1", "leaf2"]
    assert "2 warnings, 0 notes, with 3 symptoms" in site.run("problems", status=1).stdout
    spread = found(site, tree(8, without={(0, 0), (1, 3), (2, 6), (3, 9)}), 1)
    assert [finding["cause"] for finding in faults(spread)] == [None] * 4


def test_acknowledging_a_cause_covers_its_symptoms_but_no_new_one(site):
    gone = {(0, 0), (1, 0), (2, 1)}
    site.run("ack", by_place(found(site, tree(8, without=gone), 1))["spine0"]["id"], "on order")
    assert all(finding["known"] for finding in site.findings(0))
    found(site, tree(8, without=gone - {(2, 1)}), 0)
    found(site, tree(8, without=gone - {(2, 1)} | {(5, 1)}), 1)


def rails(units=3, hosts=4, lacks=lambda unit, host, rail: False, absent=None):
    """Each unit has a leaf on each of three rails, all under two spines."""
    fabric = Topology().host("admin").switch("spine1", 20).switch("spine2", 20)
    for unit in range(units):
        for rail in range(3):
            if (unit, rail) == absent:
                continue
            leaf = f"leaf-u{unit}-r{rail}"
            fabric.switch(leaf, 12, description=f"MF0;{leaf}:MQM8700/U1")
            for spine in 1, 2:
                fabric.cable(leaf, 10 + spine, f"spine{spine}", 1 + unit * 3 + rail)
            for host in range(hosts):
                if not lacks(unit, host, rail):
                    name = f"gpu{unit}{host}"
                    fabric.host(f"{name}-{rail}", description=f"{name} mlx5_{rail}")
                    fabric.cable(f"{name}-{rail}", 1, leaf, 1 + host)
    return fabric.cable("admin", 1, "leaf-u0-r0", 9)


@pytest.mark.parametrize("units", [2, 3])
def test_a_missing_leaf_explains_its_hosts(site, units):
    assert found(site, rails(units), 0)["findings"] == []
    cause, *symptoms = faults(found(site, rails(units, absent=(0, 1)), 1))
    assert cause["kind"] == "missing-switch" and "leaf-u0-r1" in cause["message"]
    assert expected(cause) == {("spine1", 2), ("spine2", 2)}
    assert [(finding["kind"], finding["cause"]) for finding in symptoms] == [
        ("missing-adapter", cause["id"])] * 4


def test_most_hosts_lack_an_adapter(site):
    answer = found(site, rails(1, lacks=lambda unit, host, rail: host == rail), 1)
    assert [(finding["cause"], [end["port"] for end in finding["expected"]])
            for finding in faults(answer)] == [(None, [1]), (None, [2]), (None, [3])]


def test_a_hung_switch_is_one_error():
    with Simulator(tree(each=1)) as sim:
        sim.kill_sm()
        sim.console('Error "spine2" 100')
        errors = [finding for finding in sim.json(*QUICK, "-t", "40", status=1)["findings"]
                  if finding["kind"] == "mute-node"]
    assert places(errors[0]) == {(f"leaf{leaf}", 12) for leaf in range(4)}
    assert [finding["cause"] for finding in errors] == [None] + [errors[0]["id"]] * 4


def labelled(names, buses):
    """gpu4 has these adapter names and PCI buses on leaves 1 to 3; the others, HCA-n at bus n."""
    nodes = [(f"leaf{leaf}", 8, 2, leaf) for leaf in (1, 2, 3)]
    links, labels = [], []
    for host in range(1, 5):
        for leaf in 1, 2, 3:
            name, bus = (names[leaf - 1], buses[leaf - 1]) if host == 4 else (leaf, leaf)
            nodes.append((f"gpu{host} HCA-{name}", 1, 1, host * 10 + leaf))
            links.append((leaf, host, host * 10 + leaf, 1))
            labels.append((host * 10 + leaf, 1, f"B{bus}D0F0/0/0/1"))
    links += [(leaf, 8, 9, leaf) for leaf in (1, 2, 3)]
    return (section("NODES", "NodeDesc,NumPorts,NodeType,NodeGUID", [*nodes, ("spine", 8, 2, 9)])
            + section("LINKS", "NodeGuid1,PortNum1,NodeGuid2,PortNum2", links)
            + section("PORT_HIERARCHY_INFO", "NodeGUID,PortNum,Label", labels))


@pytest.mark.parametrize("names, buses, is_wrong", [
    ((1, 3, 2), (1, 3, 2), True), ((1, 3, 2), (1, 2, 3), False), ((1, 2, 3), (1, 3, 2), False),
    ((1, 3, 2), (7, 8, 9), True), ((2, 3, 4), (7, 8, 9), False), ((4, 6, 5), (1, 3, 2), True)])
def test_a_rail_is_wrong_only_where_name_and_address_agree(site, names, buses, is_wrong):
    answer = found(site, labelled(names, buses), int(is_wrong))
    assert [finding["kind"] for finding in faults(answer)] == ["wrong-rail"] * is_wrong


PLANES = range(1, 5)


def xdr(without=()):
    """Two Q3400 leaves and a spine, each of four chips in a ring; two hosts on each leaf."""
    fabric = Topology()
    for host in range(4):
        fabric.host(f"gpu{host}", 4, description=f"gpu{host} mlx5_0")
    for box in "leaf0", "leaf1", "spine":
        for plane in PLANES:
            fabric.switch(f"{box}.{plane}", 149, description=f"MF0;{box}:Q3400_RA/U{plane}")
        for plane in PLANES:
            fabric.cable(f"{box}.{plane}", 145, f"{box}.{plane % 4 + 1}", 146, "1xHDR")
    for plane in PLANES:
        for host in range(4):
            fabric.cable(f"gpu{host}", plane, f"leaf{host // 2}.{plane}", 1 + host % 2, "1xXDR")
        for leaf in 0, 1:
            fabric.cable(f"leaf{leaf}.{plane}", 73, f"spine.{plane}", 1 + leaf, "1xXDR")
    for name, port in without:
        peer, far, _ = fabric.nodes[name]["links"].pop(port)
        del fabric.nodes[peer]["links"][far]
    return fabric


def check_xdr(site, fabric, status, lids=()):
    """Each node has one LID, but for the planes in `lids`, which go by the adapter and the port."""
    records = str(fabric).split("\n\n")
    for number, name in enumerate(fabric.nodes):
        records[number] = re.sub(
            r"^(\[(\d)\])?(.*)lid 0 lmc",
            lambda m: f"{m[1] or ''}{m[3]}lid {dict(lids).get((name, m[2]), number + 1)} lmc",
            records[number], flags=re.M)
    site.topology.write_text("\n\n".join(records))
    return ibscope_json("-f", site.topology, "problems", status=status)


def test_a_healthy_xdr_fabric_is_quiet(site):
    assert check_xdr(site, xdr(), 0)["findings"] == []


def test_a_healthy_xdr_fabric_is_quiet_live():
    with Simulator(xdr()) as sim:
        assert faults(sim.json(*QUICK)) == []


@pytest.mark.parametrize("end", [("gpu1", 3), ("gpu1", 1), ("leaf1.1", 73)])
def test_a_lost_plane_is_one_degraded_cable(site, end):
    finding = only_fault(check_xdr(site, xdr([end]), 1), "missing-plane")
    assert "600 Gb/s instead of 800" in finding["evidence"] and len(finding["expected"]) == 1


def test_a_cable_keeps_its_id_whichever_planes_are_lost(site):
    assert len({only_fault(check_xdr(site, xdr(lost), 1), "missing-plane")["id"]
                for lost in ([("gpu1", 3)], [("gpu1", 1), ("gpu1", 3)])}) == 1


def test_a_lost_chip_explains_its_cables(site):
    fabric = xdr([("leaf1.2", port) for port in (1, 2, 73, 145, 146)])
    del fabric.nodes["leaf1.2"]
    cause, *symptoms = faults(check_xdr(site, fabric, 1))
    assert cause["kind"] == "missing-switch" and "plane 2" in cause["message"]
    assert [finding["cause"] for finding in symptoms] == [cause["id"]] * 3


@pytest.mark.parametrize("fabric, lids, kinds", [
    (xdr(), {("gpu1", "3"): 99}, ["plane-mismatch"]),
    (xdr(), {("gpu1", str(plane)): 1 for plane in PLANES}, ["duplicate-lid"]),
    (xdr().cable("gpu0", 2, "leaf0.3", 1, "1xXDR").cable("gpu0", 3, "leaf0.2", 1, "1xXDR"), {},
     ["plane-mismatch"]),
    (xdr().cable("gpu0", 2, "leaf0.2", 2, "1xXDR").cable("gpu1", 2, "leaf0.2", 1, "1xXDR"), {},
     ["plane-mismatch"] * 2),
    (xdr().cable("gpu0", 2, "leaf0.2", 1, "1xNDR"), {}, ["slow-link"]),
    (xdr([("spine.1", 145)]), {}, ["internal-link"]),
    (xdr().cable("spine.1", 145, "spine.2", 146, "1xSDR"), {}, ["internal-link"])],
    ids=["LIDs", "shared LID", "crossed", "split", "slow", "open ring", "slow ring"])
def test_faults_of_planes(site, fabric, lids, kinds):
    assert [finding["kind"] for finding in faults(check_xdr(site, fabric, 1, lids))] == kinds


def test_impact_takes_an_xdr_cable_whole(site):
    check_xdr(site, xdr(), 0)
    answer = ibscope_json("-f", site.topology, "impact", xdr().guid("leaf1.2"), 73)
    assert [end["name"] for end in answer["cut_off"]] == ["gpu2 mlx5_0", "gpu3 mlx5_0"]
    answer = ibscope_json("-f", site.topology, "impact", "gpu0")
    assert answer["upward_left"] == {"links": 0, "bits_per_second": 0}


def test_a_scope_keeps_its_own_findings_and_their_causes(site):
    site.lay(rails(absent=(0, 1), lacks=lambda *adapter: adapter == (2, 1, 0)))
    for scope, kinds in ("gpu03", ["missing-switch", "missing-adapter"]), ("gpu10", []):
        answer = ibscope_json(*site.options, "--scope", scope, "problems", status=int(bool(kinds)))
        assert [finding["kind"] for finding in answer["findings"]] == kinds


def test_a_host_that_was_never_set_up_is_one_error(site):
    def without_lids(count):
        site.lay(rails(1))
        site.topology.write_text(re.sub(r'(# "gpu01 mlx5_."\n.*?# lid )\d+', r"\g<1>65535",
                                        site.topology.read_text(), count=count))
        return [(finding["kind"], bool(finding["cause"])) for finding in site.findings(1)]
    assert without_lids(3) == [("host-inactive", False)] + [("no-lid", True)] * 3
    assert without_lids(2) == [("no-lid", False)] * 2
