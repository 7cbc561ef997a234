"""Readline at the prompt, and pastes."""
import pytest
from support.waiting import wait_for

# A directed-route GetResp of NodeInfo, from the wire layout: an 8-port switch, and an M_Key.
MAD = bytes.fromhex("01810181 80000000 00000000 00000001 00110000 00000000 5ec2e75e c2e75ec2"
                    ).ljust(64, b"\0") + bytes.fromhex("01010208").ljust(192, b"\0")
ROWS = "".join(MAD[at:at + 16].hex(" ") + "\n" for at in range(0, len(MAD), 16))


def expect_line(terminal, text):
    wait_for(lambda: terminal.lines()[-1] == text, terminal.screen)


def test_tab_completes_commands_attributes_and_names(demo):
    demo.prompt(":", "sho")
    demo.press("Tab")
    demo.type("switchi")
    demo.press("Tab")
    demo.type("spi")
    demo.press("Tab")
    demo.expect("spine01  spine02")
    demo.type("2")
    demo.press("Tab")
    expect_line(demo, ":show switchinfo spine02")
    demo.press("Enter")
    demo.expect("switchinfo of spine02")


def test_a_name_with_a_space_is_completed_in_quotes(demo):
    demo.prompt(":", "show ni gpu002")
    demo.press("Tab")
    demo.type("3")
    demo.press("Tab", "Enter")
    demo.expect("nodeinfo of gpu002 mlx5_3")


def test_history_outlasts_the_run_and_never_holds_a_key(demo):
    demo.command("nodes spine")
    demo.expect("spine02")
    demo.command("encode smp get nodeinfo MKey=0x5ec2e7")
    demo.command(MAD[:32].hex())
    demo.expect("NodeInfo")
    demo.press("q")
    demo.expect("ended with 0")
    assert (demo.folder / ".local/state/ibscope/history").read_text() == "nodes spine\n"
    demo.start("--demo")
    demo.prompt(":", "")
    demo.press("C-r", "s", "p")
    demo.expect("reverse-i-search.*nodes spine")
    demo.press("C-c")
    demo.prompt(":", "")
    demo.press("Up")
    expect_line(demo, ":nodes spine")


def test_the_users_inputrc_is_read(terminal):
    (terminal.folder / ".inputrc").write_text('set editing-mode vi\n"\\C-o": "links"\n')
    terminal.start("--demo")
    terminal.prompt(":", "x")
    terminal.press("C-o")
    expect_line(terminal, ":xlinks")
    terminal.press("Escape", "0", "x")
    expect_line(terminal, ":links")


def test_counters_keep_moving_while_the_prompt_is_open(demo):
    demo.search("spine01")
    demo.prompt(":", "half a line")
    first = demo.expect(r"out \S* *(\S+ [GT]b/s)")[1]
    demo.expect(rf"out \S* *(?!{first})\d\S* [GT]b/s")
    expect_line(demo, ":half a line")


@pytest.mark.parametrize("at_prompt", [True, False])
@pytest.mark.parametrize("bracketed", [True, False])
@pytest.mark.parametrize("text", [MAD.hex(), ROWS], ids=["one line", "many lines"])
def test_a_pasted_mad_opens_with_fields_beside_bytes(demo, text, bracketed, at_prompt):
    if at_prompt:
        demo.prompt(":", "")
    demo.paste(text, bracketed)
    demo.expect("GetResp.*NodeInfo")
    demo.expect(r"│ +0x00 01 81 01 81 80 00")
    assert "5e c2" not in demo.screen() and "5ec2" not in demo.screen()


@pytest.mark.parametrize("bracketed", [True, False])
def test_a_paste_never_runs(demo, bracketed):
    demo.paste("quite a long line, with a q\n:quit\nq\n", bracketed)
    demo.expect("no hex|line 1")
    demo.prompt(":", "")
    demo.paste("quit\nquit\nquit\nquit\nquit\n", bracketed)
    wait_for(lambda: not demo.lines()[-1].startswith(":"), demo.screen)
    demo.press("?")
    demo.expect("Start here")


def test_a_pasted_word_goes_into_the_line(demo):
    demo.prompt(":", "show ni ")
    demo.paste("0x02de300000010020\n")
    expect_line(demo, ":show ni 0x02de300000010020")


def test_bad_hex_is_placed(demo):
    demo.paste(ROWS.replace("00 11", "00 1g"))
    demo.expect(r"line 2, column \d")


def test_a_slow_paste_can_be_gathered(demo):
    demo.command("paste")
    demo.expect("Paste now")
    demo.type(ROWS[:240])
    demo.press("C-d")
    demo.expect("GetResp.*NodeInfo")


def test_a_paste_past_the_limit_is_refused(demo):
    demo.paste("00 " * 6_000_000)
    demo.expect("larger than the limit of 16 MiB")


def test_the_trace_lists_our_own_mads_and_decodes_one(demo):
    demo.press("Space", "6")
    demo.search("GetResp ClassPortInfo")
    demo.expect_selected("GetResp ClassPortInfo")
    demo.press("Enter")
    demo.expect_selected("BaseVersion")
    demo.press("BSpace")
    demo.expect_selected("ClassPortInfo")


def test_a_lid_in_a_mad_is_named_and_leads_to_its_node(demo):
    port_info = bytearray(MAD)
    port_info[17], port_info[80:82] = 0x15, (2).to_bytes(2, "big")
    demo.paste(port_info.hex())
    demo.expect("GetResp.*PortInfo")
    demo.search("Lid spine")
    demo.expect_selected(r"Lid +2 +\(spine02\)")
    demo.press("Enter")
    demo.expect("┌ spine02, Quantum, LID 2")
