"""What a prolog runs on a thousand nodes at once: nothing is discovered."""
from collections import Counter

import pytest
from hardware.agents import PMA, SA
from hardware.kernel import Kernel, LocalPort
from hardware.network import Network, cable, tree, unplug


@pytest.fixture
def network():
    return tree(leaves=4, hosts=8)


@pytest.fixture
def host(network):
    """Three adapters: two on one fabric, and one on another."""
    return Kernel(LocalPort("mlx5_0", network["host11"][1]),
                  LocalPort("mlx5_1", network["host21"][1]),
                  LocalPort("mlx5_2", tree()["host12"][1]))


def faults(answer):
    return [(finding["kind"], {end["name"] for end in finding["ends"]})
            for finding in answer["findings"] if finding["severity"] != "note"]


def test_a_healthy_host_takes_at_most_30_mads_a_port(host, network):
    network["leaf1"][2].counters["SymbolErrorCounter"] = 65535
    unplug(network["leaf1"][9])
    assert not faults(host.json("problems", "--local"))
    sent = Counter(request.local.device for request in host.requests)
    assert len(sent) == 3 and max(sent.values()) <= 30
    assert max(len(request.path) for request in host.requests) == 1
    assert host.now_us < 1.5e6


def test_errors_at_the_switchs_end_of_the_second_adapter_are_found(host, network):
    network["leaf2"][1].counters["SymbolErrorCounter"] = lambda time_s: 500 * time_s
    assert faults(host.json("problems", "--local", status=1)) == [
        ("errors-rising", {"leaf2", "host21"})]
    assert host.ibscope("problems", "--local", "--nagios", status=2).stdout.count("CRITICAL")


def test_a_port_without_a_link_is_not_hidden_by_those_with_one(network, tmp_path):
    def host():
        return Kernel(network["host11"][1], LocalPort("mlx5_1", Network().host("dark")[1]))

    assert faults(host().json("problems", "--local", status=1)) == [("link-down", {"dark"})]
    host().ibscope("--known", tmp_path / "known", "ack", "--local", "all", "not cabled")
    host().ibscope("--known", tmp_path / "known", "problems", "--local", status=0)


def test_a_port_that_cannot_be_checked_makes_the_answer_partial(network):
    kernel = Kernel(network["host11"][1],
                    LocalPort("mlx5_1", network["host21"][1], classes=(PMA, SA)))
    assert "mlx5_1/1" in kernel.ibscope("problems", "--local", status=3).stderr


@pytest.mark.parametrize("command, route, names", [
    ("counters", "0", {"host11"}), ("ports", "0", {"host11"}),
    ("counters", "0,1,9,3", {"leaf3"}), ("ports", "0,1,9,3", {"leaf3"})])
def test_a_directed_route_visits_only_itself_and_its_neighbours(kernel, network, command, route,
                                                                names):
    cable(network["leaf3"][2], network["host32"][1], "1X")
    ours = kernel.json(command, route)["ports"]
    assert names <= {port["name"] for port in ours}
    visited = {request.arrival.node.name for request in kernel.requests}
    assert not {"leaf2", "leaf4", "host12", "host21"} & visited
    assert ours == Kernel(network["host11"][1]).json(command, *names)["ports"]


def test_a_count_is_not_called_normal_without_peers(kernel, network):
    network["host11"][1].counters["LinkDownedCounter"] = 37
    said = kernel.ibscope("problems", "--local").stdout
    assert "LinkDownedCounter 37" in said and "no peer link" in said and "normal" not in said
