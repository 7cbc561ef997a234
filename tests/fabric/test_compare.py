"""`compare`, against what OpenSM was told to set and what smpquery reads."""
import re

import pytest
from support.program import ibscope
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import Topology


@pytest.fixture(scope="module", name="sim")
def _sim(tmp_path_factory):
    fabric = Topology().host("admin").switch("leaf").cable("admin", 1, "leaf", 8)
    for n in range(1, 6):
        fabric.host(f"node{n}").cable(f"node{n}", 1, "leaf", n)
    guid = {n: hex(fabric.nodes[f"node{n}"]["guid"] + 1) for n in range(1, 6)}
    config = tmp_path_factory.mktemp("partitions") / "partitions.conf"
    config.write_text("Default=0x7fff : ALL=full;\n"
                      f"red=0x10 : {guid[1]}=full, {guid[2]}=full, {guid[3]}=limited, "
                      f"{guid[5]}=full;\n")
    with Simulator(fabric, sm_options=("-P", config)) as sim:
        sim.kill_sm()
        sim.run("ibportstate", "-D", "0,1,5", 1, "vls", 2)
        yield sim


def differences(sim, *words, status=1):
    return {(each["group"], each["name"]): (each["a"], each["b"])
            for each in sim.json("compare", *words, status=status)["differences"]}


def test_addresses_and_counters_are_no_difference(sim):
    sim.console('PerformanceSet "node2"[1] PortCounters.SymbolErrorCounter=9')
    assert differences(sim, "node1", "with", "node2", status=0) == {}
    assert differences(sim, "leaf", 1, "with", "leaf", 2, status=0) == {}
    assert re.search(r"SymbolErrorCounter +0 +9",
                     sim.ibscope("compare", "node1", "with", "node2").stdout)


def test_membership_differs_as_configured_and_from_either_end(sim):
    assert differences(sim, "node1", "with", "node3")["PKey", "0x0010"] == (
        "full member", "limited member")
    assert differences(sim, "node4", "with", "node1")["PKey", "0x0010"] == (
        "not a member", "full member")
    assert differences(sim, "leaf", 1, "with", "leaf", 4)["Far PKey", "0x0010"] == (
        "full member", "not a member")


def test_a_field_differs_as_smpquery_reads_it(sim):
    theirs = tuple(re.search(r"OperVLs:\.+(\S+)",
                             sim.run("smpquery", "-D", "portinfo", route, 1).stdout)[1]
                   for route in ("0,1,1", "0,1,5"))
    assert theirs[0] != theirs[1]
    assert differences(sim, "node1", "with", "node5")["PortInfo", "OperVLs"] == theirs
    assert differences(sim, "--only", "pkeys", "node1", "with", "node5", status=0) == {}


def test_what_a_file_lacks_is_not_called_the_same(sim, tmp_path):
    (tmp_path / "topology").write_text(sim.run("ibnetdiscover").stdout)
    result = ibscope("-f", tmp_path / "topology", "compare", "node1", "with", "node3", status=3)
    assert "PKey" in result.stderr and "in what could be compared" in result.stdout


@pytest.mark.parametrize("words", ["leaf01 1 leaf01 2", "leaf01 1 with", "leaf01 with a b c"])
def test_the_two_must_be_joined_by_with(words):
    assert "`with`" in ibscope("--demo", "compare", *words.split(), status=2).stderr


def test_a_pinned_port_stands_beside_the_selected_one_on_every_page(sim):
    with Terminal(80, 24) as screen:
        screen.start(env=sim.environment(), until="MAD/s")
        screen.search("node3")
        screen.expect_selected("node3")
        screen.press("c")
        screen.expect("Pinned node3")
        screen.search("node4")
        screen.expect(r"\[Compare\]")
        screen.expect(r"! +PKey 0x0010 +not a mem\S* +limited m")
        screen.press("[")
        screen.expect(r"node4 +node3(.*\n)+.*LinkState +Active +same")
        screen.press("c")
        screen.expect_gone("Compare")
