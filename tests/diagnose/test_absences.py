"""Switches and cables that are gone with no baseline, and healthy shapes that look as if."""
import re
from itertools import product

import pytest
from support import shapes
from support.program import ibscope_json
from support.recorder import Background, await_rounds
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import fat_tree

PROBLEMS = ("--interval", "0.1", "problems")


def causes(answer):
    return [finding["message"] for finding in answer["findings"]
            if finding["severity"] != "note" and not finding["cause"]]


def of_kind(answer, kind):
    return [finding for finding in answer["findings"] if finding["kind"] == kind]


def counted(answer):
    return sum(int(re.search(r"missing (\d+) of", finding["message"])[1])
               for finding in of_kind(answer, "fewer-uplinks") if finding["severity"] != "note")


def missing(overview, what="missing_uplinks"):
    return sum(tier[what] for tier in overview["tiers"])


def unlink(*names):
    return [f'Unlink "{name}"' for name in names]


def change(sim, *lines):
    """A new SM has routed around the change by the time that it is up."""
    sim.kill_sm(gently=True)
    sim.console(*lines)
    sim.start_sm()


def from_file(fabric, *command, status=0):
    return ibscope_json("-f", "-", *command, stdin=str(fabric), status=status)


def tiers(fabric):
    found = {node["guid"]: node["tier"] for node in from_file(fabric, "nodes")["nodes"]}
    return {name: found[fabric.guid(name)] for name, node in fabric.nodes.items()
            if node["kind"] == "Switch"}


@pytest.mark.parametrize("hosts, lines, uplinks, said", [
    (32, unlink("spine001"), 8, ["probably spine001: a spine is missing"]),
    (26, unlink("spine004"), 7, ["probably spine004: a spine is missing"]),
    (32, unlink("leaf008"), 0, ["probably leaf008: a leaf is missing"]),
    (32, unlink("spine002", "spine003", "leaf003"), 14,
     ["probably spine002 and spine003: 2 spines are missing",
      "probably leaf003: a leaf is missing"]),
    (16, unlink("spine002"), 8, ["probably spine002: a spine is missing"]),
    (8, unlink("spine001"), 4, ["behind leaf001 port 5 and 3 more: a spine is missing"]),
    (64, unlink("core008"), 8, ["probably core008: a core is missing"]),
    (64, unlink("spine005"), 4, ["probably spine005: a spine is missing"]),
    (16, [f'Unlink "leaf00{leaf}"[{port}]' for leaf in range(1, 5) for port in (7, 8)], 8,
     [f"leaf00{leaf}: missing 2 of 4 uplinks" for leaf in range(1, 5)]),
    (64, unlink("leaf013", "leaf014", "leaf015", "leaf016"), 0,
     ["behind spine013 port 1 and 15 more: 4 leaves are missing"]),
    (64, [f'Unlink "spine014"[{port}]' for port in range(1, 5)], 4,
     [f"leaf0{leaf}: missing 1 of 4 uplinks" for leaf in range(13, 17)]),
], ids=["first spine", "last spine", "last leaf", "several", "one of two spines", "only spine",
        "core", "spine of a pod", "a cable of every trunk", "the leaves of a pod",
        "the downlinks of a spine"])
def test_what_is_gone_is_found_live_and_in_a_snapshot(tmp_path, hosts, lines, uplinks, said):
    with Simulator(fat_tree(hosts, 8)) as sim:
        change(sim, *lines)
        live, overview = sim.json(*PROBLEMS, status=1), sim.json("overview")
        sim.ibscope("save", "--quick", tmp_path / "saved")
    assert causes(live) == said
    assert counted(live) == missing(overview) == uplinks
    assert causes(ibscope_json("-f", tmp_path / "saved", "problems", status=1)) == causes(live)


def test_a_host_that_is_off_is_a_note_and_a_spare_port_is_nothing():
    with Simulator(fat_tree(26, 8)) as sim:
        assert of_kind(sim.json(*PROBLEMS), "host-off") == []
        sim.console(*unlink(*(f"node{leaf * 4:04}" for leaf in range(1, 7))))
        note, = of_kind(sim.json(*PROBLEMS), "host-off")
    assert {(end["name"], end["port"]) for end in note["ends"]} == {
        (f"leaf00{leaf}", 4) for leaf in range(1, 7)}


