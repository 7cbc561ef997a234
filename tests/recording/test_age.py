"""What is no longer renewed is unknown: a stopped recording, a hung host, a paused explorer."""
import os
import re
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from support.program import IBSCOPE, PATIENCE_S, ROOT, ibscope, ibscope_json
from support.recorder import Background, await_rounds
from support.simulator import Simulator
from support.terminal import Terminal
from support.timed_screen import Screen
from support.topology import fat_tree
from support.waiting import wait_for

DAY = 86400


def metric(text, name):
    return float(re.search(rf"^ibscope_{name} (\S+)$", text, re.M)[1])


def series_of(text, name):
    return set(re.findall(rf'^ibscope_port_(\w+){{[^}}]*,name="{name}', text, re.M))


def record_briefly(simulator, path):
    with Background("record", path, "--interval", 0.05, env=simulator.environment(),
                    cwd=simulator.folder) as recorder:
        await_rounds(path, 3)
        assert recorder.stop() == 0


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    path = tmp_path_factory.mktemp("age") / "healthy.db"
    with Simulator(fat_tree(16, 8)) as simulator:
        record_briefly(simulator, path)
    return path


def aged(source, folder, seconds, interval=60, crashed=False):
    """A copy whose last round was so long ago."""
    path = shutil.copy(source, folder / "aged.db")
    with closing(sqlite3.connect(path)) as db, db:
        (last_us,), = db.execute("SELECT max(time_us) FROM rounds")
        db.execute("UPDATE rounds SET time_us = time_us + ?, interval_us = ?, flags = flags & ?",
                   (int((time.time() - seconds) * 1e6) - last_us, interval * 10**6,
                    ~2 if crashed else ~0))
    return path


@pytest.mark.parametrize("crashed", [False, True], ids=["stopped", "crashed"])
@pytest.mark.parametrize("interval, seconds, status", [
    (60, 200, 0), (60, 245, 3), (600, 1800, 0), (600, 1865, 3), (1, 65, 3), (60, -DAY, 3)])
def test_three_intervals_and_a_minute(healthy, tmp_path, interval, seconds, status, crashed):
    path = aged(healthy, tmp_path, seconds, interval, crashed)
    for command in ["problems"], ["problems", "--nagios"], ["export", "prometheus"]:
        ibscope("-f", path, *command, status=status)


def test_every_answer_says_how_old_it_is(healthy, tmp_path):
    path = aged(healthy, tmp_path, 30 * DAY)
    for command in "links", "top", "overview", "events":
        assert ibscope("-f", path, command).stderr.count("30 days old") == 1
    assert "30 days old" in ibscope("-f", path, "show", "nodeinfo", "0x1234", status=2).stderr
    assert "No problems" not in ibscope("-f", path, "problems", status=3).stdout
    assert re.match("IBSCOPE UNKNOWN .*30 days old",
                    ibscope("-f", path, "problems", "--nagios", status=3).stdout)
    metrics = ibscope("-f", path, "export", "prometheus", status=3).stdout
    assert metric(metrics, "last_round_timestamp_seconds") == pytest.approx(
        time.time() - 30 * DAY, abs=120)


def test_a_time_is_judged_only_if_it_was_recorded(healthy, tmp_path):
    path = aged(healthy, tmp_path, 30 * DAY)
    assert re.search("counts from its end.* 30 days ago",
                     ibscope("-f", path, "--at", "-0s", "problems").stderr)
    assert not ibscope("-f", path, "--at", f"@{time.time() - 30 * DAY}", "problems").stderr
    done = ibscope("-f", path, "--at", f"@{time.time() - 20 * DAY}", "problems", status=3)
    assert "10 days older" in done.stderr


def test_old_faults_are_listed_but_are_no_verdict():
    path = ROOT / "tests/recording/version1.db"
    assert "errors are rising" in ibscope("-f", path, "problems", status=3).stdout
    assert ibscope("-f", path, "problems", "--nagios", status=3).stdout.startswith(
        "IBSCOPE UNKNOWN")


