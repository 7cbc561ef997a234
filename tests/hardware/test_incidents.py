"""What happened, told as incidents. Simulated time starts at 2001-09-09 01:46:40 UTC."""
import csv
import io
import os
import random
import re
import sqlite3
from contextlib import closing

import pytest
from hardware.agents import PORT_INFO, SMP
from hardware.kernel import Kernel
from hardware.network import cable, swap, unplug
from hardware.nights import Site, plant_night
from support.program import ROOT, ibscope, ibscope_json

START = 1000000000
ROUND_S = 60
SEEDS = range(4, 4 + 2 * int(os.environ.get("IBSCOPE_SEEDS", 1)))


def new_site(**options):
    site = Site(**options)
    site.kernel = Kernel(site.local)
    return site


@pytest.fixture
def site():
    return new_site()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "night.db"


def record(site, path, seconds):
    site.kernel.ibscope("record", path, "--for", seconds)


def at(seconds):
    return "--at", f"@{START + seconds}"


def incidents(path, *options):
    """Oldest first, without those of the recorder itself."""
    answer = ibscope_json("-f", path, "events", *options)
    return [each for each in answer["incidents"][::-1] if not each["kind"].startswith("recorder")]


def messages(path, *options):
    return [each["message"] for each in incidents(path, *options)]


def findings(path, seconds):
    """Those that stand by themselves, less the notes on old counts."""
    answer = ibscope_json("-f", path, *at(seconds), "problems", status=None)
    return [(each["severity"], each["message"]) for each in answer["findings"]
            if not each["cause"] and each["kind"] != "old-counts"]


def nagios(path, seconds):
    return ibscope("-f", path, *at(seconds), "problems", "--nagios", status=None).returncode


@pytest.mark.parametrize("seed", SEEDS)
def test_each_planted_incident_is_told_as_exactly_one(site, path, seed):
    planted = plant_night(site, random.Random(seed), 7, spacing_s=600)
    record(site, path, 7 * 600 + 100)
    told = incidents(path)
    assert [(each["kind"], {end["name"] for end in each["ends"]}) for each in told] == [
        (each.kind, each.names) for each in planted]
    for incident, truth in zip(told, planted):
        assert 0 <= incident["start"] - START - truth.start_s <= 2 * ROUND_S
        assert 0 <= incident["end"] - START - truth.end_s <= 2 * ROUND_S
    answer = ibscope_json("-f", path, "events")
    assert sum(each["events"] for each in answer["incidents"]) == len(answer["events"])


@pytest.mark.parametrize("spine, spread_s", [("spine1", 2), ("spine3", 0.2)],
                         ids=["on our routes, where requests time out", "off them"])
def test_a_ten_second_outage_is_seen_whole_and_leaves_nothing_stale(site, path, spine, spread_s):
    site.power_cycle(spine, 115, 10)
    record(site, path, 170)
    events = ibscope_json("-f", path, "events")["events"]
    falls = [each["time"] for each in events if each["kind"] == "link-down"]
    assert len(falls) == 3 and max(falls) - min(falls) < spread_s
    assert "node-lost" in [each["kind"] for each in events]
    outage, = incidents(path)
    assert outage["message"] == f"{spine} was down, and with it 3 links"
    assert outage["end"] - START == pytest.approx(125, abs=2)
    assert findings(path, 145) == [("note", f"{spine}: was down once in 24 hours")]


def test_a_fabric_that_has_settled_is_asked_no_more_than_before(path):
    def port_infos_at_the_end(site):
        record(site, path.with_name(f"{id(site)}.db"), 900)
        return sum(each.sent_us > 500e6 for each in site.kernel.sent((SMP, PORT_INFO)))

    quiet, upset = new_site(), new_site()
    upset.power_cycle("spine2", 100, 100)
    assert port_infos_at_the_end(upset) <= port_infos_at_the_end(quiet)


@pytest.fixture(scope="module")
def firmware_day(tmp_path_factory):
    """The SM takes 70 s to set up a link, and a host as long to answer. spine3 stays down."""
    site, path = new_site(sm_delay_s=70), tmp_path_factory.mktemp("day") / "day.db"
    for host in "gpu1", "gpu2", "cpu2":
        site.power_cycle(host, 100, 170, stagger_s=1)
        site.power_cycle(host, 500, 140, silent_s=70)
    site.power_cycle("leaf3", 900, 170)
    site.power_cycle("spine3", 1300, None)
    record(site, path, 2300)
    return path


