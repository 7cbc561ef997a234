"""What infiniband-diags print of a simulated fabric opens as that fabric."""
import gzip
import json

import pytest
from support.program import ibscope, ibscope_json


def cables(links):
    return sorted((sorted((end["name"], end["port"]) for end in (link["a"], link["b"])),
                   link["width"], link["speed"]) for link in links["links"])


def printed(sim, tmp_path, *command):
    path = tmp_path / command[0]
    path.write_text(sim.run(*command).stdout)
    return path


@pytest.mark.parametrize("options", ["", "--full", "-g", "--full -g -s"])
def test_topology_is_the_live_fabric(sim, tmp_path, options):
    path = printed(sim, tmp_path, "ibnetdiscover", *options.split())
    done = ibscope("--json", "-f", path, "nodes")
    assert (json.loads(done.stdout), done.stderr) == (sim.json("nodes"), "")
    links = ibscope_json("-f", path, "links")
    assert cables(links) == cables(sim.json("links"))
    assert {link["state"] for link in links["links"]} == {None}
    assert sim.json("diff", path)["changes"] == []


def test_directed_routes_start_where_the_file_was_made(sim, tmp_path):
    path = printed(sim, tmp_path, "ibnetdiscover")
    assert "right" in ibscope("-f", path, "show", "nodedesc", "0,1,7,2").stdout


def test_fields_are_either_true_or_unknown(sim, tmp_path):
    path = printed(sim, tmp_path, "ibnetdiscover", "--full")
    known = set()
    for question in (["nodeinfo", "left"], ["portinfo", "left", "7"], ["portinfo", "slow"]):
        live = {field["name"]: field["raw"] for field in sim.json("show", *question)["fields"]}
        for field in ibscope_json("-K", "-f", path, "show", *question)["fields"]:
            assert field["raw"] in (None, live[field["name"]]), field
            known |= {field["name"]} if field["raw"] else set()
    assert {"DevId", "VendorId", "SystemGuid", "Lid", "LMC", "VLCap", "LinkWidthActive"} <= known
    assert not {"Mkey", "LinkState", "NeighborMTU", "Revision", "CapMask"} & known


@pytest.mark.parametrize("what", ["lft", "mft", "pkeys", "sl2vl", "counters"])
def test_what_the_file_lacks_is_not_shown_as_empty(sim, tmp_path, what):
    path = printed(sim, tmp_path, "ibnetdiscover")
    assert "This file" in ibscope("-f", path, "show", what, "left", "1", status=3).stderr


def test_port_list_is_the_live_fabric(sim, tmp_path):
    path = printed(sim, tmp_path, "ibnetdiscover", "-p")
    assert cables(ibscope_json("-f", path, "links")) == cables(sim.json("links"))
    nodes = ibscope_json("-f", path, "nodes")["nodes"]
    assert [(node["name"], node["type"], node["lid"], node["ports"]) for node in nodes] == [
        (node["name"], node["type"], node["lid"], 8 if node["type"] == "switch" else None)
        for node in sim.json("nodes")["nodes"]]
    # Its adapters go by their port GUIDs, which must not pass for replacements.
    assert sim.json("diff", path)["changes"] == []


@pytest.mark.parametrize("options", ["", "-n", "-a"])
def test_forwarding_tables_are_the_live_ones(sim, tmp_path, options):
    topology = printed(sim, tmp_path, "ibnetdiscover")
    tables = printed(sim, tmp_path, "dump_fts", *options.split())
    for switch in ("left", "right", "top"):
        live = sim.json("show", "lft", switch)
        assert len(live["entries"]) == 10
        assert ibscope_json("-f", tables, "-f", topology, "show", "lft", switch) == live


def test_one_switch_from_ibroute_in_the_same_log(sim):
    log = sim.run("ibnetdiscover").stdout + "$ ibroute\n" + sim.run("ibroute", "-D", "0,1").stdout
    live = sim.json("show", "lft", "left")
    assert ibscope_json("-f", "-", "show", "lft", "left", stdin=log) == live
    ibscope("-f", "-", "show", "lft", "top", stdin=log, status=3)


def test_gzipped_from_standard_input(sim):
    packed = gzip.compress(sim.run("ibnetdiscover").stdout.encode())
    assert ibscope_json("-f", "-", "nodes", stdin=packed) == sim.json("nodes")


def test_a_file_for_ibsim_opens_too(sim, plan):
    nodes = ibscope_json("-f", "-", "nodes", stdin=str(plan))["nodes"]
    assert {node["guid"]: node["name"] for node in nodes} == {
        plan.guid(name): node["description"] for name, node in plan.nodes.items()}
