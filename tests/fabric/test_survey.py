"""`survey`, against smpquery and against files whose values are known."""
import csv
import io
import re
from collections import Counter

import pytest
from support.program import ROOT, ibscope, ibscope_json
from support.shapes import pods, xdr
from support.simulator import Simulator
from support.topology import fat_tree

DB_CSV = ROOT / "tests/store/small.db_csv"


@pytest.fixture(scope="module")
def live():
    with Simulator(fat_tree(8, 8)) as simulator:
        yield simulator


def test_a_field_of_every_switch_port_is_as_smpquery_has_it(live):
    theirs = Counter()
    for switch in (node for node in live.json("nodes")["nodes"] if node["type"] == "switch"):
        for port in live.json("ports", switch["guid"])["ports"]:
            if port["peer"]["guid"]:
                text = live.run("smpquery", "portinfo", switch["lid"], port["port"]).stdout
                theirs[int(re.search(r"HoqLife:\.+(\d+)", text)[1])] += 1
    values = live.json("survey", "hoqlife")["values"]
    assert len(theirs) > 1
    assert [(int(value["raw"], 16), value["count"]) for value in values] == sorted(
        theirs.items(), key=lambda item: item[1])
    assert all(len(value["ends"]) == value["count"] for value in values)


def test_a_counter_and_a_field_of_whole_switches(live):
    live.console('PerformanceSet "leaf002"[3] PortCounters.SymbolErrorCounter=9')
    odd = live.json("survey", "SymbolErrorCounter")["values"][0]
    assert (int(odd["raw"], 16), [(end["name"], end["port"]) for end in odd["ends"]]) == (
        9, [("leaf002", 3)])
    value, = live.json("survey", "switchinfo.LinearFdbTop", "leaf")["values"]
    assert [(end["name"], end["port"]) for end in value["ends"]] == [("leaf001", None),
                                                                     ("leaf002", None)]


def test_the_odd_link_comes_first():
    fabric = pods().cable("cn10100 mlx5_0", 1, "leaf1-01", 1, "1xHDR")
    odd, usual = ibscope_json("-f", "-", "survey", "Link", stdin=str(fabric))["values"]
    assert (odd["text"], odd["count"], usual["text"]) == ("1X HDR", 2, "4X HDR")


def test_only_ports_with_a_link_count_for_the_mtu():
    values = ibscope_json("-f", DB_CSV, "survey", "MTU")["values"]
    assert {int(value["raw"], 16): value["count"] for value in values} == {4: 2, 5: 2}


@pytest.mark.parametrize("field, status, message", [
    ("HoqLife", 3, "This file does not hold HoqLife"),
    ("HoqLfie", 2, "the nearest is HoqLife"),
    ("lft.Port", 2, "no attribute that can be surveyed"),
    ("Mkey", 2, "keys are not surveyed"),
])
def test_what_cannot_be_surveyed_says_why(field, status, message):
    assert message in ibscope("-f", DB_CSV, "survey", field, status=status).stderr


def test_the_settings_of_a_fabric_that_opensm_set_up_agree(live):
    """OpenSM gives ports towards adapters another HoqLife, which is no difference."""
    values = live.json("survey", status=None)["values"]
    assert not any(value["differs"] for value in values)
    assert len([value for value in values if value["field"] == "HoqLife"]) == 2


def test_settings_that_agree_give_status_0():
    assert "that differ: 0 of 14" in ibscope("--demo", "survey", "settings", "spine").stdout


def test_only_the_settings_that_differ_are_listed():
    done = ibscope("-f", DB_CSV, "survey", status=1)
    assert re.search(r"^NeighborMTU +2048 +2 +differs", done.stdout, re.M)
    assert re.search("These agree:.* SMLid", done.stdout) and "does not hold" in done.stderr


def test_firmware_differs_only_within_one_psid():
    devices = ibscope_json("--demo", "devices")["devices"]
    versions = Counter((device["psid"], device["firmware"]) for device in devices)
    outnumbered = {f"{version} on {psid}" for (psid, version), count in versions.items()
                   if any(other == psid and more > count for (other, _), more in versions.items())}
    assert outnumbered and outnumbered == {
        value["text"] for value in ibscope_json("--demo", "survey", status=1)["values"]
        if value["field"] == "Firmware" and value["differs"]}


def test_the_settings_of_a_host_include_its_switch_port(live):
    value, = live.json("survey", "HoqLife", "node0003")["values"]
    assert [(end["name"], end["port"]) for end in value["ends"]] == [("leaf001", 3)]


def test_an_xdr_cable_counts_once_and_management_links_not_at_all():
    assert "that differ: 0 of 1" in ibscope("-f", "-", "survey", stdin=str(xdr()), status=3).stdout
    values = ibscope_json("-f", "-", "survey", "Link",
                          stdin=str(xdr().unplug("gpu02 mlx5_0", 1)))["values"]
    assert [(value["text"], value["count"]) for value in values] == [("3 of 4 planes", 2),
                                                                     ("4X XDR", 14)]


def test_csv_tells_nodes_of_one_description_apart():
    text = ibscope("-f", "-", "--csv", "survey", "Link", stdin=str(pods().with_factory_names()))
    ends = next(csv.DictReader(io.StringIO(text.stdout)))["ends"].split(", ")
    assert len(set(ends)) == len(ends) == 2 * (48 + 48 + 24)


def test_the_cables_of_an_xdr_switch_are_found_by_any_of_its_chips():
    """Three hosts and the spine."""
    for chips in "leaf01/U3", "leaf01/U2,leaf01/U3":
        value, = ibscope_json("-f", "-", "survey", "Link", chips, stdin=str(xdr()))["values"]
        assert (value["text"], value["count"]) == ("4X XDR", 4)
