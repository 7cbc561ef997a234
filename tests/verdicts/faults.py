"""Each kind of fault, planted at a port of a healthy fabric."""
from collections.abc import Callable
from dataclasses import dataclass

from diagnose.test_scripted import MASTER, SM_INFO, amend, run_sm, set_port_field
from hardware.agents import SMP, pack
from hardware.network import CA, SWITCH, cable, swap, unplug
from verdicts.fabrics import host_of, rail_of


@dataclass
class Fault:
    fits: Callable  # whether it can be planted at a port
    plant: Callable
    is_sudden: bool = False  # it can strike while the recorder runs
    needs_rates: bool = False  # the one reading of a snapshot cannot hold it
    takes_node: bool = False  # rather than only the port's cable
    is_everywhere: bool = False


def has_hosts(switch):
    return any(port.peer and port.peer.node.kind == CA for port in switch.ports)


def anywhere(_):
    return True


def between_switches(port):
    return port.node.kind == port.peer.node.kind == SWITCH


def on_leaf(port):
    return between_switches(port) and has_hosts(port.node)


def on_upper_switch(port):
    return between_switches(port) and not has_hosts(port.node)


def on_adapter(port):
    return port.node.kind == CA


def siblings(port):
    return [adapter[1] for adapter in port.node.network.adapters()
            if host_of(adapter) == host_of(port.node) and adapter is not port.node]


def on_host_of_rails(port):
    return on_adapter(port) and bool(siblings(port))


def on_full_rails(port):
    """Most hosts of the leaf must be right, for one to be seen as wrong."""
    return on_host_of_rails(port) and port.node.network.local not in siblings(port) and sum(
        bool(near.peer) and on_adapter(near.peer) and rail_of(near.peer.node) == rail_of(port.node)
        for near in port.peer.node.ports) >= 4


def count_fall(port):
    for end in port, port.peer:
        end.counters["LinkDownedCounter"] = end.counters.get("LinkDownedCounter", 0) + 1


def lose_cable(port):
    count_fall(port)
    unplug(port)


def lose_node(port):
    for each in port.node.ports:
        if each.peer:
            lose_cable(each)


def retrain(**rate):
    """Both ends still support and allow 4X HDR."""
    def plant(port):
        for end in port, port.peer:
            set_port_field(end, 232, 16, 0x0303)  # LinkWidthEnabled and LinkWidthSupported
            set_port_field(end, 500, 4, 7)  # LinkSpeedExtSupported
            set_port_field(end, 507, 5, 7)  # LinkSpeedExtEnabled
        count_fall(port)
        cable(port, port.peer, **rate)
    return plant


def counting(name, value):
    return lambda port: port.counters.update({name: value})


def silence_agent(port):
    earlier = port.node.script
    port.node.script = lambda request, reply: (
        earlier(request, reply) if request.mgmt_class == SMP else None)


def fell_everywhere(port):
    for each in port.node.network.ports():
        if each.peer and between_switches(each):
            each.counters["LinkDownedCounter"] = 255


def stop_sm(port):
    amend(port.node.network.local.node, SM_INFO, lambda *_: pack())


def copy_lid(port):
    port.lid = port.node.network.local.lid


def copy_guid(port):
    port.node.guid = port.node.network.local.node.guid


FAULTS = {
    "lost-uplink": Fault(between_switches, lose_cable, is_sudden=True),
    "lost-upper-switch": Fault(on_upper_switch, lose_node, is_sudden=True, takes_node=True),
    "lost-leaf": Fault(on_leaf, lose_node, is_sudden=True, takes_node=True),
    "lost-adapter": Fault(on_host_of_rails, lose_cable, is_sudden=True),
    "swapped-rails": Fault(on_full_rails, lambda port: swap(port, siblings(port)[0])),
    "mute-switch": Fault(between_switches, lambda port: setattr(port.node, "mute", True),
                         is_sudden=True, takes_node=True),
    "mute-host": Fault(on_adapter, lambda port: setattr(port.node, "mute", True), is_sudden=True),
    "silent-agent": Fault(anywhere, silence_agent, is_sudden=True, takes_node=True),
    "slow-link": Fault(anywhere, retrain(speed="SDR"), is_sudden=True),
    "narrow-link": Fault(anywhere, retrain(width="1X"), is_sudden=True),
    "inactive-link": Fault(anywhere, lambda port: set_port_field(port, 260, 4, 2)),
    "other-mtu": Fault(anywhere, lambda port: set_port_field(port, 288, 4, 3)),
    "many-errors": Fault(anywhere, counting("SymbolErrorCounter", 48211), is_sudden=True),
    "saturated-errors": Fault(anywhere, counting("SymbolErrorCounter", 65535), is_sudden=True),
    "rising-errors": Fault(anywhere, counting("SymbolErrorCounter", lambda s: 3 * s),
                           is_sudden=True, needs_rates=True),
    "rising-discards": Fault(anywhere, counting("PortXmitDiscards", lambda s: 10 + 50 * s),
                             is_sudden=True, needs_rates=True),
    "rising-vl15-drops": Fault(anywhere, counting("VL15Dropped", lambda s: 50 * s),
                               is_sudden=True, needs_rates=True),
    "rising-violations": Fault(anywhere, counting("PortRcvConstraintErrors", lambda s: 2 * s),
                               is_sudden=True, needs_rates=True),
    "congestion": Fault(between_switches, counting("PortXmitWait", lambda s: 1.5e9 * s),
                        is_sudden=True, needs_rates=True),
    "many-falls": Fault(between_switches, counting("LinkDownedCounter", 200), is_sudden=True),
    "falls-on-every-uplink": Fault(between_switches, fell_everywhere, is_everywhere=True),
    "no-sm": Fault(anywhere, stop_sm, is_sudden=True, is_everywhere=True),
    "two-masters": Fault(on_adapter, lambda port: run_sm(port.node, MASTER)),
    "duplicate-lid": Fault(on_adapter, copy_lid),
    "duplicate-guid": Fault(on_adapter, copy_guid),
}
