"""OpenSM's log as events. The real OpenSM writes one, and other lines follow its format strings."""
import csv
import gzip
import json
import os
import random
import re
import signal
from datetime import datetime, timezone
from types import SimpleNamespace

import pytest
from support.program import IBSCOPE, ROOT, ibscope, ibscope_json, run
from support.simulator import Simulator
from support.slurm import Run, Slurm
from support.waiting import wait_for

KEY = "0badc0ffee15dead"
LEAF1, LEAF2, SPINE1, SPINE2 = (0x0002c90300200010, 0x0002c90300200020, 0x0002c90300300010,
                                0x0002c90300300020)
NODE7 = 0x0002c90300100071


def told(*files, options=(), **more):
    words = [word for file in files for word in ("-f", file)]
    return ibscope_json(*words, "events", *options, **more)


def brief(rows):
    return [(row["kind"], row["message"]) for row in reversed(rows)]


def names(row):
    return [end["name"] for end in row["ends"]]


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """Each step's part of the log is a file too, as after a rotation."""
    folder = tmp_path_factory.mktemp("night")
    partitions = folder / "partitions.conf"
    partitions.write_text("Default=0x7fff : ALL=full ;\n")
    made = SimpleNamespace(top=folder / "top", log=folder / "opensm.log", second=folder / "second")
    options = "-R", "ftree", "-P", partitions, "-s", 0, "-p", 3, "--smkey", f"0x{KEY}"
    with Simulator(run(ROOT / "tests/tools/mkfabric", 16, 8).stdout, sm_options=options) as sim:
        made.top.write_text(sim.run("ibnetdiscover").stdout)
        start = 0

        def sweep(until, *lines, hang_up=False):
            before = len(sim.log("opensm0.log"))
            sim.console(*lines)
            if hang_up:
                sim.managers[0].send_signal(signal.SIGHUP)
            wait_for(lambda: re.search(f"(?s){until}.*SUBNET UP", sim.log("opensm0.log")[before:]),
                     lambda: sim.log("opensm0.log")[before:])

        def keep(name):
            nonlocal start
            sweep("tables configured", hang_up=True)  # so that no late trap lands in the next part
            text = sim.log("opensm0.log")
            setattr(made, name, folder / name)
            (folder / name).write_text(text[start:])
            start = len(text)

        keep("begin")
        for name in "spine002", "leaf003":
            sweep(f"Removed.*{name}", f'Unlink "{name}"')
            setattr(made, f"without_{name}", sim.json("-f", "opensm0.log", "events"))
            sweep(f"Discovered.*{name}", f'ReLink "{name}"')
            keep(name)
        sweep("minhop tables", 'Unlink "leaf002"[6]')
        sweep("ftree tables", 'ReLink "leaf002"[6]')
        keep("cable")
        sweep("Removed.*leaf004", 'Error "leaf004" 100', hang_up=True)
        sweep("Discovered.*leaf004", 'Error "leaf004" 0', hang_up=True)
        keep("mute")
        partitions.write_text("Default=0x7fff : ALL=full ;\nblue=0x10 ALL;\n")
        sweep("PARSE ERROR", hang_up=True)
        sweep("PARSE ERROR", hang_up=True)
        keep("broken")
        partitions.write_text("Default=0x7fff : ALL=full ;\n")
        sweep("tables configured", hang_up=True)
        keep("mended")
        # Had it begun with the higher priority, each might have yielded to the other.
        settings = folder / "second.conf"
        settings.write_text("sm_priority 1\n")
        sim.start_sm("-F", settings, "--smkey", f"0x{KEY}", host="node0009", until="STANDBY")
        settings.write_text("sm_priority 9\n")
        sim.managers[1].send_signal(signal.SIGHUP)
        wait_for(lambda: "STANDBY" in sim.log("opensm0.log") and "MASTER" in sim.log("opensm1.log"),
                 lambda: sim.log("opensm0.log")[start:] + sim.log("opensm1.log"))
        made.log.write_text(sim.log("opensm0.log"))
        made.second.write_text(sim.log("opensm1.log"))
    return made


