"""`cables` and `devices` of one node visit only it and its neighbours."""
import pytest
from hardware.agents import SMP
from hardware.network import tree

from physical.nvidia import VendorKernel

LFT = 0x19


def route_by_shortest_paths(network):
    """The scripted switches have no real tables."""
    def exit_to(switch, lid):
        ways = [(port.number, port.end) for port in switch.ports[:1]]
        ways += [(port.number, port.peer.end) for port in switch.ports if port.peer]
        for number, end in ways:
            if end.lid == lid:
                return number
            if end.number == 0 and len(ways) < 1000:
                ways += [(number, port.peer.end) for port in end.node.ports if port.peer]
        return 255

    def script(switch, before):
        def change(request, reply):
            if (request.mgmt_class, request.attribute) == (SMP, LFT):
                return reply[:64] + bytes(exit_to(switch, lid) for lid in range(64)) + reply[128:]
            return before(request, reply)
        return change

    for name, node in network.nodes.items():
        if not name.startswith("host"):
            node.script = script(node, node.script)


@pytest.mark.parametrize("command, name, port", [
    ("cables", "leaf3", ()), ("cables", "leaf3", (1,)), ("cables", "host32", ()),
    ("devices", "leaf3", ()), ("devices", "host32", ())])
def test_the_answer_is_that_of_a_discovery(command, name, port):
    answers = []
    for options in ((), ("--scope", "*")):
        network = tree(leaves=4)
        kernel = VendorKernel(network["host11"][1])
        route_by_shortest_paths(network)
        lid = network[name][1].end.lid
        answers.append(kernel.ibscope(*options, command, lid, *port).stdout)
        visited = {request.arrival.node.name for request in kernel.requests if request.arrival}
        assert bool(visited & {"host12", "leaf2", "leaf4"}) == bool(options)
    assert name in answers[0] and answers[0] == answers[1]
