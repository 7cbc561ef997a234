"""The map and the tree, on saved fabrics with names of the usual forms."""
import os
import re

import pytest

from support import shapes
from support.program import IBSCOPE, PATIENCE_S
from support.terminal import Terminal
from support.timed_screen import Screen
from support.waiting import wait_for


@pytest.fixture
def show():
    """Opens a fabric at 80 by 24, and waits for the checks."""
    with Terminal(80, 24) as terminal:
        def start(fabric, *options, **details):
            (terminal.folder / "fabric.topo").write_text(str(fabric))
            verdict = r"(problems?\b|errors not checked).*\n\[1"
            return terminal.start("-f", "fabric.topo", *options, until=verdict, **details)
        yield start


def cells(terminal, label):
    """The marks of one tier, a word for each pod if they are set apart."""
    return terminal.expect(rf"││ {label} +([^│]*?) *│")[1]


def test_it_opens_on_the_whole_fabric_with_its_worst_problem(show):
    screen = show(shapes.pods(count=3, leaves=6, spines=6).unplug("leaf2-03", 7))
    screen.expect("48 switches  72 hosts  215 cables|48 sw  72 hosts")
    screen.expect("Whole fabric: 3 tiers, 3 pods, 4X HDR")
    screen.expect("pod 1 +pod 2 +pod 3")
    screen.expect(r"hosts +24, 0.7:1 +24, 0.7:1 +24, 0.7:1")
    screen.expect("n:1 oversubscription")
    screen.expect(r"! .*leaf2-03.*uplink")
    assert cells(screen, "leaves").replace(" ", "") == "▪" * 8 + "!" + "▪" * 9
    screen.press("Enter", "n")
    screen.expect("leaf2-03: leaf, 5 of 6 uplinks, 4 adapters")
    assert cells(screen, "spines").replace(" ", "")[:12] in (
        "▪" * 6 + "◆◆▪◆◆◆", "▪" * 6 + "◆◆!◆◆◆")
    screen.press("Enter")
    screen.expect("┌ leaf2-03, Quantum")
    screen.press("Escape")
    screen.expect("leaf2-03: leaf, 5 of 6")
    screen.press("NPage", "Enter")
    screen.expect("┌ leaf2-03")


def test_no_frame_gives_an_all_clear_while_a_new_scope_is_checked(tmp_path):
    """The fabric is so large that its checks take many slices, and a key draws between them."""
    fabric = shapes.pods(count=16, leaves=16, spines=16, hosts=16).unplug("leaf9-07", 20)
    (tmp_path / "topo").write_text(str(fabric))
    screen = Screen([IBSCOPE, "-f", "topo"], {}, tmp_path)
    try:
        assert screen.read(PATIENCE_S, b"uplink")
        os.write(screen.terminal, b":scope cn*\r")
        assert screen.read(PATIENCE_S, b"In the scope")
        for _ in range(10):
            os.write(screen.terminal, b"\f")
            assert screen.read(PATIENCE_S, b"help")
        assert b"No problems" not in screen.seen
    finally:
        screen.close()


def test_the_header_drops_its_verdict_while_a_new_scope_is_checked(tmp_path):
    fabric = shapes.pods(count=16, leaves=16, spines=16, hosts=16).unplug("leaf9-07", 20)
    (tmp_path / "topo").write_text(str(fabric))
    screen = Screen([IBSCOPE, "-f", "topo", "--scope", "cn10100"], {}, tmp_path)
    try:
        assert screen.read(PATIENCE_S, b"errors not checked")
        os.write(screen.terminal, b":scope cn*\r\f")
        assert screen.read(PATIENCE_S, b"uplink")
        assert screen.seen.count(b"errors not checked") == 1
    finally:
        screen.close()


def test_the_cells_stay_where_they_are_when_the_help_takes_more_lines(show):
    """The names of these switches just fill the map."""
    fabric = shapes.pods(count=1, leaves=6, spines=4, cores_each=8)
    fabric.unplug("leaf1-03", 7).unplug("leaf1-04", 7).unplug("leaf1-05", 7)
    screen = show(str(fabric).replace("spine1", "ib-hall2-spine1"))
    before = [line.partition("││")[2] for line in screen.lines()[4:17]]
    assert "core32" in before[7] and "hosts" in before[12]
    screen.press("Enter", "n")
    screen.expect(r"┘\n ib-hall2-spine1-03: spine, .* ! missing 3 cables to 3\n leaves$")
    assert [line.partition("││")[2].replace("◆", "▪") for line in screen.lines()[4:17]] == before


