"""Top, the heat map and events, while ibsim's console drives the fabric."""
import re

from support.waiting import wait_for


def set_counter(simulator, name, value, port='"leaf003"[8]'):
    simulator.console(f"PerformanceSet {port} {name}={value}")


def test_the_header_shows_the_interval_and_the_cap(demo):
    demo.expect("100 ms, ≤2(k|,000) MAD/s")
    demo.press("+")
    demo.command("cap 500")
    demo.expect("250 ms, ≤500 MAD/s")


def test_nothing_is_sent_while_paused(demo):
    demo.press("Space", "6")
    demo.expect("paused")
    before = demo.expect(r"(?s)┌\[Trace.* of [\d,]{3,} ─┘")[0]
    for key, expected in (("2", "Ports by traffic"), ("6", r"┌\[Trace")):
        demo.press(key)
        demo.expect(expected)
    assert demo.expect(r"(?s)┌\[Trace.* of [\d,]{3,} ─┘")[0] == before


def test_amounts_since_the_zero_point_and_totals(simulator, live):
    set_counter(simulator, "PortCountersExtended.PortXmitData", 500_000_000_000)
    live.press("2", "t", "t")
    live.expect(r"leaf003 +8 +spine002.* 2 TB")
    live.press("b")
    live.expect("since the zero point at")
    live.expect_gone("TB")
    set_counter(simulator, "PortCountersExtended.PortXmitData", 500_750_000_000)
    live.expect(r"leaf003 +8 +spine002.* 3 GB")
    lid = simulator.json("nodes", "leaf003")["nodes"][0]["lid"]
    assert "....50075" in simulator.run("perfquery", "-x", lid, 8).stdout


def test_a_cleared_counter_is_an_event_and_a_saturated_one_is_marked(simulator, live):
    live.press("2")
    live.search("leaf003")
    live.expect_gone(r" \?  ")
    set_counter(simulator, "PortCounters.SymbolErrorCounter", 65535)
    live.expect(r"leaf003 +8 .*saturated")
    set_counter(simulator, "PortCounters.SymbolErrorCounter", 0)
    live.expect_gone("saturated")
    live.press("5")
    live.expect("errors are rising at leaf003 port 8")
    live.expect("counters of leaf003 port 8 were cleared")


def test_the_selection_stays_on_its_row_through_a_re_sort(demo):
    demo.press("2")
    demo.search("gpu[001-004]")
    demo.expect_gone(r"leaf0\d +\d+ +gpu")
    demo.press("Space")
    demo.expect("paused")
    demo.press("Home", "Down", "Down", "Down")
    wait_for(lambda: demo.selected() and demo.selected() in demo.lines()[7], demo.screen)
    chosen = demo.selected()[:13]
    for title in ("name", "port", "peer", "peer", "out", "in", "load", "packets", "wait"):
        demo.press("s", "Down", "Enter")
        demo.expect(f"Ports by {title}")
        demo.expect_selected(chosen)
    demo.press("o")
    demo.expect(r"gpu004 +4 ")


def test_the_heat_map_opens_the_port(demo):
    demo.press("2", "m", "Down", "Right", "Right")
    demo.expect(r"leaf02 port 3 to gpu003 mlx5_1: load \d+%")
    demo.press("Enter")
    demo.expect("┌ leaf02 port 3")
    demo.expect(r"PortXmitData +\S+ [TP]B +\S+ Gb/s")


def test_a_flap_stays_visible_and_the_user_keeps_their_place(simulator, live):
    live.search("leaf002")
    live.press("Down", "Down", "Down")
    simulator.console('Unlink "leaf002"[3]')
    live.expect_selected("3 down, was .*7")
    simulator.console('ReLink "leaf002"[3]')
    live.expect_selected("3 node0007")
    live.press("5")
    live.expect_selected("leaf002 port 3 to node0007 mlx5_0 port 1 fell and came back")
    live.press("Enter")
    live.expect("leaf002 port 3 to node0007 mlx5_0 port 1 came back at 4X HDR")
    live.expect("leaf002 port 3 to node0007 mlx5_0 port 1 went down")


def test_losing_the_cable_that_we_came_by_loses_nothing_else(simulator, live):
    simulator.console('Unlink "leaf001"[5]', 'Unlink "leaf001"[6]')
    live.expect("6 switches  16 hosts  30 cables")
    live.press("5")
    live.expect("2 links of leaf001 fell together, and are down now")
    live.press("]")
    live.expect("leaf001 port 6")
    assert "no longer be reached" not in live.screen() and "answering" not in live.screen()


def test_a_node_going_mute_and_a_new_sm_are_events(simulator, live):
    live.search("node0005")
    live.expect(r"leaf002 .*b/s")
    simulator.console('Error "node0005" 100')
    live.expect(r"leaf002 .* \d+ s old")
    live.press("5")
    live.expect("node0005 mlx5_0 has stopped answering")
    live.press("]")
    simulator.console('Error "node0005" 0')
    live.expect("node0005 mlx5_0 answers again")
    simulator.kill_sm()
    simulator.start_sm("-p", 15, host="node0009")
    live.expect("the master SM is now node0009")


def test_a_hung_sm_shows_in_the_header_and_the_events(simulator, live):
    live.press("4", "Left")
    live.expect("master")
    simulator.kill_sm()
    live.expect("SM silent")
    live.press("5")
    live.expect("subnet manager on node0001 mlx5_0 has stopped answering")


def test_an_audit_says_that_it_has_aged(simulator, live):
    live.press("4")
    live.expect("No black hole")
    simulator.kill_sm()
    simulator.console('Unlink "leaf002"[5]')
    live.expect("31 cables")
    live.expect("as of .*r reads again")
    live.press("r")
    live.expect("are lost")


def test_top_is_in_order_and_a_click_on_a_title_sorts_it(demo):
    demo.press("2")
    demo.expect(r"\d Gb/s +[\d.]+ Gb/s")
    demo.expect_gone(r" \?  ")
    demo.press("Space")
    demo.expect("paused")
    demo.click("In ")
    demo.expect("Ports by in")
    demo.press("Space")
    for _ in range(20):
        rates = [float(rate) for rate in re.findall(r"b/s +([\d.]+) Gb/s", demo.screen())]
        assert len(rates) > 10 and rates == sorted(rates, reverse=True)


def test_a_mute_switch_is_one_problem_though_the_sm_takes_its_links_down(simulator, live):
    simulator.kill_sm()
    live.press("3")
    simulator.console('Error "leaf004" 100')
    live.expect("leaf004: no longer answers")
    simulator.run("ibportstate", "-D", "0,1,5", 7, "down")
    live.press("1")
    live.search("spine001")
    live.expect(r" 7 +(Initialize|Down)")
    live.press("3", "r")
    live.expect("Read again")
    assert "rather than Active" not in live.screen()


def test_a_round_shorter_than_a_second_is_not_said_to_take_none(demo):
    demo.press("2")
    demo.expect(r"out of view is read every \d+ ms")


def test_an_sm_that_was_stopped_is_not_named_as_running(simulator, terminal):
    simulator.kill_sm(gently=True)
    terminal.start(env=simulator.environment(), until="SM stopped")
    assert "SM node0001" not in terminal.screen()


def test_a_wide_screen_keeps_two_spaces_between_tops_columns(demo):
    demo.resize(160, 50)
    demo.press("2")
    demo.expect("Load  Pkts/s")
