"""A user's visit: keys in, screen out."""
import json
import re

from support.simulator import Simulator
from support.topology import Topology, fat_tree
from support.waiting import wait_for


def test_the_demo_says_that_it_is_made_up(demo):
    demo.expect("DEMO")


def test_without_an_adapter_quickstart_opens_the_demo(terminal):
    terminal.start("--demo-if-no-adapter").expect("no InfiniBand port, so this is the demo")


def test_follow_a_cable_and_come_back(live):
    live.expect("6 switches  16 hosts  32 cables")
    live.search("leaf002")
    live.press("Down", "Down", "Down")
    live.expect("leaf002 port 3 . 4X HDR . node0007 mlx5_0 port 1")
    live.press("Enter")
    live.expect("node0007 mlx5_0 port 1 . 4X HDR . leaf002 port 3")
    live.press("BSpace")
    live.expect_selected("3 node0007")


def test_search_takes_whatever_names_a_target(live):
    for words, name in (("0,1,5", "spine001"), ("0x0002c90300200030", "leaf003"),
                        ("node[0011]", "node0011")):
        live.search(words)
        live.expect_selected(name)
    live.prompt("/", "spine")
    live.expect_gone("▸ leaf")
    live.press("Down", "Enter")
    live.expect_selected("spine002")
    live.press("n")
    live.expect_selected("spine001")
    live.search("laef004")
    live.expect('the nearest is "leaf004"')


def test_a_host_holds_its_adapters_and_a_switch_its_aggregation_node(demo):
    demo.search("gpu003")
    demo.expect(r"gpu003 +4/4")
    demo.expect(r"mlx5_3 leaf04")
    demo.press("End")
    demo.expect_selected("store04")
    assert "Aggregation" not in demo.screen()
    demo.search("aggregation")
    demo.expect(r"Aggregation nodes +1.*\n.* in spine01")
    assert "Unnamed" not in demo.screen()


def test_an_error_has_one_mark_in_the_tree_on_the_map_and_in_a_page(demo):
    demo.expect(r"Leaves +\d faulty of 6")
    demo.expect("X leaf03 port 35")
    demo.expect(r"leaf03 +X 24/41")
    demo.expect(r"leaf02 +! 25/41")
    demo.command("ports leaf03")
    demo.press("End")
    demo.expect(r"│X +35 ")


def test_port_info_stands_beside_the_far_ends_with_mismatches_marked(simulator, live):
    simulator.kill_sm()
    live.command("show portinfo leaf001 2")
    live.expect(r"this end +far end")
    live.expect(r"LinkState +Active +same")
    simulator.run("ibportstate", "-D", "0,1,2", 1, "vls", 2)
    live.press("r")
    live.expect("1 line changed")
    live.search("OperVLs")
    live.expect(r"\* OperVLs +! VL0-7 +! VL0-1")
    live.expect("The two ends disagree")


def test_a_switchs_own_row_says_that_its_tables_are_port_0s(demo):
    demo.search("leaf02")
    demo.press("]")
    demo.expect("┌ leaf02 port 0, its management port")


def test_no_far_end_is_blank(demo):
    demo.command("show portinfo cpu001")
    demo.expect(r"Lid +\d+ .* see port 0")
    assert not re.search("Mkey .* same", demo.screen())
    demo.expect(r"LinkWidthEnabled +1X or 4X or 2X  +same")


def test_reading_again_marks_what_changed(simulator, live):
    simulator.kill_sm()
    live.command("show portinfo node0002")
    live.expect("LinkSpeedActive +QDR +same")
    simulator.run("ibportstate", "-D", "0,1,2", 1, "lid", 77)
    live.press("r")
    live.expect(r"\* +Lid +77")
    live.expect("1 line changed")


def test_the_lft_names_destinations_and_filters_by_port(live):
    live.search("leaf001")
    live.click("LFT")
    live.expect(r"node0016 mlx5_0 +\d +spine00")
    live.search("port=2")
    live.expect("1 match")
    live.expect_selected("node0002 mlx5_0 +2 +node0002")
    live.press("Enter")
    live.expect("┌ node0002 mlx5_0 port 1")


def test_the_cursor_links_field_and_bytes_both_ways(live):
    live.command("show nodeinfo leaf001")
    live.press("x", "Down", "Down", "Down")
    live.expect(r"NumPorts: .*\(byte 0x03, 8 bits\)")
    live.expect("01 01 02 08 00 02 c9 03")
    live.press("Tab", "Down", "Right")
    live.expect(r"Guid: .*\(byte 0x0c, 64 bits\)")


def test_every_page_of_a_switch_port_has_something_to_say(demo):
    demo.search("leaf05")
    demo.press("Down")
    for expected in ("PortXmitData", "DAC-HDR", "NodeType +Switch",
                     "LinearFdbTop", r"cpu001 mlx5_0 +1 ",
                     "0xc000", "limited", "3 +3 +16 +0 +71-80% +sent", "low +0 +0 +192 +12-18%",
                     "0 +1 +0 +1 +2 +3",
                     "the port's own", "RandomFdbCap is 0", "Far end", "this end"):
        demo.press("]")
        demo.expect(expected)


