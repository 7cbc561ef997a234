"""What iblinkinfo, ibqueryerrors, perfquery and OpenSM write under ibsim opens as that fabric."""
import gzip
import json
import re
import shutil

import pytest
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.waiting import wait_for

MADE_UP = "0x02ffff"


@pytest.fixture(scope="module")
def dumping(plan):
    """With this log level, OpenSM writes its .lst, .fdbs and lfts.dump."""
    with Simulator(plan, sm_options=("-D", "0x43")) as running:
        running.console('PerformanceSet "left"[2] PortCounters.SymbolErrorCounter=65535',
                        'PerformanceSet "dual"[2] PortCounters.PortRcvErrors=7')
        wait_for(lambda: running.log("opensm0/opensm.fdbs").count("0x000A") == 3,
                 lambda: running.log("opensm0.log"))
        (running.folder / "net").write_text(running.run("ibnetdiscover").stdout)
        yield running


def links(answer):
    return sorted((sorted((end["name"], end["port"]) for end in (link["a"], link["b"])),
                   link["width"], link["speed"], link["state"]) for link in answer["links"])


def opened(text, *args, status=0):
    done = ibscope("--json", "-f", "-", *args, stdin=text, status=status)
    return json.loads(done.stdout), done.stderr


def errors(answer):
    return {(port["name"], port["port"], name, value, name in port["saturated"])
            for port in answer["ports"] for name, value in port["counters"].items()
            if value and "Error" in name}


PLANTED = {("left", 2, "SymbolErrorCounter", 65535, True),
           ("dual mlx4_0", 2, "PortRcvErrors", 7, False)}


@pytest.mark.parametrize("options", ["", "-l", "-p", "-l -p"])
def test_iblinkinfo_is_the_live_fabric(dumping, options):
    text = dumping.run("iblinkinfo", *options.split()).stdout
    answer, notes = opened(text, "links")
    assert (links(answer), notes) == (links(dumping.json("links")), "")
    assert [(node["name"], node["lid"], node["ports"] if node["type"] == "switch" else 0)
            for node in opened(text, "nodes")[0]["nodes"]] == [
        (node["name"], node["lid"], node["ports"] if node["type"] == "switch" else 0)
        for node in dumping.json("nodes")["nodes"]]
    assert [port["state"] for port in opened(text, "ports", "top")[0]["ports"]] == [
        port["state"] for port in dumping.json("ports", "top")["ports"]]
    assert dumping.json("diff", "-", stdin=text)["changes"] == []


def test_iblinkinfo_before_any_lid_is_given(plan):
    with Simulator(plan, sm=False) as unmanaged:
        answer, notes = opened(unmanaged.run("iblinkinfo").stdout, "links")
        assert (links(answer), notes) == (links(unmanaged.json("links", status=None)), "")


@pytest.mark.parametrize("options, made_up", [
    ("--switches-only", 7), ("--cas-only", 2), ("-D 0,1", 4), ("-l -D 0,1", 0), ("-d", 0)])
def test_iblinkinfo_of_some_nodes_is_partial(dumping, options, made_up):
    text = dumping.run("iblinkinfo", *options.split()).stdout
    answer, notes = opened(text, "nodes", status=3)
    assert "is partial" in notes and ("made up" in notes) == bool(made_up)
    assert [node["guid"][:8] for node in answer["nodes"] if node["made_up_guid"]] == [
        MADE_UP] * made_up
    live = links(dumping.json("links"))
    assert all(link in live for link in links(opened(text, "links", status=3)[0]))
    assert dumping.json("diff", "-", stdin=text, status=3)["changes"] == []


def test_iblinkinfo_adds_states_to_a_topology(dumping):
    text, net = dumping.run("iblinkinfo").stdout, dumping.folder / "net"
    assert opened(text, "-f", net, "links") == (dumping.json("links"), "")
    stale = text.replace("4X           5.0 Gbps", "1X           5.0 Gbps")
    assert opened(stale, "-f", net, "links")[1].count("tells otherwise") == 2


@pytest.mark.parametrize("options", ["", "-r --data --details"])
def test_ibqueryerrors(dumping, options):
    text = dumping.run("ibqueryerrors", *options.split(), status=None).stdout
    beside = opened(text, "-f", dumping.folder / "net", "counters")[0]
    alone = opened(text, "counters", status=3)[0]
    assert errors(beside) == errors(alone) == PLANTED


def test_ibqueryerrors_of_traffic(dumping):
    text = dumping.run("ibqueryerrors", "--counters").stdout
    sent = re.search(r'"narrow"\n.*?PortXmitData == (\d+)', text)[1]
    for more in (["-f", dumping.folder / "net"], []):
        answer = opened(text, *more, "counters", "narrow", "1", status=0 if more else 3)[0]
        assert answer["ports"][0]["counters"]["PortXmitData"] == int(sent)


