"""FILTER, with one meaning for every command, and --scope."""
import random
from collections import deque

import pytest
from support.program import ibscope, ibscope_json
from support.shapes import Cluster, pods, rails, torus
from support.simulator import Simulator
from support.slurm import Run, Slurm
from support.topology import fat_tree


def ask(fabric, *args, **options):
    return ibscope_json("-f", "-", *args, stdin=str(fabric), **options)


def hosts_in(nodes):
    return sorted({node["name"].split()[0] for node in nodes if "mlx5" in node["name"]})


@pytest.fixture(scope="module")
def rack():
    fabric = Cluster().managed("leaf1")
    for host in ("gpu2", "gpu10", "gpu11", "gpu20", "store01.example.org", "store02"):
        fabric.plug(f"{host} mlx5_0", "leaf1")
    return fabric


@pytest.mark.parametrize("words, hosts", [
    ("gpu[2]", ["gpu2"]),
    ("store,gpu10", ["gpu10", "store01.example.org", "store02"]),
    ("gpu2*", ["gpu2", "gpu20"]),
    ("gpu2", ["gpu2"]),
    ("GPU2,store02", ["gpu2", "store02"]),
    ("GPU[10-11]", ["gpu10", "gpu11"]),
    ("store01,store02", ["store01.example.org", "store02"]),
    ("gpu[10,20] mlx5_0,store[01]", ["gpu10", "gpu20", "store01.example.org"]),
])
def test_every_command_reads_a_filter_alike(rack, words, hosts):
    assert hosts_in(ask(rack, "nodes", words)["nodes"]) == hosts
    assert hosts_in(ask(rack, "--scope", words, "nodes")["nodes"]) == hosts
    assert hosts_in(link["b"] for link in ask(rack, "links", words)["links"]) == hosts
    for command, status in (("ports", 0), ("counters", 3), ("top", 3)):
        assert hosts_in(ask(rack, command, words, status=status)["ports"]) == hosts


def test_a_range_too_wide_to_spell_out_still_matches(rack):
    assert hosts_in(ask(rack, "nodes", "gpu[11-999999999]", status=3)["nodes"]) == [
        "gpu11", "gpu20"]


@pytest.mark.parametrize("args, status", [
    (["nodes", "{}"], 3), (["links", "{}"], 3), (["--scope", "{}", "links"], 3),
    (["ports", "{}"], 3), (["survey", "Link", "{}"], 3),
])
def test_a_host_that_is_not_on_the_fabric_is_named(rack, args, status):
    done = ibscope("-f", "-", *(arg.format("gpu1,gpu[10,12]") for arg in args), stdin=str(rack),
                   status=status)
    assert "not on the fabric: gpu1, gpu12\n" in done.stderr
    assert "gpu11" not in done.stdout


def test_many_missing_hosts_are_named_as_ranges(rack):
    done = ibscope("-f", "-", "nodes", "gpu[3-40]", stdin=str(rack), status=3)
    assert "gpu[3-9], gpu[12-19], gpu[21-40]" in done.stderr


def cables_between(fabric, adapters):
    """Their own cables, and each one that lies on a shortest path between two of them."""
    def hops_from(start):
        hops, queue = {start: 0}, deque([start])
        while queue:
            name = queue.popleft()
            for peer, *_ in fabric.nodes[name]["links"].values():
                if peer not in hops:
                    hops[peer] = hops[name] + 1
                    queue.append(peer)
        return hops
    hops = {adapter: hops_from(adapter) for adapter in adapters}
    return {frozenset([(fabric.guid(name), port), (fabric.guid(peer), far)])
            for name, node in fabric.nodes.items() for port, (peer, far, _) in node["links"].items()
            if name in adapters or any(hops[a][name] + 1 + hops[b][peer] == hops[a][b]
                                       for a in adapters for b in adapters)}


@pytest.mark.parametrize("fabric, count", [(pods(), 2), (pods(), 3), (torus(5), 2), (torus(5), 4),
                                           (torus(10, 1), 70)])
def test_a_scope_holds_what_lies_between_its_hosts(fabric, count):
    adapters = [name for name, node in fabric.nodes.items() if node["kind"] == "Ca"]
    chosen = random.Random(count).sample(adapters, count)
    links = ask(fabric, "--scope", ",".join(chosen), "links")["links"]
    assert {frozenset((link[end]["guid"], link[end]["port"]) for end in "ab")
            for link in links} == cables_between(fabric, chosen)


def test_nothing_lies_between_the_adapters_of_one_host():
    nodes = ask(rails(), "--scope", "su1-gpu-01", "nodes")["nodes"]
    assert len(nodes) == 8 and not any("spine" in node["name"] for node in nodes)


def test_problems_keeps_to_the_scope():
    fabric = pods()
    fabric.cable("cn10100 mlx5_0", 1, "leaf1-01", 1, "1xHDR").unplug("leaf2-01", 5)

    def kinds(*args):
        return {finding["kind"] for finding in ask(fabric, *args, status=None)["findings"]}
    assert kinds("problems") >= {"slow-link", "fewer-uplinks"}
    assert kinds("problems", "cn1010[0-1]") == {"slow-link"}
    assert kinds("--scope", "cn20100,cn20200", "problems") == {"fewer-uplinks"}
    assert ask(fabric, "problems", "cn10101,cn10200")["findings"] == []


