#!/usr/bin/python3
"""usage: jobs.py

Groups the counters of 44,000 hosts by host, and by 10,000 jobs that cover them all. It compares
processor time, with that of a squeue which only prints a file. In the explorer, no key may wait
over 50 ms while the jobs are read.
"""
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from open_file import IBSCOPE, generate
from support.measure import MISSED, verdict
from support.program import environment, ibscope_json
from support.slurm import Slurm
from support.timed_screen import Screen

HOSTS, JOBS, RUNS, MOST_RATIO = 44000, 10000, 5, 2


def listing():
    for job in range(JOBS):
        first, last = job * HOSTS // JOBS + 1, (job + 1) * HOSTS // JOBS
        yield (f"{job + 1}|{job + 1}|user{job % 300}|RUNNING|1000|Unknown|"
               f"node[{first:04}-{last:04}]|work\n")


def processor_seconds(env, *args):
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([IBSCOPE, *args], env=environment(**env), check=False,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert done.returncode in (0, 3)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return min(once() for _ in range(RUNS))


def measure_batch(path, env):
    jobs = ibscope_json("-f", path, "top", "--group", "job", env=env, status=None)["jobs"]
    assert (len(jobs), sum(job["hosts"] for job in jobs)) == (JOBS, HOSTS)
    opening = processor_seconds(env, "-f", path, "nodes", "leaf001")
    print(f"opening the file, which is taken off the rest: {opening:.3f} s")
    for form in "--all", "--json", "--csv":
        by_host, by_job = (
            processor_seconds(env, "-f", path, "top", form, "--group", group) - opening
            for group in ("host", "job"))
        print(f"top {form:7} by host {by_host:.3f} s, by job {by_job:.3f} s:",
              verdict(f"{by_job / by_host:.2f} times", MOST_RATIO, by_job <= MOST_RATIO * by_host))


def measure_keys(path, env):
    screen = Screen([IBSCOPE, "-f", path], env, path.parent)
    screen.read(60, b"Fabric")
    screen.read(3)
    os.write(screen.terminal, b"2oo")
    screen.read(3)
    worst_ms = max(screen.drawn_ms(key) for key in "o" + "12" * 30)
    print("keys while the jobs are read:", verdict(f"worst {worst_ms:.0f} ms", 50, worst_ms <= 50))
    screen.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        topology, slurm = generate(Path(folder), HOSTS), Slurm(folder)
        Path(folder, "listing").write_text("".join(listing()))
        slurm.replace("squeue", f"exec cat {folder}/listing")
        measure_batch(topology, slurm.env)
        measure_keys(topology, slurm.env)
    sys.exit(bool(MISSED))
