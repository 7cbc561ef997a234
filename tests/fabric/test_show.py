"""The values that `show` gives are those of smpquery, sminfo, ibroute and perfquery."""
import re

import pytest
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.topology import fat_tree

LANE_RATES = {"2.5": "SDR", "5.0": "DDR", "10.0": "QDR", "14.0625": "FDR", "25.78125": "EDR",
              "53.125": "HDR", "106.25": "NDR", "212.5": "XDR"}


def peer_fields(simulator, *command):
    return dict(re.findall(r"^(\w+):\.*(.*)$", simulator.run(*command).stdout, re.M))


def our_fields(simulator, *args):
    return {field["name"]: field for field in simulator.json("show", *args)["fields"]}


def agrees(theirs, ours):
    theirs = re.sub(r"([\d.]+) Gbps", lambda rate: LANE_RATES[rate[1]], theirs)
    if theirs == ours["text"]:
        return True
    if theirs in ("No Extended Speed", "No Extended Speed 2"):
        return ours["text"] == "none"
    return bool(re.fullmatch(r"0x[0-9a-f]+|\d+", theirs)) and int(theirs, 0) == int(ours["raw"], 16)


def test_fields_are_smpquerys_with_and_without_an_sm(tree):
    queries = [("ni", "0"), ("ni", "0,1"), ("si", "0,1"), ("pi", "0", 1), ("pi", "0,1", 0),
               ("pi", "0,1", 5), ("pi", "0,1,2", 1), ("mepi", "0,1", 1)]
    with Simulator(fat_tree(16, 8), sm=False) as unmanaged:
        for simulator in (tree, unmanaged):
            for query in queries:
                theirs = peer_fields(simulator, "smpquery", "-K", "-D", *query)
                ours = our_fields(simulator, "-K", *query)
                assert len(theirs) >= 4
                assert [name for name in theirs if not agrees(theirs[name], ours[name])] == []


def test_a_key_needs_asking_for(tree):
    assert our_fields(tree, "portinfo", "0")["Mkey"]["raw"] is None
    assert our_fields(tree, "portinfo", "0", "-K")["Mkey"]["raw"] == "0x" + "0" * 16


def test_sminfo_is_sminfos(tree):
    guid, priority, state = re.search(r"guid (\w+),.* priority (\d+) state (\d)",
                                      tree.run("sminfo").stdout).groups()
    ours = our_fields(tree, "sminfo", "node0001")
    assert [int(ours[name]["raw"], 16) for name in ("SmInfoGuid", "SmPriority", "SmState")] == [
        int(guid, 16), int(priority), int(state)]


@pytest.mark.parametrize("switch, route", [("leaf001", "0,1"), ("spine001", "0,1,5")])
def test_lft_is_ibroutes(tree, switch, route):
    theirs = [(int(lid, 16), int(port), name) for lid, port, name in re.findall(
        r"^0x(\w{4}) (\d{3}) : .*'(.*)'", tree.run("ibroute", "-D", route).stdout, re.M)]
    ours = tree.json("show", "lft", switch)["entries"]
    assert len(theirs) == 22
    assert [(entry["lid"], entry["port"], entry["name"]) for entry in ours] == theirs
    assert [entry["lid"] for entry in tree.json("show", "lft", switch, 5)["entries"]] == [
        lid for lid, port, _ in theirs if port == 5]


def test_arbitration_is_smpquerys(tree):
    rows = [[int(cell, 16) for cell in re.findall(r"0x\w+", line)] for line in re.findall(
        r"^(?:VL|WEIGHT) *:(.*)", tree.run("smpquery", "-D", "vlarb", "0,1", 1).stdout, re.M)]
    ours = tree.json("show", "vlarb", "leaf001", 1)["entries"]
    assert rows == [[entry[key] for entry in ours if entry["priority"] == priority]
                    for priority in ("low", "high") for key in ("vl", "weight")]
    assert [entry["share"] for entry in ours[:8] if entry["weight"]] == pytest.approx(
        [weight / sum(rows[1]) for weight in rows[1] if weight])


