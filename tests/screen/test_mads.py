"""The MADs tab, on captures and pastes that are built from the wire layout."""
import re
import struct

import pytest
from decode.wire import (CM, GET, GET_RESP, M_KEY, SEND, SET, SWEEP, between, directed, ibdump, mad,
                         pack, pcap)
from support.program import IBSCOPE
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import fat_tree

PORT_INFO, P_KEY_TABLE = 0x15, 0x16
REQ, REJ, REP, RTU = 0x10, 0x12, 0x13, 0x14


def port_info(state, lid=0):
    return pack(64, (0, 64, M_KEY), (128, 16, lid), (260, 4, state))


def about_port(method, port, state, tid):
    return directed(method, PORT_INFO, port_info(state), path=(0, 1), modifier=port, tid=tid)


def cm(message, local, remote=0, rest=b""):
    return mad(CM, SEND, message, struct.pack(">II", local, remote) + rest)


# After the 12 MADs of the sweep: 15 arms port 3, 19 sets port 30, and 21 gets no reply.
ARMING = [*SWEEP, about_port(GET, 3, 0, 1), about_port(GET_RESP, 3, 2, 1),
          about_port(SET, 3, 3, 2), about_port(GET, 2, 0, 3), about_port(GET_RESP, 2, 4, 3),
          about_port(GET_RESP, 3, 3, 2), about_port(SET, 30, 3, 4), about_port(GET_RESP, 30, 3, 4),
          directed(GET, P_KEY_TABLE, path=(0, 1, 2), tid=5)]
# 1, 4 and 5 are one connection, and 3 rejects 2 with reason 8.
CONNECTING = pcap(197, [between(*each) for each in (
    (1, 2, cm(REQ, 10)), (3, 2, cm(REQ, 11)), (2, 3, cm(REJ, 0, 11, b"\0\0\0\x08")),
    (2, 1, cm(REP, 20, 10)), (1, 2, cm(RTU, 10, 20)))])


@pytest.fixture
def small():
    with Terminal(80, 24) as opened:
        yield opened


def open_capture(terminal, data):
    (terminal.folder / "some.pcap").write_bytes(data)
    terminal.start("-f", "some.pcap")


def test_what_the_sm_changed_on_a_port_and_what_got_no_reply(small):
    open_capture(small, ibdump(ARMING))
    small.expect("leaf")
    small.press("6")
    small.expect(r"\[some.pcap\].* 21 MADs, 1 unanswered")
    small.press("n")
    small.expect_selected(r"^21 .*far .*no reply +! Get PKeyTable")
    small.search("leaf port 3 set")
    small.expect("set: 1 match")
    small.expect_selected(r"^15 .*\(150 us\) += Set PortInfo, port 3: LinkState")
    small.expect("LinkState Initialize -> Armed")
    small.press("p")
    small.expect(r"┌ 18, answers 15 \(not listed")
    small.press("Escape")
    small.expect_gone("1 match")
    small.press("e")
    small.expect("┌ leaf")


def test_a_topology_names_the_capture_beside_it(small):
    (small.folder / "topology").write_text(
        'Switch 8 "S-0000000000000100" # "edge" enhanced port 0 lid 2 lmc 0\n')
    (small.folder / "some.pcap").write_bytes(CONNECTING)
    small.start("-f", "topology", "-f", "some.pcap")
    small.expect("edge")
    small.press("6")
    small.expect(r"\[some.pcap\].* 5 MADs")
    small.expect_selected(r"^1 .* edge .*CM REQ")


def test_why_a_connection_was_rejected(small):
    open_capture(small, CONNECTING)
    small.expect("5 MADs, 1 refused")
    small.press("n")
    small.expect_selected(r"^3 .* 50 us +X CM REJ: Reason 8")
    small.expect(r"Reason +8 \(invalid service ID\)")
    small.press("p")
    small.expect_selected(r"^2 .*X CM REQ")
    small.press("j", "j", "o")
    small.expect("conversation=1: 3 matches")
    small.expect_selected(r"^4 .*< CM REP")
    small.press("Escape")
    small.expect("CM REJ")
    small.expect_selected(r"^4 ")


