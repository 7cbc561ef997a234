"""Nothing is lost: killed recorders, full disks, strange files, and the format that must last."""
import gzip
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from support.program import IBSCOPE, PATIENCE_S, ibscope, ibscope_json, run
from support.recorder import Background, await_rounds, last_round, query
from support.terminal import Terminal

VERSION_1 = Path(__file__).with_name("version1.db")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd #?% name.db"


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path / "old.db"))


def recorder(path):
    return Background("--demo", "record", path, "--interval", "0.05")


def refusal(*args):
    return ibscope(*args, status=2).stderr


def test_after_sigkill_the_file_opens_whole_and_goes_on(path):
    chance = random.Random(16)
    for _ in range(4):
        with recorder(path) as running:
            await_rounds(path, 2)
            time.sleep(chance.random() / 20)  # the moment of the kill, not a wait
            seen = last_round(path)
            running.stop(signal.SIGKILL)
        assert last_round(path) >= seen
        assert len(ibscope_json("-f", path, "counters")["ports"]) > 200
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert query(path, "SELECT count(*) FROM events WHERE kind = 'recorder-resumed'") == [(3,)]


def test_a_second_recorder_is_refused_and_readers_follow(path):
    with recorder(path) as running, Terminal() as terminal:
        await_rounds(path, 1)
        assert "another recorder is writing" in refusal("--demo", "record", path)
        terminal.start("-f", path, until="following")
        first = terminal.expect(r"\d\d:\d\d:\d\d, following")[0]
        terminal.expect(rf"(?!{first})\d\d:\d\d:\d\d, following")
        with Background("-f", path, "events", "--follow", "--since", "-1h") as follower:
            follower.await_event("recorder-started")
            assert running.stop() == 0
            follower.await_event("recorder-stopped")
            assert follower.stop() == 0
        terminal.expect("the end")


def test_a_reader_needs_no_write_access():
    """While it records, after it was killed, of a copy without its log, and after it stopped."""
    with tempfile.TemporaryDirectory() as name:
        folder, user = Path(name), 65534 if os.geteuid() == 0 else None
        program, path = shutil.copy(IBSCOPE, folder), folder / "night.db"

        def read(file):
            folder.chmod(0o555)
            done = subprocess.run([program, "-f", file, "nodes"], user=user, capture_output=True,
                                  text=True, env={}, timeout=PATIENCE_S)
            folder.chmod(0o755)
            assert "spine01" in done.stdout, done.stderr

        for stop in signal.SIGKILL, signal.SIGINT:
            with recorder(path) as running:
                await_rounds(path, 3)
                read(path)
                running.stop(stop)
            read(path)
            read(shutil.copy(path, folder / "copy.db"))
        assert not list(folder.glob("*.db-*"))


def test_a_full_disk_leaves_what_was_recorded(path):
    done = run("prlimit", "--fsize=70000", IBSCOPE, "--demo", "record", path, "--interval", "0.05",
               status=2)
    assert "File too large. What was recorded before is whole" in done.stderr
    assert query(path, "PRAGMA integrity_check") == [("ok",)] and last_round(path) > 1
    assert ibscope_json("-f", path, "top")["ports"][0]["out_bits_per_second"] is not None


