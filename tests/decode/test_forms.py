"""Every way of writing a MAD down gives its bytes back."""
import gzip
import json
import random
import textwrap

import pytest
from decode import wire
from decode.wire import NODE_INFO, REPLY, REQUEST, decode, decode_one, texts
from support.program import ibscope, run
from support.simulator import Simulator

# Text in the data makes the dumps' text columns look like hex, and the tail differs from zero.
TRICKY = wire.mad(wire.CM, wire.SEND, 0x14, wire.noise(1, 8) + b"deadbeef cafe 00" * 2 + bytes(64)
                  + b"0123456789abcdef|{\"\\x41: 12 34 '" + wire.noise(2, 96))
NAMED = wire.directed(wire.GET_RESP, 0x10, b"00112233445566778899aabb-c01n23 mlx5_0 HCA-1 ab12")


def chunks(data, size):
    return [data[at:at + size] for at in range(0, len(data), size)]


def rows(data, line, size=16):
    return "".join(line(at * size, row) + "\n" for at, row in enumerate(chunks(data, size)))


def plain(data):
    return rows(data, lambda at, row: row.hex(" ", -2))


def spaced(data):
    return rows(data, lambda at, row: row.hex(" "))


def printable(row):
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)


def words(row, size, prefix="", separator=" "):
    return separator.join(prefix + word[::-1].hex() for word in chunks(row, size))


def escaped(row):
    return "".join(f"\\x{byte:02x}" for byte in row)


def tool(*command):
    return lambda data: run(*command, stdin=data).stdout


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