@pytest.mark.parametrize("name, hosts", [("spine002", []), ("leaf003", [9, 10, 11, 12])])
def test_a_switchs_outage_is_one_incident(night, name, hosts):
    log = getattr(night, name)
    answer = told(night.top, log)
    incident, = answer["incidents"]
    assert (incident["kind"], names(incident)) == ("switch-outage", [name])
    assert incident["message"] == f"{name} was down, and with it 8 links"
    for kind in "node-lost", "node-new":
        assert sorted(names(event)[0] for event in answer["events"] if event["kind"] == kind) == [
            name, *(f"node{number:04} mlx5_0" for number in hosts)]
    stamp = re.search(r"^(.{22}) .* Removed port", log.read_text(), re.M)[1]
    assert datetime.fromtimestamp(incident["start"], timezone.utc).strftime(
        "%b %d %H:%M:%S") == stamp[:15]


@pytest.mark.parametrize("name", ["spine002", "leaf003"])
def test_beside_a_live_fabric_that_still_lacks_the_switch(night, name):
    lasting, = [each for each in getattr(night, f"without_{name}")["incidents"] if not each["end"]]
    assert lasting["message"].startswith(f"{name} can no longer be reached")
    others = {each["kind"] for each in getattr(night, f"without_{name}")["incidents"]}
    assert others <= {lasting["kind"], "sm", "switch-outage"}


def test_without_a_topology_the_log_gives_the_names(night):
    answer = told(night.leaf003, status=3)
    assert brief(answer["incidents"]) == [
        ("switch-outage", "leaf003 can no longer be reached by the SM, nor can 4 more ports")]
    assert answer["incidents"][0]["end"]
    assert "no topology" in ibscope("-f", night.leaf003, "problems", status=3).stderr


def test_a_cable_between_switches_and_the_fallback_that_it_causes(night):
    incidents = told(night.top, night.cable)["incidents"]
    fallback, = [each for each in incidents if each["kind"] != "link-trap"]
    assert fallback["message"] == "routing fell back from ftree to minhop" and fallback["end"]
    assert {name for each in incidents for name in names(each)} <= {"leaf002", "spine002"}


@pytest.mark.parametrize("with_start", [True, False])
def test_a_silent_switch_is_named_by_its_path_and_not_called_down(night, with_start, tmp_path):
    log = tmp_path / "log"
    log.write_text(night.begin.read_text() * with_start + night.mute.read_text())
    incident, = [each for each in told(night.top, log)["incidents"] if each["kind"] != "sm"]
    silent = "leaf004" if with_start else "the node at the SM's path 0,1,[56],[78]"
    assert re.match(f"{silent} did not answer the SM.*, which dropped leaf004 and 4 more ports",
                    incident["message"])
    assert incident["end"]


def test_a_broken_partition_file_lasts_until_it_is_mended(night):
    event, = told(night.top, night.broken)["incidents"]
    assert "at line 2, which leaves every port a full member" in event["message"]
    assert event["end"] is None
    assert told(night.top, night.broken, night.mended)["incidents"][0]["end"]


def test_problems_gives_no_all_clear_while_the_log_ends_badly(night, tmp_path):
    def logged(*logs):
        words = [word for log in logs for word in ("-f", log)]
        answer = ibscope_json("-f", night.top, *words, "problems", status=None)
        return [each["message"] for each in answer["findings"] if each["kind"] == "sm-log"]

    assert "the partition file failed to parse" in logged(night.broken)[0]
    assert logged(night.broken, night.mended) == []
    later = write(tmp_path, [("Mar 01 10:00:00", lost(SPINE2, "spine002"))], "2099-03-02T00:00")
    assert logged(later) == ["OpenSM's log: spine002 is down, and with it 8 links"]


def test_a_handover_from_both_logs(night):
    answer = told(night.top, night.second, night.log)
    assert {"the subnet manager on node0001 handed over, and is now standby",
            "the subnet manager on node0009 took over as master"} <= {
        event["message"] for event in answer["events"]}
    assert any("handed over" in each["message"] for each in answer["incidents"])
    times = [event["time"] for event in answer["events"]]
    assert times == sorted(times, reverse=True)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("save", [
    str.encode,
    lambda text: gzip.compress(text.encode()),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: re.sub("(?m)^", "> opensm.log:", text).encode(),
    lambda text: text.replace("-> ", "-> site: ").encode(),
    lambda text: (text + text.splitlines(True)[2] * 5000).encode(),
], ids=["plain", "gzip", "windows", "utf-16", "quoted grep", "log_prefix", "streamed"])
def test_as_people_save_it(night, save, piped, tmp_path):
    path = tmp_path / "saved"
    path.write_bytes(save(night.log.read_text()))
    answer = told(night.top, "-", stdin=path.read_bytes()) if piped else told(night.top, path)
    assert answer["events"] == told(night.top, night.log)["events"]


