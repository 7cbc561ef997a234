"""Stand-ins for squeue and sacct, written from their manual pages. No test runs the real ones."""
import json
import os
from pathlib import Path
from typing import NamedTuple, Optional

STAND_IN = Path(__file__).parents[1] / "tools" / "slurm-stand-in"


class Run(NamedTuple):
    """A job that was requeued has several. Times are seconds since 1970."""
    id: str
    user: str
    hosts: str
    start: int = 1000
    end: Optional[int] = None
    state: str = "RUNNING"
    name: str = "work"
    number: Optional[str] = None


class Slurm:
    """Put `env` in the program's environment."""

    def __init__(self, folder, *runs):
        self.folder = Path(folder) / "slurm"
        self.folder.mkdir()
        self.env = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        (self.folder / "calls").touch()
        for program in "squeue", "sacct":
            self.replace(program,
                         f'exec /usr/bin/python3 -SE {STAND_IN} {program} {self.folder}/runs "$@"')
        self.has(*runs)

    def has(self, *runs):
        (self.folder / "runs").write_text(json.dumps([run._asdict() for run in runs]))

    def replace(self, program, script):
        path = self.folder / program
        path.write_text(f'#!/bin/sh\necho {program} >>{self.folder}/calls\n{script}\n')
        path.chmod(0o755)

    def calls(self):
        return (self.folder / "calls").read_text().split()
