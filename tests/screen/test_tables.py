"""Filtering and sorting any table on the screen."""
import json
import re

import pytest
from support.topology import fat_tree
from support.waiting import wait_for


@pytest.fixture
def links(terminal):
    (terminal.folder / "fabric.topo").write_text(fat_tree(16, 8))
    terminal.start("-f", "fabric.topo")
    terminal.command("links")
    terminal.expect(r"From +Port +To")
    return terminal


def expect_first_hosts(terminal, *numbers):
    wait_for(lambda: tuple(map(int, re.findall(r"node(\d+) ", terminal.screen())))[:len(numbers)]
             == numbers, terminal.screen)


def test_slash_takes_an_expression_and_completes_its_fields(links):
    links.prompt("/", "a.port=2 and b.na")
    links.press("Tab")
    links.expect(r"^/a.port=2 and b.name$")
    links.type("~node")
    links.press("Enter")
    links.expect("4 matches")
    expect_first_hosts(links, 2, 6, 10, 14)
    links.press("Escape")
    expect_first_hosts(links, 1, 2, 3)


def test_a_mistyped_field_is_an_error_above_the_whole_list(links):
    links.search("sped=HDR")
    links.expect('there is no field "sped"; the nearest is speed')
    expect_first_hosts(links, 1, 2, 3)


def test_a_click_on_a_heading_sorts_and_a_second_turns_it_round(links):
    links.search("node")
    links.click("Port  To")
    links.expect(r"\*Port +To")
    expect_first_hosts(links, 4, 8, 12, 16)
    links.click("Port  To")
    expect_first_hosts(links, 1, 5, 9, 13)


def test_an_expression_does_not_widen_the_page_s_own_filter(terminal):
    (terminal.folder / "fabric.topo").write_text(re.sub("node0+", "node", fat_tree(16, 8)))
    terminal.start("-f", "fabric.topo")
    terminal.command("links node1")
    terminal.expect(r"From +Port +To")
    terminal.prompt("/", "a.port")
    terminal.type(">0")
    terminal.press("Enter")
    terminal.expect("a.port>0: 1 match")


def test_the_menu_sorts_and_w_writes_what_is_shown(links):
    links.search("b.name~node and a.port>2")
    links.press("s")
    links.expect("Sort by")
    links.press("Down", "Down", "Enter")
    expect_first_hosts(links, 4, 8, 12, 16, 3)
    links.command("write shown.json")
    links.expect("Wrote shown.json")
    written = json.loads((links.folder / "shown.json").read_text())["links"]
    assert [int(row["b"]["name"][4:8]) for row in written] == [4, 8, 12, 16, 3, 7, 11, 15]
    links.press("s", "Home", "Enter")
    expect_first_hosts(links, 3, 4, 7, 8)


def test_the_options_work_at_the_prompt(links):
    links.command("nodes --where type=ca --sort name --reverse --limit 3")
    expect_first_hosts(links, 16, 15, 14)
    assert "node0013" not in links.screen()