def test_one_paste_may_hold_the_topology_too(night):
    paste = night.spine002.read_text() + night.top.read_text()
    assert told("-", stdin=paste)["events"] == told(night.top, night.spine002)["events"]


def test_a_log_with_mads_gives_a_fabric_and_events(tmp_path):
    with Simulator(run(ROOT / "tests/tools/mkfabric", 2, 4).stdout, sm_options=("-D", 0x27)) as sim:
        (tmp_path / "log").write_text(sim.log("opensm0.log"))
    answer = told(tmp_path / "log", status=None)
    assert ("sm-state", "the subnet manager on node0001 is now master") in brief(answer["events"])


def test_the_dump_of_a_failed_mad_is_no_fabric(night, tmp_path):
    dump = line("Mar 01 10:00:00", "SMP dump:") + "\t\t\t\tbase_ver................0x1\n"
    (tmp_path / "log").write_text(dump + line("Mar 01 10:00:01", "Exiting SM"))
    assert len(told(tmp_path / "log", status=3)["events"]) == 1
    assert len(told(night.top, tmp_path / "log")["events"]) == 1


def line(stamp, message):
    return f"{stamp} 000000 [908096C0] 0x01 -> {message}\n"


def write(folder, lines, written="2026-03-02T00:00"):
    path = folder / "log"
    path.write_text("".join(line(*each) for each in lines))
    os.utime(path, (seconds(written),) * 2)
    return path


def seconds(utc):
    return datetime.fromisoformat(utc).replace(tzinfo=timezone.utc).timestamp()


def lid_of(night, name):
    return int(re.search(rf'# "{name}" \w+ port 0 lid (\d+)', night.top.read_text())[1])


def trap(number, lid, port=""):
    return (f"log_trap_info: Received Generic Notice type:1 num:{number} (Text) "
            f"Producer:2 (Switch) from LID:{lid}{port} TID:0x0000000000000000")


def lost(guid, name):
    return f"remove_port: Removed port with GUID:{guid:#018x} LID range [99, 99] of node:{name}"


def found(guid, name):
    return f"Discovered new port with GUID:{guid:#018x} LID range [99,99] of node: {name}"


def link(guid, port, change):
    return (f"osm_spst_rcv_process: Switch {guid:#x} MF0;a port 9:MQM8700/U1 port {port} (sw7p1s1) "
            f"changed state from {change}")


@pytest.mark.parametrize("stamps, written, zone, expected", [
    (["Dec 31 23:59:59", "Jan 01 00:00:01"], "2026-01-05T00:00", "UTC",
     ["2025-12-31T23:59:59", "2026-01-01T00:00:01"]),
    (["Nov 20 10:00:00"], "2026-01-05T00:00", "UTC", ["2025-11-20T10:00"]),
    (["Mar 01 10:00:00", "Oct 01 10:00:00", "Mar 01 09:00:00"], "2026-03-01T00:00", "UTC",
     ["2025-03-01T10:00", "2025-10-01T10:00", "2026-03-01T09:00"]),
    (["Feb 29 10:00:00"], "2026-05-01T00:00", "UTC", ["2024-02-29T10:00"]),
    (["Oct 26 02:40:00", "Oct 26 02:10:00", "Oct 26 02:50:00"], "2025-11-01T00:00",
     "CET-1CEST,M3.5.0,M10.5.0/3", ["2025-10-26T00:40", "2025-10-26T01:10", "2025-10-26T01:50"]),
], ids=["new year", "last year", "over a year", "leap day", "summer time ends"])
def test_the_year_is_the_files_and_the_zone_ours(night, tmp_path, stamps, written, zone, expected):
    log = write(tmp_path, [(stamp, "Exiting SM") for stamp in stamps], written)
    answer = told(night.top, log, env={"TZ": zone})
    assert [event["time"] for event in reversed(answer["events"])] == list(map(seconds, expected))
    done = ibscope("-f", night.top, "-f", log, "events")
    assert "has no year or zone" in done.stdout + done.stderr


COPIED = "2026-11-01T00:00"  # long after the logs below were written


