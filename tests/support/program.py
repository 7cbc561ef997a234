"""Running the built program."""
import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IBSCOPE_BUILD", ROOT / "build"))
IBSCOPE = BUILD / "ibscope"
PATIENCE_S = int(os.environ.get("IBSCOPE_PATIENCE", 60))

_home = tempfile.TemporaryDirectory(prefix="ibscope-home-")


def environment(**extra):
    """Keeps the user's own settings and history out of the tests."""
    sanitizers = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    return {"PATH": os.environ["PATH"] + ":/usr/sbin", "HOME": _home.name, "LANG": "C.UTF-8",
            "TZ": "UTC", **sanitizers, **extra}


def run(*command, stdin=b"", status=0, env=None, cwd=None):
    """Runs any program, and checks its exit status unless `status` is None."""
    done = subprocess.run([str(word) for word in command], capture_output=True, cwd=cwd,
                          input=stdin.encode() if isinstance(stdin, str) else stdin,
                          env=environment(**env or {}), timeout=PATIENCE_S)
    done.stdout = done.stdout.decode(errors="surrogateescape")
    done.stderr = done.stderr.decode(errors="surrogateescape")
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}{done.stdout}"
    return done


def ibscope(*args, **options):
    return run(IBSCOPE, *args, **options)


def ibscope_json(*args, **options):
    return json.loads(ibscope("--json", *args, **options).stdout)
