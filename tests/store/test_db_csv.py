"""ibdiagnet's database."""
import csv
import io
import re
from pathlib import Path

import pytest
from support.program import ibscope, ibscope_json

PATH = Path(__file__).with_name("small.db_csv")
TEXT = PATH.read_text()


def ask(*question, text=TEXT, **options):
    return ibscope_json("-K", "-f", "-", *question, stdin=text, **options)


def fields(*question):
    return {field["name"]: field["raw"] and int(field["raw"], 16)
            for field in ask("show", *question)["fields"]}


def test_nodes_and_links():
    assert [(node["name"], node["type"], node["ports"], node["lid"])
            for node in ask("nodes")["nodes"]] == [
        ('leaf, the "first" one', "switch", 4, 1), ("gpu1 mlx5_0", "ca", 2, 7)]
    assert [(link["a"]["port"], link["width"], link["speed"], link["state"])
            for link in ask("links")["links"]] == [
        (1, "2X", "NDR", "Active"), (2, "4X", "FDR10", "Initialize")]
    shown = ibscope("-f", PATH, "links")
    assert "2 (1/1/2)" in shown.stdout and shown.stderr == ""


def test_a_description_that_ends_with_a_quote():
    nodes = ask("nodes", text=TEXT.replace('" one"', '""'))["nodes"]
    assert nodes[0]["name"] == 'leaf, the "first"'


def test_attributes():
    port = fields("portinfo", "gpu1", "2")
    assert (port["Lid"], port["NeighborMTU"], port["HoqLife"]) == (8, 4, None)
    node = fields("nodeinfo", "lid:8")
    assert (node["PortGuid"], node["DevId"], node["Revision"]) == (0xa2, 4129, None)
    assert fields("switchinfo", "leaf")["LinearFdbTop"] == 8
    manager = fields("sminfo", "leaf")
    assert (manager["SmState"], manager["SmPriority"], manager["SmInfoKey"]) == (3, 12, None)
    assert fields("portinfo", "leaf")["Mkey"] is None


def test_pkeys():
    rows = ask("show", "pkeys", "gpu1", "1")["entries"]
    assert [(row["index"], row["pkey"]) for row in rows] == [(0, "0x7fff"), (34, "0x8010")]
    ask("show", "pkeys", "gpu1", "2", status=3)


def test_counters_are_the_widest_that_count():
    first, second = ask("counters", "leaf")["ports"]
    assert first["counters"] == {"PortXmitData": 299195507523, "SymbolErrorCounter": 65535,
                                 "LinkDownedCounter": 3, "PortRcvErrors": 1436771}
    assert first["saturated"] == ["SymbolErrorCounter"]
    assert second["counters"]["PortXmitData"] == 100


def test_counters_under_headings_in_lower_case():
    text = TEXT.replace("LinkDownedCounter,SymbolErrorCounter,",
                        "link_down_counter,symbol_error_counter,")
    assert text != TEXT and ask("counters", "leaf", text=text) == ask("counters", "leaf")


def test_the_date_is_in_its_own_zone():
    assert "(2025-03-31 21:43:18)" in ibscope("diff", PATH, PATH).stdout


def resaved(change, **dialect):
    out = io.StringIO()
    rows = csv.reader(TEXT.replace('"first"', '""first""').splitlines())
    csv.writer(out, **dialect).writerows(change(row) for row in rows)
    return out.getvalue()


@pytest.mark.parametrize("text", [
    resaved(lambda row: row[::-1]),
    resaved(lambda row: row + [""] * (20 - len(row))),
    resaved(list, delimiter=";"),
    resaved(list, delimiter="\t"),
    resaved(list, quoting=csv.QUOTE_ALL),
], ids=["columns reversed", "padded", "semicolons", "tabs", "all quoted"])
def test_as_a_spreadsheet_saves_it(text):
    for question in (["nodes"], ["links"], ["show", "all", "leaf", "1"]):
        assert ask(*question, text=text) == ask(*question)


@pytest.mark.parametrize("old, new, lines", [
    ("0x0000000000000010,2,0x00000000000000a0,2", "0x0000000000000010,2,0x00000000000000a0", [11]),
    ("0x0000000000000010,2,0x00000000000000a0,2", "0x0000000000000010,9,0xa0,2", [11]),
    ("0x0000000000000010,2,0x00000000000000a0,2", "0x0000000000000010,2,0xb0,2", [11]),
    (",1,7,16384,", ",1,70000,16384,", [25]),
])
def test_a_bad_row_is_named(old, new, lines):
    done = ibscope("-f", "-", "links", stdin=TEXT.replace(old, new))
    assert [int(line) for line in re.findall(r"line (\d+):", done.stderr)] == lines
    assert "2X NDR" in done.stdout


@pytest.mark.parametrize("text, cause", [
    (TEXT.replace("END_PKEY", ""), "PKEY, from line 55, is cut short"),
    ("# INDEX_TABLE offset: 9000, line: 99\n" + TEXT, "ends before the index"),
], ids=range(2))
def test_a_cut_is_named(text, cause):
    done = ibscope("-f", "-", "links", stdin=text, status=3)
    assert cause in done.stderr and "2X NDR" in done.stdout


def test_a_count_that_cannot_be_true_is_not_stated_as_one():
    findings = ask("problems", text=TEXT.replace(",3,65535,65535,", ",3,0,65535,").replace(
        "1436771", str(2**64 - 40)), status=1)["findings"]
    assert any("PortRcvErrors has overflowed" in finding["message"] for finding in findings)
