"""The jobs of doc/tour.md and other everyday tasks, by their keys."""
from datetime import datetime, timedelta

import pytest
from support.program import ibscope


def test_find_the_bad_cable(demo):
    demo.press("3")
    demo.expect_selected("leaf03 port 35.*errors are rising")
    demo.press("Enter")
    demo.expect("┌ leaf03 port 35")
    demo.expect(r"SymbolErrorCounter +4,")
    demo.press("I")
    demo.expect("3 of 4 links left")


def test_learn_why_one_host_is_slow_to_another(demo):
    demo.search("cpu001")
    demo.press("p")
    demo.expect("^:route cpu001")
    demo.type("store02")
    demo.press("Enter")
    demo.expect(r"9\d% .*bottleneck")


def test_find_the_top_talker(demo):
    demo.press("2", "o")
    demo.expect("Hosts by traffic")
    demo.expect_selected(r"^(gpu|store)\d+ +\d .*Gb/s")


def test_list_a_partition_and_find_the_standby_sm(demo):
    demo.press("4", "Right")
    demo.expect_selected("0x0010")
    demo.press("Enter")
    demo.expect(r"gpu001 mlx5_0 .*full")
    demo.press("4", "Left", "Left")
    demo.expect("admin02 mlx5_0 .*standby")


def test_see_what_changed_since_a_snapshot(terminal):
    cables = ibscope("--demo", "export", "ibnetdiscover").stdout
    (terminal.folder / "before").write_text(cables)
    (terminal.folder / "after").write_text("\n\n".join(
        "\n".join(line for line in block.splitlines() if "store04" not in line)
        for block in cables.split("\n\n") if not block.count('# "store04 mlx5_0"\n')))
    terminal.start("-f", "after", "--baseline", "before", until="saved")
    terminal.search("leaf06")
    terminal.expect("4 down, was store04")
    terminal.press("3", "Right")
    terminal.expect_selected("store04")


def test_saving_goes_on_after_its_view_is_left(demo):
    demo.prompt(":", "save now.ibscope")
    demo.tmux("send-keys", "Enter", "2")
    demo.expect("Finished: save now.ibscope")
    assert "spine02" in ibscope("-f", demo.folder / "now.ibscope", "nodes").stdout


def test_compare_with_a_snapshot_by_its_key(demo):
    ibscope("--demo", "save", demo.folder / "before")
    demo.press("d")
    demo.expect("^:diff")
    demo.type("before")
    demo.press("Enter")
    demo.expect(r"\[Changes\]")
    demo.expect("from before|No change|Nothing")


def test_the_help_begins_with_what_the_explorer_is_for(demo):
    demo.press("?")
    demo.expect(r"Help.*\n(.*diags.*\n.*\n)?.*Start here.*\n"
                r".*Browse.*\n.*a port.*\n.*a MAD.*\n.*Watch counters")


@pytest.mark.parametrize("key, title, last", [
    ("1", "Fabric", "z"), ("2", "Top", "m"), ("3", "Problems", "d"), ("6", "MADs", "e")])
def test_the_keys_of_the_present_view_come_next_and_fit_the_screen(demo, key, title, last):
    demo.resize(80, 24)
    demo.press(key, "?")
    demo.expect(rf"Watch counters.*\n.*\n.*Keys in {title}.*\n(.*\w.*\n)*│ +{last}  ")


def test_the_keys_of_fabric_fit_above_a_timeline_and_below_the_peer_command(terminal):
    terminal.start("--demo", "--at", "-20m", "leaf02")
    terminal.resize(80, 24)
    terminal.press("]")
    terminal.expect(r"\[PortInfo\]")
    terminal.press("?")
    terminal.expect(r"(?s)smpquery.*x shows the bytes.*Keys in Fabric.*│ +z  ")


def test_the_longest_help_fits_55_rows(terminal):
    terminal.start("--demo", "--at", "-20m")
    terminal.resize(80, 55)
    terminal.press("?")
    terminal.expect(r"(?s)Start here.*Keys for a recording.*X marks an error.*Esc back +/ filter")
    terminal.resize(80, 24)
    terminal.expect("Down more")


def test_the_week_s_worst_cables_are_a_page_of_problems(terminal):
    terminal.start("--demo", "--at", "-1m")
    terminal.resize(80, 24)
    terminal.press("3", "[")
    terminal.expect(r"Errors +Falls.*\n.*leaf05 +13 +cpu013.*\n.*leaf03 +35 +spine01 +11")
    assert "s sort" in terminal.screen() and "a acknowledge" not in terminal.screen()


def test_events_of_a_job_are_one_command(terminal):
    terminal.start("--demo", "--at", "-1m")
    terminal.command("events job:4790")
    terminal.expect(r"(?s)scope job:4790.*What happened.*cpu013")
    terminal.expect_gone("recording started")


def test_find_why_a_job_is_slow(demo):
    demo.press("S")
    demo.expect("^:scope")
    demo.type("gpu[001-016]")
    demo.press("Enter", "3")
    demo.expect("leaf02 port 7.*1X HDR")
    demo.expect_gone("cpu009")


def test_find_what_flapped_and_come_back(demo):
    demo.resize(80, 24)
    demo.press("5")
    for _ in range(2):
        demo.command("at -20m")
        demo.expect("min back")
        demo.expect(r"min +leaf05 port 13 to cpu013 .* fell \d+ times")
        demo.press("]")
        demo.expect(r"│ \d\d:\d\d:\d\d the link from leaf05 port 13 .* went down")
        shown = demo.expect(r"(\d\d:\d\d):\d\d, .* back")[1]
        # The demo's link falls or comes back at least once a minute.
        before = (datetime.strptime(shown, "%H:%M") - timedelta(minutes=1)).strftime("%H:%M")
        demo.expect_selected(f"({shown}|{before}):.*cpu013")
        demo.press("}")
        demo.expect("MAD/s")
    demo.command("at -20m")
    demo.expect("min back")
    demo.press("3")
    demo.expect(r"leaf05 port 13: flapping, down \d+ times in 24 hours")
    demo.press("q")
    demo.expect("ended with 0")


def test_write_the_ticket_for_a_cable(demo):
    demo.press("3")
    demo.expect_selected("leaf03 port 35.*errors are rising")
    demo.press("Enter", "]")
    demo.expect("Serial +DM2140FT00111")
    demo.press("w")
    demo.expect("^:write")
    demo.type("ticket")
    demo.press("Enter")
    demo.expect("Wrote")
    assert "-12.08 dBm, too weak" in (demo.folder / "ticket").read_text()


def test_a_port_s_counter_mads_are_found_in_the_trace_by_its_number(demo):
    demo.press("6")
    demo.prompt("/", "leaf01 port 3 pma")
    demo.press("Enter")
    demo.expect(r"\d+ +leaf01 .*PMA GetResp PortCounters\w*: port 3,")


def test_the_help_of_routes_has_the_key_for_a_path(demo):
    demo.press("4", "?")
    demo.expect(r"Keys in Routes.*\n.* p +show the path")
    demo.press("Escape")
    demo.expect(r"\[Audit\]")
    demo.press("p")
    demo.expect("^:route")


def test_amounts_in_a_recording_count_from_its_start(terminal):
    ibscope("--demo", "record", terminal.folder / "night.db", "--for", 0.3, "--interval", 0.1)
    terminal.start("-f", "night.db", until="the end")
    terminal.press("2", "t")
    terminal.expect("Ports by traffic: since the recording began")
