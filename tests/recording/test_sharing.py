"""Others use the file too: readers across restarts, backups, and those who take it away."""
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from support.program import IBSCOPE, PATIENCE_S, ROOT, environment, ibscope, ibscope_json, run
from support.recorder import Background, await_rounds, last_round, query
from support.waiting import wait_for


@pytest.fixture
def path(tmp_path):
    return tmp_path / "night.db"


def recorder(path):
    return Background("--demo", "record", path, "--interval", "0.05")


def record_briefly(path):
    ibscope("--demo", "record", path, "--interval", "0.05", "--for", "0.1")


@pytest.mark.parametrize("mode", ["DELETE", "WAL"], ids=["at rest", "without its log"])
def test_a_reader_without_write_access_follows_through_restarts(mode):
    with tempfile.TemporaryDirectory() as name, tempfile.NamedTemporaryFile() as out:
        folder = Path(name)
        folder.chmod(0o755)
        program, path = shutil.copy(IBSCOPE, folder), folder / "night.db"
        record_briefly(path)
        with closing(sqlite3.connect(path)) as db:
            db.execute(f"PRAGMA journal_mode = {mode}")
        reader = subprocess.Popen([program, "-f", path, "events", "--follow", "--since", "-1h"],
                                  user=65534 if os.geteuid() == 0 else None, stdout=out,
                                  stderr=out, env={})

        def await_starts(count):
            output = Path(out.name).read_text
            wait_for(lambda: output().count("recording started") == count, output)

        try:
            await_starts(1)
            for count, stop in enumerate([signal.SIGTERM, signal.SIGKILL, signal.SIGTERM], 2):
                with recorder(path) as running:
                    await_starts(count)
                    running.stop(stop)
            assert reader.poll() is None
        finally:
            reader.kill()
            reader.wait()


def test_the_start_waits_for_a_readers_transaction(path):
    record_briefly(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN")
        db.execute("SELECT * FROM rounds").fetchall()
        with subprocess.Popen([IBSCOPE, "--demo", "record", path, "--interval", "0.05"],
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            try:
                assert b"open; waiting" in process.stderr.readline()
                assert "spine01" in ibscope("-f", path, "nodes").stdout
                db.execute("COMMIT")
                await_rounds(path, 2)
            finally:
                process.kill()


@pytest.mark.parametrize("command, whole", [
    ("rm night.db", []), ("rm night.db*", []), ("mv night.db old.db", ["old.db"]),
    ("cp other.db new.db; mv new.db night.db", ["night.db"]),
    ("cp other.db night.db", ["night.db"]), (": >night.db", []),
    ("rm night.db-wal", ["night.db"]), ("rm night.db-shm", ["night.db"])])
def test_a_file_that_is_taken_away_ends_the_recorder(path, command, whole):
    other = shutil.copy(ROOT / "tests/recording/version1.db", path.with_name("other.db"))
    with Background("--demo", "record", path, "--interval", "600") as running:
        wait_for(lambda: path.exists() and last_round(path))
        # A copy that lands while our pages go into the file is noticed, but may be spoilt.
        wait_for(lambda: ") S " in Path(f"/proc/{running.process.pid}/stat").read_text())
        run("sh", "-c", command, cwd=path.parent)
        assert running.process.wait(PATIENCE_S) == 2
    assert not list(path.parent.glob("*.db-*"))
    if "other" in command:
        assert path.read_bytes() == other.read_bytes()
    for name in whole:
        assert query(path.with_name(name), "PRAGMA integrity_check") == [("ok",)]
        assert ibscope_json("-f", path.with_name(name), "nodes")["nodes"]


@pytest.fixture(scope="module")
def overwriting_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "overwrite.so"
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library,
        Path(__file__).with_name("overwrite.c"), "-ldl")
    return library


@pytest.mark.parametrize("moment, source", [
    ("commit", "another run"), ("before", "another run"), ("after", "another run"),
    ("flush", "another run"), ("commit", "backup"), ("after", "backup"),
    ("commit", "backup, beside a reader")])
def test_an_overwrite_during_a_write_is_noticed(path, overwriting_library, moment, source):
    other, due = path.with_name("other.db"), path.with_name("due")
    env = {"LD_PRELOAD": str(overwriting_library), "OVERWRITE_FILE": str(path),
           "OVERWRITE_WITH": str(due), "OVERWRITE_AT": moment}
    if source == "another run":
        record_briefly(other)
    with subprocess.Popen([IBSCOPE, "--demo", "record", path, "--interval", "0.05"], text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          env=environment(**env)) as process, ExitStack() as readers:
        try:
            await_rounds(path, 2)
            if source != "another run":
                with closing(sqlite3.connect(path)) as db, closing(sqlite3.connect(other)) as copy:
                    db.backup(copy)
                await_rounds(path, 2)
            if source == "backup, beside a reader":  # who keeps the log from going into the file
                reader = sqlite3.connect(path.as_uri() + "?mode=ro", uri=True)
                readers.callback(reader.close)
                reader.executescript("BEGIN; SELECT * FROM rounds")
                await_rounds(path, 2)
            os.link(other, due)
            assert "was overwritten" in process.communicate(timeout=PATIENCE_S)[1]
        finally:
            process.kill()
    assert process.returncode == 2 and not list(path.parent.glob("night.db-*"))
    if moment != "before":
        assert path.read_bytes() == other.read_bytes()


def test_another_programs_commit_is_no_replacement(path):
    with recorder(path) as running:
        await_rounds(path, 1)
        with closing(sqlite3.connect(path)) as db:
            db.executescript("CREATE INDEX by_kind ON events (kind); PRAGMA wal_checkpoint")
        await_rounds(path, 3)
        assert running.stop() == 0


def test_a_follower_tells_that_its_file_is_gone(path):
    record_briefly(path)
    with Background("-f", path, "events", "--follow", "--since", "-1h") as follower:
        follower.await_event("recorder-started")
        path.unlink()
        assert follower.process.wait(PATIENCE_S) == 2


def test_the_manuals_backup_ends_while_rounds_are_written(path):
    command, = re.findall(r"^sqlite3 .*\.backup.*", (ROOT / "doc/recording.md").read_text(), re.M)
    record_briefly(path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT INTO steps VALUES (0, zeroblob(80000000))")
    with recorder(path) as running:
        await_rounds(path, 2)
        rounds = last_round(path)
        run("sh", "-c", command, cwd=path.parent)
        assert running.stop() == 0
    copy = path.with_name("copy.db")
    assert ibscope_json("-f", copy, "nodes")["nodes"] and last_round(copy) >= rounds
    assert query(copy, "PRAGMA integrity_check") == [("ok",)]
