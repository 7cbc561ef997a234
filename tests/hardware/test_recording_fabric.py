"""A recording holds one fabric, and the recorder finds the port that leads to it."""
import pytest
from hardware.kernel import Kernel, LocalPort
from hardware.network import SWITCH, Network, cable, tree, unplug
from support.program import ibscope_json
from support.recorder import query


@pytest.fixture
def path(tmp_path):
    return tmp_path / "night.db"


def record(kernel, path, *options, seconds=70, status=0):
    return kernel.ibscope("record", path, "--for", seconds, *options, status=status)


def names(path):
    return {node["name"] for node in ibscope_json("-f", path, "nodes")["nodes"]}


def renew(nodes):
    for node in nodes:
        node.guid += 1 << 32


def other_fabric():
    network = tree(leaves=3)
    renew(network.nodes.values())
    return network


@pytest.mark.parametrize("shared", [(), ("host11",), ("host11", "host22", "spine1")],
                         ids=["nothing", "our adapter", "spare parts"])
def test_another_fabric_is_refused(kernel, network, path, shared):
    record(kernel, path)
    before, other = path.read_bytes(), other_fabric()
    for name in shared:
        other[name].guid = network[name].guid
    done = record(Kernel(other["host11"][1]), path, "--keep", "64K", status=2)
    assert "is the recording of another fabric" in done.stderr
    assert path.read_bytes() == before and not list(path.parent.glob("*.db-*"))


def test_the_second_ports_of_the_same_adapters_are_another_fabric(path):
    network = Network()
    for rail in 1, 2:
        for number in range(1, 6):
            cable(network.host(f"host{number}", 2)[rail], network.switch(f"rail{rail}")[number])
    ports = network["host1"].ports[1:]
    record(Kernel(*ports), path, "-P", 2)
    assert "another fabric" in record(Kernel(*ports), path, "-P", 1, status=2).stderr
    kernel = Kernel(*ports)
    assert "started on mlx5_0/2" in record(kernel, path).stdout
    assert {request.local.port.number for request in kernel.requests} == {2}


@pytest.mark.parametrize("change, host", [
    (lambda net: None, "host22"),
    (lambda net: renew(node for node in net.nodes.values() if node.kind == SWITCH), "host22"),
    (lambda net: renew(node for node in net.nodes.values() if node.kind != SWITCH), "host11"),
    (lambda net: renew([net["host11"], net["leaf1"]]), "host11"),
    (lambda net: [unplug(port) for port in net["leaf2"].ports[3:]], "host22"),
    (lambda net: [cable(net.switch(f"new{n}")[1], net[f"new{n - 1}" if n else "leaf1"][6])
                  for n in range(20)], "host11"),
], ids=["other host", "new switches", "new adapters", "new leaf", "cut off", "grown"])
def test_the_same_fabric_is_not_another(kernel, network, path, change, host):
    record(kernel, path)
    change(network)
    assert "nothing was recorded since" in record(Kernel(network[host][1]), path).stdout


def test_a_cable_that_is_moved_to_another_fabric_ends_the_recording(kernel, network, path):
    other = other_fabric()
    kernel.at(100, cable, network["host11"][1], other["leaf1"][6])
    assert "another fabric" in record(kernel, path, seconds=600, status=2).stderr
    assert len(query(path, "SELECT * FROM nodes")) == len(network.nodes)


def test_a_cable_that_is_pulled_and_moved_within_the_fabric_does_not(kernel, network, path):
    kernel.at(100, unplug, network["host11"][1])
    kernel.at(300, cable, network["host11"][1], network["leaf2"][6])
    record(kernel, path, seconds=600)
    assert names(path) == set(network.nodes)


def boot(first, second):
    """A host of two adapters without links, and for each a function that brings its link up."""
    ports = first, second
    plugs = [lambda port=port, peer=port.peer: cable(port, peer) for port in ports]
    for port in ports:
        unplug(port)
    return Kernel(LocalPort("mlx5_0", first), LocalPort("mlx5_1", second)), plugs


def test_at_boot_it_waits_for_a_link(network, path):
    kernel, (_, plug) = boot(other_fabric()["host11"][1], network["host11"][1])
    kernel.at(30, plug)
    done = record(kernel, path)
    assert done.stderr.count("no local port has a link to a fabric; waiting") == 1
    assert "started on mlx5_1/1" in done.stdout and names(path) == set(network.nodes)


def test_at_boot_it_waits_for_its_own_fabric(kernel, network, path):
    record(kernel, path)
    kernel, (plug_other, plug_own) = boot(other_fabric()["host11"][1], network["host11"][1])
    kernel.at(10, plug_other)
    kernel.at(50, plug_own)
    done = record(kernel, path)
    assert "mlx5_0/1 is on another fabric; waiting" in done.stderr
    assert "started on mlx5_1/1" in done.stdout and names(path) == set(network.nodes)
    assert not [request for request in kernel.requests
                if request.local.device == "mlx5_0" and request.sent_us > 20e6]


def test_on_another_host_it_looks_for_its_own_fabric(kernel, network, path):
    record(kernel, path)
    kernel = Kernel(other_fabric()["host11"][1], LocalPort("mlx5_1", network["host22"][1]))
    assert "started on mlx5_1/1" in record(kernel, path).stdout


def test_without_a_link_nothing_is_recorded(kernel, network, path):
    unplug(network["host11"][1])
    assert "so nothing was recorded" in record(kernel, path, status=3).stderr
    assert not query(path, "SELECT * FROM rounds")


def test_old_metrics_do_not_stand_while_it_waits(kernel, network, path):
    metrics = path.with_name("ib.prom")
    record(kernel, path, "--prometheus", metrics)
    assert "ibscope_port_up{" in metrics.read_text()
    unplug(network["host11"][1])
    record(Kernel(network["host11"][1]), path, "--prometheus", metrics, status=3)
    assert [line for line in metrics.read_text().splitlines() if line[0] != "#"][:2] == [
        "ibscope_nodes 0", "ibscope_links 0"]
    assert "ibscope_last_round_timestamp_seconds 100000007" in metrics.read_text()


def test_a_file_that_is_deleted_during_the_wait_ends_it(kernel, network, path):
    unplug(network["host11"][1])
    kernel.at(10, path.unlink)
    assert "was deleted" in record(kernel, path, status=2).stderr
