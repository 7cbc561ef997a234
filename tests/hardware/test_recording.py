"""The recorder through minutes of simulated time, which starts at 2001-09-09 01:46:40 UTC."""
import errno
import json
import random
import re
import shutil

import pytest
from hardware.agents import PORT_INFO, SMP, get, put
from hardware.kernel import Kernel
from hardware.network import cable, unplug, upheave
from support.program import ROOT, ibscope, ibscope_json
from support.recorder import query

START = 1000000000


def record(kernel, path, seconds, *options):
    done = kernel.ibscope("--json", "record", path, "--for", seconds, *options)
    return [(event["kind"], event["time"] - START)
            for event in map(json.loads, done.stdout.splitlines())]


def counts(minute):
    """Of leaf1's port 3. The rate and the packet size change each minute."""
    data = 10**14 + 10**9 * minute**3
    packets = 10**11 + 10**6 * minute**3 + minute**5
    return {"PortXmitData": 10**9, "PortRcvData": data // 100, "PortRcvPkts": packets // 100,
            "PortUnicastRcvPkts": packets // 100 - 7 * minute,
            "PortXmitWait": minute**4, "PortXmitDiscards": minute // 5}


def record_incident(kernel, network, path):
    """This made tests/recording/version1.db, which must never be made again."""
    port, far = network["leaf2"][2], network["host22"][1]
    port.counters["PortXmitData"] = lambda seconds: seconds * 1e9
    network["leaf1"][3].counters = {
        "SymbolErrorCounter": lambda seconds: max(seconds - 400, 0),
        **{name: lambda seconds, name=name: counts(round(seconds / 60))[name]
           for name in counts(0)}}
    for times, down_s in enumerate((100, 220), 1):
        kernel.at(down_s, unplug, far)
        kernel.at(down_s, port.counters.update, {"LinkDownedCounter": times})
        kernel.at(down_s + 50, cable, far, port)
    return record(kernel, path, 1790)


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
    for moment in f"@{START + 130}", "01:49", "2001-09-09T03:49+02:00", "-27.5m":
        assert "host22" not in [node["name"] for node in at(moment, "nodes")["nodes"]]
    assert "host22" in [node["name"] for node in at("01:50", "nodes")["nodes"]]
    busiest = at("01:56", "top")["ports"][0]
    assert (busiest["name"], busiest["port"]) == ("leaf2", 2)
    assert busiest["out_bits_per_second"] == pytest.approx(32e9, rel=1e-3)
    text = ibscope("-f", path, "--at", "-0s", "problems", status=1).stdout
    assert "down 2 times" in text and "Noticed at 2001-09-09 01:48:40, 01:50:40" in text
    assert "errors are rising" in text
    for minute in range(30):
        ports = at(f"@{START + 60 * minute + 30}", "counters", "leaf1", "3")["ports"]
        assert counts(minute).items() <= ports[0]["counters"].items()


def test_a_time_that_is_shown_leads_to_its_round():
    path = ROOT / "tests/recording/version1.db"
    (time_us,), = query(path, "SELECT min(time_us) FROM events, rounds "
                              "WHERE kind = 'link-down' AND rounds.id = round")
    assert time_us % 10**6
    assert "link-down" in ibscope("-f", path, "--at", f"@{time_us // 10**6}", "events",
                                  "--all").stdout


def test_one_export_has_the_counters_of_a_port_that_is_down(kernel, network):
    network["leaf2"][2].counters["LinkDownedCounter"] = 7
    unplug(network["host22"][1])
    metrics = dict(re.findall(r'^ibscope_port_(\w+){guid="\w+",port="2",type="switch",name="leaf2"'
                              r".* (\d+)$", kernel.ibscope("export", "prometheus").stdout, re.M))
    assert (metrics["up"], metrics["state"], metrics["link_downed_total"]) == ("0", "1", "7")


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


def test_a_recorder_that_ends_without_its_adapter_vouches_for_nothing(kernel, tmp_path):
    path, textfile = tmp_path / "night.db", tmp_path / "ib.prom"
    kernel.at(100, setattr, kernel, "removed", True)
    kernel.at(100, setattr, kernel.ports[0], "open_failure", (-errno.EIO, errno.ENOENT))
    record(kernel, path, 900, "--prometheus", textfile)
    assert "out of date" in ibscope("-f", path, "--at", "-0s", "problems", status=3).stderr
    metrics = dict(re.findall(r"^ibscope_(\S+) (\S+)$", textfile.read_text(), re.M))
    assert int(metrics["unread_ports"]) == 2 * int(metrics["links"]) > 0
    assert START < float(metrics["last_round_timestamp_seconds"]) < START + 130
    assert not [name for name in metrics if "_total" in name or name.startswith("port_up")]


def test_tables_from_before_a_change_give_no_verdict(kernel, network, tmp_path):
    path = tmp_path / "night.db"
    kernel.at(100, unplug, network["leaf2"][4])
    fell = dict(record(kernel, path, 600, "--routes"))["link-down"]
    for command in ["routes"], ["route", "host11", "host21"], ["impact", "leaf1", "3"]:
        def ask(moment, status):
            return ibscope("-f", path, "--at", f"@{START + moment}", *command, status=status).stderr

        assert "may be the old ones" in ask(fell + 6, 3)
        assert "may be the old ones" not in ask(90, None) + ask(500, None)


def test_a_clock_that_was_set_back_keeps_the_order(kernel, network, tmp_path):
    path = tmp_path / "night.db"
    record(kernel, path, 300)
    unplug(network["host22"][1])
    assert "clock-stepped" in dict(record(Kernel(network["host11"][1]), path, 100))
    kinds = [event["kind"] for event in ibscope_json("-f", path, "events")["events"]]
    assert kinds.index("cable-gone") < kinds.index("recorder-started") < len(kinds) - 2
    assert "host22" not in ibscope("-f", path, "nodes").stdout


@pytest.mark.parametrize("first_count, restart_s, expected", [
    (5000, 200, [240]), (2**32 - 2000, None, [])], ids=["restarted", "wrapped"])
def test_an_sm_that_restarts_between_two_looks(kernel, network, tmp_path, first_count, restart_s,
                                               expected):
    def manage(request, reply):
        seconds = request.tried_us // 10**6
        if (request.mgmt_class, request.attribute) == (SMP, PORT_INFO):
            return put(reply, (512 + 160, 32, get(reply, 512 + 160, 32) | 2))  # IsSM
        if (request.mgmt_class, request.attribute) != (SMP, 0x20):  # SMInfo
            return reply
        count = seconds - restart_s if seconds > (restart_s or 999) else first_count + 10 * seconds
        return put(reply, (33, 15, 0), (512, 64, network["host21"][1].guid),
                   (512 + 128, 32, count % 2**32), (512 + 164, 4, 3))

    network["host21"].script = manage
    record(kernel, tmp_path / "night.db", 400)
    events = [event for event in ibscope_json("-f", tmp_path / "night.db", "events")["events"]
              if event["kind"].startswith("sm-")]
    assert [(event["kind"], event["ends"][0]["name"], round(event["time"] - START, -1))
            for event in events] == [("sm-restarted", "host21", time) for time in expected]


@pytest.mark.parametrize("seed", range(3))
def test_every_round_of_an_upheaval_opens(kernel, network, tmp_path, seed):
    """Some rounds are written while the model is half way through a change."""
    path = tmp_path / "night.db"
    upheave(kernel, random.Random(seed), [port for port in network.ports() if port.number], 12)
    record(kernel, path, 25, "--interval", 1, "--routes")
    rounds = query(path, "SELECT DISTINCT time_us FROM rounds, states WHERE id = round")
    assert len(rounds) > 3
    for time_us, in rounds:
        done = ibscope("-f", path, "--at", f"@{time_us / 1e6 + 1e-5:.6f}", "nodes", status=None)
        assert done.returncode in (0, 3) and "host11" in done.stdout, done.stderr
