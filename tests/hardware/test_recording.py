"""The recorder through minutes of simulated time, which starts at 2001-09-09 01:46:40 UTC."""
import errno
import json
import shutil

import pytest
from hardware.kernel import Kernel
from hardware.network import cable, unplug
from support.program import ROOT, ibscope, ibscope_json

START = 1000000000


def record(kernel, path, seconds):
    done = kernel.ibscope("--json", "record", path, "--for", seconds)
    return [(event["kind"], event["time"] - START)
            for event in map(json.loads, done.stdout.splitlines())]


def record_incident(kernel, network, path):
    """This made tests/recording/version1.db."""
    port, far = network["leaf2"][2], network["host22"][1]
    port.counters["PortXmitData"] = lambda seconds: seconds * 1e9
    network["leaf1"][3].counters["SymbolErrorCounter"] = lambda seconds: max(seconds - 400, 0)
    for times, down_s in enumerate((100, 220), 1):
        kernel.at(down_s, unplug, far)
        kernel.at(down_s, port.counters.update, {"LinkDownedCounter": times})
        kernel.at(down_s + 50, cable, far, port)
    return record(kernel, path, 590)


@pytest.mark.parametrize("source", ["new", "version 1"])
def test_an_incident_is_read_back(kernel, network, tmp_path, source):
    path = tmp_path / "night.db"
    if source == "new":
        record_incident(kernel, network, path)
    else:
        shutil.copy(ROOT / "tests/recording/version1.db", path)

    def at(moment, *args, **options):
        return ibscope_json("-f", path, "--at", moment, *args, **options)

    kinds = [event["kind"] for event in at("-1s", "events")["events"]]
    assert [kinds.count(kind) for kind in ("link-down", "link-up", "errors-rising")] == [2, 2, 1]
    for moment in f"@{START + 130}", "01:49", "2001-09-09T03:49+02:00", "-7.5m":
        assert "host22" not in [node["name"] for node in at(moment, "nodes")["nodes"]]
    assert "host22" in [node["name"] for node in at("01:50", "nodes")["nodes"]]
    busiest = at("01:56", "top")["ports"][0]
    assert (busiest["name"], busiest["port"]) == ("leaf2", 2)
    assert busiest["out_bits_per_second"] == pytest.approx(32e9, rel=1e-3)
    text = ibscope("-f", path, "problems", status=1).stdout
    assert "down 2 times" in text and "Noticed at 2001-09-09 01:48:40, 01:50:40" in text
    assert "errors are rising" in text


def test_it_outlives_the_adapter_and_shows_the_gap(kernel, tmp_path):
    path = tmp_path / "night.db"
    for seconds, failure in (100, (-errno.EIO, errno.ENOENT)), (400, None):
        kernel.at(seconds, setattr, kernel, "removed", bool(failure))
        kernel.at(seconds, setattr, kernel.ports[0], "open_failure", failure)
    events = dict(record(kernel, path, 600))
    assert events["adapter-lost"] < 130 and 400 <= events["adapter-back"] < 410
    done = ibscope("-f", path, "--at", f"@{START + 300}", "links")
    assert "Nothing was recorded from" in done.stderr
    assert ibscope_json("-f", path, "top")["ports"][0]["out_bits_per_second"] == 0


def test_a_clock_that_was_set_back_keeps_the_order(kernel, network, tmp_path):
    path = tmp_path / "night.db"
    record(kernel, path, 300)
    unplug(network["host22"][1])
    assert "clock-stepped" in dict(record(Kernel(network["host11"][1]), path, 100))
    kinds = [event["kind"] for event in ibscope_json("-f", path, "events")["events"]]
    assert kinds.index("cable-gone") < kinds.index("recorder-started") < len(kinds) - 2
    assert "host22" not in ibscope("-f", path, "nodes").stdout
