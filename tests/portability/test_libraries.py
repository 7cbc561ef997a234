"""What differs between versions of the libraries. `run` repeats this with the oldest and newest."""
import re

from hardware.kernel import Kernel
from hardware.network import tree
from support.program import ROOT, run


def test_a_64_bit_counter_is_exact_in_json():
    network = tree()
    network["host22"][1].counters["PortXmitData"] = 2**64 - 3
    ports = Kernel(network["host11"][1]).json("counters", "host22")["ports"]
    assert 2**64 - 3 in [port["counters"]["PortXmitData"] for port in ports]


def test_quickstart_leaves_a_library_that_pkg_config_knows_and_names_crb(tmp_path):
    """On a stand-in for RHEL with a vendor's rdma-core, of which rpm knows nothing."""
    for name in ("bash", "dirname", "realpath"):
        (tmp_path / name).symlink_to(f"/usr/bin/{name}")
    for name, body in {"rpm": "exit 1", "dnf": 'echo "$@"; exit 1', "sudo": '"$@"',
                       "pkg-config": '[ "$2" != libpcap ]'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    done = run(ROOT / "quickstart", "build", env={"PATH": str(tmp_path)}, status=2)
    assert "libpcap-devel" in done.stdout and "rdma-core" not in done.stdout
    assert re.search("libpcap-devel .* CRB .*PowerTools", done.stderr)
