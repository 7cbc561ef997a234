"""partitions against opensm's configuration, and multicast against the demo's plan."""
import re

import pytest
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.topology import Topology


@pytest.fixture(scope="module", name="sim")
def _sim(tmp_path_factory):
    fabric = Topology().host("admin").switch("leaf").cable("admin", 1, "leaf", 8)
    for n in range(1, 6):
        fabric.host(f"node{n}").cable(f"node{n}", 1, "leaf", n)
    guid = {n: hex(fabric.nodes[f"node{n}"]["guid"] + 1) for n in range(1, 6)}
    config = tmp_path_factory.mktemp("partitions") / "partitions.conf"
    config.write_text("Default=0x7fff : ALL=limited, SELF=full, ALL_SWITCHES=full;\n"
                      f"red=0x10 : {guid[1]}=full, {guid[2]}=limited, {guid[3]}=limited;\n"
                      f"blue=0x20 : {guid[4]}=full;\n")
    with Simulator(fabric, sm_options=("-P", config)) as sim:
        yield sim


def test_members_are_those_configured(sim):
    assert {partition["pkey"]: [[end["name"] for end in partition[kind]]
                                for kind in ("full", "limited")]
            for partition in sim.json("partitions")["partitions"]} == {
        "0x0010": [["node1"], ["node2", "node3"]], "0x0020": [["node4"], []],
        "0x7fff": [["admin"], [f"node{n}" for n in range(1, 6)]]}
    assert "Limited: node[1-5]." in sim.ibscope("partitions").stdout
    assert [member["name"] for member in sim.json("partitions", "0x8020")["members"]] == ["node4"]


@pytest.mark.parametrize("a, b, shared", [
    ("node1", "node2", ["0x0010"]), ("node2", "node3", []), ("node4", "node5", []),
    ("admin", "node5", ["0x7fff"])])
def test_two_can_talk_only_if_one_is_a_full_member(sim, a, b, shared):
    answer = sim.json("partitions", a, b)
    assert (answer["can_talk"], answer["shared"]) == (bool(shared), shared)
    lids = [sim.json("nodes", name)["nodes"][0]["lid"] for name in (a, b)]
    assert ("cannot talk" in sim.ibscope("partitions", *lids).stdout) == (not shared)


def test_a_fabric_without_members_has_no_groups(sim):
    assert sim.json("multicast")["groups"] == []
    assert "0 valid mlids" in sim.run("ibroute", "-M", "-D", "0,1").stdout


def test_the_demo_group_and_its_tree():
    hosts = {node["name"] for node in ibscope_json("--demo", "nodes")["nodes"]
             if node["name"].startswith(("admin", "cpu", "login", "store"))}
    [group] = ibscope_json("--demo", "multicast")["groups"]
    assert {end["name"] for end in group["members"]} == hosts
    assert (group["mlid"], group["mgid"], group["flaw"]) == (
        0xc000, "ff12:401b:ffff::ffff:ffff", None)
    tree = ibscope_json("--demo", "multicast", "0xc000")["tree"]
    assert [{branch["to"]["name"] for branch in tree if branch["depth"] == depth}
            for depth in range(3)] == [{"spine01"}, {"leaf05", "leaf06"}, hosts]


@pytest.mark.parametrize("command", [("multicast", "12"), ("partitions", "0x8000")])
def test_bad_arguments_are_refused(command):
    assert command[1] in ibscope("--demo", *command, status=2).stderr


@pytest.mark.parametrize("command", [
    ("partitions",), ("managers",), ("routes",), ("impact", "leaf03", "35"),
    ("multicast", "0xc000")])
def test_a_snapshot_answers_as_the_fabric_did(tmp_path, command):
    ibscope("--demo", "save", tmp_path / "snapshot")
    # The clock, and an SM's activity count of six digits, move between the two runs.
    moving = r"(?<=as of )[\d-]{10} [\d:]{8}|\b\d{6}$"
    saved, live = (re.sub(moving, "", ibscope(*source, *command).stdout, flags=re.M)
                   for source in (["-f", tmp_path / "snapshot"], ["--demo"]))
    assert saved == live
