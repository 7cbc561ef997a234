"""A fabric under ibsim, with or without opensm.

A vendor MAD to the SM's own port, from `survey`, `cables` or vendstat, crashes opensm in ibsim's
library. A test that needs the SM afterwards must start another.
"""
import functools
import glob
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from support.program import IBSCOPE, PATIENCE_S, ROOT, environment, run
from support.waiting import wait_for

_serial = itertools.count()
_scratch = tempfile.TemporaryDirectory(prefix="ibscope-wire-")


def umad2sim():
    found = glob.glob("/usr/lib*/umad2sim/libumad2sim.so")
    found += glob.glob("/usr/lib/*/umad2sim/libumad2sim.so")
    assert found, "ibsim is not installed: run ./quickstart test"
    return found[0]


@functools.cache
def wire_library():
    library = Path(_scratch.name) / "wire.so"
    run("cc", "-O2", "-shared", "-fPIC", "-pthread", "-o", library, ROOT / "tests/tools/wire.c",
        "-ldl")
    return library


class Simulator:
    """Use it in a `with`. Programs run in self.folder, attached to the topology's first node."""

    def __init__(self, topology, sm=True, sm_options=()):
        self.folder = Path(tempfile.mkdtemp(prefix="ibscope-sim-"))
        self.socket = f"ibscope{os.getpid()}x{next(_serial)}"
        self.managers = []
        self.topology, self.wants_sm, self.sm_options = str(topology), sm, sm_options

    def __enter__(self):
        (self.folder / "topology").write_text(self.topology, errors="surrogateescape")
        sizes = re.findall(r"^(Switch|Ca|Hca|Rt)\s+(\d+)", self.topology, re.M)
        with open(self.folder / "ibsim.log", "wb") as log:
            self.ibsim = subprocess.Popen(
                ["ibsim", "-s", "-N", str(len(sizes) + 8), "-L", "49152",
                 "-S", str(sum(kind == "Switch" for kind, _ in sizes) + 8),
                 "-P", str(sum(int(ports) + 1 for _, ports in sizes) + 64), "topology"],
                cwd=self.folder, env=environment(IBSIM_SOCKNAME=self.socket),
                stdin=subprocess.PIPE, stdout=log, stderr=log)
        try:
            self.await_prompts(1)
            if self.wants_sm:
                self.start_sm(*self.sm_options)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in [*self.managers, self.ibsim]:
            process.kill()
            process.wait(PATIENCE_S)
        self.ibsim.stdin.close()
        shutil.rmtree(self.folder)

    def log(self, name="ibsim.log"):
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def await_prompts(self, count):
        def prompted():
            assert self.ibsim.poll() is None, self.log()
            return self.log().count("sim> ") >= count
        wait_for(prompted, self.log)

    def console(self, *lines):
        """Types at ibsim's console, such as 'Unlink "leaf001"[5]', and waits for each to end."""
        for line in lines:
            count = self.log().count("sim> ")
            self.ibsim.stdin.write(line.encode() + b"\n")
            self.ibsim.stdin.flush()
            self.await_prompts(count + 1)

    def start_sm(self, *options, host=None, until="SUBNET UP"):
        """A second SM needs a `host` of its own, and logs "Entering STANDBY state" instead."""
        name = f"opensm{len(self.managers)}"
        cache = self.folder / name
        cache.mkdir()
        place = {"SIM_HOST": host} if host else {}
        # An SM drops SMInfo until it has found its own port. ibsim reports no timeout for that, so
        # an SM that asked so early would wait for ever.
        others = [process for process in self.managers if process.poll() is None]
        for process in others:
            process.send_signal(signal.SIGSTOP)
        self.managers.append(subprocess.Popen(
            ["opensm", "-F", "/dev/null", "-d2", "-f", f"{cache}.log", *map(str, options)],
            cwd=self.folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment(OSM_CACHE_DIR=str(cache), OSM_TMP_DIR=str(cache), LD_PRELOAD=umad2sim(),
                            IBSIM_SOCKNAME=self.socket, **place)))
        if others:
            wait_for(lambda: not self.run("sminfo", "-t", 200, "-D", 0, env=place,
                                          status=None).returncode, lambda: self.log(f"{name}.log"))
        for process in others:
            process.send_signal(signal.SIGCONT)
        wait_for(lambda: until in self.log(f"{name}.log"), lambda: self.log(f"{name}.log"))

    def kill_sm(self, gently=False):
        """The routes stay as they are, and unless `gently` the port goes on claiming IsSM."""
        for process in self.managers:
            (process.terminate if gently else process.kill)()
            process.wait(PATIENCE_S)

    def environment(self, wire=False, **extra):
        """With `wire`, timeouts take their real time, and the WIRE_ variables work."""
        preload = umad2sim() + (f":{wire_library()}" if wire else "")
        return {"IBSIM_SOCKNAME": self.socket, "LD_PRELOAD": preload,
                "XDG_CACHE_HOME": str(self.folder / "cache"), **extra}

    def run(self, *command, wire=False, env=None, **options):
        return run(*command, env=self.environment(wire, **env or {}), cwd=self.folder, **options)

    def ibscope(self, *args, **options):
        return self.run(IBSCOPE, *args, **options)

    def json(self, *args, **options):
        return json.loads(self.ibscope("--json", *args, **options).stdout)
