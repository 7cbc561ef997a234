"""Long, alike and factory names at 80x24; the scope; the survey; and the pages about ports."""
import re
from itertools import product

import pytest
from support.program import ROOT, ibscope
from support.shapes import Cluster, pods
from support.slurm import Run, Slurm
from support.terminal import Terminal

DB_CSV = (ROOT / "tests/store/small.db_csv").read_text()


def hall(ports=65):
    """Hosts whose names differ only in the middle, under two leaves."""
    fabric = Cluster().managed("A10-R1-SPINE-01", 65, device=0xd2f2)
    for leaf in (1, 2):
        name = f"A09-R1-LEAF-01-{leaf:02}"
        fabric.managed(name, ports, device=0xd2f2)
        for host in range(1, 7):
            fabric.plug(f"hall2-b08-r1-gpu-{leaf:02}-c{host:02}.cluster.example HCA-1", name)
        fabric.cable(name, 60, "A10-R1-SPINE-01", leaf)
    return fabric


@pytest.fixture
def small():
    with Terminal(80, 24) as terminal:
        def show(text, *options, **details):
            (terminal.folder / "fabric").write_text(str(text))
            return terminal.start("-f", "fabric", *options, **details)
        yield show


def test_a_narrow_column_keeps_what_tells_its_rows_apart(small):
    screen = small(hall())
    screen.search("LEAF-01-02")
    for host in range(1, 7):
        screen.expect(rf"││ +{host} +4X HDR +…02-c{host:02}")
        screen.expect(rf"^│ +{host} …\S*c{host:02}")


def test_runs_of_empty_ports_fold_and_unknown_columns_go(small):
    screen = small(hall())
    screen.command("ports LEAF-01-01")
    screen.expect("Not in this file: State")
    screen.expect(r"^│ +7-59 ")
    assert "?  " not in "".join(screen.lines()[2:-2])
    screen.press(*["Down"] * 6, "Enter")
    screen.expect(r"Empty ports of A09-R1-LEAF-01-01(.*\n)+.* 8 \(1/4/2\)")


def test_a_slow_link_is_itself_marked(small):
    host = "hall2-b08-r1-gpu-01-c03.cluster.example HCA-1"
    screen = small(hall().cable("A09-R1-LEAF-01-01", 3, host, 1, "1xHDR"))
    screen.search("LEAF-01-01")
    screen.expect(r"! 1X HDR│")
    screen.expect(r"││.*!1X HDR")
    assert "!4X" not in screen.screen()


def test_the_scope_narrows_every_view_and_widens_again(small):
    screen = small(hall())
    screen.command("links")
    screen.expect("LEAF-01-02")
    screen.press("S")
    screen.expect(":scope")
    screen.type("hall2-b08-r1-gpu-01-c[01-02,09]")
    screen.press("Enter")
    screen.expect("Not on the fabric: hall2-b08-r1-gpu-01-c09")
    screen.expect("ibscope .* scope hall2-b08")
    screen.expect_gone("LEAF-01-02")
    assert len(re.findall("4X HDR", screen.screen())) == 2
    screen.press("1")
    screen.expect("LEAF-01-01")
    assert "SPINE" not in screen.screen()
    screen.command("scope")
    screen.expect("SPINE")
    screen.expect_gone("scope hall2")


def test_the_count_of_problems_follows_a_scope_that_is_set_in_their_view(small):
    host = "hall2-b08-r1-gpu-01-c03.cluster.example HCA-1"
    screen = small(hall().cable("A09-R1-LEAF-01-01", 3, host, 1, "1xHDR"), until="1 problem")
    screen.press("3")
    screen.command("scope gpu-02-c01")
    screen.expect("^ ibscope.*errors not checked")
    screen.command("scope")
    screen.expect("^ ibscope.*1 problem")


def test_squeue_is_asked_once_the_job_is_typed(small, tmp_path):
    slurm = Slurm(tmp_path, Run("1234", "ann", "hall2-b08-r1-gpu-02-c[04-05]"))
    screen = small(hall(), env=slurm.env)
    screen.command("links")
    screen.search("job:1234")
    screen.expect_gone("LEAF-01-01")
    screen.expect("c04(.*\n).*c05")
    assert slurm.calls() == ["squeue"]


def test_a_port_starts_with_its_state_rate_and_errors_and_s_gives_the_wire_order(small):
    screen = small(DB_CSV)
    screen.search("leaf")
    screen.press("Down")
    screen.expect(r"LinkState +Active +same.*\n.*\n.*Link +2X NDR, 200 Gb/s")
    screen.expect("PortRcvErrors +1,436,771 +not read")
    assert not re.search("see port 0|unknown", screen.screen())
    screen.press("s")
    screen.expect(r"Lid +see port 0.*\n.*far end: +7  \(gpu1 mlx5_0\)")


