#!/usr/bin/python3
"""usage: importers.py

Opens each text form at two sizes, the second 8 times the first, and prints its time and peak
memory. Exits with 1 if either, for each byte of input, more than doubles.
"""
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[0] = str(Path(__file__).resolve().parents[1])
from support import printed as forms  # noqa: E402
from support.program import IBSCOPE, environment  # noqa: E402

RUNS = 3
LEAVES, HOSTS = (150, 1200), 32
MOST_GROWTH = 2


def measure(folder, paths):
    """Megabytes of input, the best seconds, and megabytes of memory."""
    memory = Path(folder, "memory")
    files = [word for path in paths for word in ("-f", path)]

    def once():
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", "-o", memory, IBSCOPE, *files, "nodes", "none*"],
                              env=environment(), check=False, capture_output=True)
        assert done.returncode == 3, done.stderr  # the filter matches nothing
        return time.perf_counter() - start

    seconds = min(once() for _ in range(RUNS))
    size = sum(path.stat().st_size for path in paths)
    return size / 1e6, seconds, int(memory.read_text().split()[-1]) / 1024


def main():
    results = {form: [] for form in [*forms.TOPOLOGIES, forms.fdbs, *forms.COUNTERS]}
    with tempfile.TemporaryDirectory() as folder:
        for leaves in LEAVES:
            nodes = forms.tree(leaves, HOSTS)
            for form, sizes in results.items():
                path = Path(folder, form.__name__)
                path.write_text(forms.printed(form, nodes))
                beside = [] if form in forms.TOPOLOGIES else [Path(folder, "ibnetdiscover")]
                sizes.append(measure(folder, [*beside, path]))
    print(f"{LEAVES[0] * HOSTS:,} and {LEAVES[1] * HOSTS:,} hosts; input, time and memory of each")
    worst = 0
    for form, (small, large) in results.items():
        growth = [large[i] / large[0] / (small[i] / small[0]) for i in (1, 2)]
        worst = max(worst, *growth)
        print(f"{form.__name__:17}", *("{:5.1f} MB {:6.3f} s {:4.0f} MB  ".format(*each)
                                       for each in (small, large)),
              "for each byte: time x{:.2f}, memory x{:.2f}".format(*growth))
    return worst > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