def lid_of(sim, name):
    return sim.json("nodes", name)["nodes"][0]["lid"]


def test_perfquery(dumping):
    lid, net = lid_of(dumping, "left"), dumping.folder / "net"
    narrow = dumping.run("perfquery", "-l", "-a", lid).stdout
    wide = dumping.run("perfquery", "-x", lid, 2).stdout
    answer, notes = opened(narrow + wide, "-f", net, "counters", "left")
    assert (errors(answer), notes) == ({("left", 2, "SymbolErrorCounter", 65535, True)}, "")
    counters = answer["ports"][1]["counters"]
    assert all(counters[name] == int(value)
               for name, value in re.findall(r"(Port\w+(?:Data|Pkts)):\.+(\d+)", wide))
    assert counters.get("QP1Dropped") is None  # printed as 0, though the agent has none
    assert [row[1:] for row in errors(opened(narrow, "counters", status=3)[0])] == [
        (2, "SymbolErrorCounter", 65535, True)]
    summed = dumping.run("perfquery", "-a", lid).stdout
    assert "a sum over all ports" in opened(summed, "-f", net, "nodes")[1]


def test_perfquery_of_details(dumping):
    text = "".join(dumping.run("perfquery", *option, lid_of(dumping, "left"), 2).stdout
                   for option in ([], ["-E"]))
    text = re.sub(r"(PortLoopingErrors:\.+)0", r"\g<1>4321", text)
    assert "4321" in ibscope("--json", "-f", "-", "-f", dumping.folder / "net", "show", "counters",
                             "left", "2", "--related", stdin=text, status=None).stdout


def test_the_lst_of_opensm(dumping):
    path = dumping.folder / "opensm0/opensm-subnet.lst"
    for command in ("nodes", "links"):
        assert opened(path.read_text(), command) == (dumping.json(command), "")
    for name in ("left", "slow"):
        live = {each["name"]: each["raw"] for each in
                dumping.json("show", "nodeinfo", name)["fields"]}
        known = {each["name"]: each["raw"] for each in
                 ibscope_json("-f", path, "show", "nodeinfo", name)["fields"] if each["raw"]}
        assert known.items() <= live.items() and {"DevId", "Revision"} <= known.keys()
    cut = "".join(path.read_text().splitlines(True)[:5])
    assert dumping.json("diff", "-", stdin=cut, status=3)["changes"] == []


def test_the_fdbs_of_opensm(dumping):
    text = dumping.log("opensm0/opensm.fdbs")
    for switch in ("left", "right", "top"):
        assert opened(text, "-f", dumping.folder / "net", "show", "lft", switch) == (
            dumping.json("show", "lft", switch), "")


def test_the_folder_of_opensm(dumping, tmp_path):
    folder = shutil.copytree(dumping.folder / "opensm0", tmp_path / "log")
    (folder / "messages").write_text("Switch 8 \"not read\"\n")
    assert ibscope_json("-f", folder, "show", "lft", "top") == dumping.json("show", "lft", "top")
    assert dumping.json("diff", folder)["changes"] == []
    (folder / "opensm-lfts.dump").write_text("# nothing yet\n")
    lst = folder / "opensm-subnet.lst"
    lst.with_suffix(".lst.gz").write_bytes(gzip.compress(lst.read_bytes()))
    assert "different runs" in ibscope("-f", folder, "nodes", status=2).stderr
    lst.unlink()
    assert ibscope_json("-f", folder, "show", "lft", "top") == dumping.json("show", "lft", "top")
    assert "none of the files" in ibscope("-f", tmp_path, "nodes", status=2).stderr


def test_a_topology_for_ibsim_without_guids(tmp_path):
    text = ('Hca 2 "one"\n[1] "edge"[1]\n[2] "edge"[4] w=1\n\n'
            'Switch 8 "edge"\n[1] "one"[1]\n[2] "two"[1]\n[4] "one"[2] w=1\n\n'
            'Hca 1 "two"\n[1] "edge"[2]\n')
    answer, notes = opened(text, "links")
    assert f"no GUID for 3 nodes: those that start with {MADE_UP} are made up" in notes
    with Simulator(text) as running:
        live = links(running.json("links"))
        assert [link[0] for link in links(answer)] == [link[0] for link in live]
        assert links(answer)[2][1] == live[2][1] == "1X"
        assert running.json("diff", "-", stdin=text)["changes"] == []
    fields = opened(text, "show", "nodeinfo", "edge")[0]["fields"]
    assert [each["raw"] for each in fields if each["name"] == "Guid"] == [None]
    ibscope("-f", "-", "save", tmp_path / "saved", stdin=text)
    assert "made up" in ibscope("-f", tmp_path / "saved", "nodes").stderr