def test_one_key_surveys_a_field_and_enter_goes_to_the_odd_port(small):
    screen = small(DB_CSV.replace("16384,2,65536,0,5,2,4", "16384,2,65536,0,5,2,5"))
    screen.search("gpu1")
    screen.press("Down", "Tab")
    screen.search("NeighborMTU")
    screen.press("u")
    screen.expect(r"2048 +1 +leaf.* port 2.*\n.*4096 +3 ")
    screen.press("Enter")
    screen.expect(r"┌ leaf, the .* port 2 ")
    screen.expect_selected("^NeighborMTU")


def test_an_error_counter_on_the_portinfo_page_is_surveyed_too(demo):
    demo.command("show portinfo leaf03 35")
    demo.expect("SymbolErrorCounter")
    demo.search("SymbolErrorCounter")
    demo.press("u")
    demo.expect("Survey of SymbolErrorCounter")


def test_a_cell_of_the_heat_map_stands_for_both_ends(small):
    at_the_adapter = DB_CSV.replace("0x0000000000000010,0x0000000000000010,1,3,65535",
                                    "0x00000000000000a0,0x00000000000000a1,1,3,65535")
    screen = small(at_the_adapter)
    screen.press("2", "m")
    screen.expect(r"errors unknown here, saturated at")
    screen.expect(r"one +!")


@pytest.mark.parametrize("ports, marked", [(65, False), (129, True)])
def test_the_heat_map_shows_every_port_or_says_that_there_are_more(small, tmp_path, ports, marked):
    (tmp_path / "errors").write_text(
        f'Errors for 0x{hall().guid("A09-R1-LEAF-01-01")[2:]} "leaf"\n'
        f'   GUID {hall().guid("A09-R1-LEAF-01-01")} port 1: [SymbolErrorCounter == 7]\n')
    screen = small(hall(ports), "-f", tmp_path / "errors")
    screen.press("2", "m")
    screen.expect(r"^│ \S*-01-02 \?{6} +" + (">│" if marked else r"\? +│"))


def test_a_file_without_counters_has_no_heat_map(small):
    screen = small(hall())
    screen.press("2", "m")
    screen.expect("This file holds no counters")
    assert "???" not in screen.screen()


def test_the_overview_of_a_scope_is_not_called_the_whole_fabric(small):
    screen = small(hall(), "--scope", "gpu-01-c01")
    screen.press("]")
    screen.expect(r"┌ Scope ─.*\n.*\[Overview\]")


def test_a_command_of_infiniband_diags_is_answered_with_ours(small):
    screen = small(hall())
    screen.command("smpquery -C mlx5_0 portinfo 12 3")
    screen.expect("use `show portinfo 12 3`")
    screen.command("perfquery -x 12 3")
    screen.expect("use `show counters 12 3` *$")
    screen.command("ibportstate 12 3 reset")
    screen.expect("use `show portinfo 12 3`; ibscope only reads")


def test_a_hosts_page_names_only_the_adapters_and_keeps_the_far_ends_whole(small):
    fabric = hall()
    fabric.plug("hall2-b08-r1-gpu-01-c01.cluster.example HCA-2", "A09-R1-LEAF-01-02")
    screen = small(fabric)
    screen.search("gpu-01-c01")
    for number in 1, 2:
        screen.expect(rf"││.HCA-{number} +1 +4X HDR +A09-R1-LEAF-01-0{number} ")


def test_adapters_of_one_name_still_differ_on_their_hosts_page(small):
    fabric = hall()
    fabric.plug("twin HCA-1", "A09-R1-LEAF-01-02")
    host = "hall2-b08-r1-gpu-01-c01.cluster.example"
    screen = small(str(fabric).replace('# "twin', f'# "{host}'))
    screen.command(f"ports {host}")
    screen.expect(r"(HCA-1 \(\w+\) .*\n.*){2}")


def test_a_file_without_counters_speaks_of_no_totals_or_pause(small):
    screen = small(hall())
    screen.press("2")
    screen.expect("No counters")
    assert not re.search("one reading|t totals", screen.screen())


def test_the_evidence_on_a_whole_switch_has_no_columns_for_ports(small):
    fabric = pods()
    fabric.unplug("leaf1-01", 5)
    screen = small(fabric, until="1 problem")
    screen.press("3")
    screen.expect(r"│ Node +│\n│.leaf1-01 +│")


def test_a_switchs_pages_leave_out_its_name_and_the_link_that_a_base_port_0_lacks(small):
    screen = small(DB_CSV.replace("49152,8,32,1", "49152,8,32,0"))
    screen.search("first")
    screen.press("]")
    screen.expect("SMLid")
    assert "LinkState" not in screen.screen()
    screen.press("]")
    screen.expect(r"││ *Port +Sent")


def test_the_counters_of_a_lid_name_its_node(small):
    screen = small(DB_CSV)
    screen.command("counters 1")
    screen.expect("Counters of leaf")


