"""Keys are answered while Slurm is asked, and background work leaves nothing behind."""
import os
from pathlib import Path

import pytest
from support.program import ibscope, run
from support.recorder import Background, await_rounds
from support.shapes import Cluster
from support.waiting import wait_for


@pytest.fixture
def slow_slurm(terminal, tmp_path):
    """The explorer, with a squeue that answers only once the file `answer` exists."""
    (tmp_path / "squeue").write_text(
        f"#!/bin/sh\ncd {tmp_path}; echo $$ >>calls\n"
        "until [ -e answer ]; do sleep 0.05; done; cat answer\n")
    (tmp_path / "squeue").chmod(0o755)
    (tmp_path / "sacct").write_text("#!/bin/sh\n")
    (tmp_path / "sacct").chmod(0o755)
    fabric = Cluster().managed("leaf1")
    for host in range(1, 13):
        fabric.plug(f"gpu{host:03} mlx5_0", "leaf1")
    (tmp_path / "fabric").write_text(str(fabric).replace("4xHDR", "1xHDR", 1))
    return terminal.start("-f", tmp_path / "fabric",
                          env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})


def answer(folder, text):
    (folder / "draft").write_text(text)
    (folder / "draft").rename(folder / "answer")


def check_that_keys_work(screen):
    screen.press("?")
    screen.expect("Start here")
    screen.press("Escape")
    screen.expect_gone("Start here")


@pytest.mark.parametrize("line, result", [("nodes job:7", "gpu002"),
                                          ("top --group job", r"7 +ann +work"),
                                          ("scope job:7", r"In the scope: \d+ adapters")])
def test_no_key_waits_for_squeue(slow_slurm, tmp_path, line, result):
    slow_slurm.command(line)
    slow_slurm.expect("[Aa]sking Slurm")
    check_that_keys_work(slow_slurm)
    answer(tmp_path, "7|7|ann|RUNNING|1|Unknown|gpu[001-002]|work\n")
    slow_slurm.expect(result)
    assert len((tmp_path / "calls").read_text().split()) == 1


def test_a_search_goes_to_a_host_of_the_job(slow_slurm, tmp_path):
    slow_slurm.search("job:7")
    slow_slurm.expect("Asking Slurm")
    answer(tmp_path, "7|7|ann|RUNNING|1|Unknown|gpu012|work\n")
    slow_slurm.expect_selected("gpu012")


@pytest.mark.parametrize("line", ["nodes job:7", "scope job:7", "problems job:7"])
def test_a_late_refusal_is_shown(slow_slurm, tmp_path, line):
    slow_slurm.command(line)
    slow_slurm.expect("[Aa]sking Slurm")
    answer(tmp_path, "")
    slow_slurm.expect("squeue lists no such job")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_quitting_stops_squeue(slow_slurm, tmp_path):
    calls = tmp_path / "calls"
    slow_slurm.command("scope job:7")
    wait_for(lambda: calls.exists() and calls.read_text())
    slow_slurm.press("q")
    slow_slurm.expect("ended with 0")
    wait_for(lambda: not is_running(int(calls.read_text())))


def test_a_file_is_compared_with_the_live_fabric(demo, tmp_path):
    ibscope("--demo", "save", "--quick", tmp_path / "old")
    demo.command(f"diff {tmp_path}/old")
    demo.expect("changes? from")
    demo.command(f"write {tmp_path}/changes.csv")
    demo.expect("Wrote")


NOTES_CONNECTIONS = """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int sqlite3_open_v2(const char *name, void *db, int flags, const char *vfs)
{
    int (*real)(const char *, void *, int, const char *) = dlsym(RTLD_NEXT, "sqlite3_open_v2");
    FILE *log = fopen(getenv("CONNECTIONS"), "a");

    fprintf(log, "%d\\n", getpid());
    fclose(log);
    return real(name, db, flags, vfs);
}
"""


def test_a_child_connects_to_the_recording_by_itself(terminal, tmp_path):
    path, log, library = tmp_path / "night", tmp_path / "connections", tmp_path / "notes.so"
    with Background("--demo", "record", path, "--interval", "0.05") as recorder:
        first = await_rounds(path, 1)
        await_rounds(path, 2)
        recorder.stop()
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, "-x", "c", "-", "-ldl",
        stdin=NOTES_CONNECTIONS)
    terminal.start("-f", path, env={"LD_PRELOAD": library, "CONNECTIONS": log})
    terminal.command(f"diff {first}")
    terminal.expect("changes? from")
    assert len(set(log.read_text().split())) > 1


def test_five_keys_find_the_job_that_hurts_another(demo):
    demo.press("2", "o", "o", "o")
    demo.expect(r"4821 +genomics")
    demo.press("3")
    demo.expect(r"job 4821 \(genomics\) holds up job 4807")
    demo.expect("(On its hosts|by the cabling): job 4807")
    demo.press("2", "o", "3")
    demo.expect_gone("job 4821")


def test_findings_are_shown_while_slurm_is_slow(slow_slurm, tmp_path):
    slow_slurm.command("problems --jobs")
    slow_slurm.expect("[Aa]sking Slurm")
    slow_slurm.expect(r"\d errors?, \d warning")
    answer(tmp_path, "nonsense\n")
    slow_slurm.expect("No job can be named")


def test_a_job_as_the_scope_goes_to_its_time(terminal):
    screen = terminal.start("--demo", "--at", "-1m")
    screen.command("scope job:4790")
    screen.expect(r"4\d min back")
    screen.press("5")
    screen.expect("cpu013")


def test_a_live_fabric_is_compared_with_the_baseline(terminal):
    cables = ibscope("--demo", "export", "ibnetdiscover").stdout
    (terminal.folder / "before").write_text(cables.replace("store04 mlx5_0", "disk04 mlx5_0"))
    terminal.start("--demo", "--baseline", "before", until="Fabric")
    terminal.prompt(":", "problems --all store04")
    terminal.press("Enter")
    terminal.expect("since the baseline")
    terminal.expect("disk04")
