#!/usr/bin/python3
"""usage: every_command.py [WORD...]

Runs every command as text, JSON and CSV, on a small and a large input of each shape, and lists the
worst of three figures. With WORDs, it runs only the cases whose line has them all.

  cost    processor time for each byte read or written. Compressed files count as unpacked.
  growth  the large input's time over the small one's, divided by the same ratio of their bytes.
          Work in proportion gives 1, and work that is quadratic gives up to 8.
  form    the time as JSON or CSV, over that as text.
"""
import re
import resource
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from support.job_logs import chatter, nccl_error, nccl_start
from support.measure import MISSED, verdict
from support.program import BUILD, IBSCOPE, environment, ibscope, run
from support.routed_snapshot import write_routed_snapshot
from support.shapes import Cluster
from support.simulator import Simulator
from support.tap import tap_sweep
from support.topology import fat_tree

SMALL, LARGE = 1024, 8192  # hosts
FORMS = {"text": [], "JSON": ["--json"], "CSV": ["--csv"]}
LISTED = 8
MOST_GROWTH = 2.5
SHORTEST_JUDGED_S = 0.05  # noise decides a shorter time
LEAST_S = 0.0005  # a run can be as quick as starting, and no time may be 0
LONGEST_RUN_S = 30

# Of every fabric. The first host has LID {host}, and is cabled to port 1 of LID {switch}.
OF_FABRICS = ["overview", "nodes", "links", "links --sort b", "ports *", "survey", "problems --all",
              "impact {switch}", "diff {other}", "verify {plan}", "export plan", "export slurm"]
# Of the fabric that has tables and counters.
OF_SNAPSHOT = ["show all {switch}", "show lft {switch}", "compare {host} with {far}", "cables",
               "devices", "counters", "top --all", "top --all --group host", "route {host} {far}",
               "routes --all", "impact {switch} 17", "partitions", "partitions 0xffff", "multicast",
               "managers", "save {new}", "export ibnetdiscover", "export dot", "export prometheus",
               "export report", "nodes --hostlist"]
OF_RECORDING = ["events", "top --all --since -1h", "diff -20m"]
OF_CAPTURE = ["decode {file}", "decode --list {file}", "decode --summary {file}"]
OF_JOB_LOG = ["explain {file}"]
# These need a fabric that answers, or none, so they have one size.
OF_DEMO = ["sa MCMemberRecord", "cables", "devices", "multicast", "trace", "help",
           "encode smp Get NodeInfo", "record --force --for 0.2 {new}",
           "ack --known {new} all timing"]


def add_hosts(fabric, switch, count, name="node{:05} mlx5_0".format):
    for port in range(1, count + 1):
        host = name(len(fabric.nodes))
        fabric.host(host).cable(host, 1, switch, port)


def torus(hosts):
    """It has no tiers, and long paths."""
    fabric, width = Cluster(), 16
    height = hosts // width // 4
    for x, y in product(range(width), range(height)):
        add_hosts(fabric.switch(f"sw{x}-{y}"), f"sw{x}-{y}", 4)
    for x, y in product(range(width), range(height)):
        fabric.cable(f"sw{x}-{y}", 5, f"sw{(x + 1) % width}-{y}", 6)
        fabric.cable(f"sw{x}-{y}", 7, f"sw{x}-{(y + 1) % height}", 8)
    return fabric


