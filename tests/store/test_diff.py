"""`diff` and --baseline."""
import copy
import json
import re
from pathlib import Path

import pytest
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.topology import Topology

DB_CSV = Path(__file__).with_name("small.db_csv")


def small_tree():
    plan = Topology().host("a").host("b").host("c").host("d")
    plan.switch("left").switch("right").switch("top")
    plan.cable("a", 1, "left", 1).cable("b", 1, "left", 2)
    plan.cable("c", 1, "right", 1).cable("d", 1, "right", 2)
    return plan.cable("left", 8, "top", 1).cable("right", 8, "top", 2)


def pull(plan, name, port):
    peer, far, _ = plan.nodes[name]["links"].pop(port)
    del plan.nodes[peer]["links"][far]
    return plan


def remove(plan, *names):
    for name in names:
        for port in list(plan.nodes[name]["links"]):
            pull(plan, name, port)
        del plan.nodes[name]
    return plan


def alter(plan, name, **details):
    plan.nodes[name].update(details)
    return plan


def summary(answer):
    def place(end):
        return end["name"] + ("" if end["port"] is None else f"/{end['port']}")
    return [(change["kind"], " ".join(map(place, change["ends"]))) for change in answer["changes"]]


@pytest.fixture
def compare(tmp_path):
    def changes(old, new, unchanged=0):
        (tmp_path / "old").write_text(str(old))
        done = ibscope("--json", "diff", tmp_path / "old", "-", stdin=str(new), status=None)
        answer = json.loads(done.stdout)
        assert done.returncode == (1 if answer["changes"] else unchanged)
        return answer
    return changes


CASES = {
    "nothing": (copy.copy, []),
    "uplink pulled": (lambda p: pull(p, "left", 8), [("cable-gone", "left/8 top/1")]),
    "host gone": (lambda p: remove(p, "b"), [("cable-gone", "left/2 b/1")]),
    "host new": (lambda p: p.host("e").cable("e", 1, "left", 5), [("cable-new", "left/5 e/1")]),
    "host moved": (lambda p: pull(p, "b", 1).cable("b", 1, "right", 5),
                   [("cable-moved", "b/1 right/5 left/2")]),
    "uplink moved": (lambda p: pull(p, "left", 8).cable("left", 7, "top", 1),
                     [("cable-moved", "top/1 left/7 left/8")]),
    "swapped": (lambda p: p.cable("b", 1, "right", 1).cable("c", 1, "left", 2),
                [("cables-swapped", "b/1 right/1 c/1 left/2")]),
    "rotated": (lambda p: p.cable("a", 1, "left", 2).cable("b", 1, "right", 1)
                .cable("c", 1, "left", 1),
                [("cable-moved", "a/1 left/2 left/1"), ("cable-moved", "b/1 right/1 left/2"),
                 ("cable-moved", "c/1 left/1 right/1")]),
    "moved into a gone host's place": (
        lambda p: pull(remove(p, "b"), "c", 1).cable("c", 1, "left", 2),
        [("cable-gone", "left/2 b/1"), ("cable-moved", "c/1 left/2 right/1")]),
    "narrow": (lambda p: p.cable("b", 1, "left", 2, "1xHDR"), [("width", "left/2 b/1")]),
    "slow": (lambda p: p.cable("b", 1, "left", 2, "4xEDR"), [("speed", "left/2 b/1")]),
    "speed unknown": (lambda p: p.cable("b", 1, "left", 2, "4x???"), []),
    "adapter replaced": (lambda p: alter(p, "b", guid=0x77, description="spare"),
                         [("adapter-replaced", "spare b left/2")]),
    "switch replaced": (lambda p: alter(p, "right", guid=0x77),
                        [("switch-replaced", "right right")]),
    "renamed": (lambda p: alter(p, "b", description="bee"), [("renamed", "bee")]),
    "switch gone": (lambda p: remove(p, "right", "c", "d"),
                    [("cable-gone", "right/8 top/2"), ("node-gone", "right"), ("node-gone", "c"),
                     ("node-gone", "d")]),
}


@pytest.mark.parametrize("case", CASES)
def test_one_sentence_for_each_change(compare, case):
    change, expected = CASES[case]
    assert summary(compare(small_tree(), change(small_tree()))) == expected


