"""`impact SWITCH` and `--hostlist`, against what a pulled switch really takes along."""
import re

import pytest
from hardware.kernel import Kernel
from hardware.network import tree, unplug
from support import shapes
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.slurm import Run, Slurm
from support.terminal import Terminal
from support.topology import fat_tree


@pytest.fixture(name="saved")
def _saved(tmp_path):
    def save(fabric):
        (tmp_path / "fabric").write_text(str(fabric))
        return "-f", tmp_path / "fabric"
    return save


def left(answer):
    return {each["name"].split(";")[-1].split(":")[0]:
            (each["direction"], each["links_left"], each["links"]) for each in answer["neighbours"]}


def test_the_hosts_named_are_those_that_ibnetdiscover_loses():
    def hosts():
        return set(re.findall(r'^Ca.*# "(\S+)', sim.run("ibnetdiscover").stdout, re.M))

    with Simulator(fat_tree(16, 8)) as sim:
        before, answer = hosts(), sim.json("impact", "leaf003")
        listed = sim.ibscope("impact", "leaf003", "--hostlist").stdout
        ours = sim.json("impact", "leaf001")
        assert sim.ibscope("impact", "spine001", "--hostlist").stdout == ""
        sim.console('Unlink "leaf003"')
        lost = sorted(before - hosts())
    assert len(lost) == 4 and [end["name"].split()[0] for end in answer["cut_off"]] == lost
    assert listed == f"node[{lost[0][4:]}-{lost[-1][4:]}]\n"
    assert (answer["cuts_us_off"], answer["cuts_sm_off"]) == (False, False)
    assert (ours["cuts_us_off"], ours["cuts_sm_off"]) == (True, True)
    assert left(answer) == {"spine001": ("downlinks", 6, 8), "spine002": ("downlinks", 6, 8)}


def test_hosts_on_several_rails_keep_their_other_links(saved):
    source = saved(shapes.rails())
    answer = ibscope_json(*source, "impact", "ib-su2-leaf-01")
    assert [(host["name"], host["links_left"]) for host in answer["hosts"]] == [
        (f"su2-gpu-{n:02} mlx5_0", 3) for n in range(1, 5)]
    spine = ibscope_json(*source, "impact", "ib-spine-01")
    assert not spine["hosts"] and set(left(spine).values()) == {("uplinks", 2, 4)}
    assert {each["bits_per_second_left"] for each in spine["neighbours"]} == {400e9}


def test_a_leaf_whose_last_spine_goes_is_cut_off(saved):
    source = saved(shapes.pods(count=1, spines=2, cores_each=0).unplug("leaf1-02", 5))
    answer = ibscope_json(*source, "impact", "spine1-02")
    assert [(host["name"], host["loses_link"]) for host in answer["hosts"]] == [
        (f"cn102{n:02} mlx5_0", False) for n in range(4)]
    assert answer["switches_cut_off"] == 1


def test_without_the_only_spine_every_host_is_cut_off(saved):
    source = saved(shapes.pods(count=1, spines=1, cores_each=0))
    assert len(ibscope_json(*source, "impact", "spine1-01")["cut_off"]) == 16


def test_a_director_and_an_xdr_switch_go_as_one(saved):
    fabric = shapes.Cluster()
    blades = [shapes.director(fabric, name, system) for name, system in (("dirA", 1), ("dirB", 2))]
    for n, pair in enumerate(zip(*blades)):
        fabric.managed(f"leaf{n}").plug(f"cn{n} mlx5_0", f"leaf{n}")
        for blade in pair:
            fabric.join(f"leaf{n}", blade, 2)
    assert left(ibscope_json(*saved(fabric), "impact", "dirA")) == {
        f"leaf{n}": ("uplinks", 2, 4) for n in range(4)}
    answer = ibscope_json(*saved(shapes.xdr()), "impact", "leaf02")
    assert [(host["name"], host["links_left"]) for host in answer["hosts"]] == [
        (f"gpu0{n} mlx5_1", 1) for n in (1, 2, 3)]


