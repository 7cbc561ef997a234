"""Text that is no dump never changes the bytes of one that is."""
import quopri
import random

import pytest
from decode import wire
from decode.test_forms import FORMS, TRICKY, each_line, opensm_log, plain, read_back
from decode.wire import NODE_INFO, REPLY, REQUEST, decode, decode_one
from support.program import ibscope
from support.simulator import Simulator

ROW_FORMS = ["pairs", "bytes", "words", "0x", "xxd", "hexdump -C", "od -tx1", "kernel", "wireshark",
             "kernel, no offsets", "timestamps", "tcpdump", "offsets like words"]
COMMENTS = ["#01234", "#0112", "# see #0123 and #0124", "# Lid=20", "# 0x11", "// dead beef",
            "; add 10", "<- 0011", "# a &gt; b", "# " + "long " * 6 + "x=",
            '# "\\x41\\x42\\x43\\x44"',
            "# {0x1, 0x2, 0x3, 0x4}", "/* bad */", "# it's 123", "# größer – “so”"]
PROSE = ["+1 from me", "+44 20 7946 0958", "- one more thing", "-- ", "Abe", "See ticket #01234.",
         "R&D has it &amp; more", "a=20", "On 2024-03-01 at 10:15, Ed wrote:", "3 of 40 are bad",
         "commit 3fa4c1d", "3fa4c1d0b9e396aa0c42a10300b9e396c1d0b9e", "0x0002c90300aabb0", "123",
         "0x0001 000\n0x0002 001\n0x0003 002\n3 valid lids dumped", "0\t255\n1\t0\n2\t1\n3\t255",
         "ports [1, 2, 3, 4, 5, 6, 7, 8, 9 and so on]", "it's {broken", "10.0.0.1", "12:30", "",
         "fe80::2:c903:aa:bb01", "@@ -1 +1 @@\n-old();\n+new();", "C:\\logs\\2024\\ib.txt", "1 2 3"]


@pytest.mark.parametrize("form", ROW_FORMS)
def test_comments_and_prose_never_change_the_bytes(form):
    rng = random.Random(form)
    dumps = {data: FORMS[form](data).splitlines() for data in (REQUEST, REPLY, TRICKY)}
    for _ in range(40):
        mads = rng.sample(list(dumps), rng.randint(1, 2))
        quote = rng.choice(["", "", "> ", "- ", "    "])
        lines = rng.sample(PROSE, rng.randint(0, 3))
        for data in mads:
            for row in dumps[data]:
                has_comment = rng.random() < 0.1 and " " in row
                lines.append(quote + row + f"   {rng.choice(COMMENTS)}" * has_comment)
            lines += rng.sample(PROSE, rng.randint(0, 3))
        paste = "\n".join(lines) + "\n"
        done = ibscope("decode", stdin=paste, status=None)
        assert not done.returncode and read_back(paste) == mads, paste + done.stderr


def test_a_comment_like_a_syslog_newline_on_every_row():
    assert read_back(each_line(plain(REPLY), lambda row: row + "   #01234")) == [REPLY]


@pytest.mark.parametrize("text", [opensm_log(NODE_INFO), "mad:\n" + plain(REPLY),
                                  plain(REPLY).replace("\n", " \n")])
def test_syslog_folds_a_message_into_one_line(text):
    folded = text.replace("\n", "#012").replace("\t", "#011")
    assert read_back(f"Mar  3 10:11:12 sm1 opensm[77]: {folded}\n") == [REPLY]


@pytest.mark.parametrize("text, place", [
    (quopri.encodestring(REPLY.hex().encode()), "line 1, column 76"),
    (quopri.encodestring(plain(REPLY).replace("\n", " \n").encode()), "line 1, column 40"),
    (quopri.encodestring(plain(REPLY).replace(" ", "\u00a0").encode()), "line 1, column "),
    (FORMS["xxd"](REPLY).replace("  ", "&nbsp; "), "line 1, column 50"),
    ("It says:\n" + each_line(FORMS["od -tx1"](REPLY), lambda row: "&gt; " + row),
     "line 2, column 1"),
], ids=["soft break", "last space", "no-break spaces", "html spaces", "html quoting"])
def test_quoted_printable_and_html_are_refused(text, place):
    assert place in ibscope("decode", stdin=text, status=2).stderr


def test_a_string_that_holds_what_a_clean_up_would_change():
    data = wire.directed(wire.GET_RESP, 0x10, b"rack #012 a&gt;b =C2=A0")
    assert read_back(repr(data)) == [data]


def test_a_damaged_dump_is_refused_beside_a_sound_one():
    for at in 0, 200, 630:
        damaged = plain(REPLY)[:at] + "O" + plain(REPLY)[at + 1:]
        done = ibscope("decode", stdin=plain(REQUEST) + "and then\n" + damaged, status=2)
        assert f"line {18 + at // 40}, column {at % 40 + 1}:" in done.stderr


def test_the_tables_that_tools_print_after_their_mads():
    with Simulator(wire.HOST_AND_LEAF) as sim:
        for command in "saquery -dd LFTR", "ibroute -dd -n -D 0,1":
            text = sim.run("sh", "-c", command + " 2>&1").stdout
            dumps = sum(text.count(f"{title}\n") for title in (
                "SA Request:", "SA Response:", "send buf", "rcv buf"))
            assert len(decode(text)) == dumps > 1


def test_a_bare_payload_gives_its_attribute():
    assert decode_one(plain(NODE_INFO), "--as", "NodeInfo")["attribute"] == 0x11
    assert decode_one("attr 0x15 mod 0x1\nmad data\n" + plain(bytes(64)))["attribute"] == 0x15


@pytest.mark.parametrize("form", ["0x", "pairs", "one word", "one line", "threes", "xxd -p"])
def test_numbers_that_touch_a_dump_without_offsets(form):
    lines = ["+1 555 0100 200", "0x0002c90300aabb0", "3fa4c1d0b9e396aa0c42a10300b9e396c1d0b9e",
             "123", "12:30", "1 2 3"]
    for data in REPLY, TRICKY:
        dump = FORMS[form](data).rstrip("\n")
        for first, second in zip(lines, lines[1:] + lines):
            assert read_back(f"{dump}\n{first}\n{second}\n") == [data]
            assert read_back(f"{first}\n{second}\n{dump}\n") == [data]


@pytest.mark.parametrize("form", ["unpadded", "0x unpadded"])
def test_small_numbers_that_count_up_are_no_line_numbers(form):
    assert read_back(FORMS[form](REPLY[:72])) == [REPLY[:72]]
    assert read_back(FORMS[form](REPLY).replace("\n", "\n\n")) == [REPLY]
