"""An all-clear says what was checked and when, and is not given for what was not read."""
import re
import time

import pytest
from diagnose.test_known import Site
from diagnose.test_problems import cluster
from diagnose.test_scripted import MASTER, run_sm
from hardware.agents import SMP
from hardware.kernel import Kernel
from hardware.network import Network, tree, unplug

QUICK = ("problems", "--interval", "0.05")
SCRIPTED_CLOCK_STARTS_AT = 1_000_000_000


@pytest.fixture(name="network")
def _network():
    network = tree()
    run_sm(network["host11"], MASTER)
    return network


def seconds_into_the_run(line):
    date = re.search(r"as of (\S+ [\d:]+)\.", line)[1]
    return time.mktime(time.strptime(date, "%Y-%m-%d %H:%M:%S")) - SCRIPTED_CLOCK_STARTS_AT


@pytest.mark.parametrize("options, start", [
    ((), "No problems found. Checked "), (("--nagios",), "IBSCOPE OK - "),
    (("--local",), "No problems found. Checked 1 cable ")])
def test_it_says_what_was_checked_and_when(network, options, start):
    [line] = Kernel(network["host11"][1]).ibscope(*QUICK, *options).stdout.splitlines()
    assert line.startswith(start) and "error counters)" in line
    assert 0 <= seconds_into_the_run(line) < 10


def test_a_silent_agent_leaves_it_unknown(network):
    network["host22"].script = lambda request, reply: reply if request.mgmt_class == SMP else None
    shown = Kernel(network["host11"][1]).ibscope(*QUICK, status=3).stdout
    assert shown.startswith("Could not tell") and "No problems" not in shown
    read, ports = map(int, re.search(r"error counters at (\d+) of (\d+) ports", shown).groups())
    assert read == ports - 1


def test_a_file_without_counters_does_not_vouch_for_them(tmp_path):
    site = Site(tmp_path).lay(cluster())
    line = site.run("problems").stdout.splitlines()[0]
    assert line.startswith("No problems found in what was read. Checked 5 switches and 25 cables")
    assert "error" not in line and "no date" in line
    assert line in site.run("export", "report").stdout.replace("\\", "")


def test_routes_cannot_tell_without_every_table(tmp_path):
    site, tables = Site(tmp_path).lay(cluster()), tmp_path / "tables"
    tables.write_text(f"Unicast lids [0x0-0x2] of switch Lid 2 guid {cluster().guid('spine1')} "
                      "(spine1):\n0x0002 000\n1 valid lids dumped\n")
    shown = site.run("-f", tables, "routes", status=3).stdout
    assert "No black hole" not in shown and "Not run: some tables" in shown


def test_a_port_that_is_down_sees_no_sm_and_does_not_say_that_there_is_none():
    answer = Kernel(Network().host("dark")[1]).json(*QUICK, status=1)
    assert [(each["kind"], each["severity"]) for each in answer["findings"]] == [
        ("link-down", "error")]
    assert "subnet managers" in [each["check"] for each in answer["not_run"]]


def test_local_calls_a_link_that_is_down_a_warning():
    assert Kernel(Network().host("dark")[1]).ibscope(
        *QUICK, "--local", "--nagios", status=1).stdout.startswith("IBSCOPE WARNING")


def test_a_switch_that_vanishes_between_the_readings_is_a_warning(network):
    kernel = Kernel(network["host11"][1])
    for port in network["leaf2"].ports:
        if port.peer:
            kernel.at(0.5, port.peer.counters.update, {"LinkDownedCounter": 1})
            kernel.at(0.5, unplug, port)
    assert {each["severity"] for each in kernel.json("problems", status=1)["findings"]
            if each["kind"] in ("missing-switch", "link-down")} == {"warning"}
