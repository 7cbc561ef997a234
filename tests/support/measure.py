"""Timing programs on a simulated fabric, for the benchmarks."""
import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from typing import NamedTuple

from support.program import environment

ROUNDS = int(os.environ.get("BENCH_ROUNDS", 3))
MISSED = []  # the figures that fell short


@dataclass
class Measured:
    seconds: float
    megabytes: float
    output: str
    wire: dict  # the counts of wire.c, if it was in use


def measure(simulator, *command, wire=True, statuses=(0,), **variables):
    """One run. GNU time reads the memory, since a child of Python starts with Python's."""
    stats, memory, output = (simulator.folder / name for name in ("stats", "memory", "output"))
    variables = simulator.environment(wire, WIRE_STATS=stats, **variables)
    with open(output, "wb") as out:
        start = time.monotonic()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", memory, "env",
             *(f"{name}={value}" for name, value in variables.items()), *map(str, command)],
            stdout=out, stderr=subprocess.PIPE, cwd=simulator.folder, env=environment())
        seconds = time.monotonic() - start
    assert done.returncode in statuses, f"{command}: exit {done.returncode}: {done.stderr}"
    return Measured(seconds, int(memory.read_text().split()[-1]) / 1024, output.read_text(),
                    json.loads(stats.read_text()) if wire else {})


def side_by_side(*contenders):
    """Calls each in turn, ROUNDS times, and gives the run of median time for each."""
    medians = []
    for runs in zip(*([contender() for contender in contenders] for _ in range(ROUNDS))):
        median = statistics.median_low(run.seconds for run in runs)
        medians.append(next(run for run in runs if run.seconds == median))
    return medians


class Cost(NamedTuple):
    seconds: float  # on the processor
    megabytes: float


def cost_of(command):
    done = subprocess.run(["time", "-f", "%U %S %M", *command], text=True, check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment())
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return Cost(user + system, kilobytes / 1024)


def least_costs(*commands):
    """Runs each in turn, ROUNDS times, and gives the quickest run of each."""
    rounds = [[cost_of(command) for command in commands] for _ in range(ROUNDS)]
    return [min(runs) for runs in zip(*rounds)]


def verdict(figure, target, is_met):
    if not is_met:
        MISSED.append(figure)
    return f"{figure} (target {target}: {'met' if is_met else 'MISSED'})"
