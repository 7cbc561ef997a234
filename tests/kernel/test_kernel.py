"""ibscope through the real ib_core and ib_umad. One boot runs `session`; these judge it."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.program import IBSCOPE
from support.topology import fat_tree

LIMIT_S = 700  # beyond the limit of the boot itself
HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def left(tmp_path_factory):
    """Reads a file that the session left."""
    out = tmp_path_factory.mktemp("kernel")
    (out / "topology").write_text(fat_tree(16, 8))
    subprocess.run([HERE / "rig/with-kernel", "--no-sm", out / "topology", HERE / "session",
                    IBSCOPE], env={**os.environ, "OUT": str(out), "LIMIT": "600"}, check=True,
                   timeout=LIMIT_S)
    return lambda name: (out / name).read_text().strip()


def our_cables(text):
    return {frozenset((int(link[end]["guid"], 16), link[end]["port"]) for end in "ab")
            for link in json.loads(text)["links"]}


def their_cables(text):
    cables, node = set(), None
    for line in text.splitlines():
        if found := re.match(r'(?:Switch|Ca)\s+\d+ "\w-(\w+)"', line):
            node = int(found[1], 16)
        elif found := re.match(r'\[(\d+)\].*?"\w-(\w+)"\[(\d+)\]', line):
            cables.add(frozenset({(node, int(found[1])), (int(found[2], 16), int(found[3]))}))
    return cables


def test_cables_are_ibnetdiscovers(left):
    assert len(their_cables(left("ibnetdiscover.out"))) == 32
    assert our_cables(left("links.out")) == their_cables(left("ibnetdiscover.out"))


def test_every_linked_port_has_counters(left):
    ports = json.loads(left("counters.out"))["ports"]
    assert len(ports) == 64 and all("PortXmitData" in port["counters"] for port in ports)


def test_a_long_rmpp_table_arrives_whole(left):
    count = left("saquery.out").count("MCMember Record dump")
    assert count > 300 and f": {count} records" in left("groups.err")


def test_groups_without_a_tree_come_from_the_sa(left):
    theirs = {int(mlid, 16) for mlid in re.findall(r"mlid\.+(\w+)", left("saquery.out"))}
    assert {group["mlid"] for group in json.loads(left("groups.out"))["groups"]} == theirs


@pytest.mark.parametrize("name, count, fields", [
    ("nodes", 22, {"lid": "LID", "port_guid": "PortGuid", "num_ports": "NumPorts"}),
    ("links", 8, {"FromPort": "FromPort", "ToLID": "ToLID", "ToPort": "ToPort"}),
    ("path", 1, {"slid": "SLID", "dlid": "DLID", "pkey": "P_Key"})])
def test_sa_records_are_saquerys(left, name, count, fields):
    records = json.loads(left(f"sa-{name}.out"))["records"]
    dump = left(f"saquery-{name}.out")
    assert len(records) == count
    for theirs, ours in fields.items():
        assert [int(field["raw"], 16) for record in records for field in record["fields"]
                if field["name"] == ours] == [
            int(value, 0) for value in re.findall(rf"\s{theirs}\.+(\w+)", dump)]


def test_the_explorer_browses_and_names_its_port_in_what_it_suggests(left):
    assert re.search(r"vhca1/1 +6 switches +16 hosts", left("opened.screen"))
    assert re.search("iblinkinfo.* -C vhca1 -P 1", left("suggestion.screen"))


def test_a_removed_adapter_is_named_and_taken_up_again(left):
    assert "vhca1/1 stopped working" in left("removed.screen")
    assert re.search(r"16 hosts.*health unknown", left("removed.screen"))
    assert "vhca1/1 is back" in left("returned.screen")
    assert "node-mute" not in left("returned.screen")


def test_the_default_p_key_is_followed_to_another_index(left):
    assert left("pkeys").split() == ["0x8001", "0xffff"]
    assert (left("indexes.before"), left("indexes.after")) == ("0", "1")


def test_a_mute_node_is_named_and_the_rest_is_found(left):
    assert left("mute.status") == "3" and "behind leaf002 port 3" in left("mute.err")
    assert len(our_cables(left("mute.out"))) == 31


@pytest.mark.parametrize("name, status, words", [
    ("nobody", "2", "no permission"), ("no-module", "2", "ib_umad"),
    ("silent-sa", "3", "the SA does not answer"), ("no-sm", "0", "No subnet manager is running")])
def test_what_is_in_the_way_is_said(left, name, status, words):
    assert left(f"{name}.status") == status and words in left(f"{name}.err")
