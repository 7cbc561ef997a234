"""Captures in, traces out, and agreement with tshark."""
import csv
import gzip
import io
import re
import xml.etree.ElementTree as xml

import pytest
from decode import wire
from decode.wire import (CM, GET, GET_RESP, PMA, REPLY, SA, SEND, SMP, decode, erf, ibdump,
                         infiniband, mad, pcap, texts)
from support.program import ibscope, ibscope_json, run
from support.simulator import Simulator

MADS = [mad(CM, SEND, 0x10, wire.noise(1, 232)), mad(CM, SEND, 0x13, wire.noise(2, 232))]
DATA = infiniband(MADS[0], opcode=0x04)


def read_back(capture):
    return [bytes.fromhex(each["bytes"]) for each in decode(capture, "-v", "-K")]


@pytest.mark.parametrize("link_type, frame", [
    (197, lambda data: erf(infiniband(data))),
    (197, lambda data: erf(infiniband(data, routed=True), extensions=2)),
    (247, infiniband),
    (1, wire.roce1), (1, wire.roce2), (1, wire.roce2_ipv6),
    (1, lambda data: wire.roce2(data, vlan=True)),
    (113, lambda data: bytes(2) + wire.roce2(data)),
    (101, lambda data: wire.roce2(data)[14:])])
def test_link_types(link_type, frame):
    assert read_back(pcap(link_type, [frame(MADS[0]), bytes(60), b"", frame(MADS[1])])) == MADS


def test_pcapng_and_gzip(tmp_path):
    (tmp_path / "old").write_bytes(ibdump(MADS))
    run("editcap", "-F", "pcapng", tmp_path / "old", tmp_path / "new")
    assert read_back((tmp_path / "new").read_bytes()) == MADS
    assert read_back(gzip.compress(ibdump(MADS))) == MADS


def test_damaged_captures():
    cut = ibscope("decode", stdin=ibdump(MADS)[:-40], status=2)
    assert "CM REQ" in cut.stdout and "after packet 1" in cut.stderr
    for capture, cause in [(pcap(197, [erf(DATA)]), "1 packet, but no MAD"),
                           (pcap(105, []), "link type 105"), (ibdump(MADS)[:10], "cannot read")]:
        assert cause in ibscope("decode", stdin=capture, status=2).stderr
    [snapped] = decode(pcap(197, [erf(infiniband(REPLY))[:44 + 100]]))
    assert "after 100 bytes" in snapped["notes"][0]


def test_replies_are_paired():
    mads = [mad(PMA, GET, 0x12, tid=1), mad(SA, GET, 0x35, tid=1), mad(PMA, GET, 0x12, tid=2),
            mad(SA, GET_RESP, 0x35, tid=1), mad(PMA, GET_RESP, 0x12, tid=1), *MADS]
    ends = [(4, 9)] * 3 + [(9, 4)] * 2 + [(4, 9), (9, 4)]
    capture = pcap(197, [erf(DATA), *(wire.between(*end, each) for end, each in zip(ends, mads))])
    listed = ibscope_json("decode", "--list", stdin=capture)["list"]
    assert [(row["number"], row["pair"], row["round_trip_us"]) for row in listed] == [
        (2, 6, None), (3, 5, None), (4, None, None), (5, 3, 100), (6, 2, 200), (7, 8, None),
        (8, 7, 50)]
    assert texts(decode(capture)[4])["Answers"] == "packet 2, after 200 us"
    rows = list(csv.DictReader(io.StringIO(ibscope("--csv", "decode", stdin=capture).stdout)))
    assert (rows[0]["from"], rows[0]["to"], len(rows)) == ("LID 4", "LID 9", 7)


COMPARED = [(SMP, each) for each in (0x11, 0x12, 0x14, 0x15, 0x17, 0x18, 0x19, 0x1a, 0x1b, 0x20,
                                     0x30, 0x31)]
COMPARED += [(SA, each) for each in (0x01, 0x03, 0x11, 0x12, 0x20, 0x31, 0x35, 0x38, 0x39, 0x3a,
                                     0xf3)]
COMPARED += [(PMA, each) for each in (0x01, 0x12, 0x1d)]
COMPARED += [(CM, each) for each in (0x10, 0x12, 0x13, 0x14, 0x15, 0x16)]