def two_switches():
    fabric = shapes.Cluster().managed("east").managed("west").join("east", "west", 2)
    for side, host in product(("east", "west"), range(4)):
        fabric.plug(f"{side}{host} mlx5_0", side)
    return fabric


def one_pod():
    return shapes.pods(count=1, cores_each=0)


@pytest.mark.parametrize("fabric, names, kind", [
    (two_switches(), ["west"], "missing-switch"),
    (two_switches(), [f"west{host} mlx5_0" for host in range(4)], "host-off"),
    (one_pod().managed("edge").join("edge", "leaf1-03").plug("login mlx5_0", "edge"), ["edge"],
     "missing-switch"),
    (one_pod().plug("io1 mlx5_0", "spine1-01").plug("io2 mlx5_0", "spine1-02")
     .plug("io3 mlx5_0", "spine1-03"), [f"io{n} mlx5_0" for n in (1, 2, 3)], "host-off"),
], ids=["one of two switches", "its hosts", "a switch on a leaf", "hosts on the spines"])
def test_where_the_cabling_cannot_tell_a_switch_from_a_host_the_settings_do(fabric, names, kind):
    with Simulator(str(fabric).replace("4xHDR", "4xSDR")) as sim:
        change(sim, *unlink(*names))
        answer = sim.json(*PROBLEMS, status=int(kind == "missing-switch"))
    assert of_kind(answer, kind)


def test_a_leaf_that_its_rail_lacks_does_not_hide_another():
    fabric = shapes.rails().managed("store-leaf").plug("store mlx5_0", "store-leaf")
    for spine in "ib-spine-01", "ib-spine-02":
        fabric.join("store-leaf", spine, 2)
    for name in [name for name in fabric.nodes if re.match("su2-.* mlx5_1|ib-su2-leaf-02", name)]:
        fabric.remove(name)
    with Simulator(str(fabric)) as sim:
        assert len(of_kind(sim.json(*PROBLEMS, status=1), "missing-switch")) == 1
        change(sim, *unlink("store-leaf"))
        assert len(of_kind(sim.json(*PROBLEMS, status=1), "missing-switch")) == 2


def test_a_cable_that_was_moved_is_no_loss():
    with Simulator(str(shapes.pods(count=1, cores_each=0)).replace("4xHDR", "4xSDR")) as sim:
        change(sim, 'Unlink "leaf1-02"[6]', 'Link "leaf1-02"[20] "spine1-02"[20]')
        assert causes(sim.json(*PROBLEMS)) == []


def test_a_recording_that_began_after_the_loss_shows_it(tmp_path):
    path = tmp_path / "night.db"
    with Simulator(fat_tree(32, 8)) as sim:
        change(sim, *unlink("spine004"))
        with Background("--interval", "0.2", "record", path, env=sim.environment(),
                        cwd=tmp_path) as recorder:
            await_rounds(path, 3)
            recorder.stop()
        scoped = sim.json(*PROBLEMS, "node[0003,0006]", status=1)
    assert causes(ibscope_json("-f", path, "problems", status=1)) == causes(scoped) == [
        "probably spine004: a spine is missing"]


@pytest.mark.parametrize("name, word", [("spine1-02", "spine"), ("leaf1-03", "leaf")])
def test_a_topology_shows_a_switch_that_both_ports_and_names_skip(name, word):
    fabric = shapes.pods(count=1, cores_each=0).remove(name)
    assert causes(from_file(fabric, "problems", status=1)) == [
        f"probably {name}: a {word} is missing"]
    assert missing(from_file(fabric, "overview"), "missing_switches") == 1
    assert causes(from_file(fabric.with_factory_names(), "problems")) == []


