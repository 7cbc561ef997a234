#!/usr/bin/python3
"""usage: decode.py [MADS [RUNS]]

Taps a sweep of OpenSM on ibsim, and times `ibscope decode` against tshark on its first 300,000
MADs: the list, two filters, and the whole of the first 20,000 as text and JSON. A capture three
times as long shows whether memory stays level. Exits with 1 if a target is missed.
"""
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[0] = str(Path(__file__).resolve().parents[1])  # else this file hides tests/decode
from support.program import IBSCOPE, environment  # noqa: E402
from support.simulator import Simulator  # noqa: E402
from support.tap import tap_sweep  # noqa: E402
from support.topology import fat_tree  # noqa: E402

HOSTS = 1000
PRINTED_WHOLE = 20000
MOST_GROWTH = 1.25
FILE_HEADER, RECORD = 24, 322
# ibscope's options, tshark's, and how many times as fast ibscope must be.
LISTS = [(["--list"], [], 3),
         (["--list", "--where", "Lid=10"], ["-Y", "infiniband.portinfo.lid == 10"], 5),
         (["--list", "--where", "method=Set and attribute=PortInfo"],
          ["-Y", "infiniband.mad.method == 2 && infiniband.mad.attributeid == 0x15"], 5)]
WHOLE = [([], ["-V"], 12), (["--json"], ["-T", "json"], 8)]
ALL_WHOLE = [], ["-V"], 12  # where the time that tshark takes to start no longer counts
WITHOUT_PEER = [["--list", "--csv"], ["--list", "--json"], ["--summary"]]


def processor_time():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(*command):
    """Seconds of processor time, which other programs disturb least, and peak memory in MiB."""
    start = processor_time()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], env=environment(), check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return processor_time() - start, int(done.stderr.split()[-1]) / 1024


def show(words, seconds, mib):
    print(f"{' '.join(words)[:64]:66}{seconds:7.3f} s{mib:8.1f} MiB", flush=True)


def compare(capture, runs, ours, theirs, least_ratio):
    times = [(measure(IBSCOPE, "decode", *ours, capture), measure("tshark", *theirs, "-r", capture))
             for _ in range(runs)]
    our_best, their_best = (min(each) for each in zip(*times))
    show(["tshark", *theirs], *their_best)
    show(["ibscope decode", *ours], *our_best)
    ratio = their_best[0] / our_best[0]
    print(f"  {ratio:.1f} times as fast (best of {runs}; the target is {least_ratio})")
    return ratio >= least_ratio


def main(count=300000, runs=3):
    with tempfile.TemporaryDirectory() as folder:
        capture, short, long = (Path(folder, name) for name in ("capture", "short", "long"))
        with Simulator(fat_tree(HOSTS), sm=False) as simulator:
            tap_sweep(simulator, capture, "-Q")
        data = capture.read_bytes()[:FILE_HEADER + count * RECORD]
        assert len(data) == FILE_HEADER + count * RECORD, f"only {len(data) // RECORD} MADs"
        capture.write_bytes(data)
        short.write_bytes(data[:FILE_HEADER + PRINTED_WHOLE * RECORD])
        long.write_bytes(data + data[FILE_HEADER:] * 2)
        print(f"{PRINTED_WHOLE:,} MADs")
        met = [compare(short, runs, *each) for each in WHOLE]
        print(f"{count:,} MADs")
        met += [compare(capture, runs, *each) for each in LISTS]
        met.append(compare(capture, runs, *ALL_WHOLE))
        for options in WITHOUT_PEER:
            show(["ibscope decode", *options], *measure(IBSCOPE, "decode", *options, capture))
        print(f"{3 * count:,} MADs")
        longer = measure(IBSCOPE, "decode", "--list", long)
        show(["ibscope decode --list"], *longer)
        met.append(longer[1] <= measure(IBSCOPE, "decode", "--list", capture)[1] * MOST_GROWTH)
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