def test_no_description_can_put_another_host_on_the_list(saved):
    fabric = shapes.Cluster().managed("leaf")
    for name in ("n9", "n10", "n011", "n012", "n3-ib", "n4-ib", "ALL", "x[1-99]", "a,b", "$(id)"):
        fabric.plug(f"{name} mlx5_0", "leaf")
    result = ibscope(*saved(fabric.plug("n9 mlx5_1", "leaf")), "nodes", "--hostlist", status=3)
    assert sorted(re.findall(r"[^,[]+(?:\[.*?\])?", result.stdout.strip())) == [
        "n3-ib", "n4-ib", "n[011-012]", "n[9-10]"]
    assert "lacks 4 adapters" in result.stderr


def test_problems_lists_only_hosts_with_a_fault_on_their_own_cables(saved, tmp_path):
    fabric = shapes.pods(count=1, cores_each=0).unplug("leaf1-03", 6)
    fabric.unplug("leaf1-02", 2).cable("cn10201 mlx5_0", 1, "leaf1-02", 2, "1xHDR")
    source = "--known", tmp_path / "known", *saved(fabric)
    assert ibscope(*source, "problems", "--hostlist", status=1).stdout == "cn10201\n"
    ibscope(*source, "ack", "all", "as installed")
    assert ibscope(*source, "problems", "--hostlist").stdout == ""


def without_hosts(*hosts):
    fabric = shapes.Cluster().managed("leaf01")
    for host in "gpu01", "gpu02", "gpu03", "gpu04", "gpu05", "login":
        if host not in hosts:
            fabric.plug(f"{host} mlx5_0", "leaf01")
    return fabric


def test_a_host_that_is_asked_about_and_missing_is_listed(saved):
    question = *saved(without_hosts("gpu02", "gpu03")), "problems", "gpu[01-05]", "--hostlist"
    result = ibscope(*question, status=1)
    assert (result.stdout, result.stderr) == ("gpu[02-03]\n", "")
    assert ibscope(*question, "--where", "message~gpu03", status=1).stdout == "gpu03\n"


@pytest.mark.parametrize("name", ["gpu01", "gpu05", "gpu100"])
def test_a_missing_host_at_either_end_of_the_numbers_is_listed(saved, name):
    result = ibscope(*saved(without_hosts(name)), "problems", name, "--hostlist", status=1)
    assert (result.stdout, result.stderr) == (f"{name}\n", "")


@pytest.mark.parametrize("name", ["leaf02", "spine[1-2]", "gup02", "gpu02b", "logn",
                                  "gpu01.typo"])
def test_a_name_that_may_be_a_switch_or_a_typo_is_not_listed(saved, name):
    result = ibscope(*saved(without_hosts("gpu02")), "problems", f"gpu02,{name}", "--hostlist",
                     status=1)
    assert result.stdout == "gpu02\n" and "not known to be a host" in result.stderr


def test_a_missing_host_is_listed_with_its_own_domain_or_none(saved):
    source = saved(shapes.Cluster().managed("leaf01").plug("st01.example.org mlx5_0", "leaf01"))
    result = ibscope(*source, "problems", "st01.exmaple.org,st02.example.org,st03", "--hostlist",
                     status=1)
    assert set(result.stdout.strip().split(",")) == {"st02.example.org", "st03"}


def test_a_baseline_or_a_job_shows_a_name_to_be_a_host(saved, tmp_path):
    (tmp_path / "before").write_text(str(without_hosts()))
    source = saved(without_hosts("gpu05", "login"))
    slurm = Slurm(tmp_path, Run("7", "ann", "login"))
    assert ibscope("--baseline", tmp_path / "before", *source, "problems", "gpu05,login,logn",
                   "--hostlist", status=1).stdout == "login,gpu05\n"
    assert ibscope(*source, "problems", "job:7,logn", "--hostlist", env=slurm.env,
                   status=1).stdout == "login\n"


def test_the_list_follows_the_rows_that_are_chosen():
    assert ibscope_json("--demo", "links", "--where", "width=1X", "--hostlist") == {
        "hostlist": "gpu007"}
    assert ibscope("--demo", "impact", "leaf03", 35, "--hostlist").stdout == ""
    assert "names no hosts" in ibscope("--demo", "show", "nodeinfo", "leaf01", "--hostlist",
                                       status=2).stderr


