"""`top --since`: amounts over a stretch of a recording of simulated time."""
import shutil
import sqlite3
from contextlib import closing

import pytest
from hardware.kernel import Kernel
from hardware.network import tree, unplug
from hardware.nights import Site
from hardware.traffic import send, set_generation, stall
from support.program import ibscope, ibscope_json
from support.recorder import query

START, MINUTES = 1000000000, 250


def minute_of(seconds):
    return round(seconds / 60)


@pytest.fixture(name="path", scope="module")
def _path(tmp_path_factory):
    network, path = tree(hosts=1), tmp_path_factory.mktemp("since") / "week.db"
    set_generation(network, "NDR")
    network["leaf1"][2].counters["SymbolErrorCounter"] = lambda s: 9000 + minute_of(s)
    # Someone clears it every 70 minutes, each time just after it was read.
    network["leaf1"][3].counters["SymbolErrorCounter"] = lambda s: 5 * (minute_of(s - 60) % 70 + 1)
    network["leaf2"][2].counters["SymbolErrorCounter"] = lambda s: 20 * min(minute_of(s), 100)
    send(network["leaf2"][1], 0.5)
    stall(network["leaf2"][1], 0.25)
    kernel = Kernel(network["host11"][1])
    kernel.at(110 * 60, unplug, network["leaf2"][2])
    kernel.ibscope("record", path, "--for", MINUTES * 60 + 30)
    assert len(query(path, "SELECT * FROM blocks")) > 2
    return path


def top(path, first, last, *args):
    answer = ibscope_json("-f", path, "--at", f"@{START + last * 60 + 20}", "top", "--since",
                          f"@{START + first * 60 + 20}", *args, status=None)
    return {(row["name"], row.get("port")): row for row in answer["ports"]}


@pytest.mark.parametrize("first, last", [(0, 250), (3, 9), (50, 150), (61, 139), (130, 249)])
def test_errors_are_counted_across_clearings_and_on_a_cable_that_has_died(path, first, last):
    rows = top(path, first, last, "--sort", "errors")
    minutes = last - first
    expected = {("leaf1", 2): minutes, ("leaf1", 3): 5 * minutes,
                ("leaf2", 2): 20 * (min(last, 100) - min(first, 100))}
    assert [(place, row["errors"]) for place, row in rows.items() if row["errors"]] == sorted(
        (item for item in expected.items() if item[1]), key=lambda item: -item[1])


def test_cables_that_flap_are_the_worst_and_restarts_blame_none(tmp_path):
    site, path = Site(), tmp_path / "days.db"
    network = site.network
    site.kernel = Kernel(site.local)
    network["leaf1"][2].counters["SymbolErrorCounter"] = lambda s: 30 * min(minute_of(s), 10)
    network["spine2"][1].counters["SymbolErrorCounter"] = lambda s: 4 * min(minute_of(s), 10)
    network["gpu2 mlx5_1"][1].counters["SymbolErrorCounter"] = lambda s: min(minute_of(s), 5)
    site.flap(network["leaf2"][1], [100, 400, 700], 20)
    site.flap(network["leaf3"][1], [1000], 20)
    site.flap(network["leaf2"][4], [100, 400, 700, 1000], 170)  # each passes for a restart
    site.power_cycle("cpu3", 300, 170)
    site.power_cycle("gpu1", 500, 170)
    site.power_cycle("spine3", 1300, None)
    site.kernel.ibscope("record", path, "--for", 1500)

    def cables(*args):
        answer = ibscope_json("-f", path, "top", "--group", "cable", *args, status=None)
        return [(row["name"], row["port"], row["falls"], row["errors"]) for row in answer["cables"]]

    week = cables("--since", "-7d")
    assert len(week) == len(site.wiring) // 2
    assert week[:5] == [("leaf2", 4, 4, 0), ("leaf2", 1, 3, 0), ("leaf1", 2, 0, 340),
                        ("leaf3", 1, 1, 0), ("leaf1", 6, 0, 5)]
    assert not any(falls or errors for _, _, falls, errors in week[5:])
    assert ("leaf2", 1, 1, 0) in cables("--since", f"@{START + 600}")
    assert cables("--since", "-7d", "spine2")[0] == ("leaf1", 2, 0, 340)


def test_load_and_stalls_are_those_of_the_whole_stretch(path):
    row = top(path, 20, 140)["leaf2", 1]
    assert row["out_bytes"] == pytest.approx(0.5 * 400e9 / 8 * 120 * 60, rel=0.001)
    assert (row["load"], row["stalled"]) == pytest.approx((0.5, 0.25), rel=0.001)


def test_a_time_before_the_recording_means_its_start(path):
    answer = ibscope_json("-f", path, "top", "--since", "-7d", "--where", "name=leaf1 and port=2")
    assert answer["ports"][0]["errors"] == MINUTES
    assert answer["since"] == pytest.approx(START, abs=5)


def test_where_only_key_rounds_are_left_the_answer_says_what_it_covers(path, tmp_path):
    with closing(sqlite3.connect(shutil.copy(path, tmp_path / "thin.db"))) as db, db:
        db.execute("DELETE FROM steps")
        db.execute("UPDATE blocks SET last = first")
    answer = ibscope_json("-f", tmp_path / "thin.db", "--at", f"@{START + 200 * 60}", "top",
                          "leaf1", "--since", f"@{START + 30 * 60}", "--where", "port=2",
                          status=None)
    assert answer["ports"][0]["errors"] == minute_of(answer["until"] - answer["since"]) > 100


@pytest.mark.parametrize("args, words", [
    (["--at", "-1h", "top", "--since", "-5m"], "is not before"),
    (["top", "--since", "-1h", "--show", "rates"], "--show"),
    (["top", "--since", "soon"], "soon")])
def test_what_makes_no_sense_is_refused(path, args, words):
    assert words in ibscope("-f", path, *args, status=2).stderr


def test_a_live_fabric_has_no_past(kernel):
    assert "recording" in kernel.ibscope("top", "--since", "-1h", status=2).stderr
    assert not kernel.requests
