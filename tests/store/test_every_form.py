"""Every text form gives one result: clean, as people pass it on, and cut at any line."""
import json
import re
import textwrap
from pathlib import Path

import pytest
from store.test_damaged_text import DAMAGE as ORDINARY_DAMAGE
from support import printed as forms
from support.printed import COUNTERS, TOPOLOGIES, cabled, printed, symbol_errors, tree
from support.program import ibscope, ibscope_json
from support.topology import fat_tree

NODES = tree(2, 2)
CABLES = {frozenset({(node.name, port), (far.name, far_port)})
          for node, port, far, far_port in cabled(NODES)}


def wrapped(width):
    def damage(text):
        return "".join("> " + piece + "\n" for line in text.splitlines() for piece in textwrap.wrap(
            line, width, break_long_words=False, break_on_hyphens=False) or [""])
    return damage


def curled(text):
    text = re.sub(r'"([^"\n]*)"', "\u201c\\1\u201d", text)
    return text.replace("'", "\u2019").replace(" - ", " \u2013 ")


DAMAGE = {**ORDINARY_DAMAGE, "curled quotes": curled,
          **{f"wrapped at {width}": wrapped(width) for width in range(70, 80)}}


def by_name(form):
    return form.__name__


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "whole"
    path.write_text(printed(forms.ibnetdiscover, NODES))
    return path


def answer(text, *args, status=0):
    done = ibscope("--json", "-f", "-", *args, stdin=text, status=status)
    return json.loads(done.stdout), done.stderr


def cables(text):
    return {frozenset((link[end]["name"], link[end]["port"]) for end in "ab")
            for link in answer(text, "links")[0]["links"]}


def assert_damage_changes_nothing(text, *args):
    clean = answer(text, *args)
    assert "line" not in clean[1]
    assert [name for name, damage in DAMAGE.items() if answer(damage(text), *args) != clean] == []


@pytest.mark.parametrize("form", TOPOLOGIES, ids=by_name)
def test_topologies(form, whole):
    text = printed(form, NODES)
    assert cables(text) == CABLES
    status = 3 if form == forms.lst else 0  # it cannot show that it is whole
    assert ibscope_json("diff", whole, "-", stdin=text, status=status)["changes"] == []
    assert_damage_changes_nothing(text, "links")


@pytest.mark.parametrize("form", COUNTERS, ids=by_name)
def test_counters(form, whole):
    text = printed(form, NODES)
    expected = [(node.name, port, symbol_errors(node, port), 5000000000, None)
                for node, port, _, _ in cabled(NODES)]

    def rows(*more, status=0):
        return [(port["name"], port["port"], *map(port["counters"].get, (
            "SymbolErrorCounter", "PortXmitData", "PortRcvErrors")))
            for port in answer(text, *more, "counters", status=status)[0]["ports"]]

    assert rows("-f", whole) == expected
    assert sorted(row[1:] for row in rows(status=3)) == sorted(row[1:] for row in expected)
    assert_damage_changes_nothing(text, "-f", whole, "counters")
    other = printed(form, tree(9, 2)[-1:])
    assert "no port in" in ibscope("-f", whole, "-f", "-", "nodes", stdin=other, status=2).stderr


def test_a_second_reading_of_a_port_is_not_taken_silently(whole):
    text = "# Port counters: Lid 3 port 1\nSymbolErrors:....{}\n"
    found, notes = answer(text.format(9) + text.format(5), "-f", whole, "counters", "n0-1", "1")
    assert found["ports"][0]["counters"]["SymbolErrorCounter"] == 5
    assert "line 3: these counters replace an earlier reading" in notes
    assert "line 2: this counter is left out" in answer(text.format(65536), "-f", whole, "nodes")[1]


@pytest.mark.parametrize("counter, counts, severity, kind, rise", [
    ("SymbolErrors", (5, 9), "warning", "errors-rising", "+4"),
    ("SymbolErrors", (5, 12, 12, 19), "error", "errors-rising", "+14"),
    ("XmtDiscards", (0, 3), "warning", "discards-rising", "+3")])
def test_a_higher_later_reading_is_a_rise(whole, counter, counts, severity, kind, rise):
    text = "".join(f"# Port counters: Lid 3 port 1\n{counter}:....{count}\n" for count in counts)
    found = answer(text, "-f", whole, "problems", status=1)[0]["findings"][0]
    assert (found["severity"], found["kind"]) == (severity, kind)
    assert f"({rise})" in found["evidence"]


