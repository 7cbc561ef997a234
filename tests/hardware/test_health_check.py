"""The health check drains for an error, and for nothing less."""
import shlex

import pytest
from hardware.kernel import Kernel
from hardware.network import tree
from support.program import ROOT, run


def program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture(name="check")
def _check(tmp_path):
    """Stand-ins take Slurm's place. Scripted devices with a finding answer the script's words."""
    def check(network, state="idle"):
        script = ROOT / "packaging/ibscope-health-check"
        env = {"PATH": str(tmp_path), "SLURMD_NODENAME": "host11"}
        program(tmp_path / "sinfo", f"echo {state}")
        program(tmp_path / "scontrol", f'printf "%s\\n" "$@" >{tmp_path}/drained')
        program(tmp_path / "ibscope", f'printf "%s\\n" "$@" >{tmp_path}/words')
        run(script, env=env)
        answer = Kernel(network["host11"][1]).ibscope(
            *(tmp_path / "words").read_text().splitlines(), status=1)
        program(tmp_path / "ibscope",
                f"printf %s {shlex.quote(answer.stdout)}; exit 1")
        run(script, env=env)
        drained = tmp_path / "drained"
        return drained.read_text().splitlines() if drained.exists() else None
    return check


def with_counter(value):
    network = tree()
    network["leaf1"][1].counters["SymbolErrorCounter"] = value
    return network


def test_an_error_drains_with_its_finding_as_the_reason(check):
    words = check(with_counter(lambda time_s: 500 * time_s))
    assert words[:3] == ["update", "NodeName=host11", "State=drain"]
    assert words[3].startswith("Reason=ibscope: leaf1 port 1") and "rising" in words[3]


@pytest.mark.parametrize("state", ["drained", "failing", "; exit 1"])
def test_a_node_that_may_be_drained_keeps_its_reason(check, state):
    assert check(with_counter(lambda time_s: 500 * time_s), state) is None


def test_a_warning_does_not_drain(check):
    assert check(with_counter(65535)) is None


def test_a_lost_reply_does_not_drain(check):
    network = tree()
    network["leaf1"].mute = True
    assert check(network) is None
