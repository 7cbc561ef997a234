"""`encode`, held against MADs built from the wire layout."""
import pytest
from decode.wire import (CM, GET, GET_RESP, PMA, SA, SEND, SET, SMP, TRAP, decode_one, directed,
                         mad, pack, texts)
from support.program import ibscope


def encode(words):
    return bytes.fromhex(ibscope("encode", *words.split(), "tid=0x1234").stdout)


@pytest.mark.parametrize("words, expected", [
    ("dr get PortInfo path=0,1,7 modifier=3", directed(GET, 0x15, back=(0,), modifier=3)),
    ("0x81 0x81 0x11 InitialPath=0,1,7 ReturnPath=0,3,1 NodeType=switch",
     directed(GET_RESP, 0x11, b"\0\0\2")),
    ("smp set portinfo lid=12 LinkState=Armed LinkWidthEnabled=1X,4X M_Key=1 Mkey=2",
     mad(SMP, SET, 0x15, pack(64, (0, 64, 2), (128, 16, 12), (232, 8, 3), (260, 4, 3)),
         header=[(192, 64, 1)])),
    ("subn set lft Port[130]=7 mod=2", mad(SMP, SET, 0x19, b"\0\0\7", modifier=2)),
    ("smp getresp nodedesc NodeDesc=leaf", mad(SMP, GET_RESP, 0x10, b"leaf")),
    ("smp trap notice Port=3 TrapNumber=129 IsGeneric=1",
     mad(SMP, TRAP, 2, pack(64, (0, 1, 1), (32, 16, 129), (112, 8, 3)))),
    ("sa get PathRecord DGID=fe80::1 MTU=4 ComponentMask=DGID,MTU",
     mad(SA, GET, 0x35, pack(64, (64, 16, 0xfe80), (184, 8, 1), (434, 6, 4)),
         header=[(384, 64, 1 << 2 | 1 << 17)])),
    ("sa get PathRecord MTU=2048 Rate=100Gb/s",
     mad(SA, GET, 0x35, pack(64, (434, 6, 4), (442, 6, 16)))),
    ("perf get ClassPortInfo BaseVersion=7 Header.ClassVersion=1", mad(PMA, GET, 1, b"\7")),
    ("pma get PortCounters PortSelect=255", mad(PMA, GET, 0x12, b"\0\xff")),
    ("cm send rej reason=28 PrivateData=abcd",
     mad(CM, SEND, 0x12, pack(232, (80, 16, 28), (672, 16, 0xabcd)))),
    ("0x55 0x44 0x9999 data=0102", mad(0x55, 0x44, 0x9999, b"\1\2", at=24)),
    ("opa getresp NodeInfo NumPorts=48",
     mad(SMP, GET_RESP, 0x11, b"\0\0\0\x30", at=32, base=0x80, size=80)),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bytes(words, expected):
    assert encode(words) == expected


def test_output_decodes():
    written = ibscope("encode", "ibsysstat", "getresp", "hostinfo", "HostName=a b=c").stdout
    assert texts(decode_one(written))["HostName"] == "a b=c"


@pytest.mark.parametrize("words, cause", [
    ("nope get portinfo", 'no class is called "nope"'), ("smp fetch portinfo", 'no method "fetch"'),
    ("smp get PathRecord", 'no attribute "PathRecord"'), ("smp get portinfo Lid", "FIELD=VALUE"),
    ("smp get portinfo Lidd=1", "nearest is Lid"), ("smp get portinfo LMC=8", "up to 7"),
    ("smp get portinfo LinkState=up", "Active"), ("sa get pr DGID=fe80:::1", "a GID"),
    ("smp get nd NodeDesc=" + "x" * 65, "64 bytes"), ("smp get nd data=" + "00" * 65, "64 bytes"),
    ("dr get ni path=0,1,256", "ports"), ("dr get ni path=0" + ",1" * 64, "ports"),
    ("smp set lft Port[64]=1", 'no field "Port[64]"')], ids=lambda text: text[:30])
def test_refusals(words, cause):
    done = ibscope("encode", *words.split(), status=2)
    assert cause in done.stderr and done.stdout == ""
