"""Targets, filters, options and the site's files. The demo stands in where no peer is needed."""
import csv
import io

import pytest
from support.program import IBSCOPE, ibscope, ibscope_json, run


def description_of(target, *options):
    return ibscope_json("--demo", *options, "show", "nodedesc", target)["fields"][0]["text"]


def names(*args, **options):
    return [node["name"] for node in ibscope_json("--demo", "nodes", *args, **options)["nodes"]]


def test_every_spelling_of_a_target_finds_the_node(tree):
    guid, lid = "0002c90300100070", tree.json("nodes", "node0007")["nodes"][0]["lid"]
    port_guid = guid[:-1] + "1"
    for target in ("node0007 mlx5_0", "NODE0007", "0007", lid, f"lid:{lid:#x}", f"0x{guid}", guid,
                   f"0x{guid.lstrip('0')}", f"0x{port_guid.upper()}", f"H-{guid}",
                   "0002:c903:0010:0071", "00:02:c9:03:00:10:00:70", "fe80::2:c903:10:71",
                   "fe80:0000:0000:0000:0002:c903:0010:0071", "0,1,5,3,3"):
        fields = tree.json("show", "nodedesc", target)["fields"]
        assert fields[0]["text"] == "node0007 mlx5_0", target


@pytest.mark.parametrize("args, message", [
    (["show", "pi", "gpu001"], "gpu001 mlx5_3"),
    (["show", "pi", "laef01"], 'the nearest is "leaf01"'),
    (["show", "pi", "999"], "no port has LID 999"),
    (["show", "pi", "0x1234567812345678"], "no node or port has GUID"),
    (["show", "pi", "leaf01", "42"], "its ports are 0 to 41"),
    (["show", "nonsense", "leaf01"], "choose from: nodeinfo"),
    (["show", "pi"], "usage: show ATTRIBUTE TARGET [PORT]"),
    (["ndoes"], "did you mean `nodes`"),
    (["nodes", "--frobnicate"], "no option --frobnicate"),
    (["nodes", "--count", "2"], "nodes takes no --count"),
    (["nodes", "-t"], "needs a value"),
    (["nodes", "--outstanding", "0"], "from 1 to 64"),
    (["nodes", "gpu[3-1]"], "is not a host list"),
    (["nodes", "--json", "--csv"], "choose one"),
    (["top", "--interval", "nan"], "from 0.05"),
    (["show", "pi", "leaf01", "--csv"], "not a table"),
    (["nodes", "--node-name-map", "/nonexistent"], "/nonexistent"),
    ([], "needs a terminal"),
])
def test_bad_usage_names_the_cause(args, message):
    done = ibscope("--demo", *args, status=2)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("words, hosts", [
    ("cpu[001-003]", ["cpu001", "cpu002", "cpu003"]),
    ("cpu[002,010-011],store[04]", ["cpu002", "cpu010", "cpu011", "store04"]),
    ("cpu0[0-1][1]", ["cpu001", "cpu011"]),
    ("ADMIN", ["admin01", "admin02"]),
])
def test_filters(words, hosts):
    assert names(words) == [f"{host} mlx5_0" for host in hosts]


def test_the_zeroes_of_a_range_count():
    assert ibscope_json("--demo", "nodes", "cpu[1-3]", status=3)["nodes"] == []


def test_a_name_map_loses_only_its_bad_lines(tmp_path):
    first, second = (node["guid"] for node in ibscope_json("--demo", "nodes", "spine")["nodes"])
    (tmp_path / "map").write_bytes(
        f'\ufeff# racks\r\n{first} "core A" # upstairs\r\nnonsense\r\n{first} "again"\r\n'
        f'  {second}\tcore B\r\n'.encode())
    done = ibscope("--demo", "--node-name-map", tmp_path / "map", "--csv", "nodes", "core")
    assert [(row["name"], row["description"]) for row in csv.DictReader(io.StringIO(done.stdout))
            ] == [("core A", "spine01"), ("core B", "spine02")]
    assert "line 3" in done.stderr
    assert description_of("core B", "--node-name-map", tmp_path / "map") == "spine02"


def test_the_sites_files_are_honoured_and_flags_override_them(tree, tmp_path):
    (tmp_path / "rdma").mkdir()
    (tmp_path / "rdma/ib-node-name-map").write_text('0x0002c90300200010 "rack1"\n')
    (tmp_path / "infiniband-diags").mkdir()
    (tmp_path / "infiniband-diags/ibdiag.conf").write_text("# ours\nCA=elsewhere0\n")
    env = {"IBSCOPE_ETC": str(tmp_path)}
    assert "elsewhere0" in tree.ibscope("nodes", env=env, status=2).stderr
    assert tree.json("nodes", "rack1", "-C", "ibsim0", env=env)["nodes"][0]["name"] == "rack1"


def test_colour_is_only_for_those_who_ask():
    assert "\033" not in ibscope("--demo", "nodes").stdout
    assert "\033[1m" in ibscope("--demo", "nodes", "--color", "always").stdout


def test_a_full_disk_is_an_error():
    done = run("sh", "-c", f'"{IBSCOPE}" --demo nodes >/dev/full', status=2)
    assert "No space left" in done.stderr


def test_top_takes_several_samples_and_groups_them():
    hosts = ibscope_json("--demo", "top", "gpu[010-011]", "--group", "host", "--sort", "name",
                         "--count", 2, "--interval", 0.05)["hosts"]
    assert [(row["sample"], row["name"], row["ports"]) for row in hosts] == [
        (1, "gpu010", 4), (1, "gpu011", 3), (2, "gpu010", 4), (2, "gpu011", 3)]
    assert all(row["load"] == pytest.approx(
        max(row["out_bits_per_second"], row["in_bits_per_second"]) / (row["ports"] * 200e9), 1e-4)
        for row in hosts)
