"""What `verify` says of each cable, and that its moves mend the fabric."""
import random
import re

import pytest
from plan.room import CABLES, HEADER, fabric, ndt, recabled
from support.simulator import Simulator
from support.terminal import Terminal

FACTORY = "MT4123 ConnectX6 Mellanox Technologies"


def swapped(a, b, cables=CABLES):
    return recabled({a: b, b: a}, cables)


def test_case_direction_and_repeats_do_not_matter(site):
    backwards = [cable[2:] + cable[:2] for cable in CABLES]
    site.assert_right(fabric(), ndt(backwards).swapcase())
    site.assert_right(fabric(), ndt(CABLES + backwards))
    site.assert_right(fabric(), ndt(CABLES[:5]), ndt(backwards[3:]))
    site.assert_right(fabric(), ndt() + "MF0;leaf01:MQM8700/U1,P7,spine01.ib.example,01\n")


def test_a_swap_is_one_move_on_both_rows_with_rack_and_height(site):
    plan = "Rack,U," + ndt().replace("\n", "\nA3,41,").removesuffix("A3,41,")
    move = ("wrong", "swap the cables in leaf01 ports 2 and 3 (rack A3, U41)")
    assert site.amiss(fabric(swapped(("leaf01", 2), ("leaf01", 3))), plan) == {3: move, 4: move}


def test_a_swap_between_switches(site):
    move = ("wrong", "swap the cables in leaf01 port 1 and leaf02 port 4")
    assert site.amiss(fabric(swapped(("leaf01", 1), ("leaf02", 4))), ndt()) == {2: move, 9: move}


def test_a_cable_in_the_wrong_port(site):
    cables = site.json(fabric(recabled({("spine01", 2): ("spine01", 5)})), ndt())["cables"]
    (cable,) = [cable for cable in cables if cable["status"] != "ok"]
    assert cable["message"].startswith("move the cable in spine01 port 5 to port 2")
    assert (cable["file"], cable["line"], cable["planned"], cable["found"]) == (
        "plan0", 12, "LEAF02 Port 7 to SPINE01 Port 2", "leaf02 port 7 to spine01 port 5")
    assert [end["port"] for end in cable["ends"]] == [7, 5]


@pytest.mark.parametrize("seed", range(8))
def test_following_the_moves_mends_the_fabric(site, seed):
    rng = random.Random(seed)
    ports = [(switch, port) for switch in ("leaf01", "leaf02") for port in range(1, 9)]
    cables = CABLES
    for _ in range(3):
        cables = swapped(*rng.sample(ports, 2), cables)
    for _ in range(len(CABLES)):
        amiss = site.amiss(fabric(cables), ndt(), status=None)
        if not amiss:
            break
        move = next(message for status, message in amiss.values() if status == "wrong")
        one, port, other, other_port = re.match(
            r"\w+ the cables? in (\w+) ports? (\d) (?:and|to) (?:(\w+) )?(?:port )?(\d)",
            move.replace("to port", "to")).groups()
        cables = swapped((one, int(port)), (other or one, int(other_port)), cables)
    assert sorted(cables) == sorted(CABLES)


def test_a_missing_cable(site):
    assert site.amiss(fabric(recabled({("leaf02", 8): None})), ndt()) == {
        13: ("missing", "connect leaf02 port 8 to spine02 port 2")}


def test_an_unplanned_cable_is_a_fault_only_between_planned_devices(site):
    assert site.amiss(fabric(CABLES + [("leaf01", 5, "leaf02", 5)]), ndt()) == {None: (
        "unplanned",
        "leaf01 port 5 leads to leaf02 port 5: remove the cable, or add it to the plan")}
    assert site.amiss(fabric(CABLES + [("leaf01", 5, "ufm mlx5_0", 1)]), ndt(), status=0) == {
        None: ("unplanned", "leaf01 port 5 leads to ufm mlx5_0, which the plan does not name")}


def test_a_plan_for_one_rack(site):
    rack = [cable for cable in CABLES if cable[0] == "leaf01"]
    site.assert_right(fabric(swapped(("leaf02", 1), ("leaf02", 2))), ndt(rack), count=6)


def test_scope(site):
    damaged = fabric([cable for cable in swapped(("leaf02", 1), ("leaf02", 2))
                      if "gpu02" not in cable[2]])
    assert len(site.json(damaged, ndt(), options=["--scope", "gpu01"], status=0)["cables"]) == 2
    assert set(site.amiss(damaged, ndt(), options=["--scope", "gpu[01-02]"])) == {4, 5}


