"""A name never stands for another host, and a scope hides no fault on its ways."""
import pytest
from support.program import ibscope, ibscope_json
from support.shapes import Cluster, pods, xdr
from support.simulator import Simulator
from support.topology import fat_tree

QUICK = ("--interval", "0.1", "-t", "40")


def run(fabric, *args, status=0):
    return ibscope("-f", "-", *args, stdin=str(fabric), status=status)


def ask(fabric, *args, status=0):
    return ibscope_json("-f", "-", *args, stdin=str(fabric), status=status)


def rack(*hosts):
    fabric = Cluster().managed("leaf1").managed("spine1").join("leaf1", "spine1")
    for host in hosts:
        fabric.plug(f"{host} mlx5_0", "leaf1")
    return fabric


@pytest.mark.parametrize("other", ["gpu20", "vgpu2", "gpu2b"])
@pytest.mark.parametrize("args, status", [
    ("nodes gpu2", 3), ("links gpu2", 3), ("top gpu2", 3), ("ports gpu2", 3), ("counters gpu2", 3),
    ("devices gpu2", 3), ("--scope gpu2 links", 3), ("route gpu1 gpu2", 2), ("partitions gpu2", 2),
    ("show nodeinfo gpu2", 2), ("impact gpu2", 2), ("counters gpu2 1", 2),
])
def test_no_other_host_answers_for_one_that_is_down(other, args, status):
    done = run(rack("gpu1", other), *args.split(), status=status)
    assert other not in done.stdout and "gpu2" in done.stderr


@pytest.mark.parametrize("option", [[], ["--scope"]])
def test_a_listed_host_that_is_absent_is_a_finding_of_its_own(option, tmp_path):
    fabric, known = rack("gpu1", "gpu20"), ("--known", tmp_path / "known")
    finding, = ask(fabric, "problems", *option, "gpu[1-2]", status=1)["findings"]
    assert (finding["kind"], finding["message"]) == ("missing-host", "gpu2: not on the fabric")
    run(fabric, *known, "--scope", "gpu[1-2]", "ack", finding["id"], "away for repair")
    run(fabric, *known, "problems", *option, "gpu[1-2]")
    assert "gpu3" in run(fabric, *known, "problems", *option, "gpu[1-3]", status=1).stdout


def test_a_number_is_no_piece_of_a_longer_one():
    nodes = ask(rack("gpu007", "gpu107", "gpu070"), "nodes", "07")["nodes"]
    assert [node["host"] for node in nodes] == ["gpu007"]


def test_a_part_matches_in_a_filter_of_any_length():
    words = ",".join(["spine", *(f"absent{n}" for n in range(100))])
    assert [node["short_name"] for node in ask(rack("a"), "nodes", words, status=3)["nodes"]] == [
        "spine1"]


def test_counters_of_a_host_have_the_switch_ends():
    ports = ibscope_json("--demo", "counters", "store01")["ports"]
    links = ibscope_json("--demo", "links", "store01")["links"]
    assert {(port["guid"], port["port"]) for port in ports} == {
        (link[end]["guid"], link[end]["port"]) for link in links for end in "ab"}


def test_an_aggregation_node_is_no_host():
    fabric = rack("gpu1").plug("Mellanox Technologies Aggregation Node", "leaf1")
    assert [host["name"] for host in ask(fabric, "top", "--group", "host", status=3)["hosts"]] == [
        "gpu1"]


@pytest.mark.parametrize("command", ["links", "ports"])
@pytest.mark.parametrize("option, widths", [([], ["4X"] * 2), (["--planes"], ["1X"] * 8)])
def test_links_and_ports_give_planes_alike_in_every_format(command, option, widths):
    args = (command, "gpu01", *option)
    assert [row["width"] for row in ask(xdr(), *args)[command]] == widths
    for form in [], ["--csv"]:
        assert run(xdr(), *args, *form).stdout.count("XDR") == len(widths)


@pytest.mark.parametrize("command", ["links", "ports"])
def test_one_chip_gives_its_own_plane(command):
    text = run(xdr(), command, "leaf01/U3").stdout
    assert "1X XDR" in text and "4X XDR" not in text
    row, _ = ask(xdr().unplug("gpu01 mlx5_0", 1), command, "gpu01")[command]
    assert (row["width"], row["planes"]) == ("3X", 3)


def silent_ports(sim, scope, status):
    findings = sim.json(*QUICK, "problems", scope, status=status)["findings"]
    return [sorted((end["name"], end["port"]) for end in finding["ends"])
            for finding in findings if finding["kind"] == "mute-node" and not finding["cause"]]


def test_a_silent_spine_counts_only_at_the_leaves_of_the_scope(tmp_path):
    with Simulator(fat_tree(32, 8)) as sim:
        sim.kill_sm()
        sim.console('Error "node0004" 100')
        assert silent_ports(sim, "node[0003,0006]", None) == []
        assert silent_ports(sim, "node0004", 1) == [[("leaf001", 4)]]
        sim.console('Error "node0004" 0', 'Error "spine003" 100')
        assert silent_ports(sim, "node[0003,0006]", 1) == [[("leaf001", 7), ("leaf002", 7)]]
        assert silent_ports(sim, "node0006", 1) == [[("leaf002", 7)]]
        assert silent_ports(sim, "node[0005,0006]", None) == []
        sim.ibscope("-t", "40", "save", "--quick", tmp_path / "saved", status=None)
    answer = ibscope_json("-f", tmp_path / "saved", "problems", "node[0003,0006]", status=1)
    assert any(finding["message"].startswith("2 ports: ") for finding in answer["findings"])


def test_a_silent_core_counts_only_between_pods():
    with Simulator(pods(leaves=2, spines=2, hosts=1)) as sim:
        sim.kill_sm()
        sim.console('Error "core02" 100')
        ends, = silent_ports(sim, "cn10100,cn20100", 1)
        assert [name.split(";")[1][:8] for name, _ in ends] == ["spine1-0", "spine2-0"]
        assert silent_ports(sim, "cn10100,cn10200", None) == []


def test_a_lost_spine_keeps_its_name_and_only_the_ports_of_the_scope():
    with Simulator(fat_tree(32, 8)) as sim:
        sim.console('Unlink "spine003"')
        cause = sim.json(*QUICK, "problems", "node[0003,0006]", status=1)["findings"][0]
    assert [(end["name"], end["port"]) for end in cause["ends"]] == [("leaf001", 7), ("leaf002", 7)]
    assert "spine003" in cause["message"] and "more" not in cause["evidence"]