def test_an_all_clear_does_not_follow_a_jump_in_time(tmp_path):
    path = tmp_path / "night.db"
    with Simulator(fat_tree(16, 8)) as simulator, Background(
            "record", path, "--interval", 0.05, env=simulator.environment(),
            cwd=simulator.folder) as recorder:
        before = await_rounds(path, 3)
        await_rounds(path, 1)
        simulator.console('Unlink "leaf002"[5]')
        recorder.await_event("link-down")
        await_rounds(path, 20)
    screen = Screen([IBSCOPE, "-f", path, "--at", before], {}, tmp_path)
    try:
        assert screen.read(PATIENCE_S, b"(?s)no problems.*No problems")  # the header, and the map
        screen.seen = b""
        os.write(screen.terminal, b"}\f")  # to the end, which is drawn before it is checked
        assert screen.read(PATIENCE_S, b"leaf002 port 5"), screen.seen
        assert b"no problems" not in screen.seen.lower()
    finally:
        screen.close()


def test_the_explorer_gives_no_all_clear_for_old_readings(healthy, tmp_path):
    with Terminal(140, 30) as terminal:
        terminal.start("-f", aged(healthy, tmp_path, 30 * DAY),
                       until="health unknown .* the end, 30 days old")
        terminal.press("3")
        terminal.expect("The recording has stopped")
        assert "no problems" not in terminal.screen().lower()
        terminal.press(",")
        terminal.expect("no problems .* back")


def test_a_paused_explorer_gives_no_all_clear():
    with Simulator(fat_tree(16, 8)) as simulator, Terminal(140, 30) as terminal:
        terminal.start(until="no problems", env=simulator.environment())
        terminal.press("3", "Space")
        terminal.expect("health unknown .* paused")
        terminal.expect("Reading is paused")
        assert "no problems" not in terminal.screen().lower()
        terminal.press("Space")
        terminal.expect("no problems .* live")


def test_the_textfile_drops_what_is_no_longer_read(tmp_path):
    path, textfile = tmp_path / "fabric.db", tmp_path / "ib.prom"

    def await_metrics(condition):
        def holds():
            text = textfile.read_text()
            return condition(text) and text
        return wait_for(holds, textfile.read_text)

    with Simulator(fat_tree(16, 8)) as simulator, Background(
            "record", path, "--interval", 0.05, "--prometheus", textfile,
            env=simulator.environment(), cwd=simulator.folder):
        began = time.time()
        wait_for(textfile.exists)
        before = await_metrics(lambda text: metric(text, "unread_ports") == 0)
        assert began - 1 < metric(before, "last_round_timestamp_seconds") < time.time() + 1
        assert "receive_bytes_total" in series_of(before, "node0005")
        simulator.console('Error "node0005" 100')
        hung = await_metrics(lambda text: metric(text, "unread_ports") == 1)
        assert not [name for name in series_of(hung, "node0005") if name.endswith("_total")]
        assert series_of(hung, "node0006") == series_of(before, "node0006")
        once = simulator.ibscope("export", "prometheus", status=3).stdout
        assert metric(once, "unread_ports") == 1
        simulator.console('Error "node0005" 0')
        await_metrics(lambda text: metric(text, "unread_ports") == 0)
        simulator.console('Unlink "leaf001"[1]')
        await_metrics(lambda text: metric(text, "links") == 0 and metric(text, "unread_ports") > 16)
        assert ibscope("-f", path, "problems", status=None).returncode in (1, 3)


@pytest.mark.parametrize("switch", ["spine002", "leaf003"])
def test_restarts_forget_no_switch(tmp_path, switch):
    path, verdicts = tmp_path / "fabric.db", []
    with Simulator(fat_tree(16, 8)) as simulator:
        record_briefly(simulator, path)
        simulator.console(f'Unlink "{switch}"')
        for _ in range(3):
            record_briefly(simulator, path)
            verdicts.append([(finding["severity"], finding["message"]) for finding in ibscope_json(
                "-f", path, "problems", status=1)["findings"] if switch in finding["message"]])
        assert verdicts[0] and verdicts == [verdicts[0]] * 3