def test_fdbs(whole):
    text = printed(forms.fdbs, NODES)
    entries = answer(text, "-f", whole, "show", "lft", "leaf0")[0]["entries"]
    assert [(row["lid"], row["port"]) for row in entries] == [(1, 0), (2, 3), (3, 1), (4, 2)]
    assert_damage_changes_nothing(text, "-f", whole, "show", "lft", "leaf0")


def test_a_log_of_several_tools(whole):
    log = "".join(f"$ {form.__name__}\n{printed(form, NODES)}" for form in (
        forms.iblinkinfo_lines, forms.ibnetdiscover, forms.ibqueryerrors, forms.fdbs, forms.pm,
        forms.net_dump, forms.lst))
    found, notes = answer(log, "links")
    assert ({link["state"] for link in found["links"]}, notes) == ({"Active"}, "")


def test_the_folder_of_ibdiagnet(tmp_path):
    for form, suffix in ((forms.lst, "lst"), (forms.fdbs, "fdbs"), (forms.pm, "pm"),
                         (forms.ibnetdiscover, "ibnetdiscover"), (forms.net_dump, "net_dump")):
        (tmp_path / f"ibdiagnet2.{suffix}").write_text(printed(form, NODES))
    assert len(ibscope_json("-f", tmp_path, "show", "lft", "leaf0")["entries"]) == 4
    assert len(ibscope_json("-f", tmp_path, "counters")["ports"]) == 2 * len(CABLES)


def assert_no_cut_shows_a_change(text, whole, shortest, note="is partial"):
    """Whatever is lost, diff reports no change, and its status tells of any cable that is."""
    lines = text.splitlines(True)
    count = len(ibscope_json("-f", whole, "links")["links"])
    for length in range(shortest, len(lines)):
        cut = "".join(lines[:length])
        for sides in ((whole, "-"), ("-", whole)):
            done = ibscope("--json", "diff", *sides, stdin=cut, status=None)
            assert json.loads(done.stdout)["changes"] == [], cut
            assert (done.returncode, note in done.stderr) in ((0, False), (3, True))
        assert done.returncode or len(answer(cut, "links")[0]["links"]) == count, cut


@pytest.mark.parametrize("form", [form for form in TOPOLOGIES if form != forms.lst], ids=by_name)
def test_a_cut_topology_is_partial(form, whole):
    assert_no_cut_shows_a_change(printed(form, NODES), whole, 3)


CLOSING = "# File closed at : 2025-03-31 23:43:18 UTC +0000\n"


def test_no_cut_of_ibdiagnets_lst_gives_an_all_clear():
    lines = (printed(forms.lst, NODES) + CLOSING).splitlines(True)
    for length in range(1, len(lines)):
        done = ibscope("-f", "-", "problems", stdin="".join(lines[:length]), status=None)
        assert done.returncode == 3 and "No problems" not in done.stdout
        assert "Could not tell whether" in done.stderr
    assert "No problems" in ibscope("-f", "-", "problems", stdin="".join(lines)).stdout
    next_file = "# File created at : 2025-03-31 23:43:18 UTC +0000\n" + CLOSING
    assert "UNKNOWN" in ibscope("-f", "-", "problems", "--nagios", status=3,
                                stdin="".join(lines[:-1]) + next_file).stdout


def test_a_snapshot_of_a_lst_knows_no_more_than_the_lst(tmp_path):
    for ending, status in ("", 3), (CLOSING, 0):
        ibscope("-f", "-", "save", tmp_path / "saved", stdin=printed(forms.lst, NODES) + ending)
        ibscope("-f", tmp_path / "saved", "problems", status=status)


def walked(nodes):
    """The lines of a .lst in the order of ibdiagnet 1.5.7, which walks from the first host."""
    queue, done = [next(node for node in nodes if not node.is_switch)], set()
    for node in queue:
        for port, (far, far_port) in sorted(node.links.items()):
            if (node, port) not in done:
                done.add((far, far_port))
                queue += [] if far in queue else [far]
                yield forms.lst_line(node, port, far, far_port) + "\n"


def chain(last_port):
    """Three leaves with empty ports, and a host on that port of the last leaf."""
    nodes = tree(3, 2)
    host = forms.Node("last mlx5_0", 0x0002c90300009000, 99, 1, {1: (nodes[2], last_port)})
    nodes[2].links[last_port] = host, 1
    return [*nodes, host]


