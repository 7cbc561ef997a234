"""--keep: what a file remembers, and how it makes room on a full disk."""
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from support.program import IBSCOPE, ibscope, ibscope_json, run
from support.recorder import Background, await_rounds, last_round, query

BRIEFLY = "--interval", "0.05", "--for", "0.1"
MIB = 1 << 20
LITTLE_ROOM = 200_000


@pytest.fixture
def path(tmp_path):
    return tmp_path / "night.db"


def record(path, *options):
    return ibscope("--demo", "record", path, *BRIEFLY, *options).stderr


def remembered(path):
    return query(path, "SELECT value FROM settings WHERE name = 'keep'")[0][0]


def fatten(path, size):
    """Adds old traffic, as steps before the first round, where no reader looks."""
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany("INSERT INTO steps VALUES (?, zeroblob(10000))",
                       [(number,) for number in range(size // 10000)])


@pytest.fixture
def large(path):
    with Background("--demo", "record", path, "--interval", "0.05") as running:
        await_rounds(path, 6)
        assert running.stop() == 0
    fatten(path, 3 * MIB)
    return path


def assert_whole(path, rounds, most_bytes):
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert last_round(path) > rounds and path.stat().st_size <= most_bytes
    assert query(path, "SELECT round FROM events ORDER BY id LIMIT 1") == [(1,)]
    assert len(ibscope_json("-f", path, "nodes")["nodes"]) > 50


def test_a_file_remembers_its_limit(path):
    assert not record(path) and remembered(path) == 2 << 30
    assert not record(path, "--keep", "20G")
    assert not record(path) and remembered(path) == 20 << 30


def test_the_limit_holds_without_the_option_and_a_cut_is_told(large):
    rounds = last_round(large)
    assert "cut " in record(large, "--keep", "1M")
    fatten(large, 2 * MIB)
    assert "to fit --keep" in record(large)
    assert_whole(large, rounds, MIB)


def test_a_file_that_remembers_none_has_none(large):
    with closing(sqlite3.connect(large)) as db:
        db.execute("DROP TABLE settings")
    size = large.stat().st_size
    for _ in range(2):
        assert "remembers no size limit" in record(large)
    assert large.stat().st_size >= size
    assert not record(large, "--keep", "3G") and remembered(large) == 3 << 30


def test_a_smaller_limit_gets_below_a_file_size_limit(large):
    command = "prlimit", f"--fsize={large.stat().st_size}", IBSCOPE, "--demo", "record", large
    run(*command, *BRIEFLY, status=None)
    rounds = last_round(large)
    run(*command, *BRIEFLY, "--keep", "1M")
    assert_whole(large, rounds, MIB)


@pytest.fixture(scope="module")
def full_disk_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "full_disk.so"
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library,
        Path(__file__).with_name("full_disk.c"), "-ldl")
    return library


@pytest.fixture
def record_on_full_disk(large, full_disk_library, tmp_path_factory):
    """The disk has room for what the file's folder holds now, and for `room` bytes more."""
    used = large.stat().st_size

    def record_there(*options, status, room=0, crash_at=0):
        """Afterwards, as after a power cut, the temporary folder is gone."""
        with tempfile.TemporaryDirectory() as spare:
            return ibscope("--demo", "record", large, "--interval", "0.05", *options, status=status,
                           env={"LD_PRELOAD": str(full_disk_library), "TMPDIR": spare,
                                "DISK_FOLDER": str(large.parent), "DISK_BYTES": str(used + room),
                                "DISK_CRASH_AT": str(crash_at)})

    return record_there


@pytest.mark.parametrize("room", [0, 100_000], ids=["full at the start", "fills up"])
def test_a_smaller_limit_rescues_a_nearly_full_disk(large, record_on_full_disk, room):
    rounds = last_round(large)
    full = record_on_full_disk(status=2, room=room)
    assert "MB freed, a --keep below its size makes room" in full.stderr
    record_on_full_disk("--for", "0.1", "--keep", "1M", status=0, room=room + LITTLE_ROOM)
    assert_whole(large, rounds, MIB)


@pytest.mark.parametrize("room, write, status", [
    (0, 8, 2), (40_000, 8, 2), (LITTLE_ROOM, 1, -9), (LITTLE_ROOM, 8, -9), (LITTLE_ROOM, 60, -9)])
def test_a_power_cut_while_a_full_disk_is_rescued_loses_nothing(large, record_on_full_disk, room,
                                                                write, status):
    rounds = last_round(large)
    record_on_full_disk("--keep", "1M", status=status, room=room, crash_at=write)
    assert len(ibscope_json("-f", large, "nodes")["nodes"]) > 50
    assert query(large, "PRAGMA integrity_check") == [("ok",)]
    record_on_full_disk("--for", "0.1", "--keep", "1M", status=0, room=LITTLE_ROOM)
    assert_whole(large, rounds, MIB)


def test_a_new_file_on_a_full_disk_has_nothing_to_cut(path, full_disk_library):
    env = {"LD_PRELOAD": str(full_disk_library), "DISK_FOLDER": str(path.parent),
           "DISK_BYTES": "0", "DISK_CRASH_AT": "0"}
    assert ibscope("--demo", "record", path, status=2, env=env).stderr.endswith("disk is full\n")