def change(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


@pytest.mark.parametrize("spoil, words", [
    (lambda path: change(path, "PRAGMA user_version = 2"), "version 2, from a newer ibscope"),
    (lambda path: change(path, "PRAGMA application_id = 0"), "another program's SQLite database"),
    (lambda path: change(path, "DROP TABLE rounds"), "is damaged"),
    (lambda path: change(path, "DROP TABLE falls; CREATE VIEW falls (round, time_us, node, port, "
                         "times) AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) "
                         "SELECT i, i, i, i, i FROM n"), "is damaged"),
    (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged or cut short"),
    (lambda path: path.write_bytes(b"\0" + path.read_bytes()[1:]), "is damaged"),
], ids=["newer", "foreign", "table", "view", "cut", "header"])
def test_a_strange_file_is_named_and_left_alone(old, spoil, words):
    spoil(old)
    before = old.read_bytes()
    assert words in refusal("-f", old, "links")
    assert words in refusal("--demo", "record", old, "--for", "0.1")
    assert old.read_bytes() == before


@pytest.mark.parametrize("sql", [
    *(f"UPDATE {table} SET data = CAST(substr(data, 1, 20) || 'x' || substr(data, 22) AS BLOB)"
      for table in ("totals", "steps", "states")),
    "DELETE FROM nodes WHERE id = 1", "DELETE FROM rounds WHERE id = 3",
    "UPDATE falls SET node = 99", "UPDATE rounds SET time_us = -1"])
def test_damage_within_is_found(old, sql):
    change(old, sql)
    assert "is damaged" in refusal("-f", old, "links")


def test_flipped_bytes_never_crash(old):
    chance, whole = random.Random(16), old.read_bytes()
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(8):
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
        old.write_bytes(damaged)
        command = chance.choice(["problems", "events", "top"])
        assert ibscope("-f", old, command, status=None).returncode in (0, 1, 2, 3)


def test_a_recording_shorter_than_a_round_still_writes_its_textfile(path):
    textfile = path.with_suffix(".prom")
    ibscope("--demo", "record", path, "--for", "0.05", "--interval", "0.1",
            "--prometheus", textfile)
    whole = ibscope("--demo", "export", "prometheus", status=None).stdout

    def series(text):
        return {line.rsplit(" ", 1)[0] for line in text.splitlines()
                if line.startswith("ibscope_port_transmit")}

    assert series(textfile.read_text()) == series(whole) != set()


def test_following_events_takes_a_filter_but_no_order():
    lines = ibscope("--demo", "--json", "events", "1.5", "--follow", "--interval", "0.1",
                    "--where", "kind=errors-rising", status=None).stdout.splitlines()
    assert {json.loads(line)["kind"] for line in lines} == {"errors-rising"}
    assert "not --sort" in refusal("--demo", "events", "--follow", "--limit", "1")


def test_bad_usage_is_explained(old, path):
    packed = old.with_suffix(".gz")
    packed.write_bytes(gzip.compress(old.read_bytes()))
    assert "not gzipped" in refusal("-f", packed, "links")
    assert "is before the recording, which runs from" in refusal("-f", old, "--at", "-9d", "links")
    assert "is no time" in refusal("-f", old, "--at", "noon", "links")
    assert "--at needs one recording" in refusal("--at", "03:00", "links")
    assert "--since reads a recording" in refusal("events", "--since", "-1h")
    assert "--since TIME" in refusal("-f", old, "events", "03:00")
    assert "--keep takes a size" in refusal("--demo", "record", path, "--keep", "much")
    assert "--for takes" in refusal("--demo", "record", path, "--for", "0")
    assert "cannot write" in refusal("--demo", "record", path, "--prometheus", path / "x")
    assert not path.exists()
    assert "was left as it is" in refusal("--demo", "save", old)
    assert "both the demo and a real fabric" in refusal("--demo", "record", old, "--for", "0.1")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_events_gives_what_it_has_when_interrupted(number):
    with Background("--demo", "events", "600", "--interval", "0.05") as running:
        with Background("--demo", "events", "--follow", "--interval", "0.5") as slower:
            slower.await_event("errors-rising")
        assert running.stop(number) == 0
        assert "errors-rising" in [event["kind"]
                                   for event in json.loads(running.output())["events"]]


def test_the_demo_has_an_hour_of_history():
    events = ibscope_json("--demo", "events", "--since", "-1h")["events"]
    assert sum(event["kind"] == "link-down" for event in events) == 3600 // 90
    with Terminal() as terminal:
        terminal.start("--demo", until="MAD/s").press(",")
        terminal.expect("DEMO.* back")
        terminal.command("show counters leaf05 35")
        terminal.expect(r"\d\d:\d\d +\^")
        terminal.press("}")
        terminal.expect("MAD/s")
