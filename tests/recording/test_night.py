"""One night on ibsim, recorded once, and read back from the JSON and the screen."""
import re
import time
from types import SimpleNamespace

import pytest
from support.program import ibscope, ibscope_json
from support.recorder import Background, await_rounds, query
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import fat_tree
from support.waiting import wait_for


def start_recorder(simulator, path):
    return Background("record", path, "--interval", "0.05", "--routes", "--prometheus",
                      path.with_suffix(".prom"), env=simulator.environment(), cwd=simulator.folder)


def await_active(simulator, path):
    await_rounds(path, 1)
    wait_for(lambda: "Initialize" not in simulator.run("iblinkinfo").stdout)


def metrics_if_all_are_read(path):
    """Counters go by LID, so some are out of reach until the SM has routed round a fall."""
    metrics = path.with_suffix(".prom").read_text()
    return "\nibscope_unread_ports 0\n" in metrics and metrics


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """leaf002's port 5 falls twice; errors burst at leaf003; the SM restarts. Then the recorder is
    away, while node0016 is unplugged."""
    path = tmp_path_factory.mktemp("night") / "night.db"
    night = SimpleNamespace(path=path)
    with Simulator(fat_tree(16, 8)) as simulator:
        with start_recorder(simulator, path) as recorder:
            night.before = await_rounds(path, 5)
            night.links = simulator.json("links")["links"]
            wait_for(lambda: not ibscope("-f", path, "routes", status=None).returncode)
            night.routed = await_rounds(path, 1), simulator.run("ibroute", "-D", "0,1").stdout
            night.metrics_before = path.with_suffix(".prom").read_text()
            for count in (1, 2):
                simulator.console('Unlink "leaf002"[5]')
                recorder.await_event("link-down", count=count)
                night.down = await_rounds(path, 3)
                night.metrics_down = wait_for(lambda: metrics_if_all_are_read(path))
                simulator.console('ReLink "leaf002"[5]')
                recorder.await_event("link-up", count=count)
            await_active(simulator, path)
            simulator.console('PerformanceSet "leaf003"[6] PortCounters.SymbolErrorCounter=700')
            recorder.await_event("errors-rising")
            night.burst = await_rounds(path, 2)
            simulator.kill_sm()
            recorder.await_event("sm-mute", "sm-stopped")
            simulator.start_sm()
            recorder.await_event("sm-state", "sm-started", "sm-restarted")
            assert recorder.stop() == 0
            night.printed = recorder.events()
        simulator.console('Unlink "leaf004"[4]')
        night.away = f"@{time.time() + 0.06}"
        with start_recorder(simulator, path) as recorder:
            recorder.await_event("recorder-resumed")
            await_rounds(path, 4)
            assert recorder.stop() == 0
            night.printed += recorder.events()
            night.metrics_last = path.with_suffix(".prom").read_text()
    return night


def at(night, moment, *args, **options):
    return ibscope_json("-f", night.path, "--at", moment, *args, **options)


def test_the_file_has_the_events_that_were_printed(night):
    events = ibscope_json("-f", night.path, "events")["events"]
    assert events[::-1] == night.printed
    assert query(night.path, "SELECT kind, message FROM events ORDER BY id") == [
        (event["kind"], event["message"]) for event in night.printed]
    assert [event["kind"] for event in at(night, night.before, "events")["events"]] == [
        "recorder-started"]


def test_links_are_as_they_were_at_each_moment(night):
    assert at(night, night.before, "links")["links"] == night.links
    assert len(at(night, night.down, "links")["links"]) == len(night.links) - 1
    change, = [change for change in ibscope_json(
        "-f", night.path, "diff", night.before, night.down, status=1)["changes"]
        if change["kind"] == "cable-gone"]
    assert "leaf002 port 5" in change["message"]


def test_the_routes_are_those_that_ibroute_gave(night):
    moment, theirs = night.routed
    ours = {entry["lid"]: entry["port"]
            for entry in at(night, moment, "show", "lft", "leaf001")["entries"]}
    expected = {int(lid, 16): int(port)
                for lid, port in re.findall(r"^0x(\w+) (\d+)", theirs, re.M)}
    assert len(expected) == 22 and ours == expected


