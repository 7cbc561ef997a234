"""Whether adaptive routing is on, from the scripted agents."""
import pytest
from diagnose.test_scripted import amend
from hardware.agents import LFT, SMP, pack
from hardware.kernel import Kernel
from hardware.network import SWITCH, Network, cable, tree

GENERAL_INFO, AR_INFO = 0xff17, 0xff20
QUANTUM_2 = 0xa02d3775  # its first word of capabilities
COMMANDS = [("route", "host11", "host21"), ("routes",), ("impact", "leaf1", 3)]


def switches(network):
    return [network[name] for name in ("leaf1", "leaf2", "spine1", "spine2")]


def network_with(*fields, capabilities=QUANTUM_2):
    """Both leaves send every other leaf's LID to spine1, so that their uplinks are uneven."""
    network = tree()
    for switch in switches(network):
        table = bytearray(b"\xff" * 64)
        for node in [*switches(network), *map(network.__getitem__, ("host11", "host12", "host21",
                                                                    "host22"))]:
            home = node if node.kind == SWITCH else node[1].peer.node
            toward = node if home is switch else home
            ports = [port.number for port in switch.ports if port.peer and port.peer.node is toward]
            table[node[node.kind != SWITCH].lid] = 0 if node is switch else (
                ports or [3 if switch.name.startswith("leaf") else 1])[0]
        amend(switch, LFT, lambda *_, table=table: bytes(table))
        amend(switch, GENERAL_INFO, lambda word, _: pack((0, 32, capabilities * (word == 4))))
        amend(switch, AR_INFO, lambda *_: pack(*fields))
    return network


def ask(network, *command):
    kernel = Kernel(network["host11"][1])
    return kernel.json(*command, status=(0, 1)), kernel


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize("fields, is_on", [
    ([], False), ([(31, 1, 1)], True), ([(27, 1, 1)], True), ([(31, 1, 1), (3, 1, 1)], False),
    ([(31, 1, 1), (3, 1, 1), (64, 16, 6)], True)], ids=["off", "AR", "FR", "no SL", "two SLs"])
def test_each_command_finds_out(command, fields, is_on):
    assert ask(network_with(*fields), *command)[0]["adaptive_routing"] is is_on


def test_balance_is_judged_only_without_it():
    assert "uneven-uplinks" in str(ask(network_with(), "routes")[0]["findings"])
    answer, _ = ask(network_with((31, 1, 1)), "routes")
    assert (answer["findings"], answer["status"]) == ([], 0)
    assert [skipped["check"] for skipped in answer["not_run"]] == ["credit loops", "uneven uplinks"]


def test_a_route_is_one_possible_path():
    network = network_with((31, 1, 1), (3, 1, 1), (64, 16, 6))
    assert "for SL 1-2, so each way is only one possible path" in Kernel(
        network["host11"][1]).ibscope(*COMMANDS[0]).stdout


def ring(length):
    """Packets go round one way, so the two ways of a route cross all its switches between them."""
    network = Network()
    chain = [network.switch(f"s{n}") for n in range(length)]
    homes = {"near": chain[0], "far": chain[length // 2]}
    for name, home in homes.items():
        cable(network.host(name)[1], home[1])
    for here, there in zip(chain, chain[1:] + chain[:1]):
        cable(here[2], there[3])
        table = bytearray(b"\xff" * 64)
        for name, home in homes.items():
            table[network[name][1].lid] = 1 if here is home else 2
        amend(here, LFT, lambda *_, table=table: bytes(table))
        amend(here, GENERAL_INFO, lambda word, _: pack((0, 32, QUANTUM_2 * (word == 4))))
        amend(here, AR_INFO, lambda *_: pack((31, 1, 1)))
    return network


def test_a_route_asks_only_the_switches_that_it_can_afford():
    """Scripted devices have no QoS tables to read, so it takes a longer path to near 200 MADs."""
    said = set()
    for length in range(8, 12):
        network = ring(length)
        kernel = Kernel(network["near"][1])
        text = kernel.ibscope("route", network["near"][1].lid, network["far"][1].lid,
                              status=(0, 3)).stdout
        asked = len(kernel.sent((SMP, AR_INFO)))
        assert len(kernel.requests) <= 200
        assert f"is on at {'1 or more' if asked == 1 else length} of {length} switches" in text
        said.add(asked == 1)
    assert said == {False, True}


def test_a_switch_without_the_capability_is_not_asked():
    answer, kernel = ask(network_with((31, 1, 1), capabilities=0x200), "routes")
    assert answer["adaptive_routing"] is False and not kernel.sent((SMP, AR_INFO))


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize("ignored", [GENERAL_INFO, AR_INFO])
def test_silence_is_neither_slow_nor_partial(command, ignored):
    answered, answering = ask(network_with(), *command)
    network = network_with()
    for switch in switches(network):
        switch.script = lambda request, reply, script=switch.script: (
            None if request.attribute == ignored else script(request, reply))
    answer, kernel = ask(network, *command)
    assert answer["adaptive_routing"] is None
    assert (answer["status"], answer["stderr"]) == (answered["status"], answered["stderr"])
    assert [request.tries for request in kernel.sent((SMP, ignored))] == [1, 1]
    assert kernel.now_us - answering.now_us < 70_000


def test_a_snapshot_remembers(tmp_path):
    kernel = Kernel(network_with((31, 1, 1))["host11"][1])
    kernel.ibscope("save", "--quick", tmp_path / "saved", status=(0, 3))
    assert kernel.json("-f", tmp_path / "saved", "routes")["adaptive_routing"] is True


def test_nothing_is_said_of_it_where_it_changes_nothing():
    kernel = Kernel(network_with((31, 1, 1))["host11"][1])
    assert "daptive" not in kernel.ibscope("route", "host11", "host12").stdout


def test_uneven_uplinks_are_in_doubt_while_it_is_unknown():
    network = network_with()
    for switch in switches(network):
        switch.script = lambda request, reply, script=switch.script: (
            None if request.attribute == AR_INFO else script(request, reply))
    text = Kernel(network["host11"][1]).ibscope("routes", status=1).stdout
    assert "if it is, balance and credit loops do not follow" in text
