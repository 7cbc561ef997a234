"""--scope on a torus of 44,100 hosts, where paths are long and every switch has hosts."""
import sys
import tempfile
from itertools import product
from pathlib import Path

from support.measure import MISSED, least_costs, verdict
from support.program import IBSCOPE
from support.shapes import Cluster

SIDE, HOSTS_EACH, MOST_RATIO = 105, 4, 2
# Where the switches of the named hosts are neighbours, there are hardly any paths to search for.
SCOPES = {"all hosts": "node*", "half of the torus": "node[00000-22049]",
          "every tenth host": "node*0"}


def torus():
    fabric, places = Cluster(), list(product(range(SIDE), repeat=2))
    for at, (x, y) in enumerate(places):
        fabric.managed(f"sw-{x}-{y}")
        for host in range(at * HOSTS_EACH, (at + 1) * HOSTS_EACH):
            fabric.plug(f"node{host:05} mlx5_0", f"sw-{x}-{y}")
    for x, y in places:
        fabric.join(f"sw-{x}-{y}", f"sw-{(x + 1) % SIDE}-{y}")
        fabric.join(f"sw-{x}-{y}", f"sw-{x}-{(y + 1) % SIDE}")
    return fabric


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "torus")
        path.write_text(str(torus()))
        nodes = [IBSCOPE, "-f", path, "nodes"]
        plain, *scoped = least_costs(nodes, *([*nodes, "--scope", s] for s in SCOPES.values()))
    for name, cost in zip(SCOPES, scoped):
        ratio = cost.seconds / plain.seconds
        print(f"{name}: {cost.seconds:.2f} s, with no scope {plain.seconds:.2f} s;",
              verdict(f"{ratio:.2f} times that", MOST_RATIO, ratio <= MOST_RATIO))


if __name__ == "__main__":
    main()
    sys.exit(bool(MISSED))
