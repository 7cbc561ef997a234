"""The verdicts of `explain`, on scripted devices whose faults are known."""
import pytest
from diagnose.test_jams import busy_tree, path
from hardware.agents import PMA
from hardware.kernel import Kernel
from hardware.network import cable, unplug
from hardware.nights import Site
from support.job_logs import nccl_error, nccl_start, nccl_warning, ucx_error
from support.program import ibscope, ibscope_json
from support.slurm import Run, Slurm

START = 1000000000
NAMES = nccl_start("gpu2", "10.0.0.2") + nccl_start("cpu2", "10.0.1.2")
STATUSES = {"fabric": 1, "peer-down": 1, "nothing-found": 0, "unknown": 3}


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    site, file = Site(), tmp_path_factory.mktemp("night") / "night.db"
    network = site.network
    site.kernel = kernel = Kernel(site.local)
    site.flap(network["gpu2 mlx5_2"][1], [200], 20)
    site.power_cycle("gpu2", 500, 100)
    site.power_cycle("spine2", 800, 100)
    site.power_cycle("leaf3", 1100, 100)
    network["leaf2"][5].counters["SymbolErrorCounter"] = lambda s: 50 * min(max(s - 1400, 0), 20)
    kernel.ibscope("record", file, "--for", 1600, "--interval", 10)
    return file


def verdict(answer):
    error = answer["errors"][0]
    return error["verdict"], error["reason"]


@pytest.mark.parametrize("peer, adapter, second, expected, words", [
    ("10.0.0.2", "mlx5_2", 130, "nothing-found", "gpu2"),
    ("10.0.0.2", "mlx5_2", 185, "nothing-found", ""),
    ("10.0.0.2", "mlx5_2", 235, "fabric", "gpu2 mlx5_2"),
    ("10.0.0.2", "mlx5_1", 235, "unknown", "may be the cause"),
    ("10.0.0.2", "mlx5_2", 330, "nothing-found", ""),
    ("10.0.0.2", "mlx5_2", 535, "peer-down", "gpu2"),
    ("10.0.0.2", "mlx5_2", 595, "peer-down", "gpu2"),
    ("10.0.1.2", "mlx5_1", 835, "unknown", "spine2"),
    ("10.0.0.2", "mlx5_3", 1135, "fabric", "leaf3"),
    ("10.0.0.2", "mlx5_2", 1445, "fabric", "errors"),
    ("10.0.0.2", "mlx5_2", 1540, "nothing-found", ""),
    ("10.0.0.9", "mlx5_2", 130, "unknown", "which host is 10.0.0.9"),
    ("10.0.0.9", "mlx5_2", 535, "unknown", "may be the cause: gpu2 restarted"),
    ("10.0.0.9", "mlx5_2", 1135, "unknown", "may be the cause: leaf3 was down"),
    ("10.0.0.2", "mlx5_2", 30, "unknown", "begins only"),
    ("10.0.0.2", "mlx5_2", 9000, "unknown", "lacks that time")])
def test_the_minute_before_the_line_decides(night, peer, adapter, second, expected, words):
    log = NAMES + nccl_error("gpu1", peer, adapter, at=START + second)
    answer = ibscope_json("-f", night, "explain", stdin=log, status=STATUSES[expected])
    found, reason = verdict(answer)
    assert found == expected and words in reason


def test_a_line_without_a_time_is_no_all_clear_and_blames_nothing_until_it_is_given_one(night):
    log = NAMES + nccl_error("gpu1", "10.0.0.2", "mlx5_2")
    answer = ibscope_json("-f", night, "explain", stdin=log, status=3)
    assert "--at" in verdict(answer)[1]
    assert {"cable", "host-restart"} <= {incident["kind"] for incident in answer["incidents"]}
    answer = ibscope_json("-f", night, "--at", f"@{START + 235}", "explain", stdin=log, status=1)
    assert [incident["kind"] for incident in answer["incidents"]] == ["cable"]


@pytest.mark.parametrize("start, end, status, kinds", [(70, 150, 0, []), (70, 300, 3, ["cable"])])
def test_a_job_gives_such_a_line_its_span(night, tmp_path, start, end, status, kinds):
    slurm = Slurm(tmp_path, Run("7", "ann", "gpu[1-2]", START + start, START + end, "FAILED"))
    answer = ibscope_json("-f", night, "--scope", "job:7", "explain", env=slurm.env, status=status,
                          stdin=NAMES + nccl_error("gpu1", "10.0.0.2", "mlx5_2"))
    assert [incident["kind"] for incident in answer["incidents"]] == kinds


def test_a_longer_timeout_looks_further_back(night):
    log = (NAMES + "gpu1:1:1 [0] NCCL INFO NCCL_IB_TIMEOUT set by environment to 22.\n" +
           nccl_error("gpu1", "10.0.0.2", "mlx5_2", at=START + 330))
    assert "The fabric is at fault." in ibscope("-f", night, "explain", stdin=log, status=1).stdout


def test_a_host_that_the_fabric_lacks_is_not_taken_for_another(night):
    log = NAMES + nccl_error("gpu", "10.0.0.2", "mlx5_2", at=START + 130)
    assert "gpu is not on this fabric" in verdict(
        ibscope_json("-f", night, "explain", stdin=log, status=3))[1]