def test_the_key_on_a_switch():
    with Terminal(80, 24) as screen:
        screen.start("--demo", until="MAD/s")
        screen.search("leaf06")
        screen.expect_selected("leaf06")
        screen.press("I")
        screen.expect(r"Without leaf06.*\n.*Cut off: .*store")
        screen.command("impact leaf06 --hostlist")
        screen.expect(r"│ \S*store\[01-04\]")


def test_the_hosts_that_a_jam_holds_up_are_not_listed():
    jam = ("--demo", "problems", "--where", "kind=congestion")
    assert ibscope_json(*jam, status=1)["findings"][0]["jam"]["held_hosts"]
    assert ibscope(*jam, "--hostlist", status=1).stdout == ""


def test_verify_lists_only_the_hosts_whose_cables_are_at_fault(saved, tmp_path):
    fabric, plan = shapes.pods(count=1, cores_each=0), tmp_path / "plan"
    plan.write_text(ibscope(*saved(fabric), "export", "plan").stdout)
    assert ibscope(*saved(fabric), "verify", plan, "--hostlist").stdout == ""
    fabric.unplug("leaf1-02", 2).cable("cn10201 mlx5_0", 1, "leaf1-02", 30, "4xHDR")
    assert ibscope(*saved(fabric), "verify", plan, "--hostlist", status=1).stdout == "cn10201\n"


def test_a_host_that_is_gone_is_listed(tmp_path):
    before, after, plan = tmp_path / "before", tmp_path / "after", tmp_path / "plan"
    with Simulator(fat_tree(16, radix=8)) as sim:
        sim.ibscope("save", before)
        plan.write_text(ibscope("-f", before, "export", "plan").stdout)
        links = tmp_path / "links.csv"
        links.write_text(ibscope("--csv", "-f", before, "links").stdout)
        whole_leaf = sim.ibscope("impact", "leaf002", "--hostlist").stdout
        sim.console('Unlink "node0007"')
        sim.ibscope("save", after)
        for question in [("diff", before), ("diff", before, after), ("verify", plan),
                         ("verify", links)]:
            result = sim.ibscope(*question, "--hostlist", status=1)
            assert result.stdout == "node0007\n" and "ibscope:" not in result.stderr, question

        impact = "--baseline", before, "impact", "leaf002"
        assert sim.ibscope(*impact, "--hostlist").stdout == whole_leaf == "node[0005-0008]\n"
        assert re.search(r"Down now.*: node0007", sim.ibscope(*impact).stdout)
        answer = sim.json(*impact)
        assert [host["down"] for host in answer["hosts"]] == [False, False, False, True]
        assert len(answer["cut_off"]) == 3

        sim.console('Unlink "leaf002"')
        assert sim.ibscope("diff", before, "--hostlist", status=1).stdout == whole_leaf
        assert "leaf" not in sim.ibscope("--baseline", before, "problems", "leaf002", "--hostlist",
                                         "--interval", "0.05", status=1).stdout
        # A plan does not tell that the leaf is no host, so that is not listed, and a note says so.
        result = sim.ibscope("verify", plan, "--hostlist", status=1)
        assert result.stdout == whole_leaf and "not known to be a host" in result.stderr


def test_a_recording_lists_a_host_that_went_down_on_the_switch(tmp_path):
    network = tree()
    kernel = Kernel(network["host11"][1])
    kernel.at(12, lambda: unplug(network["host22"][1]))
    kernel.ibscope("record", tmp_path / "db", "--interval", 5, "--for", 40)
    question = "-f", tmp_path / "db", "--at", "-0s", "impact", "leaf2"
    assert "Down now" in ibscope(*question).stdout
    assert ibscope(*question, "--hostlist").stdout == "host[21-22]\n"


def test_a_host_that_has_moved_is_not_listed_for_its_old_switch(saved, tmp_path):
    fabric, before = shapes.pods(count=1, cores_each=0), tmp_path / "before"
    before.write_text(str(fabric))
    fabric.unplug("leaf1-02", 2).cable("cn10201 mlx5_0", 1, "leaf1-03", 30, "4xHDR")
    assert ibscope("--baseline", before, *saved(fabric), "impact", "leaf1-02",
                   "--hostlist").stdout == "cn[10200,10202-10203]\n"
