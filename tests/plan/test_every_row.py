"""Every row of a sheet is used or reported, however people lay it out."""
import pytest
from plan.room import CABLES, HEADER, fabric, ndt, recabled
from support.program import ibscope
from support.topology import Topology

ROWS = ndt().splitlines()[1:]
HEADINGS = HEADER.strip()


def sheet(*lines):
    return "".join(line + "\n" for line in lines)


def beside(left, right, gap=",,"):
    height = max(len(left), len(right))
    left, right = (table + [",,,"] * (height - len(table)) for table in (left, right))
    return sheet(*(a + gap + b for a, b in zip(left, right)))


@pytest.mark.parametrize("plan", [
    beside([HEADINGS, *ROWS[:6]], [HEADINGS, *ROWS[6:]]),
    beside([HEADINGS, *ROWS[:2]], ["From,Port,To,Port", *ROWS[2:]], gap=","),
    beside([HEADINGS, *ROWS[:8]], [",,,", ",,,", HEADINGS, *ROWS[8:]]),
    beside([",,,", HEADINGS, *ROWS[:3]], [HEADINGS, *ROWS[3:]]),
    sheet(",".join(["Name,Port"] * 24), ",".join(ROWS)),
    sheet(HEADINGS, *ROWS[:6]) + sheet(HEADINGS, *ROWS[6:]).replace(",", ";"),
    sheet("No," + HEADINGS, *(f"# {n},{row}" for n, row in enumerate(ROWS))),
], ids=["gap", "no gap", "lower", "higher", "twelve", "two separators", "numbered"])
def test_every_table_is_read(site, plan):
    site.assert_right(fabric(), plan)


def test_each_table_has_its_own_racks(site):
    left, right = (["Rack," + HEADINGS, *(f"{rack},{row}" for row in rows)]
                   for rack, rows in (("A1", ROWS[:6]), ("B2", ROWS[6:])))
    amiss = site.amiss(fabric(recabled({("leaf02", 8): None})), beside(left, right, gap=","))
    assert "rack B2" in amiss[7][1]


@pytest.mark.parametrize("headings, order", [
    *((headings, "0123") for headings in (
        "From,Port,To,Port", "To,Port,From,Port", "From Device,From Port,To Device,To Port",
        "Source,Source Port,Destination,Dest. Port", "Device A,Port A,Device B,Port B",
        "Device 1,Port 1,Device 2,Port 2", "Switch,Port #,Host,HCA", "A-End,Port,B-End,Port",
        "Local Device,Local Interface,Remote Device,Remote Interface",
        "Switch,Port,Connected to,Remote port", "Source Device,Source Port,Device,Port")),
    ("From,To,From Port,To Port", "0213"), ("Switch,Host,Host Port,Switch Port", "0231")])
def test_headings_that_people_type(site, headings, order):
    rows = [",".join(row.split(",")[int(at)] for at in order) for row in ROWS]
    site.assert_right(fabric(), sheet(headings, *rows[:3], headings, *rows[3:]))


def test_an_adapter_and_its_port_in_two_columns(site):
    rows = [",".join([*(name.split() + [""])[:2], str(far), leaf, str(port)])
            for leaf, port, name, far in CABLES]
    site.assert_right(fabric(), sheet("Host,HCA,Port,Switch,Port", *rows))


@pytest.mark.parametrize("marked", [
    lambda row, mark: f"{row},{mark}", lambda row, mark: mark + row[row.index(","):]],
    ids=["comment", "device"])
@pytest.mark.parametrize("second", [2, 5])
def test_stray_quotes_are_refused_with_their_line(site, marked, second):
    rows = [marked(row, '"') if n in (1, second) else row for n, row in enumerate(ROWS)]
    assert 'line 3: a stray "' in site.run(fabric(), sheet(HEADINGS, *rows), status=2).stderr


def test_stray_quotes_around_a_second_table(site):
    plan = sheet(f"{HEADINGS},Note,{HEADINGS},Note", f'{ROWS[0]},",{ROWS[1]},"')
    assert 'line 2: a stray "' in site.run(fabric(), plan, status=2).stderr


