#!/usr/bin/python3
"""usage: job_log.py [MEGABYTES]

Pipes a job's log of MEGABYTES (default 1,000), and one of a tenth of that, into `explain`. The
yardstick is a grep that only picks the same lines out.
Then the explorer explains 100 MB with the errors of 32 hosts, on a file of 44,000 hosts.
Exits with 1 if memory grows with the log, ibscope takes longer than grep, or a key over 50 ms.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from open_file import generate
from support.job_logs import chatter, nccl_error, nccl_start
from support.measure import MISSED, verdict
from support.program import IBSCOPE, environment
from support.timed_screen import Screen

HOSTS = 44000
WANTED = r"Got completion|async event|: Using |_IB_TIMEOUT|\(synd 0x|wqe\["


def measure(megabytes, *command):
    """Processor seconds and megabytes of memory."""
    with subprocess.Popen(["time", "-f", "%U %S %M", *command], env=environment(),
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as reader:
        block, left = chatter("gpu001", 10000).encode(), megabytes * 10**6
        reader.stdin.write(nccl_start("gpu002", "10.0.0.2").encode())
        while left > 0:
            left -= reader.stdin.write(block)
        answer, usage = reader.communicate(nccl_error("gpu001", "10.0.0.2", status=10).encode())
    assert reader.returncode == 0 and b"gpu002" in answer, command
    user, system, kilobytes = usage.split()[-3:]
    return float(user) + float(system), int(kilobytes) / 1024


def worst_key_ms(folder):
    topology, log = generate(folder, HOSTS), folder / "job.out"
    log.write_text(chatter("gpu001", 10000) * 100 + "".join(
        nccl_start(f"node{40000 - 300 * n}", f"10.0.0.{n}") +
        nccl_error(f"node{1000 + 300 * n}", f"10.0.0.{n}", "mlx5_0") for n in range(32)))
    screen = Screen([IBSCOPE, "-f", topology], {}, folder)
    screen.read(60, b"Fabric")
    screen.read(3)
    os.write(screen.terminal, f":explain {log}\r".encode())
    worst_ms = max(screen.drawn_ms("\f") for _ in range(200))
    os.write(screen.terminal, b"\f")
    assert screen.read(60, b"has no LID")  # no port of the file has one
    screen.close()
    return worst_ms


def main(megabytes=1000):
    _, small = measure(megabytes // 10, IBSCOPE, "explain")
    seconds, large = measure(megabytes, IBSCOPE, "explain")
    peer, _ = measure(megabytes, "grep", "-E", WANTED)
    print(f"{megabytes:,} MB: ibscope {seconds:.1f} s and {large:.0f} MB, grep {peer:.1f} s")
    print(verdict(f"{seconds / peer:.2f} times grep's time", "1", seconds <= peer))
    print(verdict(f"{large / small:.2f} times the memory of a tenth", "1.2", large <= 1.2 * small))
    with tempfile.TemporaryDirectory() as folder:
        worst_ms = worst_key_ms(Path(folder))
    print(verdict(f"worst key {worst_ms:.0f} ms", 50, worst_ms <= 50))
    return bool(MISSED)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
