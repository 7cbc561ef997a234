"""Jobs on a recording of simulated time, in which the faults and the jobs are known."""
import pytest
from diagnose.test_jams import busy_tree, slow_receiver
from hardware.kernel import Kernel
from hardware.network import cable, unplug
from support.program import ibscope, ibscope_json
from support.slurm import Run, Slurm

START = 1000000000


def at(minutes):
    return START + int(minutes * 60)


RUNS = [
    Run("1", "ann", "host[21-22]", at(2), at(10.5), "NODE_FAIL"),
    Run("1", "ann", "host[31-32]", at(12), at(16), "COMPLETED"),
    Run("2", "bo", "host[21-22]", at(18), at(22), "COMPLETED"),
    Run("3", "cy", "host[41-42]", at(1), at(9), "FAILED"),
    Run("4", "di", "host[13-14]", at(-60)),
    Run("5", "ed", "host[23,33]", at(-60)),
    Run("6", "fo", "host33", at(-60)),
    Run("7", "gu", "host44", at(-60), at(-30), "FAILED"),
    Run("8", "ha", "host44", at(-20), at(3), "FAILED"),
]


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """A cable falls at minute 10, an uplink at 25, and errors come from 3 to 5. A jam lasts."""
    network, path = busy_tree("NDR"), tmp_path_factory.mktemp("night") / "night.db"
    slow_receiver(network, "host14", "host23")
    network["leaf4"][1].counters["SymbolErrorCounter"] = lambda s: 4 * min(max(s - 180, 0), 120)
    kernel = Kernel(network["host11"][1])
    for fell_s, port in (610, network["leaf2"][1]), (1510, network["leaf3"][6]):
        port.counters["LinkDownedCounter"] = lambda s, fell_s=fell_s: int(s > fell_s)
        kernel.at(fell_s, unplug, port)
        kernel.at(fell_s + 70, cable, port, port.peer, "4X", "NDR")
    kernel.ibscope("record", path, "--for", 30 * 60)
    return path


@pytest.fixture
def slurm(tmp_path):
    return Slurm(tmp_path, *RUNS)


def ask(night, slurm, *args, status=None):
    return ibscope_json("-f", night, *args, env={**slurm.env, "TZ": "EST5"}, status=status)


def ids(jobs):
    return [job["job"] for job in jobs]


def cables(answer):
    return [incident for incident in answer["incidents"] if incident["kind"] == "cable"]


def of_kind(answer, kind):
    return [finding for finding in answer["findings"] if kind in finding["kinds"]]


def test_an_incident_names_the_jobs_of_its_time(night, slurm):
    uplink, host = cables(ask(night, slurm, "events", "--jobs"))
    assert host["jobs"] == [{"job": "1", "user": "ann"}]
    assert ids(uplink["jobs"]) == ["5", "6"]
    assert slurm.calls() == ["sacct"]


def test_without_accounting_only_running_jobs_are_named_and_that_is_said(night, slurm):
    slurm.replace("sacct", "echo 'Slurm accounting storage is disabled' >&2; exit 1")
    answer = ask(night, slurm, "events", "--jobs", status=3)
    assert [ids(incident["jobs"]) for incident in cables(answer)] == [["5", "6"], []]
    assert "storage is disabled" in " ".join(answer["notes"])


@pytest.mark.parametrize("args", [["events", "job:1"], ["--scope", "job:1", "events"]])
def test_the_events_of_a_job_are_those_of_its_runs(night, slurm, args):
    incident, = ask(night, slurm, *args, status=0)["incidents"]
    assert "host21" in incident["message"] and at(10) < incident["start"] < at(11.5)


def test_a_later_job_on_the_same_hosts_is_not_blamed_for_them(night, slurm):
    assert ask(night, slurm, "events", "job:2", status=0)["incidents"] == []
    assert not [finding for finding in ask(night, slurm, "problems", "job:2")["findings"]
                if finding["severity"] != "note" and "congestion" not in finding["kinds"]]


def test_what_befell_a_job_is_a_problem_though_it_was_over_by_its_end(night, slurm):
    assert [finding for finding in ask(night, slurm, "problems", "job:1", status=1)["findings"]
            if finding["severity"] == "warning" and "host21" in finding["message"]]
    errors, = of_kind(ask(night, slurm, "problems", "job:3", "--jobs", status=1), "errors-rising")
    assert "(+480 since" in errors["evidence"] and ids(errors["jobs"]) == ["3"]
    assert not of_kind(ask(night, slurm, "--at", f"@{at(9)}", "problems"), "errors-rising")


def test_top_gives_the_amounts_of_a_finished_job(night, slurm):
    answer = ask(night, slurm, "top", "job:3,leaf4", "--where", "name=leaf4 and port=1")
    assert answer["ports"][0]["errors"] == 480 and answer["since"] == pytest.approx(at(1), abs=1)


def test_a_jam_names_the_job_at_its_root_and_those_that_it_holds_up(night, slurm):
    jam, = [finding for finding in of_kind(ask(night, slurm, "problems", "--jobs"), "congestion")
            if finding["severity"] == "warning"]
    assert (ids(jam["jam"]["jobs"]), ids(jam["jam"]["held_jobs"])) == (["4"], ["5"])
    assert ids(jam["jobs"]) == ["4", "5"]


def test_the_traffic_of_a_job_is_that_of_its_hosts(night, slurm):
    hosts = {row["name"]: row for row in ask(night, slurm, "top", "--group", "host")["hosts"]}
    jobs = {row["job"]: row for row in ask(night, slurm, "top", "--group", "job")["jobs"]}
    assert sorted(jobs) == ["4", "5", "6"]
    assert jobs["5"]["out_bits_per_second"] == pytest.approx(
        hosts["host23"]["out_bits_per_second"] + hosts["host33"]["out_bits_per_second"])
    assert jobs["5"]["stalled"] == hosts["host23"]["stalled"]


def test_a_job_that_was_not_wholly_recorded_gets_no_all_clear(night, slurm):
    for job, status, words in ("job:7", 2, "holds nothing"), ("job:8", 3, "begins only"):
        assert words in ibscope("-f", night, "events", job, env=slurm.env, status=status).stderr


@pytest.mark.parametrize("target, jobs", [
    (["leaf3"], {"5": True, "6": True}),
    (["spine1"], {"4": False, "5": False, "6": False}),
    (["leaf1", "3"], {"4": True}),
    (["leaf2", "5"], {"5": False})])
def test_an_impact_names_the_jobs_that_it_would_hit(night, slurm, target, jobs):
    answer = ask(night, slurm, "impact", *target, "--jobs")
    assert {job["job"]: job["loses_link"] for job in answer["jobs"]} == jobs
    assert ibscope("-f", night, "--csv", "impact", *target, "--jobs", env=slurm.env).stdout == (
        ibscope("-f", night, "--csv", "impact", *target).stdout)
