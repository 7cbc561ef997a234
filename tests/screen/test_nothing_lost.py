"""No file is lost, and nothing is run, by accident."""
import json
import os

import pytest
from support.program import IBSCOPE, PATIENCE_S, ibscope, ibscope_json, run
from support.timed_screen import Screen
from support.waiting import wait_for

START, END = "\033[200~", "\033[201~"


@pytest.fixture
def precious(tmp_path):
    path = tmp_path / "precious.json"
    path.write_text("precious")
    return path


def send(terminal, text):
    terminal.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in text.encode()))


def test_a_page_is_not_written_while_its_counters_are_of_two_moments(tmp_path):
    """The keys come together, so the seek that `b` begins is still under way."""
    screen = Screen([IBSCOPE, "--demo", "--at", "-20m"], {}, tmp_path)
    try:
        assert screen.read(PATIENCE_S, b"help")
        os.write(screen.terminal, b":counters\r")
        assert screen.read(PATIENCE_S, b"XmitWait")
        os.write(screen.terminal, b"b:write out\r")
        assert screen.read(PATIENCE_S, b"Wrote")
        assert b"as soon as this page has its answer" in screen.seen
    finally:
        screen.close()


def test_a_stalled_paste_waits_for_its_end(demo, precious):
    send(demo, START + "a first line\n")
    demo.expect("Waiting for the end of a paste")
    send(demo, f":write! {precious}\r")
    demo.expect(f"Bytes so far: {22 + len(str(precious))}")
    send(demo, END)
    demo.expect("no hex|line 1")
    assert precious.read_text() == "precious"


def test_ctrl_c_cancels_a_paste_that_never_ends(demo):
    send(demo, START + "q")
    demo.expect("Bytes so far: 1")
    send(demo, "\x03\x03")
    demo.expect_gone("Waiting for the end")
    demo.press("?")
    demo.expect("Start here")


@pytest.mark.parametrize("sign", "/:")
def test_a_host_list_pasted_at_a_prompt_is_no_mad(demo, sign):
    hosts = "gpu[001,002,003,004,005,006,007,008,009,010]"
    demo.prompt(sign, "")
    demo.paste(hosts)
    wait_for(lambda: demo.lines()[-1].startswith(sign + hosts), demo.screen)


@pytest.mark.parametrize("hosts", ["gpu[" + "001-002," * 1000 + "003]", "gpu001\ngpu002\ngpu003\n"],
                         ids=["long", "lines"])
def test_any_host_list_pasted_for_the_scope_is_no_mad(demo, hosts):
    demo.press("S")
    demo.expect("^:scope")
    demo.paste(hosts)
    demo.expect("003]?$")
    demo.press("Enter")
    demo.expect("In the scope: 12 adapters")


def test_a_long_host_list_pasted_with_no_prompt_open_goes_into_one(demo):
    demo.paste("gpu[" + "001-002," * 600 + "003]")
    demo.expect(r"^:.*003\]$")


def test_a_page_is_written_only_once_it_has_its_answer(terminal, precious):
    terminal.start("--demo")
    terminal.prompt(":", "cables")
    send(terminal, f"\r\f:write! {precious}\r")
    terminal.expect("Wrote")
    assert len(json.loads(precious.read_text())["cables"]) > 100


def outline(value, path=""):
    """Where a JSON value has something, and how many rows each top list has."""
    if isinstance(value, dict):
        return {path}.union(*(outline(each, f"{path}.{key}") for key, each in value.items()))
    if isinstance(value, list):
        return {(path, path.count(".") == 1 and len(value))}.union(
            *(outline(each, path) for each in value))
    return {path}


def test_a_page_written_as_json_holds_what_the_command_prints(terminal, tmp_path):
    source = ("-f", tmp_path / "snapshot")
    ibscope("--demo", "save", "--deep", source[1])
    terminal.start(*source)
    for number, line in enumerate([
            "problems", "partitions", "multicast", "managers", "survey", "impact leaf03 35",
            "route cpu001 store02", "routes", "overview", "ports leaf01", "links", "nodes",
            "counters leaf01", "cables leaf03 35", "devices leaf01", "show all leaf01 1",
            "show portinfo leaf01 1", "show counters leaf01 1", "show lft leaf01"]):
        terminal.command(line)
        terminal.command(f"write {number}.json")
        terminal.expect(f"Wrote {number}")
        written = json.loads((terminal.folder / f"{number}.json").read_text())
        assert outline(written) == outline(ibscope_json(*source, *line.split(), status=None)), line


def test_the_sas_records_are_written_with_their_fields(demo):
    demo.command("sa PathRecord SLID=20 DLID=30")
    demo.command("write path.json")
    demo.expect("Wrote")
    assert json.loads((demo.folder / "path.json").read_text())["records"][0]["fields"]