def two_tiers(hosts, **naming):
    fabric, per_leaf, spines = Cluster(), 64, 8
    for leaf in range(hosts // per_leaf):
        fabric.switch(f"leaf{leaf}", per_leaf + spines)
        add_hosts(fabric, f"leaf{leaf}", per_leaf, **naming)
    for spine in range(spines):
        fabric.switch(f"spine{spine}", hosts // per_leaf)
        for leaf in range(hosts // per_leaf):
            fabric.cable(f"leaf{leaf}", per_leaf + spine + 1, f"spine{spine}", leaf + 1)
    return fabric


def alike(hosts):
    """No node has been given a name."""
    return two_tiers(hosts).with_factory_names()


def odd_names(hosts):
    """They are long, differ only at the end, and need escapes in every form."""
    return two_tiers(hosts, name="=räck\\row,shelf;位置-{0}-{0} mlx5_0".format)


def broken(hosts):
    """Every third cable is slow or narrow, so the findings grow with the fabric."""
    fabric = two_tiers(hosts)
    for number, (name, node) in enumerate(fabric.nodes.items()):
        if node["kind"] == "Ca" and number % 3 == 0:
            fabric.cable(name, 1, *node["links"][1][:2], ("4xEDR", "1xHDR")[number % 2])
    return fabric


@dataclass
class Input:
    options: list
    size: int  # in bytes
    commands: list
    words: dict  # for the commands' braces


def with_companions(path, size, commands, **words):
    """The plan and the other fabric differ from this one in a tenth of their cables."""
    header, *rows = ibscope("-f", path, "export", "plan", status=None).stdout.splitlines(True)
    plan, other = path.with_suffix(".csv"), path.with_suffix(".other")
    plan.write_text("".join([header, *(row for at, row in enumerate(rows) if at % 10)]))
    other.write_text(re.sub(r"(?m)^(\[\d*1\].*)4xHDR$", r"\g<1>4xEDR",
                            ibscope("-f", path, "export", "ibnetdiscover").stdout))
    return Input(["-f", path], size, commands, dict(words, plan=plan, other=other))


def topology_input(shape):
    def make(path, hosts):
        path.write_text(str(shape(hosts)))
        return with_companions(path, path.stat().st_size, OF_FABRICS, switch=1)
    return make


def snapshot_input(path, hosts):
    size, = struct.unpack_from(">Q", write_routed_snapshot(path, hosts, 32).read_bytes(), 16)
    return with_companions(path, size, OF_FABRICS + OF_SNAPSHOT,
                           switch=hosts + 1, host=1, far=hosts)


def recording_input(path, hosts):
    topology = path.with_suffix(".topology")
    topology.write_text(fat_tree(hosts // 4))
    run(BUILD / "recording-bench", topology, path, 60, "busy")
    return Input(["-f", path], path.stat().st_size, OF_RECORDING, {})


def capture_input(path, hosts):
    with Simulator(fat_tree(hosts // 64), sm=False) as simulator:
        tap_sweep(simulator, path, "-Q")
    return Input([], path.stat().st_size, OF_CAPTURE, {"file": path})


def job_log_input(path, hosts):
    path.write_text(nccl_start("gpu002", "10.0.0.2") + chatter("gpu001", 100 * hosts)
                    + nccl_error("gpu001", "10.0.0.2", status=10))
    return Input(["--demo"], path.stat().st_size, OF_JOB_LOG, {"file": path})


def demo_input(_path, _hosts):
    return Input(["--demo"], 0, OF_DEMO, {})


SHAPES = {"snapshot": snapshot_input, "torus": topology_input(torus),
          "alike": topology_input(alike), "odd-names": topology_input(odd_names),
          "broken": topology_input(broken), "recording": recording_input, "capture": capture_input,
          "job-log": job_log_input, "demo": demo_input}


@dataclass
class Cost:
    seconds: float
    size: int  # the bytes read and written

    def ns_a_byte(self):
        return self.seconds * 1e9 / max(self.size, 1)


def cost_of(given, command, form, folder):
    """None if the command has no such form."""
    new = folder / "new"
    new.unlink(missing_ok=True)
    words = command.format(new=new, **given.words).split()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [IBSCOPE, *given.options, *FORMS[form], *words], env=environment(), capture_output=True,
        stdin=subprocess.DEVNULL, check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (LONGEST_RUN_S, LONGEST_RUN_S)))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if form == "CSV" and b"has no CSV" in done.stderr:
        return None
    assert done.returncode in (0, 1, 3), f"{words}: exit {done.returncode}: {done.stderr}"
    assert done.stdout, f"{words}: there is no answer to time: {done.stderr}"
    others = [given.words[name] for name in ("plan", "other") if f"{{{name}}}" in command]
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
                given.size + len(done.stdout) + sum(path.stat().st_size for path in others))


def start_seconds(folder):
    """It is up to half of a small input's time, where it would hide quadratic growth."""
    nothing = Input([], 0, [], {})
    return min(cost_of(nothing, "--version", "text", folder).seconds for _ in range(5))


def measure(folder, wanted):
    """For each shape, command and form, the costs at the two sizes, without that of starting."""
    costs = {}
    shapes = [shape for shape in SHAPES if shape in wanted] or SHAPES
    for shape in shapes:
        inputs = [SHAPES[shape](folder / f"{shape}{hosts}", hosts) for hosts in (SMALL, LARGE)]
        start_s = start_seconds(folder)
        for command, form in product(inputs[0].commands, FORMS):
            if all(word in f"{shape} {command} {form}" for word in wanted):
                both = [cost_of(given, command, form, folder) for given in inputs]
                if all(both):
                    costs[shape, command, form] = [
                        Cost(max(cost.seconds - start_s, LEAST_S), cost.size) for cost in both]
    return costs


def list_worst(title, figures, costs):
    print(f"\n{title}")
    told = set()
    for case in sorted(figures, key=figures.get, reverse=True):
        shape, command, form = case
        if (shape, command) not in told and len(told) < LISTED:
            told.add((shape, command))
            small, large = costs[case]
            print(f"{figures[case]:7.1f}  {shape:10} {command:28} {form:5}"
                  f"{small.seconds:7.3f} s{large.seconds:7.3f} s{large.size / 1e6:7.1f} MB")


def commands_left_out():
    listed = ibscope("--help").stdout.partition("\nArguments")[0]
    timed = OF_FABRICS + OF_SNAPSHOT + OF_RECORDING + OF_CAPTURE + OF_JOB_LOG + OF_DEMO
    return set(re.findall(r"(?m)^  ([a-z]+)\b", listed)) - {line.split()[0] for line in timed}


def main(*wanted):
    assert not commands_left_out(), f"add a case for {commands_left_out()}"
    with tempfile.TemporaryDirectory() as folder:
        costs = measure(Path(folder), wanted)
    assert costs, f"no case has all of these words: {' '.join(wanted)}"
    judged = {case: both for case, both in costs.items() if both[1].seconds >= SHORTEST_JUDGED_S}
    per_byte = {case: large.ns_a_byte() for case, (_, large) in judged.items() if case[0] != "demo"}
    growth = {case: per_byte[case] / costs[case][0].ns_a_byte() for case in per_byte}
    over_text = {case: large.seconds / costs[(*case[:2], "text")][1].seconds
                 for case, (_, large) in judged.items()
                 if case[2] != "text" and (*case[:2], "text") in costs}
    print(f"{len(costs)} cases; each line ends with the small and the large time, and the bytes")
    list_worst("Cost, in ns for each byte", per_byte, costs)
    list_worst("Growth", growth, costs)
    list_worst("Form, in times the cost of text", over_text, costs)
    if growth:
        worst = max(growth.values())
        print("\ngrowth:", verdict(f"{worst:.1f} at worst", MOST_GROWTH, worst <= MOST_GROWTH))
    else:
        print("\ngrowth: not judged, since no case has two sizes and takes long enough")
    return bool(MISSED)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