@pytest.mark.parametrize("plan, said", [
    (ROWS[0] + "\n" + ndt(), "line 1 is left out: it stands above the header"),
    (ndt() + "leaf01,,spine01,\n", "line 14 is left out: it names no port"),
    (ndt() + "leaf01,,,Port 3\n", "line 14 is left out"),
    (ndt() + '"""",Port 5,spine01,Port 5\n', "line 14 is left out"),
    (ndt() + f",,,,,{ROWS[0]}\n", "no header stands above the cable from column F"),
], ids=["above", "no ports", "half of each end", "ditto", "no header"])
def test_a_cable_that_is_not_read_makes_the_answer_partial(site, plan, said):
    assert said in site.run(fabric(), plan, status=3).stderr


@pytest.mark.parametrize("headings", ["Von,Port,Nach,Port", "StartDevice,,EndDevice,EndPort"])
def test_a_table_that_cannot_be_read_is_not_dropped(site, headings):
    tables = [HEADINGS, *ROWS[:6]], [headings, *ROWS[6:]]
    for plan in beside(*tables), beside(*tables[::-1]):
        assert "line 1: one of the tables" in site.run(fabric(), plan, status=2).stderr


def test_plain_text_tells_a_swap_once(site):
    a, b = ("leaf01", 2), ("leaf01", 3)
    row, = site.rows(fabric(recabled({a: b, b: a})), ndt())
    assert "swap the cables in leaf01 ports 2 and 3" in row


def test_rows_without_a_cable_are_named(site):
    plan = ndt() + "leaf01,Port 5,,\n,,,\nleaf01 6 spine01 6\n#leaf02,5,spine01,5\n"
    assert "no cable is on lines 14, 16, 17" in site.run(fabric(), plan, status=0).stderr


def links(topology):
    return ibscope("-f", "-", "--csv", "links", stdin=str(topology)).stdout


def test_the_csv_of_links_is_a_plan(site):
    odd = fabric(leaf01="=cmd", leaf02="a,b", spine01="same", spine02="same", gpu01_mlx5_1="",
                 gpu02_mlx5_0="gpu02", gpu03_mlx5_0="MT4123 ConnectX6 Mellanox Technologies")
    for topology in fabric(), odd:
        site.assert_right(topology, links(topology))
    planes = Topology().host("gpu mlx5_0", 4, device=0x1023)
    for plane in range(1, 5):
        planes.switch(f"U{plane}", 149, description=f"MF0;leaf:Q3400_RA/U{plane}", system=0x77,
                      device=0xd2f4).cable(f"U{plane}", 4, "gpu mlx5_0", plane, "1xXDR")
    site.run(planes, links(planes), status=0)
    moved = fabric(recabled({CABLES[1][:2]: ("leaf01", 5)}))
    (_, message), = site.amiss(moved, links(fabric())).values()
    assert message.startswith("move the cable in leaf01 port 5")


@pytest.mark.parametrize("headings", [",,,", "Von,Anschluss,Nach,Anschluss"])
@pytest.mark.parametrize("column", ["A", "F"])
def test_a_table_under_unknown_headings_is_reported(tmp_path, headings, column):
    known, unknown = [HEADINGS, "leaf01,1,gpu001,1"], [headings, "leaf01,2,gpu003,1"]
    plan = tmp_path / "plan.csv"
    plan.write_text(beside(unknown, known) if column == "A" else beside(known, unknown))
    assert f"from column {column}" in ibscope("--demo", "verify", plan, status=3).stderr


def test_other_columns_are_no_table(tmp_path):
    plan = tmp_path / "plan.csv"
    plan.write_text(sheet(HEADINGS + ",Note,Part,Length,Serial,Year",
                          "leaf01,1,gpu001,1,,MCP1650,3m,MT2041,2024"))
    assert not ibscope("--demo", "verify", plan).stderr