def test_an_absent_switch_is_one_row_with_the_hosts_behind_it(site):
    half = fabric([cable for cable in CABLES if cable[0] == "leaf01"])
    (row,) = site.rows(half, ndt())
    assert re.search("LEAF02 is not on the fabric: 6 cables.*gpu03, gpu04.*spine01 port 2", row)
    assert [status for status, _ in site.amiss(half, ndt()).values()] == ["missing"] * 6
    assert len(site.rows(half, ndt(), options=["--all"])) == len(CABLES)


def test_a_switch_without_a_name_is_neither_right_nor_wrong(site):
    unnamed = fabric(leaf02="Quantum Mellanox Technologies")
    (row,) = site.rows(unnamed, ndt())
    assert re.match("unmatched.*LEAF02 is not on the fabric.*; 6 of them lead to Quantum", row)
    assert sum(not cable["certain"] for cable in site.json(unnamed, ndt())["cables"]) == 6


def test_another_host_in_the_planned_place_is_wrong(site):
    (row,) = site.rows(fabric(), ndt().replace("gpu04", "gpu09"))
    assert re.match("wrong.*gpu09 is not on the fabric: 2 cables; 2 of them lead to gpu04", row)


def test_adapters_named_another_way_are_not_called_wrong(site):
    (row,) = site.rows(fabric(gpu01_mlx5_0="gpu01 HCA-1", gpu01_mlx5_1="gpu01 HCA-2"), ndt())
    assert row.startswith("unmatched")
    assert site.amiss(fabric(gpu01_mlx5_0="gpu01 mlx5_4"), ndt())[2][0] == "wrong"
    assert site.amiss(fabric(gpu01_mlx5_0=FACTORY), ndt())[2][0] == "missing"


def test_two_switches_of_one_name(site):
    rows = site.rows(fabric(spine02="MF0;spine01:MQM8700/U1"), ndt(CABLES[8::2]))
    assert len(rows) == 1 and "SPINE01 cannot be matched" in rows[0]


def test_a_plan_that_contradicts_itself(site):
    for port in "Port 7", "P7":
        answer = site.json(fabric(), ndt() + f"leaf01,{port},spine02,Port 6\n")
        (conflict,) = answer["contradictions"]
        assert (conflict["first_line"], conflict["line"]) == (10, 14)
        assert answer["cables"][-1]["message"].startswith("correct the plan first")
    assert "lines 10 and 14" in site.rows(fabric(), ndt() + "leaf01,7,spine02,6\n")[0]


def test_names_that_repeat_in_each_rack_are_no_contradiction(site):
    plan = "Rack," + HEADER + "".join(
        f"R{port},Server 1 IB Port 1,IB Port 1,leaf01,Port {port}\n" for port in range(1, 5))
    (row,) = site.rows(fabric(), plan)
    assert "Server 1 cannot be matched by name" in row


def test_a_disabled_cable_may_be_down(site):
    plan = ndt().replace("EndPort", "EndPort,State") + "leaf01,5,leaf09,1,Disabled\n"
    site.assert_right(fabric(), plan, count=len(CABLES) + 1)


def test_reading_an_unchanged_plan_again_marks_nothing(tmp_path):
    topology, plan = tmp_path / "topology", tmp_path / "plan.csv"
    topology.write_text(str(fabric()))
    plan.write_text(ndt() + "leaf02,8,leaf09,1\n")
    with Terminal() as terminal:
        terminal.start("-f", topology)
        terminal.command(f"verify {plan}")
        terminal.expect("planned cables right")
        terminal.press("r")
        assert terminal.expect("Read again.*").group().startswith("Read again: nothing changed")


def test_the_page_stays_live(tmp_path):
    (tmp_path / "plan.csv").write_text(ndt())
    with Simulator(fabric()) as simulator, Terminal() as terminal:
        simulator.console('Unlink "leaf02"[8]')
        terminal.start("--interval", "0.1", env=simulator.environment(), until="MAD/s")
        terminal.command(f"verify {tmp_path}/plan.csv")
        terminal.expect(r"Cable.*\n.*missing +13 +connect leaf02 port 8")
        simulator.console('ReLink "leaf02"[8]')
        terminal.expect(r"Cable.*\n.*ok +13 +leaf02 port 8")
        terminal.expect("12 of 12 planned cables right")
        # The rows are drawn again before the plan is checked again.
        simulator.console('Unlink "leaf02"[8]')
        terminal.expect(r"missing +13 +connect leaf02 port 8")
