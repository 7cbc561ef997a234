"""Counters, rates, events and metrics, driven from ibsim's console."""
import json
import re
import subprocess

import pytest
from support.program import IBSCOPE, PATIENCE_S, environment, run
from support.simulator import Simulator
from support.topology import Topology, fat_tree
from support.waiting import wait_for

PLANTED = {"PortCounters.SymbolErrorCounter": 65535, "PortCounters.PortRcvErrors": 17,
           "PortCounters.LinkDownedCounter": 3, "PortCounters.PortXmitWait": 123456,
           "PortCountersExtended.PortXmitData": 1 << 40,
           "PortCountersExtended.PortRcvPkts": 1 << 33}


@pytest.fixture
def fabric():
    with Simulator(fat_tree(16, 8)) as simulator:
        yield simulator


def plant(simulator, port='"leaf003"[8]', values=PLANTED):
    simulator.console(*(f"PerformanceSet {port} {name}={value}" for name, value in values.items()))


def test_counters_are_perfquerys_from_the_widest_counter(fabric):
    plant(fabric, '"leaf003"[2]')
    lid = fabric.json("nodes", "leaf003")["nodes"][0]["lid"]
    text = fabric.run("perfquery", lid, 2).stdout + fabric.run("perfquery", "-x", lid, 2).stdout
    theirs = {name: int(value) for name, value in re.findall(r"^(\w+):\.*(\d+)$", text, re.M)}
    # Directed routes to the host behind that port would move its counters.
    ours = {field["name"]: int(field["raw"], 16)
            for field in fabric.json("show", "counters", "0,1,5,5", 2)["fields"]}
    del theirs["PortSelect"], theirs["QP1Dropped"]
    assert ours == theirs and ours["PortXmitData"] >= 1 << 40


def test_saturated_is_marked_and_unsupported_is_absent(fabric):
    plant(fabric)
    (port,) = fabric.json("counters", "leaf003", 8)["ports"]
    assert port["saturated"] == ["SymbolErrorCounter"]
    assert port["counters"]["PortRcvErrors"] == 17 and "QP1Dropped" not in port["counters"]
    assert "SymbolErrorCounter saturated" in fabric.ibscope("counters", "leaf003", 8).stdout


def test_every_linked_port_is_read(tree):
    ports = tree.json("counters")["ports"]
    assert len(ports) == len(tree.run("ibnetdiscover", "-p").stdout.splitlines())
    assert all(port["counters"] for port in ports)


@pytest.mark.parametrize("command", [["counters"], ["top", "--interval", "0.05"],
                                     ["show", "counters", "leaf001", "1"]])
def test_without_an_sm_it_says_why_there_are_none(command):
    with Simulator(fat_tree(4, 4), sm=False) as simulator:
        assert "no subnet manager" in simulator.ibscope(*command, status=3).stderr


def test_a_mute_agent_costs_only_its_own_ports(fabric):
    fabric.console('Error "node0009" 100 18', 'Error "node0009" 100 29')
    done = fabric.ibscope("--json", "counters", status=3)
    assert "node0009" in done.stderr
    assert sum(bool(port["counters"]) for port in json.loads(done.stdout)["ports"]) >= 63


def run_while(simulator, command, ready, change):
    """Makes the change once `ready` holds for the MADs traced so far."""
    with open(simulator.folder / "trace", "w") as trace:
        process = subprocess.Popen([IBSCOPE, "--json", "--trace", *command], cwd=simulator.folder,
                                   env=environment(**simulator.environment()),
                                   stdout=subprocess.PIPE, stderr=trace)
    try:
        wait_for(lambda: ready(simulator.log("trace")), lambda: simulator.log("trace")[-2000:])
        change()
        return json.loads(process.communicate(timeout=PATIENCE_S)[0])
    finally:
        process.kill()
        process.wait(PATIENCE_S)


def test_a_rate_is_the_rise_over_the_time_between_replies(fabric):
    rise = 5_000_000_000
    answer = run_while(
        fabric, ["top", "leaf003", "--interval", "2"],
        lambda trace: len(re.findall(r"GetResp.*PortCounters", trace)) >= 16,
        lambda: plant(fabric, values={"PortCountersExtended.PortXmitData": rise,
                                      "PortCounters.PortXmitWait": 2000}))
    busiest = answer["ports"][0]
    assert (busiest["name"], busiest["port"], busiest["peer"]["name"]) == ("leaf003", 8, "spine002")
    # Both attributes are read twice, about as far apart, so the time drops out of their ratio.
    assert busiest["out_bits_per_second"] / busiest["wait_per_second"] == pytest.approx(
        rise * 4 * 8 / 2000, rel=0.2)
    assert busiest["load"] == pytest.approx(busiest["out_bits_per_second"] / 200e9)


def test_a_pulled_cable_is_an_event(fabric):
    answer = run_while(fabric, ["events", "3", "--interval", "0.1"],
                       lambda trace: "PortCounters" in trace,
                       lambda: fabric.console('Unlink "leaf002"[3]'))
    assert [(event["kind"], event["ends"][0]["name"]) for event in reversed(answer["events"])] == [
        ("link-down", "leaf002"), ("node-lost", "node0007 mlx5_0")]


def test_promtool_accepts_the_export_with_hostile_names():
    fabric = Topology().host("local").switch("odd", description="back\\slash \x1b[1m\udcff é")
    with Simulator(fabric.cable("local", 1, "odd", 1)) as simulator:
        (simulator.folder / "names").write_text(f'{fabric.guid("local")} say"cheese\n')
        plant(simulator, '"odd"[1]')
        text = simulator.ibscope("export", "prometheus", "--node-name-map", "names").stdout
    run("promtool", "check", "metrics", stdin=text)

    def value(metric):
        found = re.search(rf'^ibscope_{metric}{{guid="{fabric.guid("odd")}",port="1".*}} (\d+)$',
                          text, re.M)
        return found and int(found[1])

    assert 0 <= value("port_transmit_bytes_total") - 4 * (1 << 40) < 100_000
    assert value("port_receive_errors_total") == 17
    assert value("port_rate_bytes_per_second") == 25_000_000_000
    assert value("port_symbol_errors_total") is None and value("port_saturated") == 1
    assert r'peer_name="say\"cheese"' in text