def test_a_cell_stands_for_several_switches_until_there_is_room(show):
    fabric = shapes.pods(count=16, leaves=16, spines=16, hosts=1, cores_each=8)
    screen = show(fabric.unplug("leaf9-07", 5))
    screen.expect(r"\d+ switches a cell")
    screen.press("Enter", "n")
    screen.expect(r"^ (leaf9-07|spine9-04) \(and \d+ more\)")
    screen.resize(200, 60)
    screen.expect_gone("switches a cell")
    screen.press("Tab")
    wait_for(lambda: sum(len(re.findall("[▪!]", line.split("││")[-1]))
                         for line in screen.screen().split("Problems\n")[0].splitlines()[4:-1]
                         if "▪" in line) == 16 * 32 + 128, screen.screen)


def test_the_tree_is_grouped_by_pod_and_tier_and_the_map_follows_it(show):
    screen = show(shapes.pods(count=4, leaves=6, spines=6).unplug("leaf2-03", 7))
    screen.expect(r"▸ Cores +12│.*\n│ ▸ Pod 1 +12│.*\n│ ▸ Pod 2 +[12] faulty of 12│")
    screen.expect(r"▸ Hosts +96")
    screen.press("Down", "Down", "Down", "Right")
    screen.expect(r"▸ Spines .* 6│.*\n│  ▸ Leaves +1 faulty( of 6)?│")
    screen.expect("┌ Pod 2 ")
    screen.expect("! leaf2-03")
    screen.search("leaf4-02")
    screen.expect_selected("leaf4-02")
    screen.press("Left", "Left")
    screen.expect_selected("Leaves")
    screen.press("Left", "Left")
    screen.expect_selected("Pod 4")


def test_a_small_fabric_shows_its_switches_at_once_and_colours_them(demo):
    demo.expect(r"▸ spine01")
    demo.expect(r"▸ leaf06")
    demo.expect(r"leaves +. leaf01 +. leaf02")
    demo.expect(r"hosts send \d\S* Tb/s")
    demo.press("s")
    demo.expect("load: ")
    demo.expect(r"[▁▂▃▄▅▆▇█] leaf01")
    demo.press("s")
    demo.expect("errors/s: ")
    demo.press("]")
    demo.expect("Inferred from cables")
    demo.press("]")
    demo.click("spine02")
    demo.expect("spine02: spine, 23 downlinks")
    demo.click("spine02")
    demo.expect("┌ spine02, Quantum")


def test_a_torus_is_said_to_have_no_tiers(show):
    screen = show(shapes.torus(), env={"LC_ALL": "C"})
    screen.expect("Whole fabric: no tiers")
    screen.expect(r"- Switches +16")
    screen.press("Enter")
    screen.expect("sw-x0y0: switch, 4 cables to switches, 2 adapters")
    assert sorted(re.findall(r"# ?(sw-\w+)", screen.screen())) == [
        "sw-x0y1", "sw-x0y3", "sw-x1y0", "sw-x3y0"]
    assert screen.screen().isascii()


def test_an_xdr_cable_has_its_planes_beneath(show):
    screen = show(shapes.xdr().unplug("gpu02 mlx5_0", 3))
    screen.expect(r"▾ Leaves.* 2│")
    screen.search("gpu02")
    screen.press("Down")
    screen.expect_selected(r"mlx5_0 leaf01.* 3/4")
    screen.press("Right")
    screen.expect(r"pl2 leaf01/U2.*\n.*pl3 no cable")
    screen.press("Down", "Down", "Enter")
    screen.expect_selected("pl2 gpu02")
    screen.press("Left")
    screen.expect_selected(r"2 .*gpu02.* 3/4")


