#!/usr/bin/python3
"""usage: job_log.py [MEGABYTES]

Pipes a job's log of MEGABYTES (default 1,000), and one of a tenth of that, into `explain`. The
yardstick is a grep that only picks the same lines out.
Exits with 1 if memory grows with the log, or if ibscope takes longer than grep.
"""
import subprocess
import sys

from support.job_logs import chatter, nccl_error, nccl_start
from support.measure import MISSED, verdict
from support.program import IBSCOPE, environment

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


def main(megabytes=1000):
    _, small = measure(megabytes // 10, IBSCOPE, "explain")
    seconds, large = measure(megabytes, IBSCOPE, "explain")
    peer, _ = measure(megabytes, "grep", "-E", WANTED)
    print(f"{megabytes:,} MB: ibscope {seconds:.1f} s and {large:.0f} MB, grep {peer:.1f} s")
    print(verdict(f"{seconds / peer:.2f} times grep's time", "1", seconds <= peer))
    print(verdict(f"{large / small:.2f} times the memory of a tenth", "1.2", large <= 1.2 * small))
    return bool(MISSED)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
