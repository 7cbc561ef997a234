#!/usr/bin/python3
"""usage: decode.py [MADS]

Prints a capture of 20,000 MADs with `ibscope decode` and with `tshark -V`, and compares their
times. A capture ten times as long shows whether ibscope's memory stays level. Exits with 1 if
ibscope is less than 10 times as fast, or its memory grows.
"""
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path[0] = str(Path(__file__).resolve().parents[1])  # else this file hides tests/decode
from decode import wire  # noqa: E402
from support.program import IBSCOPE, environment  # noqa: E402

RUNS = 5
LEAST_RATIO = 10
MOST_GROWTH = 1.25
PORT_INFO = wire.pack(64, (64, 16, 0xfe80), (128, 16, 12), (144, 16, 1), (160, 32, 0xa651e848),
                      (232, 24, 0x131302), (256, 32, 0x74520047), (288, 16, 0x5040), (332, 4, 5),
                      (339, 5, 16), (344, 4, 4), (411, 5, 18), (496, 16, 0x4707))


def exchanges(tid):
    """A sweep's traffic: each request with its reply."""
    for attribute, data in [(0x11, wire.NODE_INFO), (0x15, PORT_INFO), (0x19, wire.noise(tid, 64))]:
        yield wire.directed(wire.GET, attribute, tid=tid + attribute)
        yield wire.directed(wire.GET_RESP, attribute, data, tid=tid + attribute)
    for class_, attribute, size in (wire.PMA, 0x12, 44), (wire.SA, 0x35, 58):
        yield wire.mad(class_, wire.GET, attribute, wire.noise(tid, size)[:2], tid=tid)
        yield wire.mad(class_, wire.GET_RESP, attribute, wire.noise(tid, size), tid=tid)


def processor_time():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(*command):
    """Seconds of processor time, which other programs disturb least, and peak memory in MiB."""
    start = processor_time()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], env=environment(), check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return processor_time() - start, int(done.stderr.split()[-1]) / 1024


def main(count=20000):
    capture = wire.ibdump([each for tid in range(count // 10) for each in exchanges(tid << 8)])
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.pcap"), Path(folder, "long.pcap")
        short.write_bytes(capture)
        long.write_bytes(capture + capture[24:] * 9)
        runs = [(measure(IBSCOPE, "decode", short), measure("tshark", "-V", "-r", short))
                for _ in range(RUNS)]
        longer = measure(IBSCOPE, "decode", long)
    ours, theirs = (min(each) for each in zip(*runs))
    for name, (seconds, mib) in [(f"tshark -V, {count:,} MADs", theirs),
                                 (f"ibscope decode, {count:,} MADs", ours),
                                 (f"ibscope decode, {count * 10:,} MADs", longer)]:
        print(f"{name:32}{seconds:7.3f} s{mib:8.1f} MiB")
    ratio = theirs[0] / ours[0]
    print(f"ibscope is {ratio:.1f} times as fast (best of {RUNS}; the target is {LEAST_RATIO})")
    return ratio < LEAST_RATIO or longer[1] > ours[1] * MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
