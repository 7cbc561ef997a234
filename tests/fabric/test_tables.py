"""--where, --sort, --reverse and --limit, against the same choice made in Python."""
import csv
import io
import operator
import random
import re

import pytest
from support.program import ROOT, ibscope, ibscope_json
from support.topology import fat_tree

DB_CSV = ROOT / "tests/store/small.db_csv"
RELATIONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
             ">": operator.gt, ">=": operator.ge}
SPEEDS = ["SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"]


@pytest.fixture(scope="module")
def fabric(tmp_path_factory):
    """Names of uneven length, and a rate for each leaf's hosts."""
    path = tmp_path_factory.mktemp("tables") / "fabric.topo"
    text = re.sub(r"node0+", "node", fat_tree(24, 8))
    rates = random.Random(1).choices(["4xQDR", "4xHDR", "2xHDR", "4xEDR"], k=24)
    for host, rate in enumerate(rates, 1):
        text = re.sub(rf'("node{host}"\[.*)4xHDR', rf"\g<1>{rate}", text)
        text = re.sub(rf'(Ca\s+1 "node{host}".*\n.*)4xHDR', rf"\g<1>{rate}", text)
    path.write_text(text)
    return ["-f", path]


def links(fabric, *options):
    return ibscope_json(*fabric, "links", *options)["links"]


def random_comparison(dice):
    """Its text, and what it means."""
    sign = dice.choice(list(RELATIONS))
    relation = RELATIONS[sign]
    port, speed, part = dice.randint(1, 8), dice.choice(SPEEDS), dice.choice(["leaf", "E1", "002"])
    return dice.choice([
        (f"a.port{sign}{port}", lambda row: relation(row["a"]["port"], port)),
        (f"B.Port {sign} {port:#x}", lambda row: relation(row["b"]["port"], port)),
        (f"speed{sign}{speed.lower()}",
         lambda row: relation(SPEEDS.index(row["speed"]), SPEEDS.index(speed))),
        (f"name~'{part}'", lambda row: any(part.lower() in row[end]["name"] for end in "ab")),
        (f"port!={port}", lambda row: port not in (row["a"]["port"], row["b"]["port"]))])


def random_expression(dice, depth):
    if depth == 0:
        return random_comparison(dice)
    (a, holds_a), (b, holds_b), (c, holds_c) = (
        random_expression(dice, dice.randrange(depth)) for _ in range(3))
    return dice.choice([
        (f"(not {a})", lambda row: not holds_a(row)),
        (f"({a} or {b} and {c})", lambda row: holds_a(row) or holds_b(row) and holds_c(row)),
        (f"({a} AND not {b} or {c})",
         lambda row: holds_a(row) and not holds_b(row) or holds_c(row))])


def test_expressions_mean_what_python_makes_of_them(fabric):
    every, dice, sizes = links(fabric), random.Random(7), set()
    assert {row["speed"] for row in every} == {"QDR", "EDR", "HDR"}
    for _ in range(120):
        text, holds = random_expression(dice, dice.randrange(4))
        expected = [row for row in every if holds(row)]
        assert links(fabric, "--where", text) == expected, text
        sizes.add(len(expected))
    assert len(sizes) > 15


def test_two_wheres_must_both_hold(fabric):
    assert links(fabric, "--where", "a.port=1 or a.port=2", "--where", "speed=HDR") == [
        row for row in links(fabric) if row["a"]["port"] <= 2 and row["speed"] == "HDR"]


def test_numbers_sort_largest_first_and_ties_keep_their_order(fabric):
    every = links(fabric)
    assert links(fabric, "--sort", "a.port") == sorted(every, key=lambda row: -row["a"]["port"])
    assert links(fabric, "--sort", "a.port", "--reverse", "--limit", 9) == sorted(
        every, key=lambda row: row["a"]["port"])[:9]
    assert links(fabric, "--reverse") == every[::-1]


def test_names_sort_by_their_numbers_and_guids_by_their_value(fabric):
    def hosts(*options):
        return ibscope_json(*fabric, "nodes", "--where", "type=ca", *options)["nodes"]

    assert [node["host"] for node in hosts("--sort", "name", "--reverse")] == [
        f"node{number}" for number in range(24, 0, -1)]
    guids = [int(node["guid"], 16) for node in hosts("--sort", "guid")]
    assert guids == sorted(guids)
    assert [node["guid"] for node in hosts("--where", f"guid={guids[3]:#x}")] == [
        f"{guids[3]:#018x}"]


def test_speeds_and_severities_sort_by_rank_and_true_before_false(fabric):
    assert links(fabric, "--sort", "speed") == sorted(
        links(fabric), key=lambda row: -SPEEDS.index(row["speed"]))
    findings = ibscope_json("--demo", "--interval", 0.1, "problems", "--sort", "severity",
                            status=1)["findings"]
    assert list(dict.fromkeys(each["severity"] for each in findings))[-2:] == ["warning", "note"]
    differs = [value["differs"] for value in ibscope_json(
        "--demo", "survey", "--sort", "differs", status=1)["values"]]
    assert differs[0] and not differs[-1] and differs == sorted(differs, reverse=True)


def test_names_sort_as_they_are_printed(tmp_path):
    path = tmp_path / "fabric.topo"
    path.write_text(fat_tree(8, 8).replace("leaf001", "MF0;top:MQM8700/U1"))
    options = ["-f", path, "nodes", "--where", "type=switch", "--sort", "name"]
    shown = [line.split()[4] for line in ibscope(*options).stdout.splitlines()[1:]]
    assert "top" in shown and shown == sorted(shown)
    names = [node["name"].lower() for node in ibscope_json(*options)["nodes"]]
    assert "mf0;top:mqm8700/u1" in names and names == sorted(names)


