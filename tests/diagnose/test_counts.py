"""Counts against those of peer links, ibdiagnet's second reading, and files without models."""
import pytest
from diagnose.test_problems import faults, notes, only_fault, places
from support.program import ibscope, ibscope_json

COUNTERS = ("LinkDownedCounter", "PortXmitDiscards", "SymbolErrorCounter",
            "LinkErrorRecoveryCounter", "PortRcvConstraintErrors")
LEAVES, HOSTS = range(1, 5), range(1, 5)


def section(name, heading, rows):
    return "\n".join([f"START_{name}", heading, *(",".join(map(str, row)) for row in rows),
                      f"END_{name}\n\n"])


def database(totals=lambda name, port: {}, rises=None):
    """Four leaves with hosts on ports 1 to 4, and uplinks from ports 5 and 6 to one spine."""
    nodes = {"spine": 8, **{f"leaf{leaf}": 6 for leaf in LEAVES},
             **{f"node{leaf}{host}": 1 for leaf in LEAVES for host in HOSTS}}
    guid = {name: hex(0x1000 * number) for number, name in enumerate(nodes, 1)}
    links = [(guid[f"leaf{leaf}"], host, guid[f"node{leaf}{host}"], 1)
             for leaf in LEAVES for host in HOSTS]
    links += [(guid[f"leaf{leaf}"], 5 + up, guid["spine"], 2 * leaf - up)
              for leaf in LEAVES for up in (0, 1)]

    def counters(title, values):
        return section(title, "NodeGUID,PortNumber," + ",".join(COUNTERS), [
            (guid[name], port, *(values(name, port).get(counter, 0) for counter in COUNTERS))
            for name, ports in nodes.items() for port in range(1, ports + 1)])
    return (section("NODES", "NodeDesc,NumPorts,NodeType,NodeGUID",
                    [(name, ports, 1 + (ports > 1), guid[name]) for name, ports in nodes.items()])
            + section("LINKS", "NodeGuid1,PortNum1,NodeGuid2,PortNum2", links)
            + counters("PM_INFO", totals) + (counters("PM_DELTA", rises) if rises else ""))


def at(where, usual=0, **counts):
    return lambda *port: counts if port == where else dict.fromkeys(counts, usual)


@pytest.fixture(name="check")
def _check(tmp_path):
    def check(text, status, *options):
        (tmp_path / "fabric").write_text(text)
        return ibscope_json("-f", tmp_path / "fabric", "problems", *options, status=status)
    return check


@pytest.mark.parametrize("port", [("leaf2", 5), ("leaf3", 1)], ids=["uplink", "host link"])
@pytest.mark.parametrize("counter, count, kind", [
    ("LinkDownedCounter", 37, "link-downs-high"), ("PortXmitDiscards", 60000, "discards-high"),
    ("SymbolErrorCounter", 5000, "errors-high"), ("LinkErrorRecoveryCounter", 80, "errors-high"),
    ("PortRcvConstraintErrors", 254, None), ("LinkDownedCounter", 2, None)])