def test_sl_to_vl_is_smpquerys(tree):
    theirs = {int(port): [int(lane) for lane in re.findall(r"\d+", lanes)] for port, lanes in
              re.findall(r"in +(\d+), out +2: (.*)",
                         tree.run("smpquery", "-D", "sl2vl", "0,1", 2).stdout)}
    ours = tree.json("show", "sl2vl", "leaf001", 2)["entries"]
    assert len(theirs) == 9 and {entry["in"]: entry["vls"] for entry in ours} == theirs


def test_guids_are_smpquerys(tree):
    theirs = re.findall(r"0x(?!0{16})\w{16}", tree.run("smpquery", "-D", "gi", "0,1,2").stdout)
    assert [entry["guid"] for entry in tree.json("show", "guids", "node0002")["entries"]] == theirs


def test_pkeys_are_smpquerys_with_their_membership(tmp_path):
    (tmp_path / "partitions").write_text(
        "Default=0x7fff : ALL=full ;\nblue=0x12 : ALL_CAS=limited ;\nred=0x34 : ALL_CAS=full ;\n")
    with Simulator(fat_tree(4, 4), sm_options=["-P", tmp_path / "partitions"]) as simulator:
        theirs = re.findall(r"0x(?!0000)\w{4}", simulator.run("smpquery", "-D", "pkeys", 0).stdout)
        ours = simulator.json("show", "pkeys", "node0001")["entries"]
    assert [entry["pkey"] for entry in ours] == theirs
    assert {entry["partition"]: entry["membership"] for entry in ours} == {
        "0x7fff": "full", "0x0012": "limited", "0x0034": "full"}


def test_an_mft_row_joins_all_positions():
    """The demo's group has the 16 CPU hosts and admin01 on leaf05, and one uplink."""
    hosts = [link["a"]["port"] for link in ibscope_json("--demo", "links", "leaf05")["links"]
             if re.match("cpu|admin", link["b"]["name"])]
    assert ibscope_json("--demo", "show", "mft", "leaf05")["entries"] == [
        {"mlid": 0xc000, "ports": hosts + [33]}]


def test_all_has_each_attribute_that_applies(tree):
    answer = tree.json("show", "all", "leaf001", 1)
    assert {field["group"] for field in answer["fields"]} >= {
        "NodeInfo", "NodeDescription", "SwitchInfo", "PortInfo", "PortCounters"}
    assert all(answer[table] for table in ("lft", "vlarb", "sl2vl", "pkeys", "guids"))


def test_what_a_node_lacks_is_explained(tree):
    assert "not a switch" in tree.ibscope("show", "lft", "node0002", status=2).stderr
    assert "RandomFdbCap is 0" in tree.ibscope("show", "rft", "leaf001").stdout
    assert "IsLedInfoSupported" in tree.ibscope("show", "ledinfo", "leaf001").stderr
    assert "off" in ibscope("--demo", "show", "ledinfo", "leaf01").stdout


def test_an_sa_table_that_the_simulator_cuts_short_is_partial(tree):
    """ibsim has no RMPP, so a reply is one MAD: a NodeRecord and most of the next."""
    assert "cut short" in tree.ibscope("sa", "NodeRecord", "--list", status=3).stderr
    assert len(tree.json("sa", "NodeRecord", "LID=1")["records"]) == 1


@pytest.mark.parametrize("target, name", [("node0002", "node0002"), ("leaf002", "leaf002"),
                                          ("0,1", "leaf001")])
def test_sa_takes_a_target_for_a_lid(tree, target, name):
    """OpenSM's record tells whose LID was asked for."""
    record, = tree.json("sa", "NodeRecord", f"LID={target}")["records"]
    assert [field for field in record["fields"] if name in field["text"]]


def test_sa_takes_a_guid_for_a_lid(tree):
    info = tree.run("smpquery", "-D", "nodeinfo", "0,1").stdout
    guid = re.search(r"^Guid:\.+(0x\w+)", info, re.M)[1]
    record, = tree.json("sa", "NodeRecord", f"LID={guid}")["records"]
    assert [field for field in record["fields"] if "leaf001" in field["text"]]


def test_sa_does_not_choose_among_the_ports_of_a_host():
    assert "has 4 ports" in ibscope("--demo", "sa", "pr", "SLID=gpu003", status=2).stderr
