"""`export ibnetdiscover` and `export dot`, and names as text in every output."""
import csv
import json
import xml.etree.ElementTree as xml

from support.program import ibscope, run
from support.simulator import Simulator
from support.topology import fat_tree

NAMES = [b'say "hi"', b"back\\N\\", b"a&amp;b <i>", b"=1+1", b"caf\xe9 \x1b[2J", b"x lid 9 1xSDR #",
         b'"]; evil [x="', b""]
ODD = b'Switch 9 "S-0000000000000010" # "leaf" lid 20\n' + b"".join(
    b'[%d] "H-%016x"[1] # "%s" lid %d 4xEDR\n' % (port, port << 8, name, port)
    for port, name in enumerate(NAMES, 1)) + b"".join(
    b'Ca 1 "H-%016x" # "%s"\n' % (port << 8, name) for port, name in enumerate(NAMES, 1))


def cables(answer):
    return [(link["a"]["guid"], link["a"]["port"], link["b"]["guid"], link["b"]["port"],
             link["width"], link["speed"]) for link in answer["links"]]


def test_it_is_what_ibnetdiscover_prints(sim):
    def blocks(text):
        return sorted(block.strip() for block in text.split("\n\n")[1:])
    assert blocks(sim.ibscope("export", "ibnetdiscover").stdout) == blocks(
        sim.run("ibnetdiscover").stdout)


def test_export_then_ibsim_then_discovery(sim, plan):
    with Simulator(sim.ibscope("export", "ibnetdiscover").stdout, sm=False) as again:
        before, after = cables(sim.json("links")), cables(again.json("links"))
    assert [cable[:4] for cable in after] == [cable[:4] for cable in before]
    # ibsim does not read a router's rate.
    assert {cable[2] for cable in set(before) - set(after)} <= {plan.guid("gate")}


def test_ibsim_loads_odd_names_and_partial_knowledge():
    exported = ibscope("-f", "-", "export", "ibnetdiscover", stdin=ODD).stdout
    with Simulator(exported, sm=False) as again:
        assert sorted(cables(again.json("links"))) == [
            (f"0x{0x10:016x}", port, f"0x{port << 8:016x}", 1, "4X", "EDR")
            for port in range(1, len(NAMES) + 1)]


def drawn(topology, form):
    done = run("dot", f"-T{form}", stdin=ibscope("-f", "-", "export", "dot", stdin=topology).stdout)
    assert done.stderr == ""
    return done.stdout


def test_graphviz_draws_tiers():
    graph = json.loads(drawn(fat_tree(12, 4), "json"))
    heights = {}
    for node in graph["objects"]:
        if "pos" in node:
            heights.setdefault(node["label"][:4], set()).add(float(node["pos"].split(",")[1]))
    (host,), (leaf,), (spine,), (core,) = (
        heights[role] for role in ("node", "leaf", "spin", "core"))
    assert host < leaf < spine < core
    assert len(graph["edges"]) == fat_tree(12, 4).count("\n[") // 2


def test_names_stay_text():
    picture = xml.fromstring(drawn(ODD, "svg"))
    assert {text.text for text in picture.iter("{http://www.w3.org/2000/svg}text")} == {
        "leaf", 'say "hi"', "back\\N\\", "a&amp;b <i>", "=1+1", "caf\\xe9 \\x1b[2J",
        "x lid 9 1xSDR #", '"]; evil [x="', "0x0000000000000800"}
    as_json = ibscope("--json", "-f", "-", "nodes", stdin=ODD).stdout
    assert "caf\ufffd \x1b[2J" in [node["name"] for node in json.loads(as_json.encode())["nodes"]]
    rows = csv.reader(ibscope("--csv", "-f", "-", "nodes", stdin=ODD).stdout.splitlines())
    cells = [cell for row in rows for cell in row if "1+1" in cell]
    assert cells and not any(cell.startswith("=") for cell in cells)