def test_sentences_give_both_values(compare):
    answer = compare(small_tree(), small_tree().cable("b", 1, "left", 2, "1xEDR"))
    assert [change["message"] for change in answer["changes"]] == [
        "the link from left port 2 to b port 1 went from 4X to 1X",
        "the link from left port 2 to b port 1 went from HDR to EDR"]


def test_a_node_that_is_only_mentioned_may_have_more_cables(compare):
    first_switch = re.search(r'Switch\t8 "S-[^"]*"\t\t# "left".*?\n\n', ibscope(
        "-f", "-", "export", "ibnetdiscover", stdin=str(small_tree())).stdout, re.S)[0]
    assert summary(compare(small_tree(), first_switch, 3)) == []
    assert summary(compare(first_switch, small_tree(), 3)) == []


@pytest.mark.parametrize("old, new, kind, words", [
    (",1,7,16384,", ",1,9,16384,", "lid", "had LID 7, and now has LID 9"),
    (",2,0,5,0,100,", ",2,0,9,0,900,", "errors", "SymbolErrorCounter from 5 to 9"),
    (",1,3,65535,", ",1,1,65535,", "errors", "LinkDownedCounter to 1 since it was cleared"),
    ("0x0010,1", "0x0010,0", "partitions", "became a limited member of partition 0x0010"),
    ("0x0010,1", "0x0020,1", "partitions",
     "left partition 0x0010, joined partition 0x0020 as a full member"),
    ("2048,0,5,4,", "2048,0,5,2,", "state", "from Active to Initialize"),
])
def test_what_ports_hold(compare, old, new, kind, words):
    text = DB_CSV.read_text()
    change, = compare(text, text.replace(old, new))["changes"]
    assert change["kind"] == kind and words in change["message"]


def test_what_only_one_side_knows_is_not_compared(compare):
    text = DB_CSV.read_text()
    assert summary(compare(text, text[:text.index("START_PM_INFO")])) == []
    assert summary(compare(ibscope("-f", DB_CSV, "export", "ibnetdiscover").stdout, text)) == []


def test_routes_are_summed_for_each_switch(compare):
    plan = small_tree()

    def routed(routes):
        rows = "".join(f"0x{lid:04x} {port:03d}\n" for lid, port in routes.items())
        return (f"{plan}Unicast lids [0x0-0x90] of switch Lid 1 guid {plan.guid('top')} (top):\n"
                f"{rows}{len(routes)} valid lids dumped\n")

    change, = compare(routed({1: 1, 2: 1, 70: 1, 130: 2, 131: 2}),
                      routed({1: 1, 2: 2, 70: 2, 71: 2, 131: 2}))["changes"]
    assert change["message"] == ("routes changed on top: 2 LIDs moved to another port, "
                                 "1 LID gained a route, 1 LID lost the route")


def test_against_the_live_fabric(tmp_path):
    saved = tmp_path / "saved"
    with Simulator(small_tree()) as live:
        live.kill_sm()
        live.ibscope("save", saved, status=None)
        live.console('Unlink "left"[2]', 'Error "d" 100',
                     'PerformanceSet "top"[1] PortCounters.PortRcvErrors=12')
        expected = [("cable-gone", "left/2 b/1"), ("node-silent", "right/2 d/1"),
                    ("errors", "top/1")]
        assert summary(live.json("diff", saved, status=1)) == expected
        assert summary(live.json("--baseline", saved, "diff", status=1)) == expected
        ports = live.ibscope("--baseline", saved, "ports", "left").stdout
        assert re.search(r"^ +2 .* down, was b ", ports, re.M)
        findings = live.json("--interval", "0.1", "--baseline", saved, "problems", status=1)
        told = {each["kind"]: each["evidence"] for each in findings["findings"]}
        assert "changed" not in told and "The baseline has b there" in told["host-off"]
        assert "The baseline has d there" in told["mute-node"]
        assert "PortRcvErrors from 0 to 12" in told["errors-high"]
        assert "was b" not in live.ibscope("ports", "left").stdout
        live.ibscope("save", tmp_path / "later", status=3)
    assert summary(ibscope_json("diff", saved, tmp_path / "later", status=1)) == expected
    assert summary(ibscope_json("diff", tmp_path / "later", saved, status=1)) == [
        ("cable-new", "left/2 b/1"), ("node-answers", "right/2 d/1")]


def test_it_needs_something_to_compare_with():
    assert "--baseline" in ibscope("--demo", "diff", status=2).stderr
