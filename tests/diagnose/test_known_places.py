"""An acknowledgement covers the places that it named, and released files keep their effect."""
import re
import shutil
from pathlib import Path

import pytest
from diagnose.test_known import Site
from diagnose.test_problems import QUICK, cluster, faults
from support.simulator import Simulator
from support.topology import Topology

# As the first release wrote it, with `ack all` on troubled() against the baseline cluster().
RELEASED = Path(__file__).with_name("version1.known")


def without(fabric, *ports):
    for name, port in ports:
        peer, far, _ = fabric.nodes[name]["links"].pop(port)
        del fabric.nodes[peer]["links"][far]
    fabric.nodes = {name: node for name, node in fabric.nodes.items() if node["links"]}
    return fabric


def troubled():
    fabric = without(cluster(), ("leaf2", 9), ("leaf1", 3), ("leaf0", 8))
    fabric.cable("gpu2-1", 1, "leaf1", 2, "1xEDR").cable("gpu1-0", 1, "leaf0", 1, "4xFDR")
    return fabric.cable("gpu4-1", 1, "leaf2", 4).cable("gpu4-2", 1, "leaf1", 4)


@pytest.fixture(name="site")
def _site(tmp_path):
    return Site(tmp_path)


@pytest.mark.parametrize("first, second", [
    ([("leaf2", 9)], [("leaf2", 10)]),
    ([("leaf2", 9)], [("leaf2", 11)]),  # to the same spine
    ([("leaf2", 9), ("leaf2", 10)], [("leaf2", 12)]),
    ([("leaf1", 2)], [("leaf2", 2)]),  # adapters of gpu2
    ([("leaf0", 2), ("leaf1", 2)], [("leaf2", 2)])])
def test_the_loss_of_another_cable_counts(site, first, second):
    site.lay(without(cluster(), *first)).run("ack", "all", "on order")
    [known] = site.findings(0)
    [other] = site.lay(without(cluster(), *second)).findings(1)
    assert other["id"] == known["id"] and not other["known"]
    assert "another place" in site.run("problems", status=1).stdout


@pytest.mark.parametrize("lost", [[("leaf2", 9), ("leaf2", 10)], [("leaf0", 2), ("leaf1", 2)]])
def test_a_repair_of_one_leaves_the_other_known(site, lost):
    site.lay(without(cluster(), *lost)).run("ack", "all", "on order")
    assert site.lay(without(cluster(), lost[0])).findings(0)[0]["known"]


def test_other_adapters_on_the_wrong_rail_count(site):
    def swapped(*rails):
        return cluster(rail=lambda host, adapter: rails[adapter] if host == 4 else adapter)

    site.lay(swapped(0, 2, 1)).run("ack", "all", "on order")
    site.findings(0)
    site.lay(swapped(1, 0, 2)).findings(1)


def test_a_black_hole_for_another_host_counts(site):
    def tables(lost):
        path = site.topology.with_name("tables")
        path.write_text("Unicast lids [0x0-0x3] of switch Lid 1 guid 0x0002c90400000100 (leaf):\n"
                        + "".join(f"0x000{lid} 00{5 if lid == lost else lid - 1}\n"
                                  for lid in (1, 2, 3)) + "3 valid lids dumped\n")
        return "-f", path

    site.lay(Topology().switch("leaf").host("a").host("b")
             .cable("a", 1, "leaf", 1).cable("b", 1, "leaf", 2))
    site.run(*tables(3), "ack", "--routes", "all", "why")
    site.run(*tables(3), "routes")
    site.run(*tables(2), "routes", status=1)


def test_live_another_uplink_or_another_silent_node_counts(tmp_path):
    known = ("--known", tmp_path / "known")
    with Simulator(cluster()) as sim:
        # A sweep that meets a silent host would take its link out of Active, sooner or later.
        sim.kill_sm()
        sim.console('Unlink "leaf2"[9]', 'Error "gpu2-1" 100')
        sim.ibscope(*known, "ack", "all", "why", *QUICK[1:])
        assert all(finding["known"] for finding in faults(sim.json(*known, *QUICK, status=None)))
        sim.console('Error "gpu2-1" 0', 'Error "gpu2-2" 100')
        assert {finding["kind"] for finding in faults(sim.json(*known, *QUICK, status=1))
                if not finding["known"]} == {"mute-node", "missing-adapter"}
        sim.console('Error "gpu2-2" 0', 'ReLink "leaf2"[9]', 'Unlink "leaf2"[12]')
        findings = faults(sim.json(*known, *QUICK, status=1))
        assert "fewer-uplinks" in {finding["kind"] for finding in findings if not finding["known"]}


@pytest.mark.parametrize("places", ["", "12345678,", "1234567", "123456789", "12345678;12345678"])
def test_a_line_with_damaged_places_covers_nothing(site, places):
    site.lay(without(cluster(), ("leaf2", 9))).run("ack", "all", "on order")
    site.known.write_text(re.sub(r"places=\S+", f"places={places}", site.known.read_text()))
    assert "places= takes" in site.run("problems", status=1).stderr


@pytest.mark.parametrize("with_baseline", [False, True])
def test_a_file_from_the_first_release_keeps_its_effect(site, tmp_path, with_baseline):
    shutil.copy(site.lay(cluster()).topology, tmp_path / "baseline")
    options = ("--baseline", tmp_path / "baseline") if with_baseline else ()
    site.lay(troubled()).run(*options, "problems", status=1)
    shutil.copy(RELEASED, site.known)
    assert not site.run(*options, "problems").stderr
    assert {finding["kind"] for finding in site.findings(0) if finding["known"]} == {
        "slow-link", "fewer-uplinks", "missing-adapter", "wrong-rail"}
    site.lay(without(troubled(), ("leaf2", 10))).run(*options, "problems", status=1)
