"""The released program, for the benchmarks that compare with it."""
import os
import shutil
import subprocess
from pathlib import Path

from support.program import BUILD, ROOT

COMMIT = "a79b1d4"  # 0.1


def release_program():
    """IBSCOPE_RELEASE names it. Else it is built from git, once, with configure's usual flags."""
    if "IBSCOPE_RELEASE" in os.environ:
        return Path(os.environ["IBSCOPE_RELEASE"]).resolve()
    folder = BUILD / f"release-{COMMIT}"
    if (folder / "ibscope").exists():
        return folder / "ibscope"
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise SystemExit(f"git does not have commit {COMMIT} here: "
                         "set IBSCOPE_RELEASE to the path of ibscope 0.1")
    print(f"building {COMMIT} in {folder}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    for command in (["autoreconf", "--install"], ["./configure", "--quiet"],
                    ["make", "-s", f"-j{os.cpu_count()}", "ibscope"]):
        subprocess.run(command, cwd=folder, check=True)
    return folder / "ibscope"