def test_the_screen_is_up_and_keys_work_during_discovery(terminal):
    with Simulator(fat_tree(16, 8), sm=False) as simulator:
        simulator.console('Error "node0007" 100')
        terminal.start("-t", 100000, env=simulator.environment(wire=True), until="discovering")
        terminal.search("leaf002")
        terminal.expect("3 asking")
        terminal.press("?")
        terminal.expect("Start here")
        assert "discovering" in terminal.screen()


def test_a_mute_node_is_shown_where_it_hangs(terminal):
    with Simulator(fat_tree(16, 8), sm=False) as simulator:
        simulator.console('Error "node0007" 100')
        terminal.start(env=simulator.environment(), until="no SM")
        terminal.search("leaf002")
        terminal.press("Down", "Down", "Down")
        terminal.expect_selected("3 no reply")
        terminal.expect("leaf002 port 3: no reply")
        terminal.press("]")
        terminal.expect("no subnet manager")


def test_r_on_a_page_of_the_whole_fabric_asks_a_mute_node_again(terminal):
    with Simulator(fat_tree(16, 8), sm=False) as simulator:
        simulator.console('Error "node0007" 100')
        terminal.start("-y", 7, env=simulator.environment(), until="no SM")
        terminal.press("3")
        terminal.expect("(?s)15 hosts.*leaf002 port 3")
        simulator.console('Error "node0007" 0')
        terminal.press("r")
        terminal.expect("16 hosts")


def test_a_description_cannot_reach_the_terminal(terminal):
    fabric = Topology().host("local").switch("evil", description="a\x1b]2;owned\x07\x1b[2Jb")
    with Simulator(fabric.cable("local", 1, "evil", 1), sm=False) as simulator:
        terminal.start(env=simulator.environment(), until=r"a\\x1b\]2;owned\\x07")
        terminal.command("nodes")
        terminal.expect(r"switch.*a\\x1b\]2;owned\\x07\\x1b\[2Jb")
        assert terminal.mode("pane_title") != "owned"


def test_the_mouse_chooses_views_rows_and_pages(demo):
    demo.click("▸ spine02")
    demo.expect_selected("spine02")
    demo.click("Switch  LFT")
    demo.expect("LinearFdbCap")
    demo.click("2 Top")
    demo.expect("Ports by traffic")


def test_copy_write_and_the_peer_command(live):
    live.command("show nodeinfo leaf001")
    live.search("PortGuid")
    live.press("y")
    live.expect("clipboard")
    assert live.tmux("show-buffer") == "0x0002c90300200010"
    live.press("?")
    live.expect("smpquery -D nodeinfo 0,1")
    live.press("Escape")
    live.expect_gone("Start here")
    live.command("write node.json")
    live.expect("Wrote node.json")
    assert json.loads((live.folder / "node.json").read_text())["fields"][3]["raw"] == "0x08"


def test_ascii_without_colour_in_the_c_locale(terminal):
    terminal.start("--demo", "--interval", 0.1, env={"LC_ALL": "C", "NO_COLOR": 1}, until="MAD/s")
    for key, expected in (("1", "[GT]b/s"), ("2", "Gb/s"), ("m", "Heat map")):
        terminal.press(key)
        terminal.expect(expected)
        screen = terminal.screen(colors=True)
        assert screen.isascii() and "\033[38" not in screen and "\033[32" not in screen


def test_any_size_of_window_will_do(demo):
    for keys in ("1", "x", "2", "m", "3", "6", "?"):
        demo.press(keys)
        for size in ((3, 1), (20, 6), (57, 9)):
            demo.resize(*size)
    demo.resize(200, 60)
    demo.press("1")
    wait_for(lambda: len(demo.lines()[2]) == 200 and demo.lines()[-1].endswith("q quit"),
             demo.screen)


def test_write_does_not_replace_a_file_unasked(demo):
    (demo.folder / "precious").write_text("kept")
    demo.command("write precious")
    demo.expect("exists already")
    assert (demo.folder / "precious").read_text() == "kept"
    demo.command("write! precious")
    demo.expect("Wrote precious")


def test_a_word_at_the_prompt_goes_to_its_node_or_lists_the_candidates(demo):
    demo.command("store")
    demo.expect("matches 4 nodes")
    demo.command("store03")
    demo.expect_selected("store03")


def test_like_names_can_be_told_apart(terminal):
    fabric = Topology().host("local")
    for number in (1, 2):
        fabric.switch(f"s{number}", description=f"Voltaire 4036 # the long-named rack {number}")
        fabric.switch(f"q{number}", description="Quantum-2 Mellanox Technologies")
        fabric.cable(f"s{number}", 2, f"q{number}", 1)
    with Simulator(fabric.cable("local", 1, "s1", 1).cable("s1", 3, "s2", 3), sm=False) as sim:
        terminal.start(env=sim.environment(), until="no SM")
        for end in ("rack 1", "rack 2", fabric.guid("q1")[-6:], fabric.guid("q2")[-6:]):
            terminal.expect(rf"▸ [^│]*{end}")