FORMS = {
    "one word": bytes.hex,
    "upper case": lambda data: data.hex().upper(),
    "one number": lambda data: "0x" + data.hex(),
    "pairs": plain,
    "bytes": spaced,
    "one line": lambda data: data.hex(" "),
    "a byte a line": lambda data: data.hex("\n"),
    "words": lambda data: rows(data, lambda at, row: row.hex(" ", -4)),
    "a word a line": lambda data: data.hex("\n", -4),
    "threes": lambda data: data.hex(" ", -3),
    "uneven": lambda data: " ".join(part.hex() for row in chunks(data, 8)
                                    for part in (row[:1], row[1:4], row[4:6], row[6:])),
    "colons": lambda data: data.hex(":"),
    "colons in rows": lambda data: rows(data, lambda at, row: "  " + row.hex(":") + ":", 15)[:-2],
    "dashes": lambda data: data.hex("-"),
    "commas": lambda data: data.hex(","),
    "0x": lambda data: rows(data, lambda at, row: " ".join(f"0x{byte:02X}," for byte in row), 12),
    "0x unpadded": lambda data: rows(data, lambda at, row: " ".join(map(hex, row))),
    "unpadded": lambda data: rows(data, lambda at, row: " ".join(f"{byte:x}" for byte in row)),
    "odd wrap": lambda data: "\n".join(chunks(data.hex(), 75)),
    "in a sentence": lambda data: f"I got {data.hex()} from it.",
    "named": lambda data: f"len=256 data={data.hex()}",
    "json": lambda data: json.dumps({"id": 5, "mad": data.hex()}, indent=1),
    "c array": lambda data: "static const uint8_t mad[256] = {\n" + rows(data, lambda at, row: (
        f"\t/* {at:04x} */ " + "".join(f"{byte:#04x}, " for byte in row) + "// 0xff"), 8) + "};",
    "c with zeroes": lambda data: "{" + ", ".join(f"{b:#x}" if b else "0" for b in data) + "}",
    "c words": lambda data: "u32 m[] = {" + ",\n".join(
        f"{int.from_bytes(word, 'big'):#x}U" for word in chunks(data, 4)) + "};",
    "c string": lambda data: "m =\n" + rows(data, lambda at, row: f'  "{escaped(row)}"') + ";",
    "bare escapes": escaped,
    "python bytes": repr,
    "python bytearray": lambda data: f">>> mad\n{bytearray(data)!r}\n>>>",
    "python list": lambda data: str(list(data)),
    "rust": lambda data: "[" + data.hex(",").replace(",", ", ") + "]",
    "xxd": tool("xxd"),
    "xxd -a": tool("xxd", "-a"),
    "xxd -g1 -u": tool("xxd", "-g1", "-u"),
    "xxd -c 12": tool("xxd", "-c", "12"),
    "xxd -d": tool("xxd", "-d"),
    "xxd -e": tool("xxd", "-e"),
    "xxd -p": tool("xxd", "-p"),
    "xxd -i": tool("xxd", "-i"),
    "hexdump": tool("hexdump"),
    "hexdump -C": tool("hexdump", "-C"),
    "hexdump -x": tool("hexdump", "-x"),
    "od": tool("od"),
    "od -b": tool("od", "-b"),
    "od -x": tool("od", "-x"),
    "od -tx1": tool("od", "-tx1"),
    "od -tx4": tool("od", "-tx4"),
    "od -Ad -tx1": tool("od", "-Ad", "-tx1"),
    "od -Ax -tx1z": tool("od", "-Ax", "-tx1z"),
    "od -An -v -tx1": tool("od", "-An", "-v", "-tx1"),
    "cat -n": lambda data: run("cat", "-n", stdin=plain(data)).stdout,
    "kernel": lambda data: rows(data, lambda at, row: (
        f"[ 8123.4{at:05}] mlx5_core 0000:3b:00.0: m: {at:08x}: {row.hex(' ')}  {printable(row)}")),
    "kernel words": lambda data: rows(data, lambda at, row: (
        f"Mar  3 10:11:12 n1 kernel: {0xffff888012345600 + at:x}: {words(row, 4)}")),
    "kernel, no offsets": lambda data: each_line(spaced(data), lambda line: f"[ 12.5] m: {line}"),
    "timestamps": lambda data: each_line(plain(data), lambda line: f"2024-03-01 10:11:12 {line}"),
    "wireshark": lambda data: rows(data, lambda at, row: (
        f"{at:04x}   {row.hex(' ')}   {printable(row)}")),
    "tcpdump": lambda data: rows(data, lambda at, row: (
        f"\t0x{at:04x}:  {row.hex(' ', -2)}  {printable(row)}")),
    "offsets like words": lambda data: rows(data, lambda at, row: f"{at:04x} {row.hex(' ', -2)}"),
    "ruler": lambda data: "Offset(h) " + bytes(range(16)).hex(" ") + "\n" + rows(
        data, lambda at, row: f"{at:08X}  {row.hex(' ')}  {printable(row)}"),
    "ibtool": lambda data: " MADHeader\n" + rows(data, lambda at, row: (
        "   + data Payload\n" * (at == 64) + f"{at:4} {row.hex().upper()}"
        + f" data1={row[0]},face={at}" * (at % 12 == 0)), 4),
}

DAMAGE = {
    "clean": lambda text: text,
    "quoted": lambda text: "On Monday at 10:15, 2 of us wrote:\n" + each_line(
        text, lambda line: f"> > {line}") + "\nA bad cable?\n\n-- \nEd\n",
    "diff": lambda text: "--- a/mad\n+++ b/mad\n@@ -1 +1,16 @@\n-0000 1111 2222 3333\n" + each_line(
        text, lambda line: f"+{line}"),
    "indented": lambda text: textwrap.indent(text, "\t  "),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "wrapped": lambda text: each_line(text, lambda line: "\n".join(textwrap.wrap(line, 36))),
    "wrapped and quoted": lambda text: each_line(
        text, lambda line: "> " + "\n> ".join(textwrap.wrap(line, 60))),
    "coloured": lambda text: each_line(text, lambda line: f"\033[1;32m{line}\033[0m"),
    "fenced": lambda text: f"64 bytes of it matter:\n```\n{text}```\n10 of 20 ports do this.\n"
                           "Guid:............................0x0002c90300aabb01?\n",
    "comments": lambda text: each_line(text, lambda line: f"{line}   # dead beef 00"),
}


