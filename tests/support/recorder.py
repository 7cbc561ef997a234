"""`record`, or another command that prints events, running in the background."""
import json
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from support.program import IBSCOPE, PATIENCE_S, environment
from support.waiting import wait_for


def query(path, sql):
    with closing(sqlite3.connect(Path(path).as_uri() + "?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


def last_round(path):
    """Its ID; 0 while there is none."""
    try:
        return query(path, "SELECT ifnull(max(id), 0) FROM rounds")[0][0]
    except sqlite3.OperationalError:
        return 0


def await_rounds(path, count):
    """Waits for that many more, and returns the TIME of the last."""
    goal = last_round(path) + count
    wait_for(lambda: last_round(path) >= goal)
    (time_us,), = query(path, f"SELECT time_us FROM rounds WHERE id = {goal}")
    return f"@{time_us // 10**6}.{time_us % 10**6:06}"


class Background:
    """Use it in a `with`. It prints JSON."""

    def __init__(self, *args, env=None, cwd=None):
        self.out = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen([IBSCOPE, "--json", *map(str, args)], stdout=self.out,
                                        env=environment(**env or {}), cwd=cwd)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait(PATIENCE_S)
        self.out.close()

    def output(self):
        return Path(self.out.name).read_text()

    def events(self):
        return [json.loads(line) for line in self.output().split("\n")[:-1]]

    def await_event(self, *kinds, count=1):
        wait_for(lambda: sum(event["kind"] in kinds for event in self.events()) >= count,
                 self.output)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(PATIENCE_S)
