"""Tiers, pods, rails and boxes, on fabrics whose shape is known because they were built to it."""
import json
import random
import re
from itertools import combinations

import pytest

from support import shapes
from support.program import ibscope, ibscope_json, run

TIERS = {"leaf": 1, "spine": 2, "core": 3}


def overview(fabric):
    return ibscope_json("-f", "-", "overview", stdin=str(fabric))


def tiers(fabric):
    """By the name that the fabric was built with."""
    found = {node["guid"]: node["tier"]
             for node in ibscope_json("-f", "-", "nodes", stdin=str(fabric))["nodes"]}
    return {name: found[fabric.guid(name)] for name, node in fabric.nodes.items()
            if node["kind"] == "Switch"}


def as_named(fabric):
    return {name: TIERS[re.search("|".join(TIERS), name)[0]]
            for name, node in fabric.nodes.items() if node["kind"] == "Switch"}


def without_hosts(fabric, prefix):
    for name in [name for name in fabric.nodes if name.startswith(prefix)]:
        fabric.remove(name)
    return fabric


def with_storage_on_the_cores(fabric):
    fabric.managed("leaf-io")
    for number in range(1, 5):
        fabric.join("leaf-io", f"core{number:02}").plug(f"io{number} mlx5_0", "leaf-io")
    return fabric


def half_empty_torus():
    fabric = shapes.torus(8, hosts=1)
    for host in random.Random(1).sample([name for name in fabric.nodes if " " in name], 32):
        fabric.remove(host)
    return fabric


def test_a_fat_tree():
    answer = overview(shapes.pods(hosts=8))
    assert [(tier["tier"], tier["switches"], tier["oversubscription"])
            for tier in answer["tiers"]] == [(3, 8, None), (2, 12, 2), (1, 12, 2)]
    assert [(pod["spines"], pod["leaves"], pod["hosts"]) for pod in answer["pods"]] == [
        (4, 4, 32)] * 3
    assert (answer["boxes"], answer["cables"], answer["hosts"]) == (32, 96 + 48 + 24, 96)
    assert answer["rates"] == [{"width": "4X", "speed": "HDR", "cables": 168}]
    assert [(row["model"], row["product"], row["count"]) for row in answer["models"]] == [
        ("Quantum", "MQM8700", 32), ("ConnectX-6", None, 96)]


@pytest.mark.parametrize("fabric", [
    without_hosts(shapes.pods(), "cn102"),
    without_hosts(shapes.pods(), "cn2"),
    without_hosts(shapes.pods(count=2), "cn2"),
    without_hosts(shapes.pods(count=1, cores_each=0), "cn103"),
    shapes.pods(count=1),
    shapes.pods().plug("ufm01 mlx5_0", "core01").plug("store01 mlx5_0", "spine2-01"),
    shapes.pods(count=1, hosts=1, cores_each=0).plug("ufm01 mlx5_0", "spine1-01"),
    shapes.pods(count=2).join("leaf1-01", "spine2-01"),
    shapes.pods().managed("leaf-spare").join("leaf-spare", "leaf1-01"),
    with_storage_on_the_cores(shapes.pods()),
], ids=["empty leaf", "empty pod", "one of two pods empty", "empty leaf in two tiers",
        "cores over one pod", "hosts on upper tiers", "sparse", "stray cable",
        "empty switch on a leaf", "leaf on the cores"])
def test_tiers_need_no_names(fabric):
    assert tiers(fabric.with_factory_names()) == as_named(fabric)


@pytest.mark.parametrize("seed", range(8))
def test_lost_cables_and_hosts_change_no_tier_or_pod(seed):
    chance, fabric = random.Random(seed), shapes.pods(count=4, leaves=6, spines=6)
    for leaf in chance.sample([name for name in fabric.nodes if name.startswith("leaf")], 8):
        fabric.unplug(leaf, chance.randint(5, 10))
    for host in chance.sample([name for name in fabric.nodes if name.startswith("cn")], 50):
        fabric.remove(host)
    assert tiers(fabric.with_factory_names()) == as_named(fabric)
    answer = overview(fabric)
    assert [(pod["spines"], pod["leaves"]) for pod in answer["pods"]] == [(6, 6)] * 4
    assert answer["tiers"][-1]["missing_uplinks"] == 8
    assert (answer["hosts"], answer["unnamed_adapters"]) == (0, 46)


def dragonfly():
    fabric = shapes.Cluster()
    for number in range(12):
        fabric.managed(f"sw{number}").plug(f"n{number} mlx5_0", f"sw{number}")
    for a, b in combinations(range(12), 2):
        if a // 3 == b // 3 or a % 3 == b % 3 == (a // 3 + b // 3) % 3:
            fabric.join(f"sw{a}", f"sw{b}")
    return fabric