@pytest.mark.parametrize("last_port, status", [(5, 0), (3, 3)])
def test_a_walk_that_has_passed_every_empty_port_is_whole(tmp_path, last_port, status):
    nodes, whole = chain(last_port), tmp_path / "whole"
    whole.write_text(printed(forms.ibnetdiscover, nodes))
    text = "".join(walked(nodes))
    done = ibscope("-f", "-", "problems", stdin=text, status=status)
    assert ("Could not tell" in done.stderr) == bool(status)
    assert_no_cut_shows_a_change(text, whole, 1, "Could not tell")


def test_a_lst_with_both_ends_of_every_cable_is_whole():
    text = "".join(forms.lst_line(*cable) + "\n" for cable in cabled(NODES))
    assert ibscope("-f", "-", "problems", stdin=text).stderr == ""


def test_a_lst_in_another_order_shows_no_loss(whole):
    lines = printed(forms.lst, NODES).splitlines(True)
    assert_no_cut_shows_a_change("".join(reversed(lines)), whole, 1, "Could not tell")


def test_a_lst_that_may_be_cut_shows_a_loss_only_where_its_walk_has_passed(tmp_path):
    nodes, whole, plan = chain(3), tmp_path / "whole", tmp_path / "plan"
    whole.write_text(printed(forms.ibnetdiscover, nodes))
    plan.write_text(ibscope("-f", whole, "export", "plan").stdout)
    cut = "".join(list(walked(nodes))[:-2])
    ibscope("-f", "-", "verify", plan, stdin=cut, status=3)
    ibscope("-f", "-", "problems", "last,n2-2", stdin=cut, status=3)
    lost = re.sub(".*n1-2.*\n", "", cut)
    changes = ibscope_json("diff", whole, "-", stdin=lost, status=1)["changes"]
    assert len(changes) == 1 and "n1-2" in changes[0]["message"]
    assert ibscope("-f", "-", "verify", plan, "--hostlist", stdin=lost, status=1).stdout == "n1-2\n"


def test_a_lst_that_was_opened_and_not_closed_shows_no_loss(whole):
    lines = ("# File created at : 2025-03-31 23:43:18 UTC +0000\n" + printed(forms.lst, NODES) +
             CLOSING).splitlines(True)
    ibscope("diff", whole, "-", stdin="".join(lines))
    for length in range(2, len(lines)):
        done = ibscope("--json", "diff", whole, "-", status=3, stdin="".join(lines[:length]))
        assert json.loads(done.stdout)["changes"] == []


@pytest.mark.parametrize("words", [
    "diff lst closed", "diff closed lst", "-f lst diff closed", "-f lst verify plan.csv",
    "-f closed --baseline lst problems", "-f lst impact leaf1 --hostlist"])
def test_a_lst_that_may_be_cut_vouches_for_nothing(tmp_path, words):
    text = printed(forms.lst, NODES)
    (tmp_path / "closed").write_text(text + CLOSING)
    (tmp_path / "plan.csv").write_text(ibscope("--csv", "-f", tmp_path / "closed", "links").stdout)
    for ending, status in ("", 3), (CLOSING, 0):
        (tmp_path / "lst").write_text(text + ending)
        ibscope(*words.split(), cwd=tmp_path, status=status)


def test_a_cut_within_a_line_shows_no_change(tmp_path):
    text = re.sub(r"lid (\d+)", r"lid 7\1", printed(forms.ibnetdiscover, NODES))
    text = f"# Initiated from node {NODES[-1].guid:x}\n" + text.replace("HDR", "FDR10")
    (tmp_path / "whole").write_text(text)
    for cut in re.finditer("lid 7|xFDR", text):
        done = ibscope("diff", tmp_path / "whole", "-", stdin=text[:cut.end()], status=None)
        assert done.stdout.startswith("No changes"), done.stdout + done.stderr


def test_a_cut_db_csv_is_partial():
    path = Path(__file__).with_name("small.db_csv")
    lines = path.read_text().splitlines()
    assert_no_cut_shows_a_change(path.read_text(), path, lines.index("START_NODES") + 3)


