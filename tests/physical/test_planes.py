"""A multi-plane adapter has one LID, so each request must name its plane."""
import pytest
from hardware.agents import get, put
from hardware.network import Port, cable, tree
from hardware.test_path_sl import Routing, queries

from physical.nvidia import NO_ERRORS, PLANE_AT, VendorKernel, optical


@pytest.fixture
def kernel(monkeypatch):
    network = tree()
    adapter = network.host("xdr", 4, device=0x1023)
    monkeypatch.setattr(Port, "guid", property(
        lambda port: port.node.guid + (1 if port.node is adapter else port.end.number)))
    for plane, far in enumerate((network[leaf][number] for leaf in ("leaf1", "leaf2")
                                 for number in (5, 6)), 1):
        cable(adapter[plane], far, "1X", "XDR")
        adapter[plane].lid = adapter[1].lid
    kernel = VendorKernel(network["host11"][1])
    kernel.devices["xdr"].has_planes = True
    for plane in range(1, 5):
        kernel.cage("xdr", plane).module = optical("SN-XDR")
        kernel.cage("xdr", plane).lanes = (plane - 1,)
    return kernel


def test_one_bad_plane_is_one_error(kernel):
    cage = kernel.cage("xdr", 3)
    cage.bers, cage.errors_a_second = ((5, 6), NO_ERRORS, (3, 9)), (200, 0, 1200)
    finding, = (finding for finding in kernel.findings() if finding["kind"] == "symbol-ber")
    assert "xdr" in finding["message"] and "leaf2 port 5" in finding["message"]


@pytest.mark.parametrize("plane", [1, 4])
def test_every_register_of_a_port_names_its_plane(kernel, plane):
    kernel.ibscope("cables", "xdr", plane)
    assert {(request.modifier, get(request.mad, 288 + PLANE_AT[request.modifier], 4))
            for request in kernel.registers("xdr") if request.modifier in PLANE_AT} == {
                (register, plane) for register in PLANE_AT}


def test_an_answer_for_all_planes_is_not_taken_for_one(kernel):
    def forget_plane(request, reply):
        reply = device.answer(request, reply)
        return put(reply, (288 + 52, 4, 0)) if request.modifier == 0x5008 else reply

    device = kernel.devices["xdr"]
    device.node.script = forget_plane
    assert "garbled" in kernel.ibscope("cables", "xdr", 2, status=3).stderr


def test_an_adapter_with_two_ordinary_ports_names_no_plane():
    network = tree()
    for number in (1, 2):
        cable(network.host("dual", 2)[number] if number == 1 else network["dual"][2],
              network["leaf1"][4 + number])
    kernel = VendorKernel(network["host11"][1])
    sides = kernel.sides()  # the device checks that no other bit is set
    assert ("dual", 1) in sides and ("dual", 2) in sides


@pytest.mark.parametrize("target, count", [([], 1), (["leaf2", 1], 2)])
def test_registers_go_on_the_sl_of_their_path(kernel, target, count):
    routing = Routing(kernel.devices["xdr"].node.network)
    kernel.ibscope("cables", *target)
    assert {request.sl - routing.sl(request.lid) for request in kernel.vendor_requests()} == {0}
    assert len(queries(kernel)) == count


def test_a_hot_module_is_one_warning_for_all_its_planes(kernel):
    for plane in range(1, 5):
        kernel.cage("xdr", plane).module = optical("SN-XDR", celsius=90)
    assert [finding["kind"] for finding in kernel.findings()].count("module-temperature") == 1