def three_level_director(ports, hosts, racks):
    """Four boards of two outer and two middle chips, under four top chips."""
    fabric = shapes.Cluster()
    outer = [f"b{board}-outer{chip}" for board, chip in product(range(4), range(2))]
    for chip in outer + [f"top{n}" for n in range(4)] + [
            f"b{board}-middle{chip}" for board, chip in product(range(4), range(2))]:
        fabric.switch(chip, ports, system=0x77)
    for board, middle, other in product(range(4), range(2), range(2)):
        fabric.join(f"b{board}-outer{other}", f"b{board}-middle{middle}")
        fabric.join(f"b{board}-middle{middle}", f"top{middle * 2 + other}")
    for chip in hosts:
        fabric.plug(f"io{chip} mlx5_0", outer[chip])
    for rack in range(racks):
        fabric.switch(f"rack{rack}", 4).plug(f"a{rack} mlx5_0", f"rack{rack}")
        fabric.plug(f"b{rack} mlx5_0", f"rack{rack}")
        fabric.join(f"rack{rack}", outer[1 + rack]).join(f"rack{rack}", outer[1 + (rack + 3) % 7])
    return fabric


@pytest.mark.parametrize("ports", [4, 12])
@pytest.mark.parametrize("hosts, racks", [([0], 0), ([0, 2], 0), ([0, 1, 5], 0), (range(8), 0),
                                          ([0], 7), ([], 7), ([0], 3)])
def test_a_director_of_three_levels_lacks_nothing(ports, hosts, racks):
    fabric = three_level_director(ports, hosts, racks)
    assert causes(from_file(fabric, "problems")) == []
    levels = ["rack"] * bool(racks) + ["outer", "middle", "top"]
    assert all(levels[tier - 1] in name for name, tier in tiers(fabric).items())


def test_a_link_lost_inside_a_director_is_found():
    fabric = three_level_director(12, range(8), 0).unplug("b1-middle0", 2)
    assert causes(from_file(fabric, "problems", status=1)) == ["b1-middle0: missing 1 of 2 uplinks"]


@pytest.mark.parametrize("leaves", [2, 8])
def test_extra_cables_to_one_spine_are_no_fault(leaves):
    fabric = shapes.pods(count=1, leaves=8, cores_each=0)
    for leaf in range(1, leaves + 1):
        fabric.join(f"leaf1-{leaf:02}", "spine1-01")
    assert causes(from_file(fabric, "problems")) == []
    assert missing(from_file(fabric, "overview")) == 0


def test_overview_agrees_where_the_last_spine_is_two_switches():
    fabric = shapes.pods(count=1, leaves=8, spines=3, cores_each=0)
    fabric.managed("half-a").managed("half-b")
    for leaf in range(8):
        fabric.join(f"leaf1-{leaf + 1:02}", "half-" + "ab"[leaf // 4])
    assert counted(from_file(fabric, "problems")) == missing(from_file(fabric, "overview")) == 0


@pytest.mark.parametrize("leaves, has_names", [(4, True), (24, False)])
def test_hosts_only_on_a_spine_do_not_make_it_a_leaf(leaves, has_names):
    fabric = shapes.pods(count=1, leaves=leaves, hosts=0, cores_each=0)
    fabric.plug("ufm mlx5_0", "spine1-01")
    found = tiers(fabric if has_names else fabric.with_factory_names())
    assert found == {name: 1 if "leaf" in name else 2 for name in found}


def test_the_explorer_finds_a_spine_that_went_before_it_started():
    with Simulator(fat_tree(32, 8)) as sim, Terminal(120) as terminal:
        change(sim, *unlink("spine004"))
        terminal.start(env=sim.environment())
        terminal.command("problems")
        terminal.expect("probably spine004: a spine is missing")


def test_a_scope_keeps_a_spine_that_has_lost_its_only_uplink():
    with Simulator(str(shapes.pods(leaves=2, spines=2, cores_each=1))) as sim:
        change(sim, 'Unlink "spine2-02"[3]')
        assert of_kind(sim.json(*PROBLEMS, "cn10100,cn20100", status=1), "fewer-uplinks")
        answer = sim.json(*PROBLEMS, status=1)
    assert causes(answer) == ["spine2-02: missing 1 of 1 uplinks"]
