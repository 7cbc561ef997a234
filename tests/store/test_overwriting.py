"""A file that exists is replaced only by its own kind, and an input never, unless by --force."""
import gzip
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from support.program import IBSCOPE, environment, ibscope, ibscope_json, run
from support.topology import fat_tree
from support.waiting import wait_for

WRITERS = {
    "save": "save --quick file",
    "trace": "trace file",
    "record": "record file --for 0.1",
    "prometheus": "record recording --for 1.5 --interval 0.1 --prometheus file",
    "ack": "--known file ack all why",
}
PLAN = b"StartDevice,StartPort,EndDevice,EndPort\nleaf01,1,gpu01,1\n"


def demo(folder, line, **options):
    return ibscope("--demo", *line.split(), cwd=folder, **options)


def assert_spared(path, write, reason="left as it is"):
    before = path.read_bytes()
    assert reason in write().stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("line", WRITERS.values(), ids=WRITERS)
def test_another_kind_needs_force_and_its_own_kind_does_not(tmp_path, line):
    path = tmp_path / "file"
    for contents in gzip.compress(PLAN), b"# TYPE node_load1 gauge\nnode_load1 2\n", PLAN:
        path.write_bytes(contents)
        assert_spared(path, lambda: demo(tmp_path, line, status=2), "--force replaces it")
        assert os.listdir(tmp_path) == ["file"]
    # On a loaded machine, the recorder may stop before it has a round for the textfile.
    wait_for(lambda: demo(tmp_path, line + " --force") and PLAN not in path.read_bytes())
    assert path.read_bytes()
    demo(tmp_path, line)


def test_force_keeps_what_a_file_that_is_added_to_holds(tmp_path):
    (tmp_path / "file").write_text("0123abcd an old entry\n")
    demo(tmp_path, WRITERS["ack"] + " --force")
    assert "an old entry" in (tmp_path / "file").read_text()
    demo(tmp_path, "record recording --for 0.1")
    inode = (tmp_path / "recording").stat().st_ino
    demo(tmp_path, "record recording --for 0.1 --force")
    assert (tmp_path / "recording").stat().st_ino == inode
    assert_spared(tmp_path / "recording",
                  lambda: demo(tmp_path, "save --force recording", status=2))


def test_a_capture_from_the_wire_is_no_trace(tmp_path):
    """It has the same form, but its packets have checksums."""
    demo(tmp_path, "trace file")
    capture = bytearray((tmp_path / "file").read_bytes())
    end = 24 + 16 + struct.unpack_from("I", capture, 24 + 8)[0]
    capture[end - 6:end] = b"ICRCVC"
    (tmp_path / "file").write_bytes(capture)
    assert_spared(tmp_path / "file", lambda: demo(tmp_path, "trace file", status=2))


@pytest.mark.parametrize("line", [
    "-f a save a", "-f a save ./a", "-f a save soft", "-f soft save a", "-f a save hard",
    "-f - save a <a", "--demo --baseline a save --quick hard"])
def test_an_input_is_spared_by_any_name(tmp_path, line):
    ibscope("-f", "-", "save", tmp_path / "a", stdin=str(fat_tree(4, 4)))
    (tmp_path / "soft").symlink_to("a")
    os.link(tmp_path / "a", tmp_path / "hard")
    assert_spared(tmp_path / "a", lambda: run("sh", "-c", f'"$0" {line}', IBSCOPE, cwd=tmp_path,
                                              status=2), "is an input")
    run("sh", "-c", f'"$0" --force {line}', IBSCOPE, cwd=tmp_path)


def test_a_topology_is_not_saved_over_itself(tmp_path):
    path = tmp_path / "a.topo"
    path.write_text(str(fat_tree(4, 4)))
    assert_spared(path, lambda: ibscope("-f", path, "save", path, status=2))


def test_the_textfile_is_not_the_recording_by_another_name(tmp_path):
    assert "of its own" in demo(tmp_path, "record r --for 9 --prometheus ./r", status=2).stderr


def test_the_demo_neither_writes_nor_reads_the_sites_known_findings(tmp_path):
    env = {"IBSCOPE_ETC": str(tmp_path)}
    assert "until the demo ends" in ibscope("--demo", "ack", "all", "why", env=env).stdout
    assert not os.listdir(tmp_path)
    demo(tmp_path, WRITERS["ack"])
    (tmp_path / "ibscope").mkdir()
    shutil.copy(tmp_path / "file", tmp_path / "ibscope/known")
    findings = ibscope_json("--demo", "problems", env=env, status=1)["findings"]
    assert not any(finding["known"] for finding in findings)


@pytest.mark.parametrize("words", ["-y 0x5ec2e7", "-y0x5ec2e7", "-Ky 0x5ec2e7", "--m_key=0x5ec2e7",
                                   "--m_k 0x5ec2e7 -y 0x5ec2e7"])
def test_a_key_leaves_the_list_of_processes(words):
    with subprocess.Popen([IBSCOPE, "--demo", "events", *words.split(), "--follow"],
                          env=environment(), stdout=subprocess.DEVNULL) as process:
        line = Path(f"/proc/{process.pid}/cmdline")
        try:
            wait_for(lambda: "--follow" in line.read_text() and "5ec" not in line.read_text(),
                     line.read_text)
        finally:
            process.kill()


@pytest.mark.parametrize("suffix", ["-wal", "-shm", "-journal"])
def test_nothing_takes_the_place_of_a_recordings_log(tmp_path, suffix):
    path, log = tmp_path / "night.db", tmp_path / f"night.db{suffix}"
    ibscope("--demo", "record", path, "--for", "0.1")
    for words in ["save", "--force", log], ["record", path, "--for", "0.1", "--prometheus", log]:
        assert "database's log" in ibscope("--demo", *words, status=2).stderr
    assert not log.exists()
