"""Pastes, captures and the trace, as the explorer shows them."""
import pytest
from decode import wire
from support.terminal import Terminal


@pytest.fixture
def terminal():
    with Terminal(width=120, height=50) as opened:
        opened.start("--demo")
        yield opened


def test_one_mad_and_then_two(terminal):
    terminal.paste(wire.REPLY.hex("\n", -16))
    terminal.expect(r"NumPorts +36")
    terminal.paste(wire.REQUEST.hex() + "\n" + wire.REPLY.hex())
    terminal.expect(r"answer is 2 .*Get NodeInfo")
    terminal.press("Down", "Enter", "Up", "Up", "Right")
    terminal.expect(r"Answers +the MAD at line 1")


def test_bare_payload_at_the_prompt(terminal):
    terminal.command("decode --as ni " + wire.NODE_INFO[:16].hex(" ", -2))
    terminal.expect("NodeInfo alone: Switch, NumPorts 36")


def test_capture_longer_than_a_slice(terminal, tmp_path):
    rejection = wire.mad(wire.CM, wire.SEND, 0x12, wire.pack(12, (80, 16, 10)))
    (tmp_path / "c").write_bytes(wire.ibdump([wire.REQUEST]) + wire.ibdump([wire.REPLY])[24:] * 9000
                                 + wire.ibdump([rejection])[24:])
    terminal.command(f"decode {tmp_path}/c")
    terminal.expect("answer is 2")
    terminal.search("stale")
    terminal.expect(r"9002 .*CM REJ: Reason 10 \(stale connection\)")


def test_a_search_for_no_reply_finds_only_the_unanswered(terminal, tmp_path):
    lost = wire.directed(wire.GET, 0x10, tid=7)
    (tmp_path / "c").write_bytes(wire.ibdump([wire.REQUEST, wire.REPLY, lost]))
    terminal.command(f"decode {tmp_path}/c")
    terminal.expect("Get NodeInfo")
    terminal.search("no reply")
    terminal.expect(r"no reply: 1 match\b")


def test_trace(terminal):
    terminal.command("trace")
    terminal.expect(r"\d us +< .*GetResp ")
    terminal.press("Enter", "Tab", "Home")
    terminal.expect(r"BaseVersion +1 \(InfiniBand\)")
