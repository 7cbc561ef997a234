"""`save`, and opening what it wrote."""
import gzip
import json
import os
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
from support.program import IBSCOPE, PATIENCE_S, ROOT, environment, ibscope, ibscope_json, run
from support.simulator import Simulator
from support.topology import Topology

VERSION_1 = Path(__file__).with_name("version1.snapshot")
MAGIC = b"\x89ibscope\r\n\x1a\n"


def pack(body, version=1, size=None):
    """As doc/formats.md describes it."""
    header = MAGIC + struct.pack(">IQ", version, len(body) if size is None else size)
    return header + struct.pack(">I", zlib.crc32(header)) + zlib.compress(body)


def assert_same_answers(live, path, questions, unsaved=()):
    for question in questions:
        now = live("--json", *question.split(), status=None)
        saved = ibscope("--json", "-f", path, *question.split(), status=now.returncode)
        assert now.returncode != 2, now.stderr
        answers = [steady(json.loads(done.stdout), unsaved) for done in (saved, now)]
        assert answers[0] == answers[1], question


def steady(answer, unsaved):
    """Without what our own MADs and the passing of time move."""
    if isinstance(answer, list):
        return [steady(item, unsaved) for item in answer]
    if not isinstance(answer, dict):
        return answer

    def moves(name):
        return name.endswith(("Data", "Pkts", "XmitWait")) or name in ("SmActivity", "activity")
    if moves(str(answer.get("name"))):
        return answer["name"]
    return {key: None if moves(key) else steady(value, unsaved) for key, value in answer.items()
            if key != "notes" and key not in unsaved}


def test_saved_answers_are_the_live_ones(sim, tmp_path):
    summary = sim.json("save", tmp_path / "saved")
    assert (summary["nodes"], summary["links"]) == (9, 10)
    assert summary["bytes"] == (tmp_path / "saved").stat().st_size
    assert_same_answers(sim.ibscope, tmp_path / "saved", [
        "nodes", "links", "counters", "ports left", "ports dual", "show all left",
        "show all left 2", "show all top 8", "show all dual 1", "show all dual 2", "show all admin",
        "show all gate 2", "show nodeinfo 0,1,7", "show mepi gate", "show rft top"])
    assert sim.json("diff", tmp_path / "saved")["changes"] == []


def test_a_sick_fabric_is_as_sick_when_saved(tmp_path):
    plan = Topology().host("admin").switch("leaf").host("mute").host("a", guid=0x50)
    plan.cable("admin", 1, "leaf", 1).cable("mute", 1, "leaf", 2).cable("a", 1, "leaf", 3)
    with Simulator(plan, sm=False) as sick:
        sick.console('Error "mute" 100')
        assert "leaf port 2" in sick.ibscope("save", tmp_path / "saved", status=3).stderr
        assert_same_answers(sick.ibscope, tmp_path / "saved",
                            ["nodes", "links", "ports leaf", "counters", "show lft leaf"])
    ibscope("-f", tmp_path / "saved", "nodes", status=3)


def test_saved_diagnoses_are_the_live_ones(sim, tmp_path):
    sim.ibscope("save", tmp_path / "saved")
    assert_same_answers(sim.ibscope, tmp_path / "saved", [
        "routes", "impact left 7", "impact top 5", "partitions", "multicast 0xc000", "managers"])
    rates, path_record = ["bits_per_second", "load", "wait_per_second", "stalled"], ["mtu", "rate"]
    assert_same_answers(sim.ibscope, tmp_path / "saved", ["route admin narrow", "route slow gate"],
                        unsaved=rates + path_record)


def test_the_demo_and_its_refusals(tmp_path):
    ibscope("--demo", "save", tmp_path / "saved", status=None)
    assert_same_answers(lambda *words, **options: ibscope("--demo", *words, **options),
                        tmp_path / "saved",
                        ["nodes", "links"] + [f"show {what} leaf01 1" for what in (
                            "mft", "lft", "rft", "vlarb", "sl2vl", "mepi", "portinfoext", "pkeys")])


def test_quick_leaves_out_the_bulk(sim, tmp_path):
    sim.ibscope("save", "--quick", tmp_path / "saved")
    assert "does not hold" in ibscope("-f", tmp_path / "saved", "show", "sl2vl", "left", "1",
                                      status=3).stderr
    assert_same_answers(sim.ibscope, tmp_path / "saved",
                        ["counters", "show lft top", "show pkeys slow"])