def test_a_long_finding_keeps_its_port_on_a_narrow_screen(small):
    host = "hall2-b08-r1-gpu-01-c03.cluster.example HCA-1"
    screen = small(hall().cable("A09-R1-LEAF-01-01", 3, host, 1, "1xHDR"))
    screen.press("3")
    screen.expect(r"warning .*port \d: 1X HDR")


def test_no_problems_never_stands_without_the_hosts_that_are_absent(small):
    screen = small(hall())
    screen.command("scope gpu-01-c01,gpu-09-c01")
    screen.press("3")
    screen.expect(r"warning .* gpu-09-c01: not on the fabric")
    assert "no problems" not in screen.screen().lower()


def test_a_scope_that_matches_nothing_is_refused_and_s_starts_afresh(small):
    screen = small(hall(), "--scope", "gpu-01-c01")
    screen.press("S")
    screen.expect("^:scope *$")
    screen.type("nonesuch")
    screen.press("Enter")
    screen.expect("no node matches nonesuch")
    screen.expect("^ ibscope.* scope gpu-01-c01")


@pytest.mark.parametrize("words, held", [("gpu001 gpu002", 8), ("gpu001 mlx5_0", 1)])
def test_the_words_of_a_scope_are_one_name_or_several_hosts(demo, words, held):
    demo.command(f"scope {words}")
    demo.expect(f"In the scope: {held} adapter")


def test_a_word_that_is_no_host_does_not_widen_the_scope(demo):
    demo.command("scope gpu001 mlx5_0 gpu002")
    demo.expect("no node matches")


def test_an_empty_scope_from_the_command_line_is_not_called_healthy(small):
    screen = small(hall(), "--scope", "nonesuch", until="No node matches")
    screen.press("3")
    screen.expect("nonesuch: not on the fabric")
    assert "no problems" not in screen.screen().lower()


def test_n_goes_to_the_next_host(demo):
    demo.search("gpu00")
    demo.expect("┌ gpu001")
    demo.press("n")
    demo.expect("┌ gpu002")


def test_a_count_that_wrapped_round_is_shown_as_none(small):
    screen = small(DB_CSV.replace("0xfffffffffffffffe,5,0,", "100,5,0xffffffffffffffd8,"))
    screen.press("2")
    screen.expect("overflowed")
    screen.press("m", "Right")
    screen.expect("errors overflowed here")
    screen.command("show counters leaf 2")
    screen.expect("PortRcvErrors +overflowed")
    screen.command("show --related portinfo leaf 2")
    screen.expect("NeighborMTU")
    screen.expect("PortRcvErrors +overflowed")
    text = ibscope("-f", screen.folder / "fabric", "counters", status=None).stdout
    assert "PortRcvErrors overflowed" in text


def test_both_ends_of_a_missing_uplink_are_marked(small):
    """Each leaf has its hosts on ports 1 to 4, and port 6 leads to the second spine."""
    screen = small(pods(count=1, cores_each=0).unplug("leaf1-03", 6), until="1 problem")
    for switch, port in ("leaf1-03", 6), ("spine1-02", 3):
        screen.search(switch)
        screen.expect(rf"┌ {switch}(.*\n)+.*││! +{port} ")
        assert len(re.findall("││!", screen.screen())) == 1


def test_a_fold_is_marked_if_a_cable_is_expected_within_it(small):
    """Each leaf has a second cable to each spine, on ports 20 to 23."""
    fabric = pods(count=1, cores_each=0)
    for leaf, spine in product(range(1, 5), repeat=2):
        fabric.cable(f"leaf1-{leaf:02}", 19 + spine, f"spine1-{spine:02}", 10 + leaf)
    screen = small(fabric.unplug("leaf1-03", 20), until="1 problem")
    screen.command("ports leaf1-03")
    screen.expect(r"^│! +9-\d+ ")


def test_a_port_is_filtered_by_its_number_though_it_has_a_label(small):
    screen = small(hall())
    screen.command("ports LEAF-01-01")
    screen.search("port=3")
    screen.expect_gone("c01")
    screen.expect(r" 3 \(1/2/1\) .*c03")


@pytest.mark.parametrize("field", ["LedMask", "Firmware", "PortLocalPhysicalErrors"])
def test_a_survey_leads_to_the_page_that_has_the_field(demo, field):
    demo.command(f"survey {field} spine01")
    demo.expect("Value.*\n.*spine01")
    demo.press("Enter")
    if field.startswith("Port"):
        demo.expect("Where")
        demo.press("Enter")
    demo.expect(f"││.*{field}")


def test_what_a_file_lacks_is_not_shown_as_an_error(small):
    screen = small(hall())

    def color_of(text):
        screen.expect(text)
        return re.search(rf"(\033\[[\d;]*m)+ ?{text}", screen.screen(colors=True))[1]

    screen.command("impact nonesuch")
    error = color_of("no node")
    screen.press("4")
    assert color_of("this file holds no forwarding") != error