def test_through_a_firmware_day_only_the_spine_that_stays_down_is_critical(firmware_day):
    assert {nagios(firmware_day, seconds) for seconds in range(60, 890, 45)} == {0}
    assert {nagios(firmware_day, seconds) for seconds in range(900, 2200, 65)} == {0, 1}
    assert nagios(firmware_day, 1290) == 0
    assert nagios(firmware_day, 2290) == 2
    assert sorted(findings(firmware_day, 2290)) == [
        ("error", "spine3: the switch can no longer be reached"),
        ("note", "cpu2: probably restarted 2 times in 24 hours"),
        ("note", "gpu1: restarted 2 times in 24 hours"),
        ("note", "gpu2: restarted 2 times in 24 hours"),
        ("note", "leaf3: was down once in 24 hours")]


@pytest.mark.parametrize("device", ["leaf1", "leaf2", "cpu2"])
def test_our_switch_and_the_sm_s_host_and_switch_wake_no_one_unless_they_stay_down(path, device):
    site = new_site(sm_delay_s=70, sm_host="cpu2")
    site.power_cycle(device, 100, 240, silent_s=30 if device == "cpu2" else 0)
    site.power_cycle(device, 800, None)
    record(site, path, 1850)
    assert 2 not in {nagios(path, seconds) for seconds in (*range(125, 600, 60), 850, 1650)}
    assert [nagios(path, seconds) for seconds in (200, 790, 1840)] == [1, 0, 2]


def test_an_incident_that_lasts_has_no_end_and_is_told_since_any_time(firmware_day):
    lasting, = incidents(firmware_day, "--since", "-5m")
    assert (lasting["end"], lasting["message"]) == (None, "spine3 is down, and with it 3 links")
    assert "gpu1 is off: its 3 links fell together" in messages(firmware_day, *at(200))


def test_a_switch_out_of_reach_is_no_typing_slip_and_its_links_are_not_called_down(firmware_day):
    hint = ibscope("-f", firmware_day, *at(1000), "ports", "leaf3", status=3).stderr
    assert "leaf3 can no longer be reached" in hint and "nearest" not in hint
    assert "cpu3 mlx5_0 can no longer be reached" in ibscope(
        "-f", firmware_day, *at(1000), "show", "nodeinfo", "cpu3", status=2).stderr
    guid = re.search("0x[0-9a-f]{16}", hint)[0]
    text = ibscope("-f", firmware_day, *at(1000), "ports", guid).stdout
    assert "unknown, was cpu3" in text and "down, was" not in text
    assert "down, was leaf3" in ibscope("-f", firmware_day, *at(1000), "ports", "spine1").stdout


def test_a_scope_keeps_the_incidents_that_touch_it(firmware_day):
    assert messages(firmware_day, "--scope", "cpu3", *at(1290)) == [
        "leaf3 was down, and with it 6 links"]


def test_text_csv_and_the_report_tell_the_same_incidents(firmware_day):
    told = "leaf3 was down, and with it 6 links"
    text = ibscope("-f", firmware_day, "events").stdout
    assert told in text and "link-down" not in text and len(text.splitlines()) == 11
    assert "link-down" in ibscope("-f", firmware_day, "events", "--all").stdout
    assert told in ibscope("-f", firmware_day, "export", "report", status=None).stdout
    rows = list(csv.DictReader(io.StringIO(ibscope("-f", firmware_day, "--csv", "events").stdout)))
    assert list(rows[0])[:4] == ["time", "kind", "ends", "message"]
    outage, = incidents(firmware_day, "--where", "message~leaf3 and kind=switch-outage")
    assert [row["incident"] for row in rows if row["incident_message"] == told] == \
        [str(outage["id"])] * outage["events"]


def test_a_snapshot_of_that_day_blames_no_cable_of_a_host_that_restarted(firmware_day, tmp_path):
    ibscope("-f", firmware_day, *at(890), "save", tmp_path / "day.snap", status=None)
    answer = ibscope_json("-f", tmp_path / "day.snap", "problems", status=None)
    assert not [each for each in answer["findings"]
                if each["kind"] == "flapping" and "gpu" in each["message"]]


def test_a_cable_that_flaps_through_its_switch_s_outage_is_still_blamed(site, path):
    site.flap(site.network["leaf2"][2], [70, 170, 530, 650], 20)
    site.power_cycle("spine2", 290, 100)
    record(site, path, 800)
    assert messages(path) == ["leaf2 port 2 to spine2 port 2 fell 4 times",
                              "spine2 was down, and with it 3 links"]
    assert nagios(path, 790) == 2


