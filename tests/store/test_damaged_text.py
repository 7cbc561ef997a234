"""Text as people save and paste it, lines that cannot be read, and limits."""
import gzip
import json
import re

import pytest
from support.program import ibscope, ibscope_json

TOPOLOGY = """\
#
# Topology file: generated on Sun Feb 21 16:30:17 2021
#
# Initiated from node 00000000000000a0 port 00000000000000a1

vendid=0x2c9
devid=0xd2f2
sysimgguid=0x10
switchguid=0x10(10)
Switch\t129 "S-0000000000000010"\t\t# "MF0;big:Q3400/U1" enhanced port 0 lid 1 lmc 0
[129]\t"R-00000000000000c0"[2](c2) \t\t# "gate" lid 65535 4x ???
[2]\t"H-00000000000000b0"[1](b1) \t\t# "say "hi" #  lid 9 4xSDR" lid 0 1xXDR
[1]\t"H-00000000000000a0"[1](a1) \t\t# "one mlx5_0" lid 7 2xNDR

vendid=0x2c9
devid=0x1021
caguid=0xa0
Ca\t1 "H-00000000000000a0"\t\t# "one mlx5_0"
[1](a1) \t"S-0000000000000010"[1]\t\t# lid 7 lmc 0 "MF0;big:Q3400/U1" lid 1 2xNDR

Ca\t1 "H-00000000000000b0"\t\t# "say "hi" #  lid 9 4xSDR"

Rt\t2 "R-00000000000000c0"\t\t# "gate"
"""
NODES = [("switch", "MF0;big:Q3400/U1", 129, 1), ("router", "gate", 2, None),
         ("ca", "one mlx5_0", 1, 7), ("ca", 'say "hi" #  lid 9 4xSDR', 1, None)]
LINKS = [(1, 0xa0, 1, "2X", "NDR"), (2, 0xb0, 1, "1X", "XDR"), (129, 0xc0, 2, "4X", None)]
TABLE = """\
Unicast lids [0x0-0x9] of switch Lid 1 guid 0x0000000000000010 (MF0;big:Q3400/U1):
  Lid  Out   Destination
       Port     Info
0x0001 000 : (Switch portguid 0x0000000000000010: 'MF0;big:Q3400/U1')
0x0007 001 : (Channel Adapter portguid 0x00000000000000a1: 'one mlx5_0')
2 valid lids dumped
"""

DAMAGE = {
    "none": lambda text: text,
    "terminal log": lambda text: (
        "Script started\n[root@admin ~]# ibnetdiscover\n\033[?2004l\r" + text + "[root@admin ~]# "
    ).replace("\n", "\r\r\n"),
    "tabs lost": lambda text: text.replace("\t", ""),
    "tabs to spaces": lambda text: text.expandtabs(),
    "no-break spaces": lambda text: text.replace("\t", "\u00a0 \u00a0"),
    "a warning that names a node": lambda text: (
        'ibwarn: [7] sim_connect: attached as client 1 at node "H-00000000000000a0"\n' + text),
    "errors first": lambda text: "ibwarn: [4242] mad_rpc: failed; dport (0,1,3)\n" + text,
    "indented": lambda text: re.sub("(?m)^", "    ", text),
    "quoted in mail": lambda text: re.sub("(?m)^", "> > ", text),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n").rstrip(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
}


def read(text):
    nodes = ibscope_json("-f", "-", "nodes", stdin=text)["nodes"]
    done = ibscope("--json", "-f", "-", "links", stdin=text)
    return ([(node["type"], node["description"], node["ports"], node["lid"]) for node in nodes],
            [(link["a"]["port"], int(link["b"]["guid"], 16), link["b"]["port"], link["width"],
              link["speed"]) for link in json.loads(done.stdout)["links"]], done.stderr)


@pytest.fixture
def topology(tmp_path):
    (tmp_path / "topology").write_text(TOPOLOGY)
    return tmp_path / "topology"


def routes(topology, table):
    done = ibscope("--json", "-f", topology, "-f", "-", "show", "lft", "big", stdin=table)
    return [(row["lid"], row["port"]) for row in json.loads(done.stdout)["entries"]], done.stderr


@pytest.mark.parametrize("damage", DAMAGE)
def test_ordinary_damage_changes_nothing(damage, topology):
    assert read(DAMAGE[damage](TOPOLOGY)) == (NODES, LINKS, "")
    assert routes(topology, DAMAGE[damage](TABLE)) == ([(1, 0), (7, 1)], "")


def test_one_adapter_and_no_links():
    assert read('Ca\t2 "H-00000000000000a0"\t\t# "alone"\n') == ([("ca", "alone", 2, None)], [], "")


def test_all_64_bytes_of_a_description():
    assert read(f'Ca 1 "H-00000000000000a0" # "{"x" * 63}y"')[0][0][1] == "x" * 63 + "y"


def test_labels_of_ibdiagnet_and_of_a_chassis():
    text = TOPOLOGY.replace("[1]\t\"H", "[1](1/1/2) \"H").replace("[2]\t", "[2][ext 14]\t")
    text = text.replace("[1](a1) \t\"S", "[1](B9D0F0/0/0/1)(a1) \"S")
    assert read(text) == (NODES, LINKS, "")
    shown = ibscope("-f", "-", "links", stdin=text).stdout
    assert all(label in shown for label in ("1 (1/1/2)", "2 (ext 14)", "1 (B9D0F0/0/0/1)"))


