"""--keep: what a file remembers, and how it makes room on a full disk."""
import re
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


def used_by(path):
    return sum(each.stat().st_size for each in path.parent.iterdir())


@pytest.fixture
def record_on_full_disk(large, full_disk_library, tmp_path_factory):
    """The disk has room for what the file's folder holds now, and for `room` bytes more."""
    at_first = used_by(large)

    def record_there(*options, status, room=0, crash_at=0, used=at_first):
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
    assert "whole. Free 1 MiB on that disk, and start again with --keep" in full.stderr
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


@pytest.fixture
def reserve(large):
    """The recorder has met the file at its present size."""
    record(large)
    return large.with_name("night.db-reserve")


@pytest.mark.parametrize("state", ["at rest", "in log mode", "filled by the recorder"])
def test_a_smaller_limit_rescues_a_disk_with_no_byte_free(large, reserve, record_on_full_disk,
                                                          state):
    rounds = last_round(large)
    if state == "in log mode":
        with closing(sqlite3.connect(large)) as db:
            db.execute("PRAGMA journal_mode = WAL")
    held = reserve.stat().st_size
    # A service that is started again and again must not use the reserve up.
    for options in (), ("--keep", "1G"):
        room = 100_000 if state == "filled by the recorder" and not options else 0
        full = record_on_full_disk(*options, status=2, room=room, used=used_by(large))
        assert "whole. Start again with --keep" in full.stderr
        assert reserve.stat().st_size == held
    # Twice, since the disk may fill again.
    for megabytes in 2, 1:
        assert reserve.stat().st_size
        record_on_full_disk("--for", "0.1", "--keep", f"{megabytes}M", status=0,
                            used=used_by(large))
        assert_whole(large, rounds, megabytes * MIB)
        rounds = last_round(large)


@pytest.mark.parametrize("has_reserve", [False, True])
def test_the_advice_on_a_full_disk_works_as_it_stands(large, record_on_full_disk, has_reserve):
    if has_reserve:
        record(large)
    rounds, size, used = last_round(large), large.stat().st_size, used_by(large)
    advice = re.search(r"(?:Free (\d+) MiB.*)?[Ss]tart again with --keep (\w+) or less",
                       record_on_full_disk(status=2, used=used).stderr)
    assert bool(advice[1]) != has_reserve
    record_on_full_disk("--for", "0.2", "--keep", advice[2], status=0, used=used,
                        room=int(advice[1] or 0) * MIB)
    assert_whole(large, rounds, size - 1)


@pytest.mark.parametrize("write", [1, 8, 60])
def test_a_power_cut_while_the_reserve_is_in_use_loses_nothing(large, reserve, record_on_full_disk,
                                                               write):
    rounds, used = last_round(large), used_by(large)
    record_on_full_disk("--keep", "2M", status=-9, crash_at=write, used=used)
    assert len(ibscope_json("-f", large, "nodes")["nodes"]) > 50
    record_on_full_disk("--for", "0.1", "--keep", "2M", status=0, used=used)
    assert_whole(large, rounds, 2 * MIB)
    assert reserve.stat().st_size


def test_the_reserve_does_not_take_the_last_room(large, record_on_full_disk):
    record_on_full_disk("--for", "0.2", status=0, room=2 * LITTLE_ROOM)
    assert [each.name for each in large.parent.iterdir()] == ["night.db"]


@pytest.mark.parametrize("is_link", [False, True])
def test_another_file_of_the_reserves_name_is_left_alone(large, is_link):
    namesake, empty = large.with_name("night.db-reserve"), large.with_name("empty")
    if is_link:
        empty.touch()
        namesake.symlink_to(empty)
    else:
        namesake.write_text("a backup")
    before = namesake.read_bytes()
    for options in (), ("--keep", "500K"):
        record(large, *options)
        assert namesake.read_bytes() == before


def test_a_new_file_on_a_full_disk_has_nothing_to_cut(path, full_disk_library):
    env = {"LD_PRELOAD": str(full_disk_library), "DISK_FOLDER": str(path.parent),
           "DISK_BYTES": "0", "DISK_CRASH_AT": "0"}
    assert ibscope("--demo", "record", path, status=2, env=env).stderr.endswith("disk is full\n")
