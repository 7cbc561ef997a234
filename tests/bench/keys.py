#!/usr/bin/python3
"""usage: keys.py [WORD]

The longest that a key waits in the explorer on the largest subnet, during work that could hold it
up. With WORD, only the cases whose name has it. A wait is the explorer's time on the processor from
a key's arrival until it is read, which other programs' load does not lengthen.
"""
import fcntl
import os
import re
import sys
import tempfile
import termios
import time
from pathlib import Path

from jobs import HOSTS, listing
from support.job_logs import nccl_error, nccl_start
from support.measure import MISSED, ROUNDS, verdict
from support.program import BUILD, IBSCOPE, ibscope, run
from support.routed_snapshot import write_routed_snapshot
from support.slurm import Run, Slurm
from support.timed_screen import Screen
from support.topology import fat_tree

RADIX, MOST_MS, QUIET_S, RECORDED_ROUNDS = 64, 50, 0.5, 12
RECORDED_S = 1772323464  # about the time of its first round; they are a minute apart
IDLE_KEY = b"\0"
ENDED_JOB = Run("30000", "user0", "node[1001-1512]", RECORDED_S + 150, RECORDED_S + 450, "FAILED")
WIDE_JOB = f"20000|20000|user0|RUNNING|1000|Unknown|node[0001-{HOSTS}]|work"


class Explorer(Screen):
    def __init__(self, options, env, folder):
        super().__init__([IBSCOPE, *options], env, folder)
        assert self.read(120, b"Fabric")
        self.keyboard = os.open(f"/proc/{self.process.pid}/fd/0", os.O_RDONLY | os.O_NOCTTY)

    def has_unread_keys(self):
        return any(fcntl.ioctl(self.keyboard, termios.FIONREAD, bytes(4)))

    def has_children(self):
        pid = self.process.pid
        return bool(Path(f"/proc/{pid}/task/{pid}/children").read_text())

    def wait_ms(self, keys):
        began_s = self.cpu_s()
        os.write(self.terminal, keys)
        self.read(0.001)
        while self.has_unread_keys():
            self.read(0.001)
        return (self.cpu_s() - began_s) * 1000

    def worst_ms(self, keys, until=b""):
        """Sends the keys, and then one that does nothing, until the explorer has come to rest."""
        start = len(self.seen)
        worst = max(self.wait_ms(keys[at:at + 2048]) for at in range(0, len(keys), 2048))
        busy_at = began = time.monotonic()
        while time.monotonic() < busy_at + QUIET_S or until not in self.seen[start:]:
            assert time.monotonic() < began + 60, f"{until} did not come"
            worst = max(worst, self.wait_ms(IDLE_KEY))
            rested_s = self.cpu_s()
            self.read(0.01)
            if self.cpu_s() - rested_s > 0.005 or self.has_children():
                busy_at = time.monotonic()
        return worst

    def close(self):
        os.close(self.keyboard)
        self.process.terminate()
        self.process.wait()