def copy_of_log(path, *stamps, packed=None):
    text = "".join(line(stamp, "Exiting SM") for stamp in stamps).encode()
    path.write_bytes(gzip.compress(text, mtime=seconds(packed)) if packed else text)
    os.utime(path, (seconds(COPIED),) * 2)
    return path


def topology_of(night, folder, date):
    path = folder / "top"
    path.write_text(re.sub("generated on .*", f"generated on {date}", night.top.read_text()))
    return path


def times_told(*files):
    answer = told(*files, env={"TZ": "UTC"})
    return sorted(event["time"] for event in answer["events"]), answer["year_is_guessed"]


@pytest.mark.parametrize("name, packed, saved", [
    ("opensm.log-20230618", None, "Sat Jan 10 10:00:00 2026"),
    ("sm1-2023-06-12.log", None, "Sat Jan 10 10:00:00 2026"),
    ("opensm.log.2.gz", "2023-06-12T10:00:01", "Sat Jan 10 10:00:00 2026"),
    ("opensm.log", None, "Mon Jun 12 10:00:20 2023"),
], ids=["logrotate's name", "a user's name", "gzip", "the topology"])
def test_a_copied_log_gets_its_year_from_a_date_near_its_end(night, tmp_path, name, packed, saved):
    log = copy_of_log(tmp_path / name, "Jun 12 10:00:00", packed=packed)
    assert times_told(topology_of(night, tmp_path, saved), log) == (
        [seconds("2023-06-12T10:00")], False)


@pytest.mark.parametrize("copied, saved, year, is_guessed", [
    ("2026-06-12T10:00:02", "Sat Jan 10 10:00:00 2026", 2026, False),
    ("2026-06-13T09:00", "Sat Jan 10 10:00:00 2026", 2026, True),
    ("2026-06-12T10:30", "Fri Jun 12 10:30:00 2026", 2026, True),
    ("2026-06-13T09:00", "Thu Jun 12 15:00:00 2025", 2025, True),
], ids=["the original", "a copy", "with a topology of that day", "with an old topology"])
def test_a_date_that_may_be_the_logs_anniversary_proves_no_year(night, tmp_path, copied, saved,
                                                                year, is_guessed):
    log = write(tmp_path, [("Jun 12 10:00:00", "Exiting SM")], copied)
    assert times_told(topology_of(night, tmp_path, saved), log) == (
        [seconds(f"{year}-06-12T10:00")], is_guessed)


@pytest.mark.parametrize("name, year, pause_s, is_guessed", [
    ("log-20231105", 2023, 5, False), ("log-20231105", 2023, 86400, True), ("log", 2025, 5, True)])
def test_rotated_logs_follow_each_other(night, tmp_path, name, year, pause_s, is_guessed):
    top = topology_of(night, tmp_path, "Wed Apr  1 10:00:00 2026")
    first, second, last = (seconds(f"{year}-{day}T10:00") for day in ("09-01", "10-20", "11-05"))
    times = [first, first + pause_s, second, second + pause_s, last]
    stamps = [datetime.fromtimestamp(at, timezone.utc).strftime("%b %d %T") for at in times]
    oldest = copy_of_log(tmp_path / "log.2", stamps[0])
    older = copy_of_log(tmp_path / "log.1", *stamps[1:3])
    latest = copy_of_log(tmp_path / name, *stamps[3:])
    assert times_told(top, oldest, older, latest) == (times, is_guessed)


def test_a_year_that_nothing_tells_is_not_shown(night, tmp_path):
    top = topology_of(night, tmp_path, "Sat Jan 10 10:00:00 2026")
    log = write(tmp_path, [("Jun 12 10:00:00", lost(LEAF2, "leaf002"))], COPIED)
    for words in ["events"], ["events", "--all"]:
        shown = ibscope("-f", top, "-f", log, *words).stdout
        assert "????-06-12 10:00:00" in shown and "2026-06" not in shown
    shown = ibscope("-f", top, "-f", log, "problems", status=1).stdout
    assert "It began at ????-06-12" in shown and "2026-06" not in shown
    log = log.rename(tmp_path / "log-20240612")
    assert "2024-06-12 10:00:00" in ibscope("-f", top, "-f", log, "events").stdout


def test_csv_tells_which_years_are_guessed(night, tmp_path):
    top = topology_of(night, tmp_path, "Sat Jan 10 10:00:00 2026")
    dated = copy_of_log(tmp_path / "log-20230301", "Mar 01 10:00:00")
    undated = copy_of_log(tmp_path / "log", "Jun 12 10:00:00")
    text = ibscope("--csv", "-f", top, "-f", dated, "-f", undated, "events").stdout
    assert [row["year_is_guessed"] for row in csv.DictReader(text.splitlines())] == [
        "true", "false"]