def test_diff_keeps_to_the_scope(tmp_path):
    fabric = pods()
    (tmp_path / "old").write_text(str(fabric))
    (tmp_path / "new").write_text(str(fabric.remove("cn30400 mlx5_0").remove("cn30300 mlx5_0")))
    old, new = tmp_path / "old", tmp_path / "new"
    for args in (["diff", old, new, "cn3040[0-1]"], ["-f", new, "diff", old, "cn3040[0-1]"],
                 ["--scope", "cn3040[0-1]", "diff", old, new]):
        done = ibscope(*args, status=1)
        assert "cn30400" in done.stdout and "cn30300" not in done.stdout and not done.stderr
    ibscope("diff", old, new, "cn1020[0-1]")
    assert "cn10209" in ibscope("diff", old, new, "cn1020[1,9]", status=3).stderr


def test_counters_of_a_host_list_have_the_switch_ends_and_no_other_port_is_read():
    with Simulator(fat_tree(16, 8)) as simulator:
        simulator.console('PerformanceSet "leaf001"[2] PortCounters.SymbolErrorCounter=77',
                          'PerformanceSet "leaf004"[1] PortCounters.SymbolErrorCounter=65535')
        ports = simulator.json("counters", "node[0001-0002]")["ports"]
        assert {(port["name"], port["port"]): port["counters"]["SymbolErrorCounter"]
                for port in ports} == {("leaf001", 1): 0, ("leaf001", 2): 77,
                                       ("node0001 mlx5_0", 1): 0, ("node0002 mlx5_0", 1): 0}
        done = simulator.ibscope("--scope", "node[0003-0004]", "--interval", "0.1", "--trace",
                                 "problems")
        asked = [line for line in done.stderr.splitlines() if "PortCounters" in line]
        assert asked and not any("leaf004" in line for line in asked)


def test_a_job_is_its_hosts(rack, tmp_path):
    slurm = Slurm(tmp_path, Run("7_1", "ann", "gpu1,gpu[20]", number="71"),
                  Run("7_2", "ann", "store02", number="72"), Run("77", "bo", "gpu10"))
    env = slurm.env
    done = ibscope("-f", "-", "--scope", "job:7", "--csv", "nodes", stdin=str(rack), env=env,
                   status=3)
    assert [line.split(",")[5] for line in done.stdout.splitlines()[2:]] == [
        "gpu20 mlx5_0", "store02 mlx5_0"]
    assert "not on the fabric: gpu1\n" in done.stderr
    assert slurm.calls() == ["squeue"]
    assert hosts_in(ask(rack, "nodes", "job:72,gpu10", env=env)["nodes"]) == ["gpu10", "store02"]


@pytest.mark.parametrize("words, script, message", [
    ("job:8", "true", "squeue lists no such job that is running"),
    ("job:8", "echo 'Invalid job id specified' >&2; exit 1", "Invalid job id specified"),
    ("job:8", "echo '8|8|ann|RUNNING|1|Unknown|gpu[2-|x'", "is no host list"),
    ("job:8;id", "true", "not the ID of a Slurm job"),
    ("job:8", None, "cannot run squeue"),
])
def test_a_job_that_cannot_be_had_is_refused(rack, tmp_path, words, script, message):
    slurm = Slurm(tmp_path)
    slurm.replace("squeue", script)
    slurm.replace("sacct", "true")
    env = slurm.env if script else {"PATH": str(tmp_path)}
    for args in (["--scope", words, "links"], ["ports", words]):
        assert message in ibscope("-f", "-", *args, stdin=str(rack), env=env, status=2).stderr


@pytest.mark.parametrize("option", [[], ["--scope"]])
def test_a_cable_that_lay_between_the_hosts_is_missed_since_the_baseline(tmp_path, option):
    fabric = pods()
    (tmp_path / "old").write_text(str(fabric))
    fabric.unplug("leaf1-01", 5)
    fabric.unplug("leaf3-01", 5)
    findings = ask(fabric, "--baseline", tmp_path / "old", "problems", *option, "cn10100,cn10200",
                   status=1)["findings"]
    gone, = [finding for finding in findings if finding["severity"] != "note"]
    assert "leaf1-01 port 5" in f"{gone['message']} {gone['evidence']}"


def test_an_empty_scope_is_not_called_healthy(rack):
    done = ibscope("-f", "-", "problems", "gpu99", stdin=str(rack), status=1)
    assert "gpu99: not on the fabric" in done.stdout and "No problems" not in done.stdout


def test_a_plain_host_gets_the_way_to_write_it_as_a_list(tmp_path):
    ibscope("--demo", "save", "--quick", tmp_path / "old")
    assert "'gpu[001]'" in ibscope("--demo", "diff", tmp_path / "old", "gpu001", status=2).stderr
    assert "for a host" not in ibscope("--demo", "diff", tmp_path / "old", "monday", "gpu001",
                                       status=2).stderr
