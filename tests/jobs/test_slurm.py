"""Asking Slurm: jobs as rows of `top`, job:ID, and a Slurm that is absent, private or odd."""
import csv
import io
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.program import IBSCOPE, environment, ibscope, ibscope_json
from support.shapes import Cluster
from support.slurm import Run, Slurm

BY_JOB = ("top", "--group", "job")


@pytest.fixture(scope="module")
def rack(tmp_path_factory):
    fabric, path = Cluster().managed("leaf1"), tmp_path_factory.mktemp("rack") / "rack"
    for name in ("gpu2 mlx5_0", "gpu2 mlx5_1", "GPU10 mlx5_0", "gpu20 mlx5_0",
                 "store01.example.org mlx5_0"):
        fabric.plug(name, "leaf1")
    path.write_text(str(fabric).replace("4xHDR", "1xHDR", 1))
    return path


def by_job(rack, slurm, *args, **variables):
    answer = ibscope_json("-f", rack, *BY_JOB, *args, env={**slurm.env, **variables}, status=None)
    return {row["job"]: row for row in answer["jobs"]}


def hosts_of(rack, slurm, words):
    nodes = ibscope_json("-f", rack, "nodes", words, env=slurm.env)["nodes"]
    return {node["name"].split()[0] for node in nodes}


def test_a_job_has_the_ports_of_its_hosts_and_says_which_it_shares(rack, tmp_path):
    slurm = Slurm(tmp_path, Run("7", "ann", "gpu[2,10]"), Run("8_1", "bo", "gpu10,store01"),
                  Run("9", "cy", "gpu20,gpu30"), Run("10", "di", "ethernet1"),
                  Run("11", "ed", "gpu2", state="SUSPENDED"), Run("12", "fo", "gpu2", end=2000))
    rows = by_job(rack, slurm, SQUEUE_USERS="ann", SLURM_TIME_FORMAT="relative")
    assert {job: (row["user"], row["hosts"], row["ports"], row["shared_hosts"])
            for job, row in rows.items()} == {"7": ("ann", 2, 3, 1), "8_1": ("bo", 2, 2, 1),
                                              "9": ("cy", 1, 1, 0)}
    assert slurm.calls() == ["squeue"]
    assert list(by_job(rack, slurm, "store01")) == ["8_1"]
    assert "shared host" in ibscope("-f", rack, *BY_JOB, env=slurm.env, status=None).stdout


def test_the_hosts_of_jobs_come_as_a_list(rack, tmp_path):
    slurm = Slurm(tmp_path, Run("7", "ann", "gpu[2,20]"), Run("8", "bo", "gpu10"))
    assert ibscope("-f", rack, *BY_JOB, "--where", "user=ann", "--hostlist", env=slurm.env,
                   status=None).stdout == "gpu[2,20]\n"


def test_a_name_is_only_text_and_cannot_forge_a_job(rack, tmp_path):
    name = "=a|b\x1b[2J\n666|666|root|RUNNING|1000|Unknown|gpu20|x"
    slurm = Slurm(tmp_path, Run("7", "a\x1b[31mn", "gpu2", name=name), Run("8", "bo", "gpu10"))
    rows = by_job(rack, slurm)
    assert {job: row["name"] for job, row in rows.items()} == {"7": "=a|b\x1b[2J", "8": "work"}
    text, table = (ibscope("-f", rack, *BY_JOB, form, env=slurm.env, status=None).stdout
                   for form in ("--all", "--csv"))
    assert "\x1b" not in text + table
    assert not next(csv.DictReader(io.StringIO(table)))["name"].startswith("=")