def test_problems_knows_the_falls_and_the_burst(night):
    assert "flapping" not in ibscope("-f", night.path, "--at", night.before, "problems").stdout
    text = ibscope("-f", night.path, "--at", night.burst, "problems", status=1).stdout
    fell = query(night.path, "SELECT time(CAST(time AS INTEGER), 'unixepoch') FROM events "
                             "WHERE kind = 'link-down'")
    assert "flapping, down 2 times" in text
    assert re.search(f"Noticed at .*{fell[0][0]}, .*{fell[1][0]}", text)
    assert "errors are rising" in text and "SymbolErrorCounter 700 (+700)" in text
    assert "two readings" not in text


def test_top_has_the_rate_of_the_burst(night):
    (time_us,), = query(night.path, "SELECT time_us FROM events, rounds "
                                    "WHERE kind = 'errors-rising' AND rounds.id = round")
    first = at(night, f"@{time_us / 1e6 + 1e-5:.6f}", "top", "leaf003", "--sort", "errors",
               status=None)["ports"][0]
    assert (first["name"], first["port"]) == ("leaf003", 6) and first["errors_per_second"] > 100


def test_since_and_scope_choose_events(night):
    def kinds(*args, status=0):
        events = ibscope_json("-f", night.path, *args, status=status)["events"]
        return {event["kind"] for event in events if event["ends"]}

    assert "errors-rising" in kinds("events", "--since", night.down)
    assert not {"link-down", "errors-rising"} & kinds("events", "--since", night.burst)
    assert kinds("--scope", "node0016", "events", status=3) == {"cable-gone"}
    assert "link-down" in kinds("--scope", "node[0001,0005]", "events")


def test_started_again_it_tells_what_changed_and_leaves_a_gap(night):
    gone, = [event for event in night.printed if event["kind"] == "cable-gone"]
    assert re.match("while the recorder was away: .*leaf004 port 4 to node0016", gone["message"])
    done = ibscope("-f", night.path, "--at", night.away, "links")
    assert "node0016" in done.stdout
    assert "node0016" not in ibscope("-f", night.path, "nodes").stdout


def test_a_port_that_is_down_keeps_its_series(night):
    def series(metrics, port, name):
        return dict(re.findall(rf'^(\w+{{guid="\w+",port="{port}",type="switch",name="{name}".*) '
                               r"(\d+)$", metrics, re.M))

    for metrics, port, name in (night.metrics_down, 5, "leaf002"), (night.metrics_last, 4,
                                                                    "leaf004"):
        before, after = series(night.metrics_before, port, name), series(metrics, port, name)
        state, up = (next(key for key in before if key.startswith(f"ibscope_port_{word}{{"))
                     for word in ("state", "up"))
        assert (before[state], before[up], after[state], after[up]) == ("4", "1", "1", "0")
    assert {key.split("{")[0] for key in series(night.metrics_before, 5, "leaf002").keys()
            - series(night.metrics_down, 5, "leaf002").keys()} == {
                "ibscope_port_rate_bytes_per_second"}


def test_the_explorer_moves_through_the_night(night):
    with Terminal(140, 40) as terminal:
        terminal.start("-f", night.path, until=r"recording night.db .* \d\d:\d\d:\d\d, the end")
        assert re.search(r"X.*!.*#", terminal.lines()[-2])
        terminal.press("{")
        terminal.expect("no problems .* back")
        terminal.press(">")
        terminal.expect("the link from .*leaf002 port 5.* went down")
        terminal.press("d", "{", "d")
        terminal.expect("cable-gone .*leaf002 port 5")
        terminal.press("5")
        terminal.expect("subnet manager")
        terminal.search("SymbolErrorCounter")
        terminal.press("Enter")
        terminal.expect("┌ leaf003 port 6")
        terminal.expect("errors are rising")
        terminal.command("at " + night.down)
        terminal.command("ports leaf002")
        terminal.expect("Polling")
        terminal.command("at " + night.before)
        terminal.expect_gone("Polling")
        terminal.press("Space")
        terminal.expect("playing")
        terminal.press("}")
        terminal.expect("the end")
