"""A sweep of the real OpenSM, tapped as a capture."""
from pathlib import Path

from support.program import ROOT, run
from support.simulator import umad2sim


def tap_sweep(simulator, capture, *options):
    """Runs one sweep on a Simulator that has no SM, and returns OpenSM's log."""
    library, log = simulator.folder / "tap.so", simulator.folder / "tapped.log"
    run("cc", "-O2", "-shared", "-fPIC", "-o", library, ROOT / "tests/tools/tap.c", "-ldl",
        "-libumad")
    log.unlink(missing_ok=True)
    folder = str(simulator.folder)
    simulator.run("opensm", "--once", "-F", "/dev/null", "-f", log, *options,
                  env={"LD_PRELOAD": f"{library}:{umad2sim()}", "OSM_CACHE_DIR": folder,
                       "OSM_TMP_DIR": folder, "TAP_FILE": str(Path(capture).resolve()),
                       "TAP_LID": "1"})
    return log.read_text(errors="replace")
