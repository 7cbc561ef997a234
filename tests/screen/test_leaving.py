"""The terminal is given back on every way out."""
import os
import signal

import pytest
from support.program import run
from support.terminal import Terminal
from support.waiting import wait_for


def expect_restored(terminal):
    wait_for(lambda: [terminal.mode(name) for name in (
        "alternate_on", "mouse_any_flag", "cursor_flag", "keypad_cursor_flag")] == list("0010"),
        terminal.screen)
    modes = run("stty", "-a", "-F", terminal.mode("pane_tty")).stdout.split()
    assert {"icanon", "echo", "isig"} <= set(modes)
    terminal.paste("pasted")
    terminal.expect("shell> pasted")
    terminal.press("C-u")


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_quitting(demo, key):
    demo.press(key)
    demo.expect("ended with 0")
    expect_restored(demo)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGSEGV,
                                    signal.SIGABRT])
def test_signals_and_crashes(demo, number):
    demo.prompt(":", "half")
    os.kill(demo.pid(), number)
    demo.expect(f"ended with {128 + number}")
    expect_restored(demo)


def test_suspending_keeps_the_half_typed_line(demo):
    demo.prompt(":", "half")
    demo.press("C-z")
    demo.expect("Stopped")
    expect_restored(demo)
    demo.tmux("send-keys", "fg", "Enter")
    demo.expect("^:half$")
    assert demo.mode("mouse_any_flag") == "1"


def test_it_ends_when_the_terminal_hangs_up(demo):
    pid = demo.pid()
    assert pid in demo.processes()
    demo.tmux("kill-server")
    wait_for(lambda: pid not in demo.processes())


def test_nothing_outlives_a_test_terminal():
    with Terminal() as terminal:
        terminal.tmux("send-keys", "trap '' HUP; sleep 600", "Enter")
        wait_for(lambda: len(terminal.processes()) == 2)
    assert not terminal.processes()


def test_a_terminal_that_cannot_draw_is_named(terminal):
    terminal.start("--demo", env={"TERM": "dumb"}, until="ended with 2")
    terminal.expect('TERM is "dumb"')
