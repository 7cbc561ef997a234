"""What the watch reads of switch ports that have no link."""
from hardware.kernel import Kernel
from hardware.network import tree, unplug

TRAFFIC = {"PortXmitData": 10**9, "PortRcvData": 10**9, "LinkDownedCounter": 1}
SETTLED_US = 20e6


def without_last_spine(counters):
    network = tree(leaves=3, spines=3)
    for leaf in "leaf1", "leaf2", "leaf3":
        network[leaf][5].counters = dict(counters)
        unplug(network[leaf][5])
    return network


def test_ports_that_once_had_a_link_cost_no_more_than_spare_ones():
    def steady_mads(counters):
        kernel = Kernel(without_last_spine(counters)["host11"][1])
        kernel.ibscope("events", 150)
        return sum(request.sent_us > SETTLED_US for request in kernel.requests)

    assert steady_mads(TRAFFIC) == steady_mads({})


def test_clearing_their_counters_ends_the_warning(tmp_path):
    network, path = without_last_spine(TRAFFIC), tmp_path / "recording"
    kernel = Kernel(network["host11"][1])
    for leaf in "leaf1", "leaf2", "leaf3":
        kernel.at(20, network[leaf][5].counters.clear)
    kernel.ibscope("record", path, "--interval", 1, "--for", 120)

    def kinds(at):
        return [finding["kind"] for finding in
                kernel.json("-f", path, "--at", at, "problems", status=1)["findings"]]

    assert "missing-switch" in kinds("-110s") and "missing-switch" not in kinds("-0s")