@pytest.mark.parametrize("fabric", [shapes.torus(), without_hosts(shapes.torus(6), ("n0", "n1")),
                                    half_empty_torus(), dragonfly()],
                         ids=["torus", "part empty", "half empty", "dragonfly"])
def test_what_is_no_tree_has_no_tiers(fabric):
    assert set(tiers(fabric).values()) == {None}
    assert overview(fabric)["tiers"] == overview(fabric)["pods"] == []
    assert "no tiers" in ibscope("-f", "-", "overview", stdin=str(fabric)).stdout


def test_a_director_is_one_box_of_two_tiers():
    fabric = shapes.Cluster()
    for number, blade in enumerate(shapes.director(fabric, "big", 0x77)[:3]):
        for host in range(5):
            fabric.plug(f"n{number}{host} mlx5_0", blade)
    assert tiers(fabric) == {name: 1 if "/L" in name else 2 for name in fabric.nodes if "/" in name}
    answer = overview(fabric)
    assert (answer["boxes"], answer["cables"], answer["inner_links"]) == (1, 15, 16)


def test_directors_as_spines():
    fabric = shapes.Cluster()
    blades = [shapes.director(fabric, f"dir{n}", 0x70 + n) for n in range(2)]
    for leaf in range(4):
        fabric.managed(f"edge{leaf}")
        for host in range(4 if leaf else 0):
            fabric.plug(f"n{leaf}{host} mlx5_0", f"edge{leaf}")
        for box in blades:
            fabric.join(f"edge{leaf}", box[leaf % 3], 2)
    assert tiers(fabric) == {name: 1 if "edge" in name else 2 if "/L" in name else 3
                             for name in fabric.nodes if " " not in name}
    answer = overview(fabric)
    assert (answer["boxes"], len(answer["pods"]), answer["cables"]) == (6, 1, 12 + 16)
    assert [tier["missing_uplinks"] for tier in answer["tiers"]] == [0, 0, 0]


def test_an_xdr_switch_is_one_box_and_four_links_are_one_cable():
    for fabric in shapes.xdr(), shapes.xdr().unplug("gpu02 mlx5_0", 1):
        answer = overview(fabric)
        assert [tier["switches"] for tier in answer["tiers"]] == [1, 2]
        assert (answer["boxes"], answer["cables"], answer["inner_links"]) == (3, 8, 12)
    assert overview(shapes.xdr().with_factory_names())["rates"] == [
        {"width": "4X", "speed": "XDR", "cables": 8}]
    assert len(ibscope_json("-f", "-", "links", stdin=str(shapes.xdr()))["links"]) == 8 + 12


def test_rails_and_an_absent_leaf():
    assert [(rail["adapter"], rail["leaves"]) for rail in overview(shapes.rails())["rails"]] == [
        (f"mlx5_{n}", 3) for n in range(4)]
    assert "lack" not in ibscope("-f", "-", "overview", stdin=str(shapes.rails())).stdout
    fabric = shapes.rails().remove("ib-su2-leaf-03")
    for host in range(1, 5):
        fabric.remove(f"su2-gpu-{host:02} mlx5_2")
    assert "Rail 3 seems to lack a leaf beside ib-su2-leaf-01." in ibscope(
        "-f", "-", "overview", stdin=str(fabric)).stdout


def test_a_node_has_its_tier_host_and_model():
    nodes = ibscope_json("-f", "-", "nodes", stdin=str(shapes.rails()))["nodes"]
    facts = {node["name"]: (node["tier"], node["host"], node["model"]) for node in nodes}
    assert facts["su1-gpu-02 mlx5_3"] == (None, "su1-gpu-02", "ConnectX-6")
    assert facts["MF0;ib-spine-01:MQM8700/U1"] == (2, None, "Quantum")


def drawn(fabric):
    source = ibscope("-f", "-", "export", "dot", stdin=str(fabric)).stdout
    graph = json.loads(run("dot", "-Tjson", stdin=source).stdout)
    return {node["label"]: float(node["pos"].split(",")[1])
            for node in graph["objects"] if "pos" in node}, graph["edges"]


def test_graphviz_draws_the_shape():
    heights, _ = drawn(without_hosts(shapes.pods(count=2), "cn102"))
    assert len({height for name, height in heights.items() if "leaf" in name}) == 1
    heights, edges = drawn(shapes.xdr())
    assert heights["spine01"] > heights["leaf01"] > heights["gpu01 mlx5_0"]
    assert (len(heights), len(edges)) == (3 + 6, 8)


def test_a_scope_narrows_the_overview():
    answer = ibscope_json("-f", "-", "--scope", "cn101[00-01],cn10200", "overview",
                          stdin=str(shapes.pods()))
    assert [tier["switches"] for tier in answer["tiers"]] == [4, 2]
    assert [(pod["pod"], pod["hosts"]) for pod in answer["pods"]] == [(1, 3)]
    assert (answer["hosts"], answer["cables"], answer["rates"][0]["cables"]) == (3, 11, 11)