def test_since_counts_back_from_the_logs_end(night, tmp_path):
    log = write(tmp_path, [(f"Mar 01 {hour}:00:00", "Exiting SM") for hour in (10, 20, 21)])
    assert len(told(night.top, log, options=("--since", "-2h"))["events"]) == 2


def test_nvidias_link_lines(night, tmp_path):
    flaps = [(f"Mar 01 10:0{minute}:{second}", link(LEAF2, 5, change)) for minute in (1, 2, 3)
             for second, change in ((10, "ACTIVE to DOWN"), (20, "DOWN to INIT"),
                                    (21, "INIT to ARM"), (22, "ARM to ACTIVE"))]
    uplinks = [(LEAF1 + 0x10 * leaf, port) for leaf in range(4) for port in (6, 8)]
    outage = [*(("Mar 01 12:00:00", link(*end, "ACTIVE to DOWN")) for end in uplinks),
              ("Mar 01 12:00:01", lost(SPINE2, "spine002")),
              *(("Mar 01 12:03:00", link(*end, "DOWN to INIT")) for end in uplinks),
              ("Mar 01 12:03:02", found(SPINE2, "spine002"))]
    assert brief(told(night.top, write(tmp_path, flaps + outage))["incidents"]) == [
        ("cable", "leaf002 port 5 to spine001 port 3 fell 3 times"),
        ("switch-outage", "spine002 was down, and with it 8 links")]


def test_a_host_that_stays_away_outlasts_its_switch(night, tmp_path):
    log = write(tmp_path, [("Mar 01 10:00:00", lost(NODE7, "node0007")),
                           ("Mar 01 10:00:00", lost(LEAF2, "leaf002")),
                           ("Mar 01 10:03:00", found(LEAF2, "leaf002")),
                           ("Mar 01 15:00:00", found(NODE7, "node0007"))])
    incidents = sorted(told(night.top, log)["incidents"], key=lambda each: each["end"])
    assert [(each["kind"], each["end"] - each["start"]) for each in incidents] == [
        ("switch-outage", 180), ("cable", 5 * 3600)]


@pytest.mark.parametrize("changes, flaps", [(2, False), (6, True)])
def test_a_cable_that_flaps_as_its_switch_returns(night, tmp_path, changes, flaps):
    lines = [("Mar 01 10:00:00", lost(SPINE2, "spine002")), ("Mar 01 10:00:01", "SUBNET UP"),
             ("Mar 01 10:03:00", found(SPINE2, "spine002")), ("Mar 01 10:03:01", "SUBNET UP")]
    for change in range(changes):
        lines += [(f"Mar 01 10:03:{10 + 7 * change}", message) for message in (
            trap(128, lid_of(night, "leaf003")), trap(128, lid_of(night, "spine002")), "SUBNET UP")]
    log = write(tmp_path, lines, "2099-03-02T00:00")
    assert [each["kind"] for each in told(night.top, log)["incidents"]] == [
        *["link-trap"] * flaps, "switch-outage"]
    findings = ibscope_json("-f", night.top, "-f", log, "problems", status=int(flaps))["findings"]
    assert any("may be flapping: leaf003" in each["message"] for each in findings) == flaps


def test_a_lost_switch_that_the_topology_lacks_is_an_outage_too(night, tmp_path):
    log = write(tmp_path, [("Mar 01 10:00:00", lost(0x1234, "MF0;spine9:MQM8700/U1")),
                           ("Mar 01 12:00:00", lost(0x5678, "gpu9 mlx5_0"))])
    assert [each["kind"] for each in told(night.top, log)["incidents"]] == [
        "node-lost", "switch-outage"]


def test_an_sm_that_loses_its_own_link_blames_no_switch(night, tmp_path):
    log = write(tmp_path, [("Mar 01 10:00:00", "do_sweep: SM port is down"),
                           *(("Mar 01 10:00:00", lost(guid, "x"))
                             for guid in (LEAF1, SPINE1, NODE7)),
                           ("Mar 01 10:01:00", "SM port is up")])
    incident, = told(night.top, log)["incidents"]
    assert incident["kind"] == "sm" and incident["end"] - incident["start"] == 60


