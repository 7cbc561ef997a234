"""Choosing and opening the local port."""
import errno

import pytest
from hardware.agents import PMA, SA, SMP
from hardware.kernel import SM_DISABLED, Kernel, LocalPort, cables_in
from hardware.network import Network, cable, tree


def ethernet(device):
    network = Network()
    cable(network.host("roce")[1], network.switch("ethernet")[1])
    return LocalPort(device, network["roce"][1], "Ethernet", classes=(PMA,))


def dead(device):
    return LocalPort(device, Network().host("unplugged")[1])


def working(device, **details):
    return LocalPort(device, tree()["host11"][1], **details)


def devices_used(kernel):
    return {request.local.device for request in kernel.requests}


@pytest.mark.parametrize("ports, options, words", [
    (lambda: [], [], ["no InfiniBand adapter", "--demo"]),
    (lambda: [ethernet("mlx5_0")], [], ["only Ethernet", "mlx5_0/1"]),
    (lambda: [ethernet("mlx5_0"), working("mlx5_1")], ["-C", "mlx5_0"], ["Ethernet", "mlx5_1/1"]),
    (lambda: [working("mlx5_0")], ["-C", "mlx4_0"], ["no local port on mlx4_0", "mlx5_0/1"]),
    (lambda: [working("mlx5_0")], ["-P", "2"], ["numbered 2", "mlx5_0/1"]),
    (lambda: [working("mlx5_0", unreadable=True)], [], ["mlx5_0", "cannot be read"]),
    (lambda: [working("mlx5_0", open_failure=(-errno.EIO, errno.EACCES)), dead("mlx5_1")], [],
     ["no permission to open mlx5_0/1", "root", "ibscope record"]),
    (lambda: [working("mlx5_0", open_failure=(-errno.EOPNOTSUPP, 0))], [], ["modprobe ib_umad"]),
    (lambda: [working("mlx5_0", open_failure=(-errno.EIO, errno.ENOENT))], [],
     ["No such file", "/dev/infiniband"]),
    (lambda: [working("mlx5_0", classes=(PMA, SA))], [], ["virtual function", "-C"]),
], ids=["no adapter", "only Ethernet", "Ethernet chosen", "no such device", "no such port",
        "unreadable", "no permission", "no module", "no device file", "virtual function"])
def test_a_port_that_cannot_be_had_is_explained(ports, options, words):
    kernel = Kernel(*ports())
    done = kernel.ibscope(*options, "links", status=2)
    assert all(word in done.stderr for word in words), done.stderr
    assert not done.stdout and not kernel.requests


@pytest.mark.parametrize("bad", [
    ethernet, dead,
    lambda device: working(device, unreadable=True),
    lambda device: working(device, open_failure=(-errno.EIO, errno.ENOENT)),
    lambda device: working(device, classes=(PMA, SA)),
    lambda device: working(device, capabilities=SM_DISABLED),
], ids=["Ethernet", "dead", "unreadable", "will not open", "refuses SMPs", "says it has no SMPs"])
def test_a_bad_port_does_not_hide_a_good_one(bad):
    network = tree()
    kernel = Kernel(bad("mlx5_0"), LocalPort("mlx5_1", network["host21"][1]))
    assert cables_in(kernel.json("links")) == network.cables(network["host21"][1])
    assert devices_used(kernel) == {"mlx5_1"}


def test_the_choice_does_not_depend_on_directory_order():
    kernel = Kernel(working("mlx5_10"), working("mlx5_2"), working("mlx5_3"))
    kernel.ibscope("nodes")
    assert devices_used(kernel) == {"mlx5_2"}


def test_an_active_port_goes_before_one_that_is_only_up():
    unmanaged = working("mlx5_0")
    unmanaged.port.node.network.has_sm = False
    kernel = Kernel(unmanaged, working("mlx5_1"))
    kernel.ibscope("nodes")
    assert devices_used(kernel) == {"mlx5_1"}


@pytest.mark.parametrize("options", [[], ["-P", "0"], ["-P", "2"]])
def test_the_second_port_of_an_adapter_is_used_when_the_first_is_down(options):
    network = tree()
    host = network.host("dual", 2)
    cable(host[2], network["leaf1"][5])
    links = Kernel(host[1], host[2]).json(*options, "links")
    assert cables_in(links) == network.cables(host[2])


def test_a_dead_port_that_was_asked_for_is_named():
    done = Kernel(dead("mlx5_0"), working("mlx5_1")).ibscope("-C", "mlx5_0", "links", status=3)
    assert "mlx5_0/1 is Polling" in done.stderr


def test_it_runs_on_port_0_of_a_switch():
    network = tree()
    start = network["spine1"][0]
    assert cables_in(Kernel(start).json("links")) == network.cables(start)


def planes(port, **gmp_details):
    return (LocalPort("mlx5_0", port, classes=(PMA, SA), capabilities=SM_DISABLED, **gmp_details),
            LocalPort("smi0", port, classes=(SMP,)))


@pytest.mark.parametrize("options", [[], ["-C", "mlx5_0"], ["-C", "smi0"]])
def test_a_multi_plane_adapter_has_a_device_for_each_kind_of_mad(options):
    network = tree()
    network["host22"][1].counters["PortXmitData"] = 77
    kernel = Kernel(*planes(network["host11"][1]))
    port, _ = kernel.json(*options, "counters", "host22")["ports"]
    assert port["counters"]["PortXmitData"] == 77
    assert {(request.mgmt_class, request.local.device) for request in kernel.requests} == {
        (SMP, "smi0"), (PMA, "mlx5_0"), (SA, "mlx5_0")}


def test_a_second_device_does_not_slow_discovery():
    single, double = Kernel(tree()["host11"][1]), Kernel(*planes(tree()["host11"][1]))
    single.ibscope("links")
    double.ibscope("links")
    assert double.now_us < 1.5 * single.now_us


def test_without_the_device_for_gmps_only_counters_are_missing():
    kernel = Kernel(*planes(tree()["host11"][1], open_failure=(-errno.EIO, errno.ENOENT)))
    assert len(kernel.json("links")["links"]) == 8
    assert "SMPs only" in kernel.ibscope("counters", status=3).stderr


@pytest.mark.parametrize("table, chosen", [((0x8001, 0x7fff, 0xffff, 0), 0xffff),
                                           ((0x8001, 0x7fff, 0, 0), 0x7fff)])
def test_counters_are_asked_for_in_the_default_partition(table, chosen):
    kernel = Kernel(working("mlx5_0", pkeys=table))
    kernel.ibscope("counters")
    assert {(request.pkey, request.qp, request.qkey) for request in kernel.requests
            if request.mgmt_class == PMA} == {(chosen, 1, 0x80010000)}
