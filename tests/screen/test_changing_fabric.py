"""A page's rows are made when they are drawn, which may be after the fabric has changed."""
import pytest
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import fat_tree
from support.waiting import wait_for

PAGES = [
    ["verify {plan}", "overview", "nodes", "links", "ports leaf002", "ports node0005",
     "show lft leaf002", "show portinfo leaf002 5", "show qos leaf002 5", "survey"],
    ["compare leaf002 5 with leaf002 1", "counters", "counters leaf002 5", "top --group cable",
     "top --group host", "events", "problems --all", "diff {saved}", "export plan", "trace"],
    ["route node0005 node0016", "routes --all", "impact leaf002", "impact leaf002 5",
     "impact spine001", "partitions", "partitions node0005 node0016", "multicast", "managers"],
]
# Of 32 cables, the switch has 8.
CHANGES = [('Unlink "leaf002"[5]', 31), ('Unlink "leaf002"', 24), ('ReLink "leaf002"', 32)]


@pytest.mark.parametrize("pages", PAGES, ids=lambda pages: pages[0].split()[0])
def test_no_page_ends_the_explorer_when_cables_are_pulled(tmp_path, pages):
    plan, saved = tmp_path / "plan.csv", tmp_path / "saved"
    with Simulator(fat_tree(16, 8)) as simulator, Terminal() as terminal:
        plan.write_text(simulator.ibscope("export", "plan").stdout)
        simulator.ibscope("save", "--quick", saved)
        terminal.resize(160, 50)
        terminal.start("--interval", "0.1", env=simulator.environment(), until="MAD/s")
        for page in pages:
            terminal.press("?")
            terminal.expect("Keys in any view")
            terminal.command(page.format(plan=plan, saved=saved))
            wait_for(lambda: "Keys in any view" not in terminal.screen(), terminal.screen)
            for change, cables in CHANGES:
                simulator.console(change)
                terminal.expect(rf" {cables} cables")


def test_a_column_may_go_while_it_is_shown(live, simulator):
    live.command("ports node000[5-6]")
    live.expect(r"Node +Port +State")
    simulator.console('Unlink "node0006"')
    live.expect(r"│ +Port +State")