def test_a_wide_screen_has_list_tree_and_bytes_and_a_filter_takes_any_field():
    with Terminal(160, 50) as wide:
        open_capture(wide, ibdump(ARMING))
        wide.press("6")
        wide.prompt("/", "method=Set and LinkSta")
        wide.press("Tab")
        wide.expect("and LinkState$")
        wide.type("=Armed\r")
        wide.expect(r"(?s)Took.*2 matches.*│ +0x00 01 81 01 02.*▸ Headers")
        wide.expect(r"LinkState +Armed +\(was Initialize\)")
        assert "5e c2" not in wide.screen() and "5ec2" not in wide.screen()
        wide.press("Escape")
        wide.expect_gone("2 matches")
        wide.click("Took")
        wide.expect_selected(r"^18 .* 150 us")
        wide.press("p")
        wide.expect_selected("^15 ")
        wide.search("port 3")
        wide.expect_selected("^18 ")
        wide.expect("= Set")
        looks = {re.search(rf"\033\[38;5;(\d+)m{words}", wide.screen(colors=True))[1]
                 for words in ("= Set", "< GetResp")}
        assert len(looks) == 2


def test_a_pasted_port_info_shows_its_payload_first(small):
    small.start("--demo", until="MAD/s")
    small.paste(directed(GET_RESP, PORT_INFO, port_info(4, lid=7)).hex())
    small.expect(r"(?s)▸ Headers.*▾ PortInfo.*Lid +7")
    assert "BaseVersion" not in small.screen()
    small.press("k", "k", "Enter")
    small.expect("BaseVersion")
    small.press("j", "Left")
    small.expect_gone("BaseVersion")
    small.press("Tab", "Home")
    small.expect("BaseVersion")


def test_a_long_paste_is_read_aside_and_leaves_the_capture_open(terminal):
    open_capture(terminal, CONNECTING)
    terminal.paste("".join(about_port(method, 3, 2, tid).hex() + "\n"
                           for tid in range(100) for method in (GET, GET_RESP)))
    terminal.expect(r"\[Paste\].* 200 MADs ")
    terminal.press("G")
    terminal.expect(r"(?s)┌ 200, answers 199.*Initialize")
    terminal.press("]")
    terminal.expect("5 MADs, 1 refused")
    (terminal.folder / "some.pcap").write_bytes(ibdump(ARMING))
    terminal.press("r")
    terminal.expect("21 MADs, 1 unanswered")


def test_a_long_sort_goes_on_without_another_key(terminal):
    quick = ibdump([about_port(GET, 3, 0, 1), about_port(GET_RESP, 3, 2, 1)])
    slow = ibdump([about_port(GET, 3, 0, 2), about_port(GET_RESP, 3, 2, 2)], step_us=900)
    open_capture(terminal, quick + quick[24:] * 49999 + slow[24:])
    terminal.expect("100,002 MADs")
    terminal.click("Took")
    terminal.expect_selected("^100002 .*900 us")


def test_a_capture_from_a_pipe(terminal):
    (terminal.folder / "some.pcap").write_bytes(CONNECTING)
    (terminal.folder / "piped").write_text(f"cat some.pcap | {IBSCOPE} -f -\n")
    terminal.press("sh piped", "Enter")
    terminal.expect("5 MADs, 1 refused")


def test_the_trace_stands_still_while_a_mad_is_looked_at(demo):
    demo.press("6")
    demo.expect(r"\d us +< ")
    demo.press("k")
    held = demo.expect(r"(?s)\[Trace\].*held: End follows.*?┌ (\d+)")
    demo.press("2")
    demo.expect("Ports by traffic")
    demo.press("6")
    assert demo.expect(r"(?s)\[Trace\].*held: End follows.*?┌ (\d+)")[0] == held[0]
    demo.press("End")
    demo.expect_gone(rf"held|┌ {held[1]}\b")


def test_only_a_timeout_is_no_reply_in_the_trace(terminal):
    with Simulator(fat_tree(16, 8), sm=False) as simulator:
        simulator.console('Error "node0005" 100 16')
        terminal.start(env=simulator.environment(), until="MAD/s")
        terminal.press("Space", "6")
        terminal.search("no reply")
        terminal.expect("! Get NodeDescription")
        assert set(re.findall(r"no reply +! Get (\w+)", terminal.screen())) == {"NodeDescription"}