def test_an_adapter_that_says_its_link_fell_is_believed(night):
    log = (NAMES + nccl_error("gpu1", "10.0.0.2", "mlx5_2", at=START + 9030) + nccl_warning(
        "gpu2", "NET/IB : mlx5_2:1 Got non-fatal async event: port error(10)", at=START + 9000))
    assert verdict(ibscope_json("-f", night, "explain", stdin=log, status=1))[0] == "fabric"


def test_recorded_routes_tell_a_link_on_the_path_from_one_beside_it(tmp_path):
    network, file = busy_tree("NDR"), tmp_path / "routes.db"
    uplink = path(network, "host21", "host31")[1]
    kernel = Kernel(network["host11"][1])
    kernel.at(100, unplug, uplink)
    kernel.at(125, cable, uplink, uplink.peer, "4X", "NDR")
    kernel.ibscope("record", file, "--routes", "--for", 200, "--interval", 10)
    log = ucx_error("host21", network["host31"][1].lid, at=START + 150)
    answer = ibscope_json("-f", file, "explain", stdin=log, status=1)
    assert answer["errors"][0]["peer"]["name"] == "host31"
    assert [(hop["from"]["name"], hop["from"]["port"]) for hop in answer["forward"]["hops"]] == [
        (port.node.name, port.number) for port in path(network, "host21", "host31")]
    log = ucx_error("host41", network["host31"][1].lid, at=START + 150)
    assert verdict(ibscope_json("-f", file, "explain", stdin=log))[0] == "nothing-found"


@pytest.mark.parametrize("counters, at, expected, words", [
    ({}, None, "nothing-found", ""),
    ({}, START + 3600, "unknown", "before the error"),
    ({"LinkDownedCounter": 1}, None, "unknown", "has fallen at some time"),
    ({"SymbolErrorCounter": lambda s: 500 * s}, None, "fabric", "errors are rising")])
def test_the_live_fabric_speaks_only_for_the_present(tmp_path, counters, at, expected, words):
    network, log = busy_tree("NDR"), tmp_path / "job.out"
    network["host31"][1].counters.update(counters)
    log.write_text(ucx_error("host21", network["host31"][1].lid, at=at))
    found, reason = verdict(Kernel(network["host11"][1]).json("explain", log,
                                                              status=STATUSES[expected]))
    assert found == expected and words in reason


def test_a_switch_that_does_not_answer_leaves_no_all_clear(tmp_path):
    network, log = busy_tree("NDR"), tmp_path / "job.out"
    log.write_text(ucx_error("host21", network["host31"][1].lid))
    usual = network["leaf3"].script
    network["leaf3"].script = lambda asked, reply: (
        None if asked.mgmt_class == PMA else usual(asked, reply))
    assert verdict(Kernel(network["host11"][1]).json("explain", log, status=3))[0] == "unknown"


def test_a_peer_without_a_link_is_not_listed_again_as_a_missing_guid(night):
    log = NAMES + nccl_error("gpu1", "10.0.0.2", "mlx5_2", at=START + 210)
    answer = ibscope_json("-f", night, "explain", stdin=log, status=1)
    kinds = [finding["kind"] for finding in answer["findings"]]
    assert "link-down" in kinds and "missing-host" not in kinds


def test_a_peer_whose_only_cable_is_blamed_is_not_said_to_be_off(tmp_path):
    site, file = Site(), tmp_path / "night.db"
    site.kernel = Kernel(site.local)
    site.flap(site.network["leaf2"][4], [100], 30)
    site.kernel.ibscope("record", file, "--for", 200, "--interval", 10)
    log = NAMES + nccl_error("gpu1", "10.0.1.2", "mlx5_2", at=START + 112)
    text = ibscope("-f", file, "explain", stdin=log, status=1).stdout
    assert "The fabric is at fault." in text and "cpu2 mlx5_0 port 1 went down" in text
    assert "probably off" not in text


@pytest.mark.parametrize("seconds, expected, words", [
    (130, "unknown", "too soon to tell"), (300, "peer-down", "The peer probably went down")])
def test_the_crash_of_a_peer_with_one_cable_is_not_put_down_to_the_fabric(tmp_path, seconds,
                                                                          expected, words):
    site, file = Site(), tmp_path / "night.db"
    site.kernel = Kernel(site.local)
    site.power_cycle("cpu2", 100, None)
    site.kernel.ibscope("record", file, "--for", seconds, "--interval", 10)
    log = NAMES + nccl_error("gpu1", "10.0.1.2", "mlx5_2", at=START + 112)
    assert words in ibscope("-f", file, "explain", stdin=log, status=STATUSES[expected]).stdout


@pytest.mark.parametrize("at, expected", [
    (START, "nothing-found"), (START + 100, "unknown"), (None, "unknown")])
def test_a_snapshot_clears_only_an_error_of_just_before_it(tmp_path, at, expected):
    network, file = busy_tree("NDR"), tmp_path / "saved"
    Kernel(network["host11"][1]).ibscope("save", file)
    log = ucx_error("host21", network["host31"][1].lid, at=at)
    answer = ibscope_json("-f", file, "explain", stdin=log, status=STATUSES[expected])
    assert verdict(answer)[0] == expected


def test_a_host_behind_a_mute_switch_is_not_said_to_be_off(tmp_path):
    network, log = busy_tree("NDR"), tmp_path / "job.out"
    log.write_text(ucx_error("host21", network["host31"][1].lid))
    network["leaf2"].mute = True
    reason = verdict(Kernel(network["host11"][1]).json("explain", log, status=3))[1]
    assert "did not answer" in reason and "it is off" not in reason