def test_what_both_sides_know_is_still_compared(whole, tmp_path):
    text = re.sub(r'\[1\]\t"H.*n0-1.*\n', "", printed(forms.ibnetdiscover, NODES[:2]))
    ibscope("-f", "-", "save", tmp_path / "saved", stdin=text, status=3)
    for side in ("-", tmp_path / "saved"):
        done = ibscope("--json", "diff", whole, side, stdin=text, status=1)
        assert [(change["kind"], "so is" in change["message"])
                for change in json.loads(done.stdout)["changes"]] == [("cable-gone", False)]
        assert "is partial" in done.stderr


TABLE = f"Unicast lids [0x0-0x4] of switch Lid 1 guid {NODES[0].guid:#018x} (leaf0):\n"


def row(lid, port, owner):
    return f"0x{lid:04x} {port:03} : (Channel Adapter portguid {NODES[owner].port_guid:#x}: 'x')\n"


@pytest.mark.parametrize("rows, port, bad_lines", [
    (row(3, 1, 2) + row(3, 2, 3), 1, ["3"]),
    (row(3, 2, 3) + row(3, 3, 1) + row(3, 1, 2), 1, ["3", "2"]),
    ("0x0003 001\n0x0003 002\n", None, ["3"]),
    (row(3, 1, 2) * 2, 1, []),
], ids=range(4))
def test_a_lid_with_several_rows(whole, rows, port, bad_lines):
    text = TABLE + rows + row(4, 2, 3) + "2 valid lids dumped\n"
    found, notes = answer(text, "-f", whole, "show", "lft", "leaf0")
    assert {entry["lid"]: entry["port"] for entry in found["entries"]}.get(3) == port
    assert re.findall(r"input, line (\d+):", notes) == bad_lines


def test_a_table_that_reaches_its_top_is_whole(whole):
    error = "ibroute: iberror: failed: dump tables: SubnGet() failed\n"
    args = "-f", whole, "show", "lft", "leaf0"
    assert answer(TABLE + row(3, 1, 2) + row(4, 2, 3) + error, *args)[1] == ""
    assert "cut short" in answer(TABLE + row(3, 1, 2) + error, *args)[1]


def test_a_second_table_of_a_switch_is_not_taken_silently(whole):
    text = TABLE + row(4, 2, 3) + TABLE + row(4, 1, 3)
    assert "line 3: this table replaces" in answer(text, "-f", whole, "nodes")[1]


def test_problems_takes_nothing_that_a_partial_file_lacks_for_missing():
    text = ibscope("-f", "-", "export", "ibnetdiscover", stdin=fat_tree(48, 8)).stdout
    lines = re.sub(r" lid 0( lmc 0)?", "", text).splitlines(True)
    for length in range(20, len(lines) // 2, 25):
        found, notes = answer("".join(lines[:length]), "problems", status=3)
        assert (found["findings"], notes.count("is partial")) == ([], 1)


def test_problems_judges_counters_without_a_topology():
    text = "# Port counters: Lid 3 port 1\nSymbolErrorCounter:....65535\n"
    assert [finding["kind"] for finding in answer(text, "problems", status=1)[0]["findings"]] == [
        "errors-saturated"]


def test_verify_calls_no_cable_missing_that_a_partial_file_leaves_out(whole, tmp_path):
    (tmp_path / "plan.csv").write_text(ibscope("-f", whole, "export", "plan").stdout)
    cut = printed(forms.ibnetdiscover, NODES[:1])
    text = ibscope("-f", "-", "verify", tmp_path / "plan.csv", stdin=cut, status=3).stdout
    assert "3 of 5 planned cables right, 2 unmatched" in text and "not on the fabric" not in text


def test_a_label_that_a_partial_file_lacks_is_no_fault(tmp_path):
    (tmp_path / "plan.csv").write_text("StartDevice,StartPort,EndDevice,EndPort\n"
                                       "leaf,1,spine,1/32/1\n")
    cut = ('Switch\t64 "S-0000000000000010"\t# "leaf" base port 0 lid 1 lmc 0\n'
           '[1]\t"S-0000000000000020"[63]\t# "spine" lid 2 4xNDR\n')
    text = ibscope("-f", "-", "verify", tmp_path / "plan.csv", stdin=cut, status=3).stdout
    assert 'spine is in the file, but not with "1/32/1"' in text


def test_a_type_that_is_only_assumed_is_marked():
    counters = "# Port counters: Lid 3 port 1\nPortSelect:....1\nSymbolErrorCounter:....7\n"
    assert " ca? " in ibscope("-f", "-", "nodes", stdin=counters, status=3).stdout
