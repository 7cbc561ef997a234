"""--keep: what a file remembers, and how it makes room on a full disk."""
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support.program import IBSCOPE, ibscope, ibscope_json, run
from support.recorder import Background, await_rounds, last_round, query

BRIEFLY = "--interval", "0.05", "--for", "0.1"
MIB = 1 << 20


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


FULL_DISK = """
    mount -t tmpfs -o size=4m disk disk && cp night.db disk || exit
    record() { "$0" --demo record disk/night.db --interval 0.05 "$@"; }
    if [ "$1" = recording ]; then
        record >log & until [ -s log ]; do sleep 0.05; done
    fi
    cat /dev/zero >disk/other; wait; cat /dev/zero >>disk/other
    record --for 60; echo "full: $?"
    record --for 0.1 --keep 1M; echo "rescued: $?"
    cp disk/night.db* .
"""


@pytest.mark.parametrize("filled_while", ["stopped", "recording"])
def test_a_smaller_limit_rescues_a_full_disk(large, filled_while):
    (large.parent / "disk").mkdir()
    rounds = last_round(large)
    unshare = "unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this user may not mount a small disk")
    done = run(*unshare, "sh", "-c", FULL_DISK, IBSCOPE, filled_while, cwd=large.parent)
    assert "full: 2" in done.stdout and "rescued: 0" in done.stdout, done.stderr
    assert "a --keep below its size makes room" in done.stderr
    assert_whole(large, rounds, MIB)