def test_a_count_is_judged_against_peer_links(check, port, counter, count, kind):
    answer = check(database(at(port, **{counter: count})), int(bool(kind)))
    finding = only_fault(answer, kind) if kind else notes(answer)["old-counts"]
    assert port in places(finding) and f"{count:,}" in finding["message" if kind else "evidence"]
    assert faults(check(database(at(port, usual=count // 2, **{counter: count})), 0)) == []


def test_a_second_bad_link_does_not_hide_the_first(check):
    bad = [("leaf1", 5), ("leaf2", 5), ("leaf3", 6), ("leaf4", 5)]
    answer = check(database(lambda *port: {"LinkDownedCounter": 37 * (port in bad)}), 1)
    assert len(faults(answer)) == len(bad)


def test_hosts_that_restart_do_not_excuse_an_uplink(check):
    def totals(name, port, uplink=0):
        to_host = name.startswith("leaf") and port < 5
        return {"LinkDownedCounter": 12 if to_host else uplink * ((name, port) == ("leaf2", 5))}
    check(database(totals), 0)
    only_fault(check(database(lambda *port: totals(*port, uplink=37)), 1), "link-downs-high")


def test_a_switch_that_restarted_is_no_bad_cable(check):
    def totals(name, port):
        return {"LinkDownedCounter": 15 if name == "leaf2" else 3 * name.startswith("node")}
    check(database(totals), 0)


def test_all_names_every_port_of_a_note(tmp_path):
    (tmp_path / "fabric").write_text(database(lambda *_: {"LinkDownedCounter": 3}))
    assert "and 46 more" in ibscope("-f", tmp_path / "fabric", "problems").stdout
    whole = ibscope("-f", tmp_path / "fabric", "problems", "--all").stdout
    assert whole.count("LinkDownedCounter 3") == 48 and " more" not in whole
    assert "and 46 more" in ibscope("-f", tmp_path / "fabric", "export", "report").stdout


@pytest.mark.parametrize("counter, total, rise, kind", [
    ("SymbolErrorCounter", 90, 80, "errors-rising"), ("SymbolErrorCounter", 0, 80, "errors-rising"),
    ("PortXmitDiscards", 90, 80, "discards-rising"), ("LinkDownedCounter", 5, 3, "flapping")])
def test_pm_delta_is_a_second_reading(check, counter, total, rise, kind):
    port = "node21", 1
    totals = at(port, **{counter: total})
    assert port in places(only_fault(check(database(totals, at(port, **{counter: rise})), 1), kind))
    for no_rise in 0, "0xfffffffffffffffe", "ERR", 2 ** 64 - 40:
        quiet = check(database(totals, at(port, **{counter: no_rise})), 0)
        assert "rising" not in str(quiet["not_run"])
    assert "rising" in str(check(database(totals), 0)["not_run"])


@pytest.mark.parametrize("rows, is_on", [
    (None, None), ([], False), ([("0x1000", 0, 0)], False), ([("0x1000", 1, 0)], True),
    ([("0x2000", 0, 1)], True)])
def test_ar_info(tmp_path, rows, is_on):
    (tmp_path / "fabric").write_text(
        database() + ("" if rows is None else section("AR_INFO", "NodeGUID,e,fr_enabled", rows)))
    answer = ibscope_json("-f", tmp_path / "fabric", "impact", "leaf1", 5)
    assert answer["adaptive_routing"] is is_on


def test_a_known_count_is_worse_once_it_doubles_or_starts_rising(check, tmp_path):
    def errors(total, rise):
        return database(at(("leaf1", 5), SymbolErrorCounter=total),
                        at(("leaf1", 5), SymbolErrorCounter=rise))

    known = ("--known", tmp_path / "known")
    for rise in 0, 50:
        check(errors(5000, rise), 1, *known)
        ibscope("-f", tmp_path / "fabric", *known, "ack", "all", "on order")
        check(errors(9000, rise), 0, *known)
        check(errors(9000, 0), 0, *known)
        check(errors(11000, rise), 1, *known)


def port_list(hosts):
    """As `ibnetdiscover -p` prints it, for hosts of (name, GUID, speed) on one switch."""
    return "".join(f"SW 1 {port} 0x0011750000770000 4x {speed} - CA {port + 1} 1 {guid:#018x} "
                   f"( 'edge' - '{name} HCA-1' )\n"
                   f"CA {port + 1} 1 {guid:#018x} 4x {speed} - SW 1 {port} 0x0011750000770000 "
                   f"( '{name} HCA-1' - 'edge' )\n"
                   for port, (name, guid, speed) in enumerate(hosts, 1))


NODES = [(f"node{number}", 0x11750000880000 + 2 * number, "QDR") for number in range(1, 6)]


@pytest.mark.parametrize("name, guid, kind", [
    ("node6", 0x2c90300001000, "slow-link"), ("login", 0x1175000088000c, "slow-link"),
    ("login", 0x2c90300001000, "best-rate")])
def test_a_slow_host_in_a_file_without_models(check, name, guid, kind):
    answer = check(port_list([*NODES, (name, guid, "DDR")]), int(kind == "slow-link"))
    assert [finding["kind"] for finding in answer["findings"]] == [kind]


def test_slow_hosts_in_the_majority(check):
    hosts = [(name, guid, "DDR" if name > "node1" else speed) for name, guid, speed in NODES]
    assert len(faults(check(port_list(hosts), 1))) == 4


def test_an_overflowed_counter_does_not_hide_the_rise_of_another(check, tmp_path):
    def fabric(recoveries):
        return database(at(("node21", 1), SymbolErrorCounter=2 ** 64 - 40,
                           LinkErrorRecoveryCounter=recoveries)).replace(
                               "SymbolErrorCounter", "SymbolErrorCounterExt")
    known = "--known", tmp_path / "known"
    assert "overflowed" in only_fault(check(fabric(20), 1), "errors-high")["message"]
    ibscope("-f", tmp_path / "fabric", *known, "ack", "all", "firmware")
    check(fabric(21), 0, *known)
    check(fabric(200), 1, *known)


def test_a_snapshot_keeps_the_second_reading(check, tmp_path):
    port = "node21", 1
    answer = check(database(at(port, SymbolErrorCounter=90), at(port, SymbolErrorCounter=80)), 1)
    ibscope("-f", tmp_path / "fabric", "save", tmp_path / "saved")
    assert "(+80)" in only_fault(answer, "errors-rising")["evidence"]
    assert ibscope_json("-f", tmp_path / "saved", "problems", status=1) == answer
