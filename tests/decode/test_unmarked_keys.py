"""Keys in bytes for which ibscope has no layout."""
import pytest
from decode import wire
from decode.wire import (CC, GET_RESP, PMA, SA, SET, SMP, TRAP, decode_one, directed, mad, pack,
                         table, texts)
from support.program import ibscope
from support.terminal import Terminal

RANDOM = bytes.fromhex("5ec2e75ec2e75ec2")
CHOSEN = bytes.fromhex("00000000005ec2e7")  # it looks like any small number
MARK = "5ec2e7"
OPA = {"base": 0x80}


def at(offset, key):
    return bytes(offset) + key


def notice(kind, key):
    return pack(80, (0, 1, 1), (1, 7, kind), (32, 16, 999), (208, 64, key))


def segment(number, flags):
    return table(0x7777, at(100, CHOSEN).ljust(200, b"\0"), 200, flags=flags, segment=number,
                 length=440 if number == 1 else 220)


KEYED = {
    "header of an unknown class": mad(0x55, SET, 0x99, CHOSEN, at=24),
    "data of an unknown class": mad(0x55, SET, 0x99, CHOSEN, at=32),
    "unknown base": mad(0x55, SET, 0x99, CHOSEN, at=24, base=7),
    "key info of a vendor": mad(0x0c, SET, 0x10, CHOSEN, at=64),
    "header under a general attribute": mad(0x0b, GET_RESP, 0x01, CHOSEN, at=24),
    "vendor with an OUI": mad(0x40, SET, 0x10, CHOSEN, at=40),
    "key info of class 0x0a": mad(0x0a, SET, 0x0d, CHOSEN, at=32),
    "unknown register": mad(0x0a, SET, 0x51, at(20, CHOSEN), at=32, modifier=0x7777),
    "key info of the PMA": mad(PMA, SET, 0x7777, CHOSEN),
    "header of DevMgt": mad(0x06, SET, 0x01, CHOSEN, at=40),
    "reserved end of an SMP": mad(SMP, SET, 0x11, CHOSEN, at=152),
    "reserved part of a route": directed(GET_RESP, 0x11, header=[(320, 64, CHOSEN)]),
    "security notice": mad(CC, TRAP, 2, notice(2, CHOSEN)),
    "other notice": mad(SMP, TRAP, 2, notice(1, CHOSEN)[:64]),
    "record after its LID": mad(SA, SET, 0x7777, at(4, CHOSEN)),
    "records": table(0x7777, [at(32, CHOSEN)] * 3, 64),
    "segments": segment(1, 3) + segment(2, 5),
    "after a known attribute": mad(SMP, GET_RESP, 0x11, at(48, CHOSEN)),
    "before a cut field": mad(SMP, GET_RESP, 0x15, at(40, CHOSEN), at=32, **OPA)[:148],
    "within a known attribute": mad(SMP, GET_RESP, 0x15, at(40, CHOSEN), at=32, **OPA),
    "reserved end of an opa route": mad(0x81, SET, 0x11, CHOSEN, at=168, **OPA),
    "opa member": mad(SMP, SET, 0x80, b"\x77\x77\0\2\0\0\0\0" + at(8, CHOSEN), modifier=1, at=32,
                      size=56, **OPA),
}


def shown(data, *options):
    return ibscope("decode", "-v", *options, stdin=data.hex()).stdout.replace(" ", "")


@pytest.mark.parametrize("case", KEYED)
def test_a_likely_key_shows_only_on_request(case):
    hidden = shown(KEYED[case])
    assert "(-Kshowsthem)" in hidden and MARK not in hidden + shown(KEYED[case], "--json")
    assert MARK in shown(KEYED[case], "-K", "--json")


@pytest.mark.parametrize("key", [b"\xa7", b"\xa7" * 8], ids=["short", "long"])
def test_no_byte_of_a_key_shows_at_any_offset(key):
    mads = [mad(SMP, SET, 0xff77, at(offset, key), tid=offset) for offset in range(57)]
    mads.append(mad(SA, SET, 0x35, key[:2], at=46))  # a gap in the header
    decoded = wire.decode("\n".join(each.hex() for each in mads), "-v")
    assert len(decoded) == 58 and not any(0xa7 in bytes.fromhex(each["bytes"]) for each in decoded)


@pytest.mark.parametrize("base, path_at", [(1, 128), (1, 192), (0x80, 40), (0x80, 104)])
def test_a_key_left_past_the_last_hop_shows_only_on_request(base, path_at):
    data = mad(0x81, SET, 0x11, CHOSEN, at=path_at + 56, base=base)
    assert decode_one(data, "-v")["bytes"] == mad(0x81, SET, 0x11, base=base).hex()
    assert MARK not in shown(data, "--json") and MARK in shown(data, "-K", "--json")


def test_a_long_route_is_no_key():
    path = bytes([0, *range(1, 12)])
    data = directed(GET_RESP, 0x11, path=path, back=path)
    assert decode_one(data, "-v")["bytes"] == data.hex()


def test_an_unknown_attribute_tells_where_it_has_bytes_and_what_shows_them():
    data = mad(SMP, GET_RESP, 0xff77, at(22, b"\x12\x34")).hex()
    for options, text in ([], "hidden (-K shows it)"), (["-K"], "00000000 00001234"):
        rows = {name: text for name, text in texts(decode_one(data, *options)).items()
                if name.startswith("Data")}
        assert list(rows) == ["Data[16]"] and rows["Data[16]"].startswith(text)


@pytest.mark.parametrize("data, options", [
    (CHOSEN + bytes(200), ["--as", "mlnx.GeneralInfo"]),
    (mad(SMP, SET, 0x11, CHOSEN, at=24)[:40] + wire.REPLY, ["-o", "40"]),
], ids=["bare payload that begins with the key", "skipped bytes"])
def test_options_uncover_no_key(data, options):
    assert MARK not in shown(data, *options) and MARK in shown(data, "-K", *options)


def test_the_explorer_shows_and_writes_no_key(tmp_path):
    with Terminal(160, 50) as terminal:
        terminal.start("--demo")
        terminal.paste(KEYED["key info of a vendor"].hex())
        terminal.expect(r"Data\[32\] +hidden")
        terminal.expect(r"0x40 (00 ){8}")
        terminal.expect("start ibscope with -K")
        terminal.command(f"write {tmp_path}/ticket.json")
        terminal.expect("(Wrote|Saved) ")
    written = (tmp_path / "ticket.json").read_text()
    assert "Data[32]" in written and MARK not in written


@pytest.mark.parametrize("options, key", [([], "00 00 00 00"), (["-K"], "de c0 de 01")])
def test_the_bytes_beside_a_comparison_have_no_key(options, key):
    with Terminal(160, 50) as terminal:
        terminal.start("--demo", *options)
        terminal.command("compare admin02 1 with admin01 1 --only portinfo")
        terminal.expect("GidPrefix")
        terminal.press("x")
        terminal.expect(f"0x00 00 00 00 00 {key} fe 80")