# tshark 4.0 misreads a CM path's flow label and rate. The others are not single fields of a MAD.
NOT_COMPARED = re.compile(r"cm\.req\.\w+_(flowlabel|pktrate)|crc$|capabilitymask\.|servicedata")


def leaves(packet, start):
    for field in packet.iter("field"):
        if field.get("name").startswith("infiniband.") and not len(field) and field.get("value") \
                and int(field.get("pos")) >= start and int(field.get("size")) <= 16 \
                and "reserved" not in field.get("name"):
            yield field


def test_fields_agree_with_tshark(tmp_path):
    mads = [mad(class_, SEND if class_ == CM else GET_RESP, attribute,
                wire.noise(attribute + seed, 64 if class_ == SMP else 176), tid=seed, modifier=1)
            for class_, attribute in COMPARED for seed in (1000, 2000)]
    (tmp_path / "pcap").write_bytes(ibdump(mads))
    packets = xml.fromstring(run("tshark", "-r", tmp_path / "pcap", "-T", "pdml").stdout)
    differing, agreeing = set(), 0
    for packet, ours in zip(packets, decode(ibdump(mads), "-K"), strict=True):
        for field in leaves(packet, 28):
            first = (int(field.get("pos")) - 28) * 8
            end = first + int(field.get("size")) * 8
            shown = field.get("show")
            is_decimal = shown.isdigit() and end - first == 8
            value = int(shown) if is_decimal else int(field.get("value"), 16)
            if any(each["bit"] < end and each["bit"] + each["bits"] > first
                   and int(each["raw"], 16) == value for each in ours["fields"]):
                agreeing += 1
            elif not NOT_COMPARED.search(field.get("name")):
                differing.add(field.get("name"))
    assert differing == set()
    assert agreeing > 1500


def test_saved_trace_opens_in_tshark(tmp_path):
    listed = ibscope_json("--demo", "trace")["trace"]
    ibscope("--demo", "trace", tmp_path / "pcap", status=None)
    shown = run("tshark", "-r", tmp_path / "pcap", "-T", "fields", "-e", "infiniband.mad.method",
                "-e", "_ws.col.Info", "-e", "_ws.malformed").stdout.splitlines()
    kinds = [row["kind"] for row in listed]
    assert [line[:4] for line in shown].count("0x01") == kinds.count("request") > 100
    assert [line[:4] for line in shown].count("0x81") == kinds.count("reply")
    assert "SubnGet(NodeInfo)" in shown[0] and all(line.endswith("\t") for line in shown)
    assert len(decode("", tmp_path / "pcap")) == len(shown)


def test_trace_hides_the_key(tmp_path):
    for options in [], ["-K"]:
        done = ibscope("--demo", "-y", "0x5ec2e75ec2e75ec2", "--trace", *options, "trace",
                       tmp_path / "pcap")
        assert (b"\x5e\xc2\xe7" in (tmp_path / "pcap").read_bytes()) == bool(options)
        assert "5ec2e7" not in done.stdout + done.stderr


def test_trace_that_cannot_be_saved(tmp_path):
    assert "cannot write" in ibscope("--demo", "trace", tmp_path / "no/pcap", status=2).stderr
    assert "No space" in ibscope("--demo", "trace", "/dev/full", status=2).stderr


def test_trace_of_a_command():
    with Simulator(wire.HOST_AND_LEAF, sm=False) as sim:
        done = sim.ibscope("--trace", "--json", "show", "nodeinfo", "0,1")
        sim.console('Error "S-0000000000000200" 100')
        mute = sim.ibscope("--trace", "-t", "20", "show", "nodeinfo", "0,1", status=None)
    lines = [line.split(None, 3)[1:] for line in done.stderr.splitlines() if " #" in line]
    asked = {number for kind, number, _ in lines if kind == "request"}
    assert asked and asked == {number for kind, number, _ in lines if kind == "reply"}
    assert re.search(r"reply .*NodeInfo, path 0,1: Switch, NumPorts 8.*; after \d", done.stderr)
    assert re.search(r"timeout #\w+ DR SMP Get NodeInfo, path 0,1", mute.stderr)
    assert done.stdout.startswith("{")