def test_show_all_is_not_written_as_csv(demo):
    demo.command("show all leaf01")
    demo.command("write all.csv")
    demo.expect("nothing here to write in that format")


def test_a_missing_file_is_called_missing_and_a_tilde_is_the_home(demo):
    demo.command("diff ~/nothing")
    demo.expect(f"{demo.folder}/nothing: No such file")


def test_a_page_with_nothing_for_json_replaces_no_file(demo, precious):
    demo.press("?")
    demo.command(f"write! {precious}")
    demo.expect("nothing here to write in that format")
    assert precious.read_text() == "precious"


@pytest.mark.parametrize("command, start", [("save", b"\x89ibscope"), ("trace", b"\xd4\xc3")])
def test_a_file_is_replaced_only_after_an_exclamation_mark(demo, precious, command, start):
    demo.command(f"{command} {precious}")
    demo.expect(f"`{command}!")
    assert precious.read_text() == "precious"
    demo.command(f"{command}! {precious}")
    wait_for(lambda: precious.read_bytes().startswith(start), demo.screen)


def test_quitting_waits_for_a_snapshot(terminal, tmp_path):
    terminal.start("--demo")
    terminal.prompt(":", f"save {tmp_path}/snapshot")
    send(terminal, "\rq")
    terminal.expect("ended with 0")
    assert ibscope_json("-f", tmp_path / "snapshot", "links") == ibscope_json("--demo", "links")


def test_a_snapshot_that_is_dropped_is_told_of(terminal):
    terminal.start("--demo")
    terminal.prompt(":", "save snapshot")
    send(terminal, "\rqq")
    terminal.expect("snapshot was not written")
    assert not list(terminal.folder.glob("snapshot*"))


@pytest.mark.parametrize("command", ["diff", "verify", "write!", "save", "trace"])
def test_a_pipe_does_not_hang_the_explorer(demo, tmp_path, command):
    os.mkfifo(tmp_path / "p")
    demo.command(f"{command} {tmp_path}/p")
    demo.expect("is a pipe")


def test_an_export_is_written_whole(demo, tmp_path):
    demo.command("export prometheus")
    demo.expect("# TYPE ibscope_port_transmit_bytes_total")
    demo.command(f"write {tmp_path}/metrics")
    demo.expect("Wrote")
    lines = (tmp_path / "metrics").read_text().splitlines()
    assert "ibscope_unread_ports 0" in lines
    assert lines[-1].startswith("ibscope_last_round_timestamp_seconds ")


def test_pages_far_back_on_the_trail_come_again(demo):
    lines = ["top", "routes", "export dot", "links"] + [f"ports leaf0{n}" for n in (1, 2, 3, 4, 1)]
    for line in lines:
        demo.command(line)
    for _ in range(6):
        demo.press("BSpace")
    demo.expect("graph ")
    demo.press("BSpace")
    demo.expect("Followed")
    demo.press("BSpace")
    demo.expect("Gb/s")


def test_a_paste_that_stalls_within_its_start_marker_is_still_a_paste(demo):
    demo.press("a")
    demo.expect("That key is for")
    send(demo, START[:4])
    demo.expect_gone("That key is for")
    send(demo, START[4:] + "q")
    demo.expect("Bytes so far: 1")


def test_a_repeated_library_warning_is_one_event(demo):
    with open(f"/proc/{demo.pid()}/fd/2", "w") as standard_error:
        standard_error.writelines(f"ibwarn: [{n}] no answer\n" for n in range(2500))
        standard_error.write("ibwarn: something other\n")
    demo.press("5")
    demo.expect("something other")
    assert demo.screen().count("no answer") <= 2  # the second is the line of help


def test_no_key_waits_for_the_file_of_a_diff(terminal, tmp_path):
    """The preloaded library keeps the snapshot from ever being opened."""
    ibscope("--demo", "save", "--quick", tmp_path / "old")
    run("cc", "-shared", "-fPIC", "-o", tmp_path / "slow.so", "-x", "c", "-",
        stdin="#include <unistd.h>\nlong crc32(void) { for (;;) pause(); }")
    terminal.start("--demo", env={"LD_PRELOAD": tmp_path / "slow.so"})
    terminal.command(f"diff {tmp_path}/old")
    terminal.expect("opening")
    terminal.press("r", "?")
    terminal.expect("Start here")
    terminal.press("q")
    terminal.expect("ended with 0")


def test_a_plan_is_written_to_a_csv_file(demo, tmp_path):
    demo.command("export plan")
    demo.expect("StartDevice")
    demo.command(f"write {tmp_path}/plan.csv")
    demo.expect("Wrote")
    ibscope("--demo", "verify", tmp_path / "plan.csv")
