"""`export slurm`, `slurm-yaml` and `report`. Slurm's own client expands the host lists."""
import re
from xml.etree import ElementTree

import pytest
from support.program import ibscope, run
from support.topology import Topology

HOSTS = [[f"gpu{number:02}" for number in (1, 2, 3, 5)], ["n9", "n10", "n011", "r1n1"]]


def railed():
    """Two sets of four hosts on two rails each, and one host with a foot in both sets."""
    net = Topology().host("store", 2).switch("MF0;spine a:MQM8700/U1").switch("spine2")
    for group, hosts in enumerate(HOSTS):
        for rail in (0, 1):
            leaf = f"leaf{group}{rail}"
            net.switch(leaf).cable(leaf, 7, "MF0;spine a:MQM8700/U1", 2 * group + rail + 1)
            net.cable(leaf, 8, "spine2", 2 * group + rail + 1)
            for port, host in enumerate(hosts, 1):
                net.host(f"{host} mlx5_{rail}").cable(f"{host} mlx5_{rail}", 1, leaf, port)
        net.cable("store", group + 1, f"leaf{group}0", 5)
    return net


def saved(tmp_path, net):
    """In ibnetdiscover's form, which names nodes by GUID."""
    text = str(net)
    for name, node in net.nodes.items():
        text = re.sub(f'(?<!# )(?<!lmc 0 )"{re.escape(name)}"',
                      f'"{"S" if node["kind"] == "Switch" else "H"}-{node["guid"]:016x}"', text)
    (tmp_path / "fabric").write_text(text)
    return tmp_path / "fabric"


@pytest.fixture
def expand(tmp_path):
    (tmp_path / "slurm.conf").write_text("ClusterName=test\nSlurmctldHost=localhost\n")
    return lambda ranges: run("scontrol", "show", "hostnames", ranges,
                              env={"SLURM_CONF": str(tmp_path / "slurm.conf")}).stdout.split()


def test_each_host_is_under_one_switch_with_those_on_its_rails(tmp_path, expand):
    conf = ibscope("-f", saved(tmp_path, railed()), "export", "slurm").stdout
    lines = re.findall(r"^SwitchName=([\w.-]+) (Nodes|Switches)=(\S+)$", conf, re.M)
    assert len(lines) == len([line for line in conf.splitlines() if line[0] != "#"])
    assert [(kind, sorted(expand(ranges))) for _, kind, ranges in lines] == [
        ("Nodes", sorted(HOSTS[0] + ["store"])), ("Nodes", sorted(HOSTS[1])),
        ("Switches", [lines[0][0], lines[1][0]])]
    assert "gpu[01-03,05]" in conf

    yaml = ibscope("-f", tmp_path / "fabric", "export", "slurm-yaml").stdout
    assert re.findall(r'- switch: "(.*)"\n {8}(nodes|children): "(.*)"', yaml) == [
        (name, "nodes" if kind == "Nodes" else "children", ranges) for name, kind, ranges in lines]


def test_a_name_that_slurm_would_misread_is_left_out_and_counted(tmp_path):
    net = railed().host("a,b[1-9] mlx5_0").cable("a,b[1-9] mlx5_0", 1, "leaf11", 6)
    conf = ibscope("-f", saved(tmp_path, net), "export", "slurm").stdout
    assert "b[1" not in conf and "1 host on no switch or with a name" in conf


def test_a_report_has_its_parts_and_names_stay_text(tmp_path):
    name = "<b>x|*y*[z](http://e)`&amp;"
    net = railed().switch("odd", description=name).cable("odd", 1, "spine2", 6)
    net.cable("gpu01 mlx5_0", 1, "leaf00", 1, "1xHDR")
    page = ibscope("-f", saved(tmp_path, net), "export", "report").stdout
    html = ElementTree.fromstring(
        f"<p>{run('cmark-gfm', '-e', 'table', '-e', 'autolink', stdin=page).stdout}</p>")
    assert re.search(r"\d{4}-\d\d-\d\d", html.find("h1").text)
    assert [heading.text for heading in html.iter("h2")] == [
        "Overview", "Findings", "Not checked", "Inventory"]
    cells = ["".join(cell.itertext()) for cell in html.iter("td")]
    assert name in cells and not list(html.iter("a"))
    assert any("1X HDR" in cell and "gpu01" in cell for cell in cells)