def test_a_field_of_both_ends_sorts_by_the_larger():
    def highest(cable):
        return max(power for end in "ab" for power in cable[end]["rx_dbm"] or [-99])

    cables = ibscope_json("--demo", "cables", "--where", "rx>-99", "--sort", "rx",
                          status=None)["cables"]
    assert len(cables) > 10 and cables == sorted(cables, key=highest, reverse=True)


def test_a_number_may_be_typed_as_it_is_shown(fabric):
    assert links(fabric, "--where", "a.port<1,000") == links(fabric)


@pytest.mark.parametrize("how_long", ["3600", "--follow"])
def test_a_mistyped_field_is_refused_before_watching(how_long):
    assert "nearest is kind" in ibscope("--demo", "--interval", 3600, "events", how_long, "--where",
                                        "knid=x", status=2).stderr


def test_text_json_and_csv_have_the_same_rows(fabric):
    options = ["--where", "speed<HDR", "--sort", "b", "--reverse", "--limit", 4]
    names = [row["b"]["name"] for row in links(fabric, *options)]
    as_csv = csv.DictReader(io.StringIO(ibscope("--csv", *fabric, "links", *options).stdout))
    assert len(names) == 4 and [row["b.name"] for row in as_csv] == names
    assert re.findall(r"node\d+ \S+", ibscope(*fabric, "links", *options).stdout) == names


@pytest.mark.parametrize("where, holds", [
    ("load>50%", lambda row: row["load"] > 0.5),
    ("load<=0.25", lambda row: row["load"] <= 0.25),
    ("out>100Gb/s", lambda row: row["out_bits_per_second"] > 100e9),
    ("packets_per_second>=2M", lambda row: row["packets_per_second"] >= 2e6)])
def test_units(where, holds):
    def top(expression):
        return ibscope_json("--demo", "--interval", 0.1, "top", "--where", expression)["ports"]

    chosen, others = top(where), top(f"load!=null and not {where}")
    assert chosen and all(map(holds, chosen))
    assert others and not any(map(holds, others))


def test_a_saturated_counter_is_larger_than_any_number():
    rows = ibscope_json("--demo", "--interval", 0.1, "top", "--show", "totals", "--where",
                        "errors>1T", "--sort", "errors")["ports"]
    assert rows and all("errors" in row["saturated"] for row in rows)


def test_a_list_matches_by_any_element():
    def findings(*options):
        return ibscope_json("-f", DB_CSV, "problems", *options, status=None)["findings"]

    every = findings()
    end = next(finding["ends"][-1] for finding in every if finding["ends"])
    for member in "name", "port":
        assert findings("--where", f"ends.{member}='{end[member]}'") == [
            finding for finding in every
            if any(other[member] == end[member] for other in finding["ends"])]


def test_hiding_every_finding_is_no_all_clear():
    done = ibscope("--demo", "--interval", 0.1, "problems", "--where", "kind=nothing", status=1)
    assert "No row matches" in done.stdout and "No problems" not in done.stdout


def test_each_sample_of_top_is_sorted_and_limited_by_itself():
    options = ["--demo", "--interval", 0.1, "top", "--count", 3, "--limit", 2, "--sort", "in"]
    rows = ibscope_json(*options)["ports"]
    assert [row["sample"] for row in rows] == [1, 1, 2, 2, 3, 3]
    assert all(first["in_bits_per_second"] >= second["in_bits_per_second"]
               for first, second in zip(rows[::2], rows[1::2]))
    as_csv = csv.DictReader(io.StringIO(ibscope("--csv", *options).stdout))
    assert [row["sample"] for row in as_csv] == list("112233")


@pytest.mark.parametrize("words, complaint", [
    (["links", "--where", "width=4X and sped=HDR"], r"column 14: .*\"sped\".*nearest is speed"),
    (["links", "--where", "a.nmae~x"], r"nearest is a\.name"),
    (["links", "--sort", "wdth"], "nearest is width"),
    (["links", "--where", "speed=HRD"], "column 7: speed takes one of SDR"),
    (["links", "--where", "a.port>many"], "column 8: a.port takes a number"),
    (["links", "--where", "a.port=>3"], "column 7: expected one of"),
    (["links", "--where", "(speed=HDR"], "column 11: expected `and`, `or` or `\\)` at the end"),
    (["links", "--where", "name=node1 mlx5_0"], "column 12: .*quote"),
    (["links", "--where", "name='node1"], "column 6: this quote is not closed"),
    (["links", "--where", "name=leaf*"], "column 6: a value is not a pattern; use ~"),
    (["links", "--where", "name~node[1-4]"], "column 6: a value is not a pattern"),
    (["links", "--where", "a.port>1,0"], "column 8: a.port takes a number"),
    (["links", "--where", ""], "expected a field"),
    (["links", "--where", "(" * 33 + "port=1" + ")" * 33], "at most 32 deep"),
    (["links", "--where", "not " * 33 + "port=1"], "at most 32 deep"),
    (["links", "--where", "port=1 or " * 410 + "port=1"], "at most 4096 bytes"),
    (["links", "--limit", "0"], "--limit takes a number"),
    (["top", "--where", "load>80"], "such as 80%"),
    (["top", "--where", "load>5ms"], "with %"),
    (["show", "nodeinfo", "leaf001", "--limit", "1"], "not a table"),
    (["save", "never-written", "--limit", "1"], "save takes no --limit")])
def test_mistakes_are_errors_and_print_no_rows(fabric, words, complaint):
    for form in [], ["--json"]:
        done = ibscope(*fabric, *form, *words, status=2)
        assert re.search(complaint, done.stderr) and not done.stdout
