"""The nodes and cables that we find are those of ibnetdiscover."""
import json
import re

import pytest
from support.shapes import rails
from support.simulator import Simulator
from support.topology import Topology, fat_tree


def odd_fabric():
    """A router, adapters of two ports, loopback cables, and every rate that ibsim has."""
    fabric = Topology().host("local").switch("left", 16).switch("right", 16).router("gateway")
    fabric.host("dual", 2).host("half", 2)
    fabric.cable("local", 1, "left", 1).cable("left", 2, "right", 2).cable("left", 3, "right", 3)
    fabric.cable("dual", 1, "left", 4).cable("dual", 2, "right", 4).cable("half", 2, "right", 5)
    fabric.cable("gateway", 1, "right", 6).cable("left", 15, "left", 16)
    for port, rate in enumerate(["1xSDR", "4xDDR", "4xQDR", "4xFDR10", "8xFDR", "12xEDR", "2xHDR"]):
        fabric.host(rate).cable(rate, 1, "left", 6 + port, rate)
    return fabric


def peer_cables(simulator):
    text = simulator.run("ibnetdiscover").stdout
    cables = set()
    for block in text.split("\n\n"):
        if not (node := re.search(r'^(?:Switch|Ca|Rt)\s+\d+ "[SHR]-(\w{16})"', block, re.M)):
            continue
        for port, far, far_port, width, speed in re.findall(
                r'^\[(\d+)\].*?"[SHR]-(\w{16})"\[(\d+)\].* (\d+)x(\w+)$', block, re.M):
            ends = frozenset({("0x" + node[1], int(port)), ("0x" + far, int(far_port))})
            cables.add((ends, width + "X", speed))
    return cables


def our_cables(links):
    cables = [(frozenset((link[end]["guid"], link[end]["port"]) for end in "ab"), link["width"],
               link["speed"]) for link in links]
    assert len(cables) == len(set(cables)), "a cable is listed twice"
    return set(cables)


@pytest.mark.parametrize("sm", [True, False])
@pytest.mark.parametrize("topology", [odd_fabric, lambda: fat_tree(40, 6)])
def test_cables_are_ibnetdiscovers(topology, sm):
    with Simulator(topology(), sm=sm) as simulator:
        links = simulator.json("links")["links"]
        assert links and our_cables(links) == peer_cables(simulator)
        assert {link["state"] for link in links} == {"Active" if sm else "Initialize"}


def test_every_width_and_speed_is_the_one_cabled():
    with Simulator(odd_fabric(), sm=False) as simulator:
        rates = {link["b"]["name"]: f"{link['width'].lower()}{link['speed']}"
                 for link in simulator.json("links")["links"] if link["b"]["name"][0].isdigit()}
    assert len(rates) == 7 and all(name == rate for name, rate in rates.items())


def test_nodes_have_their_types_ports_and_lids():
    fabric = odd_fabric()
    with Simulator(fabric) as simulator:
        nodes = {node["name"]: node for node in simulator.json("nodes")["nodes"]}
        lids = dict(re.findall(r'# "(\w+)" \w+ port 0 lid (\d+)',
                               simulator.run("ibnetdiscover").stdout))
    kinds = {"Ca": "ca", "Switch": "switch", "Rt": "router"}
    assert {name: (node["guid"], node["type"], node["ports"]) for name, node in nodes.items()} == {
        name: (fabric.guid(name), kinds[node["kind"]], node["ports"])
        for name, node in fabric.nodes.items()}
    assert {name: str(nodes[name]["lid"]) for name in ("left", "right")} == lids


def test_without_an_sm_no_node_has_a_lid():
    with Simulator(fat_tree(4, 4), sm=False) as simulator:
        assert {node["lid"] for node in simulator.json("nodes")["nodes"]} == {None}


def test_a_mute_node_is_named_by_where_it_hangs():
    with Simulator(fat_tree(16, 8), sm=False) as simulator:
        simulator.console('Error "node0007" 100')
        done = simulator.ibscope("--json", "nodes", status=3)
    assert "behind leaf002 port 3" in done.stderr
    assert len(json.loads(done.stdout)["nodes"]) == 21


def test_it_only_reads_and_keeps_to_its_window(tree):
    tree.ibscope("counters", wire=True, env={"WIRE_AGENT_US": "300", "WIRE_STATS": "stats"})
    stats = json.loads((tree.folder / "stats").read_text())
    assert stats["not_reads"] == 0
    assert stats["most_smps_in_flight"] <= 8 and stats["most_to_one_node"] <= 2


def test_a_directed_route_visits_only_its_own_hops(tree):
    answer = tree.json("show", "nodedesc", "0,1,5", wire=True, env={"WIRE_STATS": "stats"})
    assert answer["fields"][0]["text"] == "spine001"
    assert json.loads((tree.folder / "stats").read_text())["sent"] < 10


@pytest.mark.parametrize("route, cause", [
    ("0,2", "has no port 2"), ("0,1,9", "has no port 9"), ("0,1,2,1", "is not a switch"),
    ("0,1,,2", "hop 2"), ("0" + ",1" * 64, "at most 63 hops")])
def test_a_wrong_route_names_the_hop(tree, route, cause):
    assert cause in tree.ibscope("show", "nodeinfo", route, status=2).stderr


def test_a_description_is_text_in_every_output():
    fabric = Topology().host("local").switch("evil", description="=1+1\x1b]0;x\x07\u009b31m\udcff")
    with Simulator(fabric.cable("local", 1, "evil", 1), sm=False) as simulator:
        outputs = [simulator.ibscope(*args).stdout for args in (
            ["nodes"], ["links"], ["nodes", "--csv"], ["nodes", "--json"],
            ["show", "nodedesc", "0,1"])]
        outputs.append(simulator.ibscope("show", "portinfo", "0,1", "99", status=2).stderr)
    for output in outputs:
        assert "1+1" in output and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\udcff]", output)
    assert ",=1+1" not in outputs[2] and ',"=1+1' not in outputs[2]
    assert json.loads(outputs[3])["nodes"][0]["description"].startswith("=1+1\x1b]0;x\x07")


def test_an_unknown_name_may_be_a_mute_nodes():
    with Simulator(fat_tree(16, 8), sm=False) as simulator:
        simulator.console('Error "leaf003" 100')
        assert "could not be reached" in simulator.ibscope("ports", "leaf003", status=3).stderr


@pytest.mark.parametrize("command", ["ports", "counters"])
def test_a_host_with_a_mute_adapter_is_told_of_and_its_neighbour_is_not(command):
    with Simulator(rails(units=1)) as simulator:
        simulator.console('Error "su1-gpu-03 mlx5_2" 100')
        assert "3 of the usual 4 adapters" in simulator.ibscope(command, "su1-gpu-03").stderr
        assert "usual" not in simulator.ibscope(command, "su1-gpu-02").stderr