def read_back(paste, *options):
    return [bytes.fromhex(each["bytes"]) for each in decode(paste, "-v", "-K", *options)]


@pytest.mark.parametrize("form", FORMS)
def test_form(form):
    for data in REPLY, TRICKY:
        assert read_back(FORMS[form](data)) == [data]


@pytest.mark.parametrize("form", FORMS)
def test_several_in_one_form(form):
    write = FORMS[form]
    assert read_back(write(REQUEST) + "\n" + write(REPLY)) == [REQUEST, REPLY]
    assert read_back(write(REQUEST + REPLY + REQUEST)) == [REQUEST, REPLY, REQUEST]


@pytest.mark.parametrize("form", ["pairs", "bytes", "xxd", "hexdump -C", "od -tx1", "wireshark"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage(form, damage):
    for data in REPLY, NAMED:
        assert read_back(DAMAGE[damage](FORMS[form](data))) == [data]


@pytest.mark.parametrize("form", ["pairs", "xxd", "hexdump -C", "od -tx1", "c array", "wireshark",
                                  "kernel", "kernel, no offsets", "python bytes"])
@pytest.mark.parametrize("size", [34, 45, 130])
def test_short_last_row(form, size):
    assert read_back(FORMS[form](TRICKY[:size])) == [TRICKY[:size]]


def test_gdb(tmp_path):
    source = tmp_path / "mad.c"
    source.write_text(f"unsigned char mad[256] = {{ {', '.join(map(str, REPLY))} }};")
    run("cc", "-g", "-c", source, "-o", tmp_path / "mad.o")
    commands = ["x/256xb mad", "x/128xh mad", "x/64xw mad", "x/32xg mad", "p/x mad", "p mad",
                "p/d mad", "p/x *(unsigned (*)[64])mad"]
    shown = run("gdb", "-batch", "-nx", "-ex", "set print elements 0",
                *(word for command in commands for word in ("-ex", command)), tmp_path / "mad.o")
    # gdb takes the last zero of a string for its end.
    expected = [REPLY[:255 if each == "p mad" else 256] for each in commands]
    assert read_back(shown.stdout) == read_back(shown.stdout.expandtabs()) == expected


def test_raw_bytes_and_files(tmp_path):
    (tmp_path / "mad.gz").write_bytes(gzip.compress(plain(REPLY).encode()))
    assert read_back(REQUEST + REPLY) == [REQUEST, REPLY]
    assert read_back(bytes(64) + REPLY) == [REPLY]
    assert read_back("", tmp_path / "mad.gz") == [REPLY]


def test_arrays_on_one_line():
    assert read_back(json.dumps([list(REQUEST), list(REPLY)])) == [REQUEST, REPLY]


def test_hex_as_arguments():
    assert read_back("", *plain(REPLY).split()) == [REPLY]
    assert "one FILE" in ibscope("decode", "a.txt", "b.txt", status=2).stderr


def test_short_mads_one_to_a_line():
    assert read_back(f"{REQUEST[:24].hex()}\n{REPLY[:104].hex()}\n") == [REQUEST[:24], REPLY[:104]]


@pytest.mark.parametrize("comment", ["   dead beef", " face", "  0011 is NodeInfo", " <- 0011",
                                     " ; add 10", "\t1234", " attr 0011"])
@pytest.mark.parametrize("form", ["pairs", "offsets like words"])
def test_comment_that_looks_like_hex(form, comment):
    for line in 1, 15:
        lines = FORMS[form](REPLY).splitlines()
        lines[line] += comment
        assert read_back("\n".join(lines)) == [REPLY]


def test_a_comment_on_every_row():
    decoded = decode_one(each_line(plain(REPLY), lambda line: line + "    beef"), "-v")
    assert decoded["bytes"] == REPLY.hex()
    assert "taken for a comment" in decoded["notes"][0]


def test_a_reply_between_the_rows():
    lines = plain(REPLY).splitlines(keepends=True)
    decoded = decode_one("".join(lines[:5]) + "This is the GUID.\n" + "".join(lines[5:]), "-v")
    assert decoded["bytes"] == REPLY.hex()
    assert "line 7" in decoded["notes"][0]


def test_rows_left_out_are_not_closed_up():
    lines = plain(REPLY).splitlines(keepends=True)
    assert read_back("".join(lines[:3]) + "...\n" + "".join(lines[5:])) == [REPLY[:48]]


@pytest.mark.parametrize("form", ["xxd", "wireshark", "offsets like words"])
def test_gap_in_the_offsets(form):
    lines = FORMS[form](REPLY).splitlines(keepends=True)
    decoded = decode_one("".join(lines[:5] + lines[6:]))
    assert texts(decoded)["NumPorts"] == "36" and texts(decoded)["LocalPort"] == "5"
    assert texts(decoded)["Guid"] is None and texts(decoded)["PortGuid"] is None
    assert "skip 16 bytes before line 6" in decoded["notes"][0]


def test_gap_in_the_header_is_not_read_as_zeroes():
    lines = FORMS["wireshark"](REPLY).splitlines(keepends=True)
    decoded = decode_one("".join(lines[:1] + lines[2:]))
    assert decoded["attribute"] is None and "attribute" not in decoded["summary"]


@pytest.mark.parametrize("size", [2, 4, 8])
def test_swapped_bytes_are_reported(size):
    by_lid = wire.mad(wire.SMP, wire.GET, 0x15)  # its first four bytes read the same both ways
    for data in REPLY, by_lid:
        swapped = b"".join(word[::-1] for word in chunks(data, size))
        for paste in rows(data, lambda at, row: words(row, size)), spaced(swapped):
            decoded = decode_one(paste, "-v")
            assert decoded["bytes"] == data.hex()
            assert f"little-endian {size * 8}-bit" in decoded["notes"][0]


@pytest.mark.parametrize("packet, at, named", [
    (wire.pack(64, (0, 8, 1), (224, 16, 7)) + TRICKY, 64, "umad"),
    (wire.infiniband(TRICKY), 28, "LRH, BTH and DETH"),
    (wire.infiniband(TRICKY, routed=True), 68, "LRH, GRH, BTH"),
    (wire.grh(wire.transport(TRICKY)), 60, "GRH, BTH"),
    (wire.grh(TRICKY), 40, "GRH"),
    (wire.transport(TRICKY), 20, "BTH"),
    (wire.erf(wire.infiniband(TRICKY)), 44, "ERF"),
    (wire.roce1(TRICKY), 74, "Ethernet, GRH"),
    (wire.roce2(TRICKY), 62, "RoCE v2"),
    (wire.roce2(TRICKY, vlan=True), 66, "VLAN"),
    (wire.roce2(TRICKY)[14:], 48, "IP"),
    (wire.roce2_ipv6(TRICKY), 82, "RoCE v2"),
], ids=lambda value: value if isinstance(value, (int, str)) else "")
def test_leading_headers(packet, at, named):
    for paste in plain(packet), packet.hex() + "\n" + packet.hex():
        done = ibscope("--json", "decode", "-v", stdin=paste)
        for decoded in json.loads(done.stdout)["mads"]:
            assert decoded["bytes"] == TRICKY.hex()
            assert f"byte {at}," in decoded["notes"][0] and named in decoded["notes"][0]
        assert done.stderr == ""


def test_unknown_header_and_offset():
    paste = plain(b"\xee" * 10 + REPLY)
    assert "10 bytes before this MAD" in decode_one(paste)["notes"][0]
    assert read_back(paste, "-o", "10") == [REPLY]
    assert decode_one(plain(REPLY), "-o", "0x40")["class"] == NODE_INFO[1]
    whole = ibscope("decode", "-v", "-K", "-o", "10", stdin=paste)
    assert "eeeeeeee eeeeeeee eeee\n" in whole.stdout
    assert "beyond" in ibscope("decode", "-o", "999", stdin=paste, status=2).stderr


def test_bare_payload():
    adapter = NODE_INFO[:2] + b"\1\1" + NODE_INFO[4:]  # it begins as an SMP Get does
    assert "--as" in ibscope("decode", stdin=plain(adapter), status=2).stderr
    for paste, options in [(plain(adapter), ["--as", "nodeinfo"]),
                           (plain(bytes(8) + adapter), ["--as", "0x11", "-o", "8"]),
                           (tool("hexdump")(adapter), ["--as", "NI"]),
                           ("$ smpdump -P 1 -D 0,1 0x11\n" + plain(adapter), []),
                           ("smp_query_via: attr 0x11 mod 0x0 route Lid 4\nmad data\n"
                            + plain(adapter), [])]:
        decoded = decode_one(paste, *options)
        assert decoded["class"] is None
        assert texts(decoded)["Guid"] == "0x0002c90300aabb01"
    assert "nearest is PortInfo" in ibscope("decode", "--as", "portinf", status=2).stderr


def test_bare_payload_is_not_swapped_by_chance():
    start = NODE_INFO[:16]  # with its pairs swapped, it would begin as an SMP Set does
    assert read_back(plain(start), "--as", "NodeInfo") == [start]
    assert "big-endian" in decode_one(start.hex(" ", -4), "--as", "NodeInfo")["notes"][0]


def opensm_log(data):
    header = {"base_ver": "0x1", "mgmt_class": "0x81", "class_ver": "0x1",
              "method": "0x81 (SubnGetResp)", "D bit": "0x1", "status": "0x0", "hop_ptr": "0x0",
              "hop_count": "0x2", "trans_id": "0x1234", "attr_id": "0x11 (NodeInfo)", "resv": "0x0",
              "attr_mod": "0x0", "m_key": "0x0000000000000000", "dr_slid": 65535, "dr_dlid": 65535}
    return ("Jan 02 03:04:05 678901 [AB12CD34] 0x01 -> SMP dump:\n"
            + "".join(f"\t\t\t\t{name:.<24}{value}\n" for name, value in header.items())
            + "\n\t\t\t\tInitial path: 0,1,7\n\t\t\t\tReturn path:  0,3,1\n"
            + "\t\t\t\tReserved:     [0][0][0][0][0][0][0]\n\n"
            + rows(data, lambda at, row: f"\t\t{row[:8].hex(' ')}   {row[8:].hex(' ')}\n").upper())


@pytest.mark.parametrize("damage", ["clean", "quoted", "wrapped and quoted", "no-break spaces"])
def test_opensm_log(damage):
    assert read_back(DAMAGE[damage](opensm_log(NODE_INFO) * 2)) == [REPLY, REPLY]


def test_opensm_log_in_filled_paragraphs():
    header, data = opensm_log(NODE_INFO).split("[0]\n")
    assert read_back(" ".join(header.split()) + "\n" + data) == [REPLY]


def test_opensm_log_of_the_sa():
    lines = ["base_ver....0x1", "mgmt_class....0x3", "class_ver....0x2", "method....0x92",
             "status....0x0", "attr_id....0x35", "rmpp_status....0x76", "comp_mask....0x30"]
    whole = decode_one("SA MAD dump:\n" + "\n".join(lines))
    decoded = texts(whole)
    assert whole["summary"] == "SA GetTableResp PathRecord"  # the log leaves the records out
    assert (decoded["Status"], decoded["RMPPStatus"]) == ("0x0000", "118 (took too long)")
    assert "DLID, SLID" in decoded["ComponentMask"] and decoded["TransactionID"] is None


def test_opensm_log_cut_short():
    decoded = texts(decode_one(opensm_log(NODE_INFO[:16])))
    assert (decoded["NumPorts"], decoded["Guid"], decoded["InitialPath"]) == ("36", None, "0,1,7")


def test_output_of_the_real_tools():
    with Simulator(wire.HOST_AND_LEAF, sm_options=["-D", "0x23"]) as sim:
        debug = sim.run("smpquery", "-dd", "-D", "nodeinfo", "0,1").stderr
        dumped = sim.run("smpdump", "-D", "0,1", "0x11").stdout
        nodes = sim.run("saquery", "-dd", "NodeRecord")
        logged = sim.log("opensm0.log")
    request, reply = decode(debug)
    assert (request["method"], texts(reply)["Guid"]) == (1, "0x0000000000000200")
    assert texts(decode_one(dumped, "--as", "NodeInfo"))["NumPorts"] == "8"
    assert "NodeRecord" in decode(nodes.stdout + nodes.stderr)[-1]["summary"]
    summaries = [each["summary"] for each in decode(logged)]
    assert len(summaries) == logged.count("base_ver..")
    assert "DR SMP GetResp NodeDescription, path 0,1: leaf" in summaries


def spoil(form, line, column, character):
    lines = FORMS[form](REPLY).splitlines()
    assert lines[line - 1][column - 1] in "0123456789abcdef"
    lines[line - 1] = lines[line - 1][:column - 1] + character + lines[line - 1][column:]
    return "\n".join(lines)


@pytest.mark.parametrize("form, line, column", [
    ("pairs", 1, 1), ("pairs", 3, 2), ("pairs", 3, 8), ("pairs", 5, 23), ("pairs", 2, 39),
    ("pairs", 16, 36), ("bytes", 2, 1), ("bytes", 2, 5), ("bytes", 4, 47), ("xxd", 2, 11),
    ("xxd", 3, 27), ("xxd", 3, 49), ("hexdump -C", 2, 36), ("one word", 1, 101),
    ("one line", 1, 301), ("c array", 4, 28), ("c string", 3, 14), ("colons", 1, 100),
    ("0x", 2, 9), ("kernel", 2, 57)])
def test_bad_hex_is_located(form, line, column):
    done = ibscope("decode", stdin=spoil(form, line, column, "z"), status=2)
    assert f"line {line}, column {column}:" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("form", ["pairs", "bytes", "words", "a word a line", "uneven", "0x", "xxd",
                                  "hexdump -C", "od", "kernel, no offsets", "c string",
                                  "odd wrap", "named", "tcpdump"])
def test_a_slip_never_shifts_the_bytes(form):
    text = FORMS[form](REPLY)
    digits = [at for at, character in enumerate(text) if character in "0123456789abcdef"]
    for at in random.Random(form).sample(digits, 15):
        done = ibscope("--json", "decode", "-v", stdin=text[:at] + "O" + text[at + 1:], status=None)
        line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
        if done.returncode:
            assert f"line {line}, column {column}:" in done.stderr
        else:  # it fell in a prefix or a text column
            assert [each["bytes"] for each in json.loads(done.stdout)["mads"]] == [REPLY.hex()]


@pytest.mark.parametrize("paste, cause", [
    ("", "empty"), ("01 8z", "line 1, column 5"), ("\nhello", "line 2, column 1"),
    ("0181 0181 8000 0002\n0013 1e1 37d2 14c3", "line 2, column 8: an odd number"),
    (REPLY.hex()[:-1], "column 511: an odd number"), ("ffff ffff ffff ffff", "no MAD header"),
    ("00000000: 0181 0181\n*\nffffffff: 00", "limit of 16 MiB"),
    ("{0x1, 0x81, 0x0 <repeats 999999999 times>}", "limit of 16 MiB")], ids=lambda text: text[:20])
def test_refusals(paste, cause):
    assert cause in ibscope("decode", stdin=paste, status=2).stderr


def test_limit(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(1 << 40)
    for path in tmp_path / "huge", "/dev/zero":
        assert "limit of 16 MiB" in ibscope("decode", path, status=2).stderr


@pytest.mark.parametrize("size, field", [(2, "ClassVersion"), (20, "AttributeModifier"),
                                         (80, "Guid")])
def test_short_mad_says_where_it_stops(size, field):
    decoded = decode_one(REPLY[:size].hex())
    assert f"after {size} bytes, at {field}" in decoded["notes"][0]
    assert field not in texts(decoded) and "0x81" in texts(decoded)["MgmtClass"]


@pytest.mark.parametrize("command", ["od", "od -b", "od -Ax -tx1 -w32", "od -tx4", "hexdump -x"])
@pytest.mark.parametrize("damage", ["wrapped", "wrapped and quoted"])
def test_wide_and_octal_rows_wrapped(command, damage):
    assert read_back(DAMAGE[damage](tool(*command.split())(REPLY))) == [REPLY]


@pytest.mark.parametrize("form", ["xxd", "hexdump -C", "od -tx1"])
@pytest.mark.parametrize("size", [45, 256])
def test_a_signature_that_looks_like_hex(form, size):
    assert read_back(FORMS[form](TRICKY[:size]) + "\n-- \nAbe\n") == [TRICKY[:size]]


def test_signed_bytes_wrapped_before_the_sign():
    signed = str([byte - 256 * (byte > 127) for byte in TRICKY])
    assert read_back(signed.replace(" -", "\n> -")) == [TRICKY]


@pytest.mark.parametrize("spell", [hex, "{:02x}".format])
def test_list_of_hex_strings(spell):
    strings = [spell(byte) for byte in TRICKY]
    assert read_back(str(strings)) == read_back(json.dumps(strings, indent=1)) == [TRICKY]


@pytest.mark.parametrize("quote", ["'", ""])
@pytest.mark.parametrize("slip", "Ol")
def test_a_slip_in_a_list(slip, quote):
    paste = str([hex(byte) for byte in REPLY[:8]] + [f"0x1{slip}"]).replace("'", quote)
    assert f"column {paste.index(slip) + 1}:" in ibscope("decode", stdin=paste, status=2).stderr


def test_an_arrow_in_an_array():
    assert read_back(tool("xxd", "-i")(REPLY).join("{}").replace("\n", " <- bad\n")) == [REPLY]


def test_a_wrapped_string_is_reported():
    decoded = decode_one(f'"{escaped(REPLY[:40])}\n{escaped(REPLY[40:])}"', "-v")
    assert decoded["bytes"] == REPLY.hex() and "end of line 1" in decoded["notes"][0]


def test_the_line_that_names_a_payload_wrapped():
    paste = "smp_query_via: attr 0x11\nmod 0x0 route Lid 4\nmad data\n" + plain(NODE_INFO)
    assert texts(decode_one(paste))["Guid"] == "0x0002c90300aabb01"


def test_the_direction_in_a_log_wrapped():
    paste = "base_ver....0x1\nmgmt_class....0x81\nD\nbit....0x1\nstatus....0x1C\n"
    assert texts(decode_one(paste))["Direction"] == "1 (returning)"


@pytest.mark.parametrize("form", ["0x unpadded", "unpadded"])
@pytest.mark.parametrize("line", [0, 1, 15])
def test_a_slip_at_either_end_of_an_unpadded_row(form, line):
    lines = FORMS[form](REPLY).splitlines()
    for at in 0, lines[line].index(" ") - 1, len(lines[line]) - 1:
        damaged = [*lines[:line], lines[line][:at] + "O" + lines[line][at + 1:], *lines[line + 1:]]
        assert f"line {line + 1}, column {at + 1}:" in ibscope(
            "decode", stdin="\n".join(damaged), status=2).stderr


@pytest.mark.parametrize("attribute", ["PortInfo", "NodeRecord"])
def test_the_last_byte_after_a_long_run_of_zeroes_is_reached(attribute):
    """Going over the run again for each of its bytes would take hours."""
    row = " 00000000" * 3 + "\n"
    dump = f"000000 01000000{row}000010 00000000{row}*\n400010 0000ab00{row}"
    text = ibscope("decode", "--as", attribute, stdin=dump).stdout
    assert ("Data[4194320]" if attribute == "PortInfo" else "Record 37450") in text
