"""`ibscope TARGET` shows it while discovery is still running."""
from support.program import ibscope
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import fat_tree


def test_a_far_host_is_shown_before_discovery_has_ended():
    with Simulator(fat_tree(128, 8)) as fabric, Terminal() as terminal:
        fabric.ibscope("nodes")
        # A switch that is mute keeps discovery waiting for as long as the test may take.
        fabric.kill_sm(gently=True)
        fabric.console('Error "leaf002" 100')
        terminal.start("-t", 60000, "0x0002c90300100800", env=fabric.environment(wire=True))
        terminal.expect(r"┌.*node0128 mlx5_0")
        terminal.expect("discovering")


def test_a_name_is_awaited_and_a_wrong_one_is_told():
    with Terminal() as terminal:
        terminal.start("--demo", "store02")
        terminal.expect(r"┌.*store02")
        terminal.command("store99")
        terminal.expect('no node is called "store99"')


def test_without_a_terminal_it_is_an_unknown_command():
    assert "there is no command" in ibscope("--demo", "store02", status=2).stderr