@pytest.mark.parametrize("old, new, line, links", [
    ("[2]\t", "[2x]\t", 12, [0, 2]),
    ("[2]\t", "2]\t", 12, [0, 2]),
    ("[2]\t", "[200]\t", 12, [0, 2]),
    ("[2]\t", "[129]\t", 12, [0, 2]),
    ('b0"[1]', 'b0"[0]', 12, [0, 2]),
    ('b0"[1](b1) \t\t# "say "hi" #  lid 9 4xSDR" lid 0 1xXDR', "", 12, [0, 2]),
    ("lid 65535 4x ???", "lid 65535 4xGDR", 11, [0, 1, 2]),
    ("devid=0x1021", "devid=0xzz", 16, [0, 1, 2]),
])
def test_a_bad_line_is_named_and_costs_only_itself(old, new, line, links):
    _, found, complaints = read(TOPOLOGY.replace(old, new))
    assert found == [LINKS[index] for index in links]
    assert re.findall(r"line (\d+):", complaints) == [str(line)]


@pytest.mark.parametrize("broken", ["Ca\t999", "Xa\t1"])
def test_ports_after_a_bad_node_line_go_to_no_other_node(broken):
    text = re.sub(r"(?m)^\w+=.*\n", "", TOPOLOGY) + (
        f'{broken} "H-00000000000000d0" # "two"\n[1](d1) "S-0000000000000010"[5]\n')
    nodes, links, complaints = read(text)
    assert (nodes, links) == (NODES, LINKS)
    assert re.findall(r"line (\d+):", complaints) == ["17", "18"]


def test_a_bad_line_of_a_port_list():
    done = ibscope("--json", "-f", "-", "links", status=3, stdin="""\
SW     1  2 0x0000000000000010 4x QDR - CA     8  1 0x00000000000000 ( 'sw' - 'b')
SW     1  1 0x0000000000000010 4x QDR - CA     7  1 0x00000000000000a1 ( 'sw' - 'a' )
""")
    assert [link["b"]["name"] for link in json.loads(done.stdout)["links"]] == ["a"]
    assert re.findall(r"line (\d+):", done.stderr) == ["1"]


@pytest.mark.parametrize("table, line", [
    (TABLE.replace("0x0007 001", "0x0007 0x1"), 5),
    (TABLE[:TABLE.index("0x0007")], 1),
    (re.sub("0x0007.*\n", "", TABLE), 5),
])
def test_a_route_that_a_damaged_table_lacks_is_unknown(topology, tmp_path, table, line):
    found, complaints = routes(topology, table)
    assert (found, re.findall(r"line (\d+):", complaints)) == ([(1, 0)], [str(line)])
    (tmp_path / "whole").write_text(TOPOLOGY + TABLE)
    ibscope("diff", tmp_path / "whole", "-", stdin=TOPOLOGY + table, status=0)


def test_the_dump_of_opensm(topology):
    assert routes(topology, """\
Unicast lids [0-9] of switch Lid 1 guid 0x0000000000000010 ('MF0;big:Q3400/U1'):
0x0007 001 # Channel Adapter portguid 0x00000000000000a1: 'one mlx5_0'
9 lids dumped
""") == ([(7, 1)], "")


def test_multicast_marks_are_read_by_their_columns(topology):
    marks = "".join("x " if port in (1, 17, 129) else "  " for port in range(130))
    table = ("Multicast mlids [0xc000-0xc3ff] of switch Lid 1 guid 0x0000000000000010 (big):\n"
             f" MLid\n0xc021      {marks}\n1 valid mlids dumped\n")
    assert ibscope_json("-f", topology, "-f", "-", "show", "mft", "big", stdin=table)[
        "entries"] == [{"mlid": 0xc021, "ports": [1, 17, 129]}]


@pytest.mark.parametrize("text, cause", [
    ("", "is empty"),
    ("dear diary\n", "holds no fabric"),
    (b"\x7fELF\0\0", "is not a saved fabric"),
    (TABLE, "no topology"),
    ('Switch 999 "large"\n', "no node can be read"),
    (gzip.compress(TOPOLOGY.encode())[:-30], "cut short"),
    (TOPOLOGY + TABLE.replace("guid 0x0000000000000010 (", "guid 0x11 ("), "no forwarding table"),
], ids=range(7))
def test_refusals_name_the_cause(text, cause):
    assert cause in ibscope("-f", "-", "nodes", stdin=text, status=2).stderr


def test_two_topologies_are_refused(topology):
    assert "`diff`" in ibscope("-f", topology, "-f", topology, "nodes", status=2).stderr


def test_limits(tmp_path):
    def refusal(count, ports):
        text = "".join(f'Switch {ports} "S-{guid + 1:016x}"\n' for guid in range(count))
        return ibscope("-f", "-", "nodes", stdin=text, status=2).stderr

    assert "100,000 nodes" in refusal(100_001, 1)
    assert "2,000,000 ports" in refusal(8000, 254)
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate((512 << 20) + 1)
    assert "512 MiB" in ibscope("-f", tmp_path / "huge", "nodes", status=2).stderr
    (tmp_path / "bomb").write_bytes(gzip.compress(bytes(1 << 20)) * 513)
    assert "512 MiB" in ibscope("-f", tmp_path / "bomb", "nodes", status=2).stderr


def test_a_bad_line_of_a_name_map_costs_that_line(topology, tmp_path):
    (tmp_path / "names").write_text('0xa0 "first"\r\nzz "lost"\r\n0xb0 "second"\r\n')
    done = ibscope("--node-name-map", tmp_path / "names", "-f", topology, "nodes")
    assert "first" in done.stdout and "second" in done.stdout and "line 2" in done.stderr