def paste(mebibytes):
    mad = ibscope("encode", "smp", "GetResp", "PortInfo").stdout.encode()
    return b"\033[200~" + mad * ((mebibytes << 20) // len(mad)) + b"\033[201~"


def errors(count, at=None):
    """Each is between two hosts of its own, in different pods."""
    return b"\033[200~" + "".join(
        nccl_start(f"node{40000 - 300 * n}", f"10.0.0.{n}") +
        nccl_error(f"node{1000 + 300 * n}", f"10.0.0.{n}", "mlx5_0", at=at)
        for n in range(count)).encode() + b"\033[201~"


def job_cases(name, job):
    return {f"{name} as a filter": (b"1", b":links job:%d\r" % job, b"mlx5"),
            f"{name} as a search": (b":links\r", b"/job:%d\r" % job, b""),
            f"{name} in the tree": (b"1", b"/job:%d\r" % job, b""),
            f"{name} as the scope": (b"1", b":scope job:%d\r" % job, b"scope job"),
            f"{name}: the end of its scope": (b"1", b":scope\r", b"")}


def cases():
    """Each has the keys that lead up to it, its own keys, and a word that shows when it is done."""
    return {"`:save`": (b"1", b":save --force saved\r", b"Saved"),
            "`:overview`": (b"1", b":overview\r", b"Inferred"),
            "a search in `:links`": (b":links\r", b"/node\r", b""),
            "a search that finds none": (b":links\r", b"/nodx12345\r", b"matches"),
            "the end of a search": (b":links\r/node1\r", b"/\x15\r", b""),
            "`I` on a switch": (b":nodes spine002\r", b"I", b"Without"),
            "the jobs behind a switch": (b"1", b":impact --jobs spine001\r", b"behind"),
            **job_cases("a job of 4 hosts", 9000), **job_cases("a job of every host", 20000),
            "`explain` of one error": (b"1", errors(1), b"node40000"),
            "`explain` of 32 errors": (b"1", errors(32), b"node40000"),
            "a paste of 1 MiB": (b"1", paste(1), b"PortInfo"),
            "a paste of 16 MiB": (b"1", paste(16), b"PortInfo")}


def recording_cases():
    """Each starts where the one before it ended."""
    return {"a recording: opening Top": (b"2", b"Far end"), "a recording: `,`": (b",", b"back"),
            "a recording: PgDn in Top": (b"\033[6~", b""),
            "a recording: `{`": (b"{", b""), "a recording: `}`": (b"}", b"end"),
            "a recording: a job as the scope": (b":scope job:30000\r", b"scope job"),
            "a recording: the end of that scope": (b":scope\r", b""),
            "a recording: a job as a filter": (b":links job:30000\r", b"mlx5"),
            "a recording: `b`": (b"b", b""),
            "a recording: `explain`": (errors(1, RECORDED_S + 400), b"node40000"),
            "a recording: closing `explain`": (b"1", b"")}


def measure_recording(folder, env, wanted):
    keys = recording_cases()
    topology, recording, waits = folder / "topology", folder / "recording", {}
    if not any(wanted in name for name in keys):
        return waits
    topology.write_text(str(fat_tree(HOSTS, RADIX)))
    run(BUILD / "recording-bench", topology, recording, RECORDED_ROUNDS, "busy")
    for _ in range(ROUNDS):
        explorer = Explorer(["-f", recording], env, folder)
        explorer.worst_ms(IDLE_KEY)
        for name, (key, until) in keys.items():
            waits.setdefault(name, []).append(explorer.worst_ms(key, until))
        explorer.close()
    return waits


def measure(folder, wanted):
    routed = write_routed_snapshot(folder / "routed", HOSTS, RADIX)
    slower = folder / "slower"  # on a tenth of its cables
    slower.write_text(re.sub(r"(?m)^(\[\d*1\].*)4xHDR$", r"\g<1>4xEDR",
                             ibscope("-f", routed, "export", "ibnetdiscover").stdout))
    slurm, waits = Slurm(folder, ENDED_JOB), {}
    (folder / "listing").write_text("".join(listing()))
    slurm.replace("squeue", f'case "$*" in *20000*) echo "{WIDE_JOB}";; '
                            f'*) exec cat {folder}/listing;; esac')
    for _ in range(ROUNDS):
        explorer = Explorer(["-f", routed], slurm.env, folder)
        waits.setdefault("the first checks", []).append(explorer.worst_ms(IDLE_KEY))
        for name, (before, keys, until) in cases().items():
            if wanted in name:
                explorer.worst_ms(before)
                waits.setdefault(name, []).append(explorer.worst_ms(keys, until))
        explorer.close()
        for name, now, until in (("`--baseline`", routed, b"Far end"),
                                 ("`--baseline`, much changed", slower, b"baseline")):
            if wanted in name:
                explorer = Explorer(["-f", now, "--baseline", routed], slurm.env, folder)
                waits.setdefault(name, []).append(explorer.worst_ms(b":ports leaf001\r", until))
                explorer.close()
    return {**waits, **measure_recording(folder, slurm.env, wanted)}


def main(wanted=""):
    with tempfile.TemporaryDirectory() as folder:
        for name, waits in measure(Path(folder), wanted).items():
            print(f"{name:42}", verdict(f"{min(waits):.0f} ms", MOST_MS, min(waits) <= MOST_MS))
    return bool(MISSED)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
