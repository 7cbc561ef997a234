"""Stalls and their colours in the explorer, on the demo, whose jam is at spine01 port 24."""
import re

from support.waiting import wait_for

RED, GREEN = "160", "35"
COLOR = r"\x1b\[38;5;(\d+)m *"


def test_load_is_coloured_by_its_height_and_charts_leave_a_gap(demo):
    demo.resize(160, 120)
    demo.press("2")

    def is_coloured():
        screen = demo.screen(colors=True)
        loads = {int(load): color for color, load in re.findall(COLOR + r"(\d+)%", screen)}
        return (RED in {loads.get(load) for load in range(90, 101)}
                and GREEN in {loads.get(load) for load in range(26, 37)}
                and {RED} < set(re.findall(COLOR + "[▁-▆]", screen)))
    wait_for(is_coloured, demo.screen)
    assert not re.search("[▇█]", demo.screen())


def test_the_heat_map_shows_stalls_and_the_finding_follows_the_routes(demo):
    demo.press("2", "m", "s", "s", "s")
    demo.expect("Heat map of stalled")
    demo.expect(r"leaf01 .*▇")
    demo.expect(r"stalled 0% here, \d+M ticks/s at the far end")
    demo.resize(200, 40)
    demo.press("3")
    demo.expect("spine01 port 24.*congestion starts here: the link is full")
