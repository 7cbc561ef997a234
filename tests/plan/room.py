"""A small fabric and its plan, written apart from each other."""
from support.program import ibscope, ibscope_json
from support.topology import Topology

HEADER = "StartDevice,StartPort,EndDevice,EndPort\n"
# Host h has adapter r on port 2h + r - 1 of leaf01 (h = 1, 2) or leaf02 (h = 3, 4).
CABLES = [(f"leaf0{1 + (host > 2)}", 2 * ((host - 1) % 2) + rail + 1, f"gpu0{host} mlx5_{rail}", 1)
          for host in range(1, 5) for rail in (0, 1)]
CABLES += [(f"leaf0{leaf}", 6 + spine, f"spine0{spine}", leaf)
           for leaf in (1, 2) for spine in (1, 2)]


def fabric(cables=CABLES, **descriptions):
    topology = Topology()
    for name in sorted({name for cable in cables for name in cable[::2]}):
        if " " in name:
            topology.host(name, description=descriptions.get(name.replace(" ", "_")))
        else:
            topology.switch(name, description=descriptions.get(name, f"MF0;{name}:MQM8700/U1"))
    for cable in cables:
        topology.cable(*cable)
    return topology


def ndt(cables=CABLES):
    def end(name, port):
        return f"{name.split()[0]},{name}" if " " in name else f"{name.upper()},Port {port}"
    return HEADER + "".join(f"{end(*cable[:2])},{end(*cable[2:])}\n" for cable in cables)


def recabled(changes, cables=CABLES):
    """`changes` maps an end, (name, port), to where its plug is instead, or to None."""
    moved = [(changes.get(cable[:2], cable[:2]), changes.get(cable[2:], cable[2:]))
             for cable in cables]
    return [a + b for a, b in moved if a and b]


class Site:
    def __init__(self, folder):
        self.folder = folder

    def arguments(self, topology, plans):
        (self.folder / "fabric").write_text(str(topology))
        for number, plan in enumerate(plans):
            (self.folder / f"plan{number}").write_bytes(
                plan.encode() if isinstance(plan, str) else plan)
        return ["-f", "fabric", "verify", *(f"plan{number}" for number in range(len(plans)))]

    def run(self, topology, *plans, options=(), status=1):
        return ibscope(*self.arguments(topology, plans), *options, status=status, cwd=self.folder)

    def rows(self, *arguments, **options):
        return self.run(*arguments, **options).stdout.splitlines()[2:]

    def json(self, topology, *plans, options=(), status=1):
        return ibscope_json(*self.arguments(topology, plans), *options, status=status,
                            cwd=self.folder)

    def amiss(self, *arguments, **options):
        """The status and message of each cable that is not right, by its line."""
        return {cable["line"]: (cable["status"], cable["message"])
                for cable in self.json(*arguments, **options)["cables"] if cable["status"] != "ok"}

    def assert_right(self, topology, *plans, count=len(CABLES)):
        cables = self.json(topology, *plans, status=0)["cables"]
        assert [cable["status"] for cable in cables] == ["ok"] * count
