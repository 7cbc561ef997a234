"""Silence that a key explains is not blamed on something else."""
import pytest
from hardware.agents import PMA, SA, get, with_status


def drop(node, mgmt_class):
    node.script = lambda request, reply: None if request.mgmt_class == mgmt_class else reply


@pytest.fixture
def keys(network, tmp_path):
    (tmp_path / "guid2pmkey").write_text(
        f"{network['leaf2'][0].guid:#018x} 0x00000000005ec2e7\n\n"
        f"{network['host22'][1].guid:#018x} 0x0000000000000000\n\n")
    return "--keys", tmp_path


def test_a_listed_pm_key_is_named_as_the_cause_and_never_sent(kernel, network, keys):
    drop(network["leaf2"], PMA)
    said = kernel.ibscope(*keys, "counters", status=3).stderr
    assert "guid2pmkey" in said and "its routes" not in said and "5ec2e7" not in said
    assert not any(b"\x5e\xc2\xe7" in request.mad for request in kernel.requests)


def test_a_watch_names_the_pm_key(kernel, network, keys):
    drop(network["leaf2"], PMA)
    event, = kernel.json(*keys, "events", 30, status=(0, 3))["events"]
    assert "guid2pmkey" in event["message"]


def test_a_pm_key_of_zero_explains_nothing(kernel, network, keys):
    drop(network["host22"], PMA)
    said = kernel.ibscope(*keys, "counters", status=3).stderr
    assert "guid2pmkey" not in said and "its routes" in said


@pytest.mark.parametrize("command", [["sa", "NodeRecord"], ["multicast"]], ids=str)
@pytest.mark.parametrize("key", [0, 7])
def test_the_sa_key_is_suspected_of_silence_only_if_one_was_sent(
        kernel, network, tmp_path, command, key):
    drop(network["leaf1"], SA)
    (tmp_path / "conf").write_text(f"sa_key={key}\n")
    said = kernel.ibscope("-z", tmp_path / "conf", *command, status=(1, 3)).stderr
    assert ("sa_key" in said) == bool(key)
    assert {get(request.mad, 288, 64) for request in kernel.requests
            if request.mgmt_class == SA} == {key}


def test_another_invalid_request_is_not_blamed_on_the_key(kernel, network):
    network["leaf1"].script = lambda request, reply: (
        with_status(reply, 0x200) if request.mgmt_class == SA else reply)
    assert "sa_key" not in kernel.ibscope("sa", "NodeRecord", status=3).stderr