def test_traps_go_by_the_guid_that_the_lid_had_then(night, tmp_path):
    lid = lid_of(night, "leaf001")
    log = write(tmp_path, [
        ("Mar 01 10:00:00", trap(129, lid, " Port 5")),
        ("Mar 01 12:00:00", trap(128, lid)),
        ("Mar 01 12:00:00", "report_notice: Reporting Generic Notice type:1 num:128 (Link state "
                            f"change) from LID:{lid} GID:fe80::2:c903:30:20")])
    assert brief(told(night.top, log)["events"]) == [
        ("error-trap", "leaf001 port 5 reported link integrity errors"),
        ("link-trap", "spine002 reported that a link went down or up")]


def test_no_key_is_shown(night, tmp_path):
    lid = lid_of(night, "leaf001")
    lines = [trap(256, lid),
             f'log_notice: Reporting Security Notice "Bad M_Key" from LID {lid}, GUID {LEAF1:#x}, '
             f"Method 0x1, Attribute 0x15, AttrMod 0x0, M_Key 0x{KEY}",
             f"get_response: ERR 2F18: Got SM (x) with sm_key 0x{KEY} that doesn't match",
             f"ERR 1A04: Non-Zero MAD SM_Key: 0x{KEY} != SM_Key: 0x{KEY}; SA MAD ignored",
             lost(1, line("Mar 01 10:00:00", f"ERR 430B Given SM_Key:0x{KEY}"))]
    log = write(tmp_path, [("Mar 01 10:00:00", each) for each in lines])
    assert {"key-trap", "sm-key"} <= {event["kind"] for event in told(night.top, log)["events"]}
    for words in ["--all"], ["--json"], ["--csv"], ["-K"]:
        done = ibscope("-f", night.top, "-f", log, "events", *words)
        assert KEY[:6] not in (done.stdout + done.stderr).lower()


def test_a_storm_of_traps_takes_level_memory_and_hides_no_outage(night, tmp_path):
    def peak_kb(hundreds):
        storm = "".join(line("Mar 01 11:00:00", trap(128, lid)) for lid in range(1000, 1100))
        storm += line("Mar 01 11:00:00", "SUBNET UP")
        done = run("time", "-f", "%M", IBSCOPE, "-f", night.top, "-f", "-", "events", "--json",
                   "--where", "kind=switch-outage",
                   stdin=line("Mar 01 10:00:00", lost(SPINE2, "spine002")) + storm * hundreds)
        assert "traps and errors from before" in done.stdout + done.stderr
        assert names(json.loads(done.stdout)["incidents"][0]) == ["spine002"]
        return int(done.stderr.split()[-1])

    assert peak_kb(2600) - peak_kb(260) < 8000  # the log is 36 MB longer


def test_lines_in_any_order_are_each_told_once(night, tmp_path):
    lines = night.log.read_text().splitlines(True)
    for seed in range(5):
        (tmp_path / "log").write_text("".join(random.Random(seed).sample(lines, len(lines))))
        answer = told(night.top, tmp_path / "log")
        assert sum(each["events"] for each in answer["incidents"]) == len(answer["events"]) > 20


def test_beside_a_recording(tmp_path):
    """Its rounds are from 01:46:40 to 02:16:30 UTC."""
    recording = ROOT / "tests/recording/version1.db"
    log = write(tmp_path, [(f"Sep 09 {time}:00", "Exiting SM")
                           for time in ("01:00", "02:00", "03:00")], "2001-09-10T00:00")
    assert len(told(recording, log)["events"]) == len(told(recording)["events"]) + 3
    events = told(log, recording, options=("--at", "02:05"))["events"]
    assert [event["time"] for event in events if event["kind"] == "sm-stopped"] == [
        seconds("2001-09-09T02:00"), seconds("2001-09-09T01:00")]


def test_a_job_keeps_the_events_to_its_time(night, tmp_path):
    now = int(night.log.stat().st_mtime)
    slurm = Slurm(tmp_path, Run("1", "ann", "node[0001-0016]", now - 3600, now - 1800, "FAILED"),
                  Run("2", "ann", "node[0001-0016]", now - 1800, now + 1800, "FAILED"))
    files = night.top, night.log
    assert not told(*files, options=["job:1"], env=slurm.env, status=3)["incidents"]
    assert told(*files, options=["job:2"], env=slurm.env, status=3)["incidents"]
