"""Short names, and front-panel labels."""
import csv
import io
import random

import pytest
from support.program import ibscope, ibscope_json
from support.shapes import Cluster

QUANTUM, QUANTUM_2 = 0xd2f0, 0xd2f2
FACTORY = "Quantum-2 Mellanox Technologies"


def ask(fabric, *args, **options):
    return ibscope_json("-f", "-", *args, stdin=str(fabric), **options)


def awkward():
    """Every way in which two nodes come to look alike."""
    fabric = Cluster().managed("leaf7", 64)
    for name, description, guid in [
            ("a", FACTORY, 0xfc6a1c03008a5c00), ("b", FACTORY, 0x0002c9a0034c0050),
            ("c", FACTORY, 0x0002c9a0024c0050), ("d", FACTORY, 0xb8cef6a0024c0050),
            ("e", "MF0;leaf7:MQM9700/U1", 0), ("f", "MF0;core:MCS8500/L01/U1", 0)]:
        fabric.switch(name, description=description, guid=guid).join(name, "leaf7")
    for number, description in enumerate([
            "gpu01 mlx5_0", "gpu01 mlx5_1", "gpu02 mlx5_0", "GPU02 mlx5_0", "gpu01", "3", "0",
            "localhost HCA-1", "localhost HCA-1", "Quantum-2 (8a5c00)", "rack 4, slot [2]",
            "Mellanox Technologies Aggregation Node", "Mellanox Technologies Aggregation Node"]):
        fabric.plug(f"h{number}", "leaf7", description=description)
    return fabric


def short_names(fabric):
    return {node["guid"]: node["short_name"] for node in ask(fabric, "nodes")["nodes"]}


def test_each_short_name_is_unique_and_names_its_node():
    fabric = awkward()
    names = short_names(fabric)
    assert len({name.lower() for name in names.values()}) == len(fabric.nodes)
    for guid, name in names.items():
        assert {port["guid"] for port in ask(fabric, "ports", name)["ports"]} == {guid}, name
    assert [names[fabric.guid(node)] for node in ("b", "f", "h0")] == [
        "Quantum-2 (a0034c0050)", "core/L01", "gpu01 mlx5_0"]


def test_no_name_depends_on_the_order_of_discovery():
    fabric, shuffler = awkward(), random.Random(13)
    names = short_names(fabric)
    for _ in range(5):
        fabric.nodes = dict(shuffler.sample(list(fabric.nodes.items()), len(fabric.nodes)))
        assert short_names(fabric) == names


def test_people_see_the_short_name_and_scripts_the_whole_one():
    fabric = Cluster().switch("a", description=FACTORY, guid=0xfc6a1c03008a5c00)
    fabric.plug("gpu01 mlx5_0", "a")
    shown = ibscope("-f", "-", "links", stdin=str(fabric)).stdout
    assert "Quantum-2 (8a5c00)" in shown and "Mellanox" not in shown
    assert ask(fabric, "ports", "8a5c00")["ports"][0]["name"] == FACTORY


@pytest.mark.parametrize("device, ports, slot, labels", [
    (QUANTUM, 41, "U1", {1: None, 40: None}),
    (QUANTUM, 81, "U1", {1: "1/1", 2: "1/2", 80: "40/2", 81: None}),
    (QUANTUM, 81, "L16/U2", {1: None}),
    (QUANTUM_2, 65, "U1", {1: "1/1/1", 62: "1/31/2", 65: None}),
    (QUANTUM_2, 128, "U1", {7: "1/2/2/1", 128: "1/32/2/2"}),
    (0xd2f4, 64, "U1", {1: None}),
])
def test_labels_by_the_fixed_rules(device, ports, slot, labels):
    fabric = Cluster().managed("leaf", ports, slot=slot, device=device).plug("gpu01", "leaf")
    found = {port["port"]: port["label"] for port in ask(fabric, "ports", "leaf")["ports"]}
    assert {number: found[number] for number in labels} == labels


def test_a_label_is_a_port_and_the_last_columns_of_csv():
    fabric = Cluster().managed("leaf", 65, device=QUANTUM_2).host("gpu01 mlx5_0")
    fabric.cable("leaf", 62, "gpu01 mlx5_0", 1)
    port, = ask(fabric, "counters", "leaf", "1/31/2", status=3)["ports"]
    assert (port["port"], port["label"]) == (62, "1/31/2")
    header, row = csv.reader(io.StringIO(ibscope("-f", "-", "--csv", "links",
                                                 stdin=str(fabric)).stdout))
    assert header[:9] == "a.guid a.name a.port b.guid b.name b.port width speed state".split()
    assert dict(zip(header, row))["a.label"] == "1/31/2"
    refused = ibscope("-f", "-", "counters", "leaf", "1/33/1", stdin=str(fabric), status=2)
    assert "a label such as 1/1/1" in refused.stderr


@pytest.mark.parametrize("theirs, ours", [("smpquery", "show ATTRIBUTE TARGET"),
                                          ("iblinkinfo", "`links`")])
def test_a_command_of_infiniband_diags_is_answered_with_ours(theirs, ours):
    assert ours in ibscope("--demo", theirs, status=2).stderr