def test_a_finished_job_has_the_hosts_of_all_its_runs_and_tasks(rack, tmp_path):
    slurm = Slurm(tmp_path, Run("7", "old", "store01", 10, 20, "COMPLETED"),
                  Run("7", "ann", "gpu2", 1000, 1100, "NODE_FAIL"),
                  Run("7", "ann", "gpu10", 1200, 1300, "CANCELLED by 1001"),
                  Run("8_1", "bo", "gpu2", 1000, 1100, "FAILED", number="81"),
                  Run("8_2", "bo", "gpu20", 1000, 1100, "COMPLETED", number="8"),
                  Run("8_[3-9]", "bo", "", None, 1100, "CANCELLED"))
    assert hosts_of(rack, slurm, "job:7") == {"gpu2", "GPU10"}
    assert slurm.calls() == ["squeue", "sacct"]
    assert hosts_of(rack, slurm, "job:8") == {"gpu2", "gpu20"}
    assert hosts_of(rack, slurm, "job:8_1") == {"gpu2"}
    note = ibscope("-f", rack, "nodes", "job:7", env=slurm.env).stderr
    assert "00:21:40: CANCELLED." in note and "hosts now" in note


@pytest.mark.parametrize("script, words", [
    (None, "cannot run squeue"),
    ("echo 'Unable to contact slurm controller' >&2; exit 1", "Unable to contact"),
    ("echo JOBID PARTITION", "no job"),
    ("echo '7|7|ann|RUNNING|yesterday|Unknown|gpu2|x'", "not seconds"),
    ("echo '7|7|ann|RUNNING|1|Unknown|gpu[1-999999999]|x'", "no host list")])
def test_without_slurm_the_rest_of_the_answer_stands(rack, tmp_path, script, words):
    slurm = Slurm(tmp_path)
    slurm.replace("squeue", script)
    env = slurm.env if script else {"PATH": str(tmp_path)}
    plain = ibscope_json("-f", rack, "problems", env=env, status=None)
    assert not slurm.calls()
    named = ibscope_json("-f", rack, "problems", "--jobs", env=env, status=None)
    assert named["findings"] == [{**finding, "jobs": None} for finding in plain["findings"]]
    assert plain["findings"] and any(words in note for note in named["notes"])
    assert ibscope_json("-f", rack, "impact", "leaf1", "--jobs", env=env, status=3)["jobs"] is None
    assert words in ibscope("-f", rack, *BY_JOB, env=env, status=2).stderr


def test_hosts_that_slurm_calls_otherwise_are_pointed_out(rack, tmp_path):
    slurm = Slurm(tmp_path, Run("7", "ann", "node[1-2]"))
    assert "such as node1" in ibscope("-f", rack, *BY_JOB, env=slurm.env, status=None).stderr


def test_a_user_who_sees_no_other_jobs_is_told_why_that_may_be(rack):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        slurm, program = Slurm(folder), shutil.copy(IBSCOPE, folder)
        Path(slurm.folder, "calls").chmod(0o666)
        leave_root = (lambda: os.setuid(65534)) if os.geteuid() == 0 else None

        def complaints(listing):
            slurm.replace("squeue", f"echo '{listing}'")
            return subprocess.run([program, "-f", "-", *BY_JOB], input=rack.read_text(), text=True,
                                  env=environment(**slurm.env), preexec_fn=leave_root,
                                  capture_output=True, check=False).stderr
        assert "PrivateData" in complaints("")
        assert "PrivateData" not in complaints("7|7|another|RUNNING|1|Unknown|gpu2|x")


def test_the_demo_has_one_job_that_hurts_another_and_never_asks_slurm(tmp_path):
    slurm = Slurm(tmp_path)
    text = ibscope("--demo", "--interval", "0.1", "problems", "--jobs", env=slurm.env,
                   status=1).stdout
    assert "job 4821 (genomics) holds up job 4807 (vision): it starts at spine01 port 24" in \
        text.splitlines()[0]
    assert "cpu013" in ibscope("--demo", "events", "job:4790", env=slurm.env).stdout
    ibscope("--demo", "save", "--quick", tmp_path / "saved")
    ibscope("diff", tmp_path / "saved", tmp_path / "saved", "job:4807", env=slurm.env)
    assert "demo has no job" in ibscope("--demo", "nodes", "job:1", env=slurm.env, status=2).stderr
    assert not slurm.calls()
