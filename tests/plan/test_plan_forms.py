"""Each form of plan, as people save it, and `export plan`."""
import gzip
import textwrap

import pytest
from plan.room import CABLES, HEADER, fabric, ndt, recabled
from support.program import ibscope
from support.topology import Topology


def each_row(text, change):
    return "".join(change(row) + "\n" for row in text.splitlines())


def far_end(name, port):
    """A host's port n is mlx5_(n-1)."""
    return f"{name.split()[0]},{int(name[-1]) + 1}" if " " in name else f"{name},{port}"


def ibdm():
    lines = ["# the plan"]
    for leaf in "leaf01", "leaf02":
        lines += ["", f"MQM8700 {leaf} CFG: main=4x"]
        for _, port, name, far in (cable for cable in CABLES if cable[0] == leaf):
            lines.append(f"   P{port} -4x-50G-> HCA {name}/P1" if " " in name
                         else f"\tP{port} -> MQM8700 {name} P{far} # uplink")
    return "\n".join(lines) + "\n"


FORMS = {
    "ndt": ndt().replace("Start", "#Fields:Start", 1),
    "point to point": "Rack,U,Name,HCA/Port,Rack,U,Name,Port\n" + "".join(
        f"B1,7,{far_end(*cable[2:])},A3,41,{cable[0]},{cable[1]}\n" for cable in CABLES),
    "a to z": "A-Node Name,A-Type,A-Port,Z-Node Name,Z-Type,Z-Port\n" + "".join(
        f"{cable[0]},switch,{cable[1]},{far_end(*cable[2:]).replace(',', ',any,')}\n"
        for cable in CABLES),
    "ibdm": ibdm(),
}
ANY_TEXT = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "mail": lambda text: "On Monday, Ed wrote:\n" + textwrap.indent(text, "> ") + "\nThanks, Al\n",
    "no indentation": lambda text: each_row(text, str.strip),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
}
SHEETS = {
    "semicolons": lambda text: "sep=;\n" + text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "title": lambda text: '"Hall 2, as built",,,\n,,,\n' + text + "Total,12,,\n",
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "quotes": lambda text: each_row(text, lambda row: '"' + row.replace(",", '", "') + '"'),
    "extra columns": lambda text: each_row(text, lambda row: f',"a ""B"",\nof two lines",{row},,'),
    "a row of units": lambda text: text.replace("\n", "\n,-\n", 1),
    "repeated header": lambda text: text + text,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_to_save_it_gives_the_same_result(site, form):
    moved = fabric(recabled({("leaf01", 2): ("leaf01", 5)}))
    for name, change in {**ANY_TEXT, **(SHEETS if form != "ibdm" else {})}.items():
        answer = site.json(moved, change(FORMS[form]))
        statuses = [cable["status"] for cable in answer["cables"]]
        assert statuses == ["ok", "wrong"] + ["ok"] * 10, name
        assert answer["cables"][1]["message"].startswith("move the cable in leaf01 port 5"), name


def test_lines_are_counted_through_cells_of_several(site):
    plan = SHEETS["extra columns"](ndt())
    assert list(site.amiss(fabric(recabled({("leaf02", 8): None})), plan)) == [25]


def test_a_sheet_that_names_the_hosts_ports(site):
    crossed = fabric([(*cable[:2], cable[2].replace("_0", "_7"), cable[3]) for cable in CABLES])
    site.assert_right(crossed, FORMS["a to z"], "port,hca-name\n1,mlx5_7\n2,mlx5_1\n")


def test_a_link_slower_than_ibdm_plans_it(site):
    (row,) = site.rows(fabric().cable(*CABLES[0], "1xHDR"), ibdm(), status=0)
    assert "runs at 1X HDR, and the plan says 4X HDR" in row


def pair(description, ports, port, device=0xd2f0):
    return (Topology().host("n1 mlx5_0").switch("a", ports, description=description, device=device)
            .cable("a", port, "n1 mlx5_0", 1))


@pytest.mark.parametrize("device, ports, port, spellings", [
    (0xd2f0, 41, 21, ["Port 21", "21", "21.0", "P21", "IB1/21"]),
    (0xd2f0, 81, 6, ["Port 3/2", "1/3/2"]),
    (0xd2f2, 65, 62, ["Port 1/31/2", "31/2", "sw31p2", "P62"]),
    (0xd2f2, 129, 7, ["Port 1/2/2/1", "sw2p2s1"])])
def test_labels(site, device, ports, port, spellings):
    for spelling in spellings:
        plan = HEADER + f"sw,{spelling},n1,IB Port 1\n"
        site.assert_right(pair("MF0;sw:MQM/U1", ports, port, device), plan, count=1)
    assert site.amiss(pair("MF0;sw:MQM/U1", ports, port + 1, device), plan)[2][0] == "wrong"


def director():
    topology = Topology().switch("leaf", 8, description="MF0;leaf:MQM8700/U1")
    for port, slot in enumerate(["L01/U1", "L16/U1", "L16/U2"], 1):
        topology.switch(slot, 41, description=f"MF0;Core-A:MCS8500/{slot}", system=0x77)
        topology.cable("leaf", port, slot, 20)
    return topology


def test_director_blades(site):
    rows = "leaf,1,core-a,Blade 01_Port 1/20\nleaf,2,core-a,Blade 16_Port 1/20\n"
    site.assert_right(director(), HEADER + rows + "leaf,3,CORE-A,Blade 16_Port 2/20\n", count=3)
    site.assert_right(director(), "SW leaf\n P1 -> D core-a L1/P20\n P2 -> D core-a L16/U1/P20\n"
                                  " P3 -> D core-a L16/U2/P20\n", count=3)
    amiss = site.amiss(director(), HEADER + rows + "leaf,4,core-a,Blade 2_Port 1/1\n")
    assert "core-a shows no blade 2" in amiss[4][1]


def xdr():
    topology = Topology().host("gpu mlx5_0", 4, device=0x1023)
    for plane in range(1, 5):
        topology.switch(f"U{plane}", 149, description=f"MF0;leaf:Q3400_RA/U{plane}", system=0x77,
                        device=0xd2f4).cable(f"U{plane}", 4, "gpu mlx5_0", plane, "1xXDR")
    return topology


def test_the_planes_of_xdr_are_one_cable(site):
    site.assert_right(xdr(), HEADER + "leaf,4,gpu,gpu mlx5_0\n", count=1)
    assert "does not confirm" in site.run(xdr(), HEADER + "leaf,sw2p2,gpu,1\n", status=0).stderr


def test_a_label_that_became_a_date(site):
    amiss = site.amiss(pair("MF0;sw:MQM/U1", 65, 1, 0xd2f2), HEADER + "sw,1/1/2001,n1,mlx5_0\n")
    assert "turned into a date" in amiss[2][1]


@pytest.mark.parametrize("plan, cause", [
    (b"PK\3\4\0\0", "save its sheet of cables as CSV"), (b"\xd0\xcf\x11\xe0\0", "workbook"),
    ("", "is empty"), (HEADER, "lists no cables"), ("hello\n", "is no cabling plan"),
    ("x\nStartDevice,StartPort,EndDevice\na,1,b\n", "line 2: the header has no column EndPort"),
    (HEADER + 'a,1,b,2\n"c,1,d,2\ne,1,f,2\n', "line 3: a quote is not closed"),
    (str(fabric()), "saved fabric"), (b"a\0b", "is not text")], ids=lambda value: str(value)[:20])
def test_refusals(site, plan, cause):
    assert cause in site.run(fabric(), plan, status=2).stderr


@pytest.mark.parametrize("plan, line", [
    (ndt() + ",Port 5,spine01,Port 5\n", 14), (ndt() + "leaf01,Port 5,spi", 14),
    (ibdm() + "  P5 -> spine01 P5\n", 18)], ids=["merged cell", "cut short", "ibdm"])
def test_a_damaged_row_makes_the_answer_partial(site, plan, line):
    assert f"plan0, line {line} is left out" in site.run(fabric(), plan, status=3).stderr


def exported(topology):
    return ibscope("-f", "-", "export", "plan", stdin=str(topology)).stdout


def test_export_writes_an_ndt_sheet():
    assert sorted(exported(fabric()).lower().splitlines()) == sorted(ndt().lower().splitlines())
    scoped = ibscope("-f", "-", "--scope", "gpu01", "export", "plan", stdin=str(fabric())).stdout
    assert scoped.lower() == ndt(CABLES[:2]).lower()
    assert "Core-A,Blade 16_Port 2/20" in exported(director())
    assert "sw,Port 1/31/2," in exported(pair("MF0;sw:MQM/U1", 65, 62, 0xd2f2))


def test_an_exported_plan_fits_its_fabric_whatever_the_names(site):
    odd = fabric(leaf01="=cmd|' /C calc'!A0", leaf02="a,b;c", spine01="same", spine02="same",
                 gpu01_mlx5_0="localhost HCA-1", gpu01_mlx5_1="", gpu02_mlx5_0="gpu02",
                 gpu03_mlx5_0="gpu03 mlx5_1")
    odd.host("two mlx4_0", 2).cable("leaf01", 5, "two mlx4_0", 2)
    odd.cable("leaf02", 5, "two mlx4_0", 1)
    assert "=" not in exported(odd)
    for topology, count in (odd, len(CABLES) + 2), (director(), 3), (xdr(), 1):
        site.assert_right(topology, exported(topology), count=count)