def test_converting_keeps_what_is_unknown_unknown(tmp_path):
    source = Path(__file__).with_name("small.db_csv")
    piped = subprocess.run([IBSCOPE, "-f", source, "save", "-"], check=True, capture_output=True,
                           env=environment(), timeout=PATIENCE_S).stdout
    for question in (["links"], ["show", "all", "leaf", "2"], ["show", "all", "gpu1"]):
        assert ibscope("-f", "-", *question, stdin=gzip.compress(piped)).stdout == ibscope(
            "-f", source, *question).stdout


def test_version_1_opens_forever():
    """It was saved from the fabric of conftest.py. Never make it again."""
    def ask(*question):
        return ibscope_json("-f", VERSION_1, *question)

    links = {(link["a"]["name"], link["a"]["port"]):
             (link["b"]["name"], link["width"], link["speed"]) for link in ask("links")["links"]}
    assert len(links) == 10 and len(ask("nodes")["nodes"]) == 9
    assert links["left", 3] == ("slow", "4X", "FDR10")
    assert links["right", 3] == ("narrow", "1X", "SDR")
    assert ask("counters", "left", "2")["ports"][0]["saturated"] == ["SymbolErrorCounter"]
    assert {row["name"]: row["port"] for row in ask("show", "lft", "top")["entries"]}["narrow"] == 2
    assert ask("show", "pkeys", "admin")["entries"][0]["pkey"] == "0xffff"


def body_of(snapshot):
    return zlib.decompress(snapshot.read_bytes()[28:])


@pytest.mark.parametrize("name", ["version1", "version1-imported", "version1-outage"])
def test_every_byte_of_a_released_snapshot_is_read_and_saved_again(tmp_path, name):
    """The release saved the last two from small.db_csv, with masks and labels, and from the
    recording below, with a lost node. Never make them again."""
    released = VERSION_1.with_name(f"{name}.snapshot")
    ibscope("-f", released, "save", tmp_path / "saved")
    assert body_of(tmp_path / "saved") == body_of(released)


def test_a_released_recording_holds_all_that_the_release_found_in_it(tmp_path):
    recording = shutil.copy(ROOT / "tests/recording/version1.db", tmp_path)
    ibscope("-f", recording, "--at", "2001-09-09T01:49+00:00", "save", tmp_path / "saved")
    assert body_of(tmp_path / "saved") == body_of(VERSION_1.with_name("version1-outage.snapshot"))


def test_damage_is_named():
    whole = VERSION_1.read_bytes()
    body = zlib.decompress(whole[28:])

    def complaint(data):
        return ibscope("-f", "-", "nodes", stdin=data, status=2).stderr

    ibscope("-f", "-", "nodes", stdin=pack(body))
    for size in (3, 20, 28, 29, len(whole) // 2, len(whole) - 1):
        assert "cut short" in complaint(whole[:size]), size
    for at in (0, 9, 15, 23, 26, 40, len(whole) // 2, len(whole) - 1):
        assert "damaged" in complaint(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1:]), at
    for data in (whole + b"x", whole.replace(b"\r\n", b"\n"), pack(body[:-1]), pack(body + b"\0")):
        assert "damaged" in complaint(data)
    assert "version 2, from a newer ibscope" in complaint(pack(b"anything", version=2))
    assert "512 MiB" in complaint(pack(body, size=1 << 40))
    assert "100,000 nodes" in complaint(pack(body[:9] + struct.pack(">I", 100_001)))


@pytest.mark.parametrize("signal_action, status", [("", 2), ("-", None)], ids=["full", "killed"])
def test_a_write_that_ends_early_leaves_the_old_file(tmp_path, signal_action, status):
    """The limit on a file's size stands in for a full disk, or kills in the middle of the write."""
    (tmp_path / "saved").write_text("yesterday")
    done = run("bash", "-c", f'trap "{signal_action}" XFSZ; ulimit -c 0 -f 1; exec "$@"', "-",
               IBSCOPE, "-f", VERSION_1, "save", "--force", tmp_path / "saved", status=status)
    assert done.returncode != 0 and (tmp_path / "saved").read_text() == "yesterday"
    if status:
        assert "cannot write" in done.stderr and os.listdir(tmp_path) == ["saved"]


@pytest.mark.parametrize("path", ["missing/saved", "."])
def test_a_bad_path_is_refused_before_anything_is_sent(tmp_path, path):
    done = ibscope("--demo", "--trace", "save", tmp_path / path, status=2)
    assert done.stderr.startswith("ibscope: cannot write") and done.stderr.count("\n") == 1


def test_an_adapter_that_claims_no_ports_is_saved_and_opened_again(tmp_path):
    (tmp_path / "text").write_text('devid=0x101b\nCa\t0 "H-0000000000000010"\t# "portless"\n')
    ibscope("-f", tmp_path / "text", "save", tmp_path / "saved")
    assert "portless" in ibscope("-f", tmp_path / "saved", "nodes").stdout