def test_a_link_that_does_not_come_back_with_its_switch_is_its_own_incident(site, path):
    site.power_cycle("spine2", 100, 100)
    site.kernel.at(200, site.pull, site.network["spine2"][3])
    record(site, path, 500)
    assert sorted(messages(path)) == [
        "leaf3 port 2 to spine2 port 3 did not come back with spine2",
        "spine2 was down, and with it 3 links"]
    assert nagios(path, 490) == 1


def test_packets_for_a_host_that_has_just_gone_wake_no_one_unless_they_go_on(site, path):
    site.power_cycle("gpu1", 100, None)
    site.network["leaf2"][4].counters["PortRcvSwitchRelayErrors"] = (
        lambda seconds: max(int(seconds) - 100, 0))
    record(site, path, 700)
    assert (nagios(path, 250), nagios(path, 690)) == (0, 1)


def test_the_only_cable_of_a_host_cannot_pass_for_restarts_for_ever(site, path):
    site.flap(site.network["leaf2"][4], [100, 400, 700, 1000], 170)
    record(site, path, 1300)
    assert (nagios(path, 990), nagios(path, 1290)) == (0, 2)


def test_two_links_of_a_switch_are_one_incident_but_no_outage(site, path):
    for port in 1, 2:
        site.flap(site.network["leaf2"][port], [110], 30)
    record(site, path, 200)
    assert [(each["kind"], each["message"]) for each in incidents(path)] == [
        ("links", "2 links of leaf2 fell together")]


def test_a_fall_that_a_restarted_counter_never_showed_does_not_hide_the_next(site, path):
    site.power_cycle("gpu1", 110, 100)
    site.power_cycle("leaf2", 610, 10)
    record(site, path, 700)
    counted = [each for each in ibscope_json("-f", path, "events")["events"]
               if each["kind"] == "link-flapped" and each["time"] - START > 610]
    assert len(counted) == len(site.ports("leaf2"))


def test_a_cable_is_named_by_where_it_led_at_the_time(site, path):
    site.flap(site.network["leaf2"][1], [110], 20)
    site.kernel.at(300, swap, site.network["leaf2"][1], site.network["leaf2"][2])
    site.kernel.at(300, site.network["leaf2"][1].counters.update, {"LinkDownedCounter": 2})
    record(site, path, 400)
    assert messages(path)[0].startswith("leaf2 port 1 to spine1 port 2 fell")


def test_the_planes_of_a_cable_are_one_cable_and_the_chips_of_a_switch_one_switch(kernel, network):
    chips = [network.switch(f"MF0;xdr1:Q3400/U{plane}") for plane in (1, 2)]
    host = network.host("gpu1 mlx5_0", 2)
    for plane, chip in enumerate(chips, 1):
        cable(chip[1], host[plane])
        for uplink in 2, 3:
            cable(chip[uplink], network[f"spine{uplink - 1}"][2 + plane])
        for at_s in 3, 13:
            kernel.at(at_s, unplug, chip[1])
            kernel.at(at_s + 5, cable, chip[1], host[plane])
        for port in chip.ports[1:]:
            kernel.at(25, unplug, port)
    outage, flaps = kernel.json("events", 32)["incidents"]
    assert (flaps["kind"], outage["message"]) == ("cable", "2 chips of xdr1 are down")
    assert "fell 2 times" in flaps["message"]


def test_a_new_switch_and_its_hosts_arrive_as_one(kernel, network):
    leaf = network.switch("leaf4")
    for number in 1, 2:
        cable(leaf[number], network.host(f"new{number}")[1])
    kernel.at(3, cable, leaf[3], network["spine1"][4])
    arrival, = kernel.json("events", 12)["incidents"]
    assert arrival["kind"] == "arrival" and arrival["message"].startswith("leaf4 appeared")


def test_a_released_recording_gets_incidents_and_can_be_continued(kernel, path):
    path.write_bytes((ROOT / "tests/recording/version1.db").read_bytes())
    told = ["leaf2 port 2 to host22 port 1 fell 2 times"]
    assert messages(path, "--where", "kind=cable") == told
    kernel.ibscope("record", path, "--for", 1)
    assert messages(path, "--where", "kind=cable") == told
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(far_guid) FROM events").fetchone() == (0,)