def test_the_links_of_an_xdr_switch_are_its_cables(show):
    screen = show(shapes.xdr().unplug("gpu02 mlx5_0", 1))
    screen.search("leaf01")
    screen.expect(r" 1 +4X XDR +gpu01 mlx5_0 .*\n.* 2 .3 of 4 planes +gpu02 mlx5_0 ")
    screen.expect(r"▸ 73 spine01")
    assert "145" not in "".join(line[:24] for line in screen.lines())
    screen.search("gpu01")
    screen.expect(r"│ mlx5_0 +1 +4X XDR +leaf01 ")
    assert "1X XDR" not in screen.screen()


def test_one_key_opens_this_end_and_another_follows_the_cable(show):
    screen = show(shapes.rails())
    screen.search("ib-su1-leaf-02")
    screen.expect(r"\[Links\] PortInfo +Node ")
    screen.expect(r"Not in this file: Counters, Cable.* and \d more")
    screen.press("Tab", "Down")
    screen.expect("Enter far end  e this end")
    screen.press("e")
    screen.expect(r"┌ ib-su1-leaf-02 port 2")
    screen.expect(r"\[PortInfo\]")
    screen.expect("Enter far end  e this end")
    screen.press("Enter")
    screen.expect("┌ su1-gpu-02 mlx5_1 port 1")


def test_leaves_are_laid_out_by_rail(show):
    screen = show(shapes.rails())
    screen.resize(120, 30)
    for rail in range(1, 5):
        screen.expect(f"rail {rail} " + " +".join(f"▪ ib-su{unit}-leaf-0{rail}"
                                                  for unit in (1, 2, 3)))


def test_a_scope_narrows_the_map_and_the_tree(show):
    screen = show(shapes.pods(), "--scope", "cn201[00-03],cn20200")
    screen.expect(r"▪ leaf2-01 +▪ leaf2-02 *│")
    screen.expect(r"Hosts +5│")
    assert not re.search("leaf[13]|core", screen.screen())


def test_a_switch_is_coloured_by_its_cables_in_the_scope(show, tmp_path):
    fabric = shapes.pods()
    leaf = fabric.guid("leaf2-01")
    (tmp_path / "errors").write_text(
        f'Errors for {leaf} "leaf"\n   GUID {leaf} port 1: [SymbolErrorCounter == 1]\n'
        f'   GUID {leaf} port 2: [SymbolErrorCounter == 60000]\n')
    screen = show(fabric, "-f", tmp_path / "errors", "--scope", "cn20101")
    screen.press("s")
    screen.expect(r"[▄▅▆▇█] leaf2-01")
    screen.command("scope cn20100")
    screen.expect(r"[▁▂] leaf2-01")


def test_the_map_is_written_as_the_overview(show):
    screen = show(shapes.pods())
    screen.command("write fabric.txt")
    screen.expect("Wrote fabric.txt")
    assert "3 tiers, 3 pods" in (screen.folder / "fabric.txt").read_text()


def test_a_scope_within_one_leaf_has_no_row_for_spines(show):
    screen = show(shapes.pods(), "--scope", "cn201[00-03]")
    screen.expect("leaves +▪ leaf2-01")
    assert "spines" not in screen.screen()


def test_the_heat_map_has_a_row_for_an_xdr_switch_and_shows_the_worst_plane(show, tmp_path):
    fabric = shapes.xdr()
    guid = fabric.guid("leaf01/3")
    (tmp_path / "errors").write_text(f'Errors for 0x{guid[2:]} "leaf"\n'
                                     f'   GUID {guid} port 1: [SymbolErrorCounter == 7]\n')
    screen = show(fabric, "-f", tmp_path / "errors")
    screen.press("2", "m")
    screen.expect("leaf01/U3 port 1 to gpu01 mlx5_0: errors 7 here")
    assert re.findall(r"^│ ((?:leaf|spine)\S+)", screen.screen(), re.M) == [
        "leaf01", "leaf02", "spine01"]
    screen.search("leaf01/U3")
    screen.expect_gone("^│ leaf02")
    screen.expect("^│ leaf01")


def test_a_low_window_gives_the_cells_half_of_its_lines():
    with Terminal(80, 12) as screen:
        (screen.folder / "fabric").write_text(str(shapes.pods().unplug("leaf1-03", 6)))
        screen.start("-f", "fabric", until="1 problem")
        screen.expect("││ cores")
        screen.expect("││ spines")
