"""Asking for the verdict on one fabric in every way. IBSCOPE_SEEDS=N tries N times as many."""
import os
import random

from hardware.kernel import Kernel
from support.program import ibscope
from verdicts.fabrics import SHAPES, Fabric
from verdicts.faults import FAULTS

SEEDS = range(int(os.environ.get("IBSCOPE_SEEDS", 1)))
ANY_ANSWER = (0, 1, 3)
INTERVAL_S = 10


class Trial:
    def __init__(self, shape, seed, folder):
        self.shape, self.seed, self.fabric = shape, seed, Fabric(shape, seed)
        self.chance, self.folder = self.fabric.chance, folder
        self.routes = self.fabric.routes()
        self.story = [f"{shape}, seed {seed}"]
        self.taken = {self.fabric.local, self.fabric.local.peer}

    def kernel(self):
        self.fabric.by_lid.cache_clear()
        return Kernel(self.fabric.local)

    def places(self, name):
        """Those in sight that some hosts' traffic passes, and that no earlier fault has touched."""
        fault, in_sight = FAULTS[name], self.fabric.reachable(self.fabric.local)
        return [port for port, pairs in self.routes.items()
                if pairs and port.peer and not port.node.mute and not port.peer.node.mute
                and (port in in_sight or port.peer in in_sight) and fault.fits(port)
                and self.taken.isdisjoint(port.node.ports if fault.takes_node else [port])]

    def choose(self, name):
        """Returns the port for the fault, and a scope that it touches."""
        port = self.chance.choice(self.places(name))
        for each in port.node.ports if FAULTS[name].takes_node else [port]:
            self.taken |= {each, each.peer or each}
        self.story.append(f"{name} at {port.node.name} port {port.number}")
        return port, ",".join(self.chance.choice(self.routes[port]))

    def plant(self, name, port):
        FAULTS[name].plant(port)
        self.fabric.by_lid.cache_clear()

    def record(self, rounds, kernel=None):
        """Returns the options that read its end. The scripted devices' clock is years behind."""
        path = self.folder / "recording"
        (kernel or self.kernel()).ibscope("record", path, "--interval", INTERVAL_S, "--for",
                                          rounds * INTERVAL_S - INTERVAL_S // 2)
        return "-f", path, "--at", "-0s"

    def plant_and_record(self, name, port):
        """The fault comes before the recorder starts, while it runs, or while it is away."""
        when = self.chance.choice(["before", "away"] + ["during"] * FAULTS[name].is_sudden)
        self.story[-1] += f" ({when})"
        if when == "during":
            kernel = self.kernel()
            kernel.at(INTERVAL_S / 2, self.plant, name, port)
            return self.record(5, kernel)
        if when == "away":
            self.record(1)
        self.plant(name, port)
        return self.record(2)

    def save(self):
        path = self.folder / "snapshot"
        self.kernel().ibscope("save", path, status=(0, 3))
        return "-f", path

    def ask(self, source, *args):
        """`source` is empty for the live fabric."""
        if not source:
            return self.kernel().ibscope(*args, status=ANY_ANSWER)
        done = ibscope(*source, *args, status=None, env={"IBSCOPE_ETC": str(self.folder)})
        assert done.returncode in ANY_ANSWER, done.stderr
        return done

    def acknowledge_all(self):
        """Returns the options that make it count."""
        known = "--known", self.folder / "known"
        self.ask((), *known, "ack", "all", "as found")
        return known

    def expect_no_all_clear(self, name, port, scope, known):
        sources = {"recording": self.plant_and_record(name, port), "live": ()}
        if not FAULTS[name].needs_rates:
            sources["snapshot"] = self.save()
        questions = {"plain": ["problems"], f"scope {scope}": ["problems", scope],
                     "acknowledged": [*known, "problems"]}
        all_clears = {f"{label}, {question}": done.stdout
                      for label, source in sources.items() for question, args in questions.items()
                      if not (done := self.ask(source, *args)).returncode}
        assert not all_clears, f"{'; '.join(self.story)}: status 0 for {list(all_clears)}"


def trial_of(first, second, seed, folder):
    """A fabric of some shape that has `first`, and room for `second`."""
    chance = random.Random(f"{first} {second} {seed}")
    for _ in range(100):
        trial = Trial(chance.choice(list(SHAPES)), chance.randrange(10**6), folder)
        if trial.places(first):
            trial.plant(first, trial.choose(first)[0])
            if trial.places(second):
                return trial
    raise AssertionError(f"no fabric has room for {first} and {second}")
