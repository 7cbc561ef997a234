"""A fault is told once, place first, and with one severity however it was found."""
import pytest
from diagnose.test_counts import at, database
from diagnose.test_known import Site
from diagnose.test_known_places import troubled, without
from diagnose.test_problems import QUICK, cluster
from support.program import ibscope, ibscope_json
from support.simulator import Simulator
from support.topology import fat_tree


@pytest.fixture(name="since")
def _since(tmp_path):
    """The findings of one fabric, against another as its baseline."""
    def since(old, now, status=1):
        Site(tmp_path).lay(old).topology.rename(tmp_path / "baseline")
        return ibscope_json("-f", Site(tmp_path).lay(now).topology, "--baseline",
                            tmp_path / "baseline", "problems", status=status)["findings"]
    return since


def told(findings):
    """Leaves out the LIDs, which Site numbers afresh when a node goes."""
    return [(finding["severity"], finding["kind"]) for finding in findings
            if " to LID " not in finding["message"] and not finding["cause"]]


def test_every_finding_starts_with_its_place(since):
    for finding in (ibscope_json("--demo", "problems", "--interval", "0.1", status=1)["findings"]
                    + since(cluster(), troubled())):
        place, what = finding["message"].split(": ", 1)
        hosts = [end["name"].split()[0] for end in finding["ends"]]
        assert place.split()[0] in (*hosts, str(len(hosts))), finding
        assert place not in what


@pytest.mark.parametrize("now, kind", [
    (without(cluster(), ("leaf2", 9)), "fewer-uplinks"),
    (without(cluster(), ("leaf1", 2)), "missing-adapter"),
    (cluster().cable("gpu2-1", 1, "leaf1", 2, "1xEDR"), "slow-link"),
    (cluster().cable("gpu4-1", 1, "leaf2", 4).cable("gpu4-2", 1, "leaf1", 4), "wrong-rail")])
def test_a_baseline_does_not_repeat_what_the_checks_found(since, now, kind):
    assert told(since(cluster(), now)) == [("warning", kind)]


def test_a_cable_that_only_the_baseline_misses_is_a_warning(since):
    def tied():
        return cluster().cable("spine1", 8, "spine2", 8)

    [finding] = since(tied(), without(tied(), ("spine1", 8)))
    assert (finding["severity"], finding["message"]) == (
        "warning", "spine1 port 8 to spine2 port 8: since the baseline, the cable is gone")


def test_a_lost_switch_is_one_warning_that_names_it(since):
    findings = since(cluster(), without(cluster(), *(("spine2", port) for port in range(1, 7))))
    [(severity, _)] = told(findings)
    assert severity == "warning"
    assert "spine2" in findings[0]["message"] + str(findings[0]["evidence"])


def test_a_host_that_is_off_is_a_note(since):
    findings = since(cluster(), without(cluster(), *((f"leaf{leaf}", 2) for leaf in range(3))), 0)
    assert {severity for severity, _ in told(findings)} == {"note"}


def test_live_the_baseline_only_adds_the_names_of_what_is_off(tmp_path):
    with Simulator(fat_tree(16, 8)) as sim:
        sim.ibscope("save", tmp_path / "baseline")
        sim.console('Unlink "node0009"', 'Unlink "node0010"')
        findings = sim.json(*QUICK, "--baseline", tmp_path / "baseline")["findings"]
    [off] = [finding for finding in findings if "The baseline has" in str(finding["evidence"])]
    assert off["kind"] == "host-off" and "node[0009-0010]" in off["evidence"]
    assert not [finding for finding in findings if "is gone" in finding["message"]]


def test_a_count_that_made_a_warning_is_not_also_called_normal():
    text = database(at(("leaf2", 5), LinkDownedCounter=255, PortXmitDiscards=3))
    findings = ibscope_json("-f", "-", "problems", stdin=text, status=1)["findings"]
    assert told(findings) == [("warning", "link-downs-high")]


@pytest.mark.parametrize("elsewhere", [0, 2])
def test_a_count_that_grew_since_the_baseline_is_not_also_called_low(tmp_path, elsewhere):
    def with_errors(count):
        counts = {("leaf2", 5): count, ("leaf3", 5): elsewhere}
        return database(lambda *port: {"SymbolErrorCounter": counts.get(port, 0)})

    (tmp_path / "baseline").write_text(with_errors(0))
    findings = ibscope_json("-f", "-", "--baseline", tmp_path / "baseline", "problems",
                            stdin=with_errors(7), status=1)["findings"]
    assert [(finding["kind"], [end["name"] for end in finding["ends"]]) for finding in findings
            ] == [("changed", ["leaf2"])] + ([("few-errors", ["leaf3"])] if elsewhere else [])


def test_the_baseline_only_says_where_a_listed_host_was(tmp_path):
    with Simulator(fat_tree(16, 8)) as sim:
        sim.ibscope("save", tmp_path / "baseline")
        sim.console('Unlink "node0010"')
        findings = sim.json(*QUICK, "node0010", "--baseline", tmp_path / "baseline",
                            status=1)["findings"]
    assert findings[0]["kind"] == "missing-host" and "leaf003 port 2" in findings[0]["evidence"]
    assert not [finding for finding in findings if "is gone" in finding["message"]]


def test_a_silent_spine_is_told_once_for_one_leaf():
    with Simulator(fat_tree(32, 8)) as sim:
        sim.console('Error "spine002" 100')
        findings = sim.json(*QUICK, "node0002", "-t", "100", status=1)["findings"]
    assert [finding["kind"] for finding in findings].count("mute-node") == 1


def test_overview_says_where_a_lost_spine_was(tmp_path):
    with Simulator(fat_tree(32, 8)) as sim:
        sim.console('Unlink "spine002"')
        sim.ibscope("save", "--quick", tmp_path / "saved", status=None)
    assert "missing behind leaf001 port 6" in ibscope("-f", tmp_path / "saved", "overview").stdout
