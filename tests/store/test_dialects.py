"""Other versions of the tools, and text that has been through Markdown."""
import pytest
from support.program import ibscope_json

UP = "==( 4X 106.25 Gbps Active/  LinkUp)==>"


def cables(text, status=0):
    return sorted(sorted((end["name"], end["port"]) for end in (link["a"], link["b"]))
                  for link in ibscope_json("-f", "-", "links", stdin=text, status=status)["links"])


@pytest.mark.parametrize("first, second", [
    ("1", "2"), ("1/1/1", "1/1/2"), ("1/1", "1/2"), ("1/1/1/1", "1/1/1/2"), ("sw1p1", "sw1p2")])
def test_labels_in_place_of_port_numbers(first, second):
    text = (f'CA: n1:\n 0x200 2 B7D0F0/0/0/1[  ] {UP} 1 {second}[  ] "edge" ( )\n'
            f'Switch: 0x100 edge:\n 1 {first}[  ] ==( Down/ Polling)==> [  ] "" ( )\n'
            f' 1 {second}[  ] {UP} 2 B7D0F0/0/0/1[  ] "n1" ( )\n')
    assert cables(text) == [[("edge", 2), ("n1", 1)]]


@pytest.mark.parametrize("label, number", [("1/31/2", 62), ("1/2/2/1", 7), ("20/1", 39)])
def test_the_rules_of_quantum_labels(label, number):
    text = f'CA: n1:\n 0x200 2 1[  ] {UP} 1 {label}[  ] "edge" ( )\n'
    assert cables(text, 3) == [[("edge", number), ("n1", 1)]]


def test_ibqueryerrors_with_node_guids_gives_each_cable_once():
    text = ('Data Counters for 0x200 "n1"\n GUID 0x200 port 1: [PortXmitData == 8 (32.000B)]\n'
            f' Link info: 2 1[  ] {UP} 0x100 1 9[  ] "edge" ( )\n'
            'Data Counters for 0x100 "edge"\n GUID 0x100 port 9: [PortXmitData == 8 (32.000B)]\n'
            f' Link info: 1 9[  ] {UP} 0x201 2 1[  ] "n1" ( )\n')
    assert cables(text, 3) == [[("edge", 9), ("n1", 1)]]
    assert len(ibscope_json("-f", "-", "nodes", stdin=text, status=3)["nodes"]) == 2


@pytest.mark.parametrize("ports", [4, 24])
def test_a_switch_that_a_lst_calls_an_adapter(ports):
    def end(guid, count, port):
        return (f"{{ CA Ports:{count:02x} SystemGUID:{guid:016x} NodeGUID:{guid:016x} "
                f"PortGUID:{guid:016x} VenID:000002C9 DevID:5A440000 Rev:000000A1 {{n{guid}}} "
                f"LID:{guid:04x} PN:{port:02x} }}")
    text = "".join(f"{end(host, 2, 1)} {end(9, ports, host)} PHY=4x LOG=ACT SPD=5\n"
                   for host in (1, 2))
    nodes = ibscope_json("-f", "-", "nodes", stdin=text)["nodes"]
    assert {node["name"]: node["type"] for node in nodes} == {
        "n1": "ca", "n2": "ca", "n9": "switch"}
    assert ibscope_json("-f", "-", "problems", stdin=text, status=3)["findings"] == []


@pytest.mark.parametrize("mark, dots", [("", "...."), ("\\# ", "...."), ("**", "\u2026\u2026.")])
def test_perfquery_after_markdown(mark, dots):
    text = (f"{mark}Port counters: Lid 5 port 1\nLinkRecovers:{dots}3\n"
            f"{mark}Port extended counters: Lid 5 port 1\nPortRcvData:{dots}5000000000\n")
    counters = ibscope_json("-f", "-", "counters", stdin=text, status=3)["ports"][0]["counters"]
    assert (counters["LinkErrorRecoveryCounter"], counters["PortRcvData"]) == (3, 5000000000)


@pytest.mark.parametrize("text", [
    'Switch 8 "edge"\n[1] "{0}"[1]\n[2] "{1}"[1]\n\n'
    'Hca 1 "{0}"\n[1] "edge"[1]\n\nHca 1 "{1}"\n[1] "edge"[2]\n',
    f'CA: {{0}}:\n 0x200 0 1[  ] {UP} 0 1[  ] "edge" ( )\n'
    f'CA: {{1}}:\n 0x300 0 1[  ] {UP} 0 2[  ] "edge" ( )\n'
    f'Switch: 0x100 edge:\n 0 1[  ] {UP} 0 1[  ] "{{0}}" ( )\n 0 2[  ] {UP} 0 1[  ] "{{1}}" ( )\n',
], ids=["ibsim", "iblinkinfo"])
def test_two_names_with_one_hash_are_two_nodes(text):
    names = ["8yn0iYCKYHlIj4-BwPqk", "GReLUrM4wMqfg9yzV3KQ"]  # they collide in 64-bit FNV-1a
    assert cables(text.format(*names)) == [[(names[0], 1), ("edge", 1)],
                                           [(names[1], 1), ("edge", 2)]]
