"""Each kind of finding, planted on ibsim or in a file, beside a twin that lacks the fault."""
import json
import subprocess

import pytest
from support.program import IBSCOPE, PATIENCE_S, environment, ibscope, ibscope_json
from support.simulator import Simulator
from support.topology import Topology

QUICK = ("problems", "--interval", "0.05")


def cluster(uplinks=lambda leaf: 4, rail=lambda host, adapter: adapter):
    """Hosts gpu1 to gpu4 with an adapter on each of three leaves, under two spines."""
    fabric = Topology().host("admin", description="admin mlx5_0")
    fabric.switch("spine1").switch("spine2")
    for leaf in range(3):
        fabric.switch(f"leaf{leaf}", ports=12)
        for up in range(uplinks(leaf)):
            fabric.cable(f"leaf{leaf}", 9 + up, f"spine{1 + up % 2}", 1 + leaf * 2 + up // 2)
    for host in range(1, 5):
        for adapter in range(3):
            if rail(host, adapter) is not None:
                name = f"gpu{host}-{adapter}"
                fabric.host(name, description=f"gpu{host} mlx5_{adapter}")
                fabric.cable(name, 1, f"leaf{rail(host, adapter)}", host)
    return fabric.cable("admin", 1, "leaf0", 8)


def places(finding):
    return {(end["name"], end["port"]) for end in finding["ends"]}


def faults(answer):
    return [finding for finding in answer["findings"] if finding["severity"] != "note"]


def only_fault(answer, kind):
    assert [finding["kind"] for finding in faults(answer)] == [kind], answer
    return faults(answer)[0]


def notes(answer):
    return {finding["kind"]: finding for finding in answer["findings"]
            if finding["severity"] == "note"}


@pytest.fixture(scope="module", name="shared")
def _shared():
    with Simulator(cluster()) as sim:
        yield sim


@pytest.fixture(name="plant")
def _plant(shared):
    """Sets counters on the shared fabric, and clears them afterwards."""
    planted = []

    def plant(port, **counters):
        for name, value in counters.items():
            group = "PortCountersExtended" if name.endswith("Data") else "PortCounters"
            planted.append(f"PerformanceSet {port} {group}.{name}=")
            shared.console(f"{planted[-1]}{value}")
    yield plant
    shared.console(*{f"{line}0" for line in planted})


@pytest.fixture(name="check_file")
def _check_file(tmp_path):
    def check_file(text, status):
        """The text is given LIDs, as on a fabric that has an SM."""
        lines, lid = [], 0
        for line in str(text).splitlines():
            lid += "lid 0 lmc" in line
            lines.append(line.replace("lid 0 lmc", f"lid {lid} lmc"))
        (tmp_path / "topology").write_text("\n".join(lines) + "\n")
        return ibscope_json("-f", tmp_path / "topology", "problems", status=status)
    return check_file


def changed_between_readings(sim, change):
    """--trace tells when every port has answered once; the second reading is a second later."""
    ports = 2 * len(sim.json("links")["links"])
    with subprocess.Popen([IBSCOPE, "--json", "--trace", "problems"], cwd=sim.folder, text=True,
                          env=environment(**sim.environment()), stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        try:
            for line in process.stderr:
                ports -= "GetResp" in line and "PortCounters" in line and "Extended" not in line
                if not ports:
                    break
            change()
            return json.loads(process.communicate(timeout=PATIENCE_S)[0])
        finally:
            process.kill()


def test_a_healthy_fabric_is_quiet(shared):
    answer = shared.json(*QUICK)
    assert answer["findings"] == [] and answer["not_run"] == []


def test_old_counts_fold_into_a_note(shared, plant):
    plant('"leaf1"[1]', LinkDownedCounter=3, PortXmitDiscards=900)
    plant('"leaf2"[2]', PortRcvSwitchRelayErrors=65535)
    assert places(notes(shared.json(*QUICK))["old-counts"]) == {("leaf1", 1), ("leaf2", 2)}


def test_saturated_errors_at_both_ends_make_one_row(shared, plant):
    plant('"leaf1"[9]', SymbolErrorCounter=65535)
    plant('"spine1"[3]', PortRcvErrors=65535)
    finding = only_fault(shared.json(*QUICK, status=1), "errors-saturated")
    assert places(finding) == {("leaf1", 9), ("spine1", 3)}
    assert "SymbolErrorCounter" in finding["evidence"] and "PortRcvErrors" in finding["evidence"]
    assert finding["message"].count("saturated") == 1


def test_errors_are_weighed_against_traffic(shared, plant):
    plant('"leaf1"[2]', SymbolErrorCounter=500)
    assert ("leaf1", 2) in places(only_fault(shared.json(*QUICK, status=1), "errors-high"))
    plant('"leaf1"[2]', PortRcvData=10 ** 15)
    assert places(notes(shared.json(*QUICK))["few-errors"]) == {("leaf1", 2)}


@pytest.mark.parametrize("text, kind", [
    (b"SymbolErrorCounter=500\nPortXmitDiscards=7\n", None),
    (b"\xef\xbb\xbf# ours\r\n SymbolErrorCounter = 500 # long cables\r\nPortXmitDiscards=6",
     "over-threshold"),
    (b"SymbolErrorCounter=499\n", "errors-high"),
])
def test_thresholds_are_honoured(shared, plant, tmp_path, text, kind):
    (tmp_path / "infiniband-diags").mkdir()
    (tmp_path / "infiniband-diags/error_thresholds").write_bytes(text)
    plant('"leaf1"[2]', SymbolErrorCounter=500, PortXmitDiscards=7)
    answer = shared.json(*QUICK, status=int(bool(kind)), env={"IBSCOPE_ETC": str(tmp_path)})
    assert [finding["kinds"] for finding in answer["findings"]
            if finding["kind"] != "old-counts"] == ([[kind]] if kind else [])
    assert "notes" not in answer


def test_a_bad_threshold_is_named(tmp_path):
    (tmp_path / "infiniband-diags").mkdir()
    (tmp_path / "infiniband-diags/error_thresholds").write_text("\nSymbolErrors=5\n")
    done = ibscope("--demo", *QUICK, status=1, env={"IBSCOPE_ETC": str(tmp_path)})
    assert "error_thresholds, line 2 is left out" in done.stderr


def test_what_changes_between_the_readings(shared, plant):
    hops = shared.json("route", "gpu1 mlx5_0", "gpu4 mlx5_2", *QUICK[1:])["forward"]["hops"]
    trail = ['"gpu1-0"[1]', *('"{name}"[{port}]'.format(**hop["from"]) for hop in hops[1:])]

    def change():
        plant('"leaf1"[1]', SymbolErrorCounter=400)
        plant('"leaf1"[2]', LinkDownedCounter=3)
        plant('"leaf1"[3]', PortXmitDiscards=50)
        for port in trail:
            plant(port, PortXmitWait=900000000)
    found = faults(changed_between_readings(shared, change))
    assert {finding["kind"]: places(finding) for finding in found} == {
        "errors-rising": {("leaf1", 1), ("gpu1 mlx5_1", 1)},
        "flapping": {("leaf1", 2), ("gpu2 mlx5_1", 1)},
        "discards-rising": {("leaf1", 3), ("gpu3 mlx5_1", 1)},
        "congestion": {("leaf2", 4), ("gpu4 mlx5_2", 1)}}
    assert len(found) == 4
    assert [finding["kind"] for finding in faults(shared.json(*QUICK, status=1))] == ["errors-high"]


@pytest.mark.parametrize("rate", ["1xHDR", "4xEDR", "4xSDR"])
def test_a_link_slower_than_its_like(rate):
    with Simulator(cluster().cable("gpu2-1", 1, "leaf1", 2, rate)) as sim:
        finding = only_fault(sim.json(*QUICK, status=1), "slow-link")
    assert places(finding) == {("leaf1", 2), ("gpu2 mlx5_1", 1)}


def test_a_link_slower_than_its_ends_allow():
    found = ibscope_json("--demo", *QUICK, status=1)["findings"]
    assert [places(finding) for finding in found if "both ends allow 4X" in finding["message"]] \
        == [{("leaf02", 7), ("gpu007 mlx5_1", 1)}]


def test_an_older_adapter_is_a_note(check_file):
    fabric = cluster().cable("gpu2-1", 1, "leaf1", 2, "4xEDR")
    guid = f"sysimgguid={fabric.nodes['gpu2-1']['guid']:#x}"
    older = str(fabric).replace(f"devid=0x101b\n{guid}", f"devid=0x1017\n{guid}")
    assert places(notes(check_file(older, 0))["best-rate"]) == {("gpu2 mlx5_1", 1)}


def test_a_split_port_is_a_note_but_a_lone_2x_is_not(check_file):
    fabric = cluster().cable("gpu1-0", 1, "leaf0", 1, "2xHDR")
    only_fault(check_file(fabric, 1), "slow-link")
    answer = check_file(fabric.cable("gpu2-0", 1, "leaf0", 2, "2xHDR"), 0)
    assert places(notes(answer)["split-port"]) == {("leaf0", 1), ("leaf0", 2)}


def test_fewer_uplinks(check_file):
    assert check_file(cluster(), 0)["findings"] == []
    finding = only_fault(check_file(cluster(uplinks=lambda leaf: 4 - (leaf == 2)), 1),
                         "fewer-uplinks")
    assert places(finding) == {("leaf2", None)} and "port 12" in finding["evidence"]


def test_a_missing_adapter(check_file):
    fabric = cluster(rail=lambda host, adapter: None if (host, adapter) == (3, 1) else adapter)
    finding = only_fault(check_file(fabric, 1), "missing-adapter")
    assert "gpu3" in finding["message"] and "leaf1 port 3 has no link" in finding["evidence"]


def test_an_unnamed_adapter_is_not_missing(check_file):
    fabric = cluster()
    fabric.nodes["gpu3-1"]["description"] = "MT4123 ConnectX6   Mellanox Technologies"
    assert set(notes(check_file(fabric, 0))) == {"missing-adapter", "descriptions"}


def test_swapped_rails(check_file):
    fabric = cluster(rail=lambda host, adapter: [0, 2, 1][adapter] if host == 4 else adapter)
    assert places(only_fault(check_file(fabric, 1), "wrong-rail")) == {
        ("gpu4 mlx5_1", 1), ("leaf2", 4), ("gpu4 mlx5_2", 1), ("leaf1", 4)}


def test_duplicate_descriptions_and_a_loopback_are_notes(check_file):
    fabric = cluster().cable("spine1", 7, "spine1", 8)
    fabric.nodes["spine2"]["description"] = "spine1"
    assert set(notes(check_file(fabric, 0))) == {"descriptions", "loopback"}


def test_a_file_lists_what_it_cannot_check(check_file):
    assert {"subnet managers", "errors and congestion"} <= {
        skipped["check"] for skipped in check_file(cluster(), 0)["not_run"]}


def test_plain_text_folds_like_findings(tmp_path):
    fabric = Topology().switch("leaf", ports=40)
    for port in range(1, 41):
        fabric.host(f"node{port}").cable(f"node{port}", 1, "leaf", port,
                                         "1xHDR" if port <= 15 else "4xHDR")
    (tmp_path / "topology").write_text(str(fabric))
    folded = ibscope("-f", tmp_path / "topology", "problems", status=1).stdout
    assert "and 13 more slow links" in folded and len(folded.splitlines()) < 24
    whole = ibscope("-f", tmp_path / "topology", "problems", "--all", status=1).stdout
    assert whole.count("1X HDR, where") == 15


def test_without_an_sm_there_is_one_finding():
    with Simulator(cluster(), sm=False) as sim:
        answer = sim.json(*QUICK, status=1)
        assert "No subnet manager" in sim.ibscope("managers", status=1).stdout
    assert "25 of 25 links are not Active" in only_fault(answer, "no-master-sm")["evidence"]
    assert [skipped["check"] for skipped in answer["not_run"]] == ["errors and congestion"]


def test_faults_that_a_dead_sm_leaves_standing():
    def new_faults():
        found = {finding["kind"]: finding for finding in faults(sim.json(*QUICK, status=1))}
        fresh = {kind: places(found[kind]) for kind in found.keys() - seen}
        seen.update(found)
        return fresh

    seen = set()
    with Simulator(cluster()) as sim:
        lid = sim.json("nodes", "gpu1 mlx5_0")["nodes"][0]["lid"]
        sim.kill_sm()
        assert new_faults() == {"no-master-sm": {("admin mlx5_0", 1)}}
        sim.console('Unlink "leaf1"[9]', 'ReLink "leaf1"[9]')
        assert new_faults() == {"link-inactive": {("leaf1", 9), ("spine1", 3)}}
        sim.console(f'Baselid "gpu2-0"[1] {lid}')
        assert new_faults() == {"duplicate-lid": {("gpu1 mlx5_0", 1), ("gpu2 mlx5_0", 1)}}
        sim.console('Error "gpu4-2" 100')
        assert new_faults()["mute-node"] == {("leaf2", 4)}


def test_a_port_without_a_lid(check_file):
    text = str(cluster()).replace('# lid 0 lmc 0 "leaf2"', '# lid 65535 lmc 0 "leaf2"', 1)
    assert ("gpu1 mlx5_2", 1) in places(only_fault(check_file(text, 1), "no-lid"))


def test_a_standby_sm_is_fine_until_it_hangs():
    with Simulator(cluster(), sm_options=("-p", "9")) as sim:
        sim.start_sm("-p", "3", host="gpu2-1", until="Entering STANDBY state")
        assert faults(sim.json(*QUICK)) == []
        assert [(sm["name"], sm["state"], sm["priority"])
                for sm in sim.json("managers")["managers"]] == [
            ("admin mlx5_0", "master", 9), ("gpu2 mlx5_1", "standby", 3)]
        sim.managers[1].kill()
        sim.managers[1].wait(PATIENCE_S)
        assert places(only_fault(sim.json(*QUICK, status=1), "mute-sm")) == {("gpu2 mlx5_1", None)}


def test_changes_since_a_baseline(shared, tmp_path):
    fabric = cluster().host("old", description="admin mlx5_1").cable("old", 1, "leaf1", 7)
    (tmp_path / "before").write_text(str(fabric))
    answer = shared.json(*QUICK, "--baseline", tmp_path / "before", status=1)
    assert {finding["kind"] for finding in faults(answer)} == {"changed"}
    assert all("admin mlx5_1" in finding["message"] for finding in faults(answer))


def test_a_lost_adapter_does_not_hide_swapped_rails(check_file):
    def swapped(first):
        return cluster(rail=lambda host, adapter: [first, 2, 1][adapter] if host == 4 else adapter)

    before = only_fault(check_file(swapped(0), 1), "wrong-rail")
    after = only_fault(check_file(swapped(None), 1), "missing-adapter")
    assert places(after) == places(before) and after["id"] == before["id"]
    assert "Swap the cables" in after["evidence"]
