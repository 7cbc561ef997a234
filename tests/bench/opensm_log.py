#!/usr/bin/python3
"""usage: opensm_log.py [MEGABYTES]

Has the real OpenSM log a switch's outage, repeats that log to MEGABYTES (default 2,000) and to a
tenth of that, and reads both through a pipe. The yardstick is an awk that only picks the same
lines out.
Exits with 1 if memory grows with the log, or if ibscope takes longer than awk.
"""
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from support.measure import MISSED, verdict
from support.program import IBSCOPE, ROOT, environment, run
from support.simulator import Simulator
from support.waiting import wait_for

WANTED = ("/Received Generic Notice|Removed port|Discovered new port|changed state from|ERR 5411|"
          "ERR 3315|Entering [A-Z]+ state|cannot build|tables configured|PARSE ERROR/")
STAMP_LENGTH = len("Jan 01 22:10:00")


def log_outage(top):
    tree = run(ROOT / "tests/tools/mkfabric", 16, 8).stdout
    with Simulator(tree, sm_options=("-R", "ftree")) as sim:
        top.write_text(sim.run("ibnetdiscover").stdout)
        start = len(sim.log("opensm0.log"))
        for verb, line in ("Unlink", "Removed port"), ("ReLink", "Discovered new port"):
            sim.console(f'{verb} "leaf003"')
            wait_for(lambda line=line: "SUBNET UP" in sim.log("opensm0.log").partition(line)[2])
        lines = sim.log("opensm0.log")[start:].encode().splitlines(True)
        return [line[STAMP_LENGTH:] for line in lines if b" -> " in line]


def measure(lines, megabytes, *command):
    """Processor seconds and megabytes of memory."""
    with subprocess.Popen(["time", "-f", "%U %S %M", *command], env=environment(),
                          stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE) as reader:
        moment, left = datetime(2025, 1, 1), megabytes * 10**6
        while left > 0:
            stamp = moment.strftime("%b %d %H:%M:%S").encode()
            left -= reader.stdin.write(stamp + stamp.join(lines))
            moment += timedelta(minutes=5)
        user, system, kilobytes = reader.communicate()[1].split()[-3:]
    assert reader.returncode == 0, command
    return float(user) + float(system), int(kilobytes) / 1024


def main(megabytes=2000):
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder) / "top"
        lines, events = log_outage(top), (IBSCOPE, "-f", top, "-f", "-", "events")
        _, small = measure(lines, megabytes // 10, *events)
        seconds, large = measure(lines, megabytes, *events)
        peer, _ = measure(lines, megabytes, "awk", WANTED)
    print(f"{megabytes:,} MB: ibscope {seconds:.1f} s and {large:.0f} MB, awk {peer:.1f} s")
    print(verdict(f"{seconds / peer:.2f} times awk's time", "1", seconds <= peer))
    print(verdict(f"{large / small:.2f} times the memory of a tenth", "1.2", large <= 1.2 * small))
    return bool(MISSED)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
