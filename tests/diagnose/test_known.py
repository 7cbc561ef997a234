"""IDs, `ack` and its file, and `problems --nagios`."""
import subprocess

import pytest
from diagnose.test_problems import cluster
from support.program import IBSCOPE, PATIENCE_S, environment, ibscope, ibscope_json
from support.topology import Topology


class Site:
    """A topology file and a file of known findings."""

    def __init__(self, folder):
        self.topology, self.known = folder / "topology", folder / "known"
        self.options = ("-f", self.topology, "--known", self.known)

    def lay(self, fabric):
        lines, lid = [], 0
        for line in str(fabric).splitlines():
            lid += "lid 0 lmc" in line
            lines.append(line.replace("lid 0 lmc", f"lid {lid} lmc"))
        self.topology.write_text("\n".join(lines) + "\n")
        return self

    def findings(self, status):
        return ibscope_json(*self.options, "problems", status=status)["findings"]

    def run(self, *args, status=0):
        return ibscope(*self.options, *args, status=status)


def slow(rate="4xEDR", fabric=None):
    return (fabric or cluster()).cable("gpu2-1", 1, "leaf1", 2, rate)


@pytest.fixture(name="site")
def _site(tmp_path):
    return Site(tmp_path).lay(slow())


def test_an_id_outlasts_other_faults_and_the_order_of_the_file(site):
    [finding] = site.findings(1)
    assert finding["id"] in site.run("problems", status=1).stdout
    other = slow().cable("gpu1-0", 1, "leaf0", 1, "1xSDR")
    other.nodes = dict(reversed(other.nodes.items()))
    worse, same = site.lay(other).findings(1)
    assert same["id"] == finding["id"] != worse["id"]


def test_a_named_file_that_is_missing_is_told_of_until_ack_makes_it(site):
    assert "known does not exist" in site.run("problems", status=1).stderr
    assert not site.run("ack", "all", "on order").stderr + site.run("problems").stderr


def test_a_known_finding_is_listed_and_does_not_count(site):
    [finding] = site.findings(1)
    assert finding["known"] is False
    site.run("ack", finding["id"], "until=Monday, ticket #12")
    [finding] = site.findings(0)
    assert (finding["known"], finding["known_reason"]) == (True, "until=Monday, ticket #12")
    shown = site.run("problems", "--color", "always").stdout
    assert "\033[2mleaf1 port 2 to gpu2" in shown and "0 warnings, 0 notes; 1 known" in shown


def test_another_finding_still_counts_and_comes_first(site):
    site.lay(slow("1xSDR")).run("ack", "all", "on order")
    site.lay(slow("1xSDR").cable("gpu1-0", 1, "leaf0", 1, "4xEDR"))
    assert [finding["known"] for finding in site.findings(1)] == [False, True]


@pytest.mark.parametrize("before, after, status", [
    ("4xEDR", "1xEDR", 1), ("1xEDR", "4xEDR", 0), ("4xFDR", "4xFDR", 0)])
def test_it_counts_again_if_it_gets_worse(site, before, after, status):
    site.lay(slow(before)).run("ack", "all", "on order")
    assert ("got worse" in site.lay(slow(after)).run("problems", status=status).stdout) == status


def test_a_further_lost_uplink_is_worse(site):
    site.lay(cluster(uplinks=lambda leaf: 4 - (leaf == 2))).run("ack", "all", "on order")
    site.findings(0)
    site.lay(cluster(uplinks=lambda leaf: 4 - 2 * (leaf == 2))).findings(1)


@pytest.mark.parametrize("until, status", [
    ("+1h", 0), ("2999-01-01", 0), ("2999-01-01T03:00+02:00", 0), ("03:00", 0),
    ("2020-01-01T03:00:00Z", 1), ("@1000", 1), ("-2h", 1)])
def test_expiry(site, until, status):
    assert ("has passed" in site.run("ack", "all", "why", "--until", until).stderr) == status
    assert ("expired" in site.run("problems", status=status).stdout) == status


def test_the_expiry_keeps_its_zone(site):
    site.run("ack", "all", "why", "--until", "2100-01-01T02:00+02:00")
    assert site.findings(0)[0]["known_until"] == 4102444800


@pytest.mark.parametrize("args, cause", [
    (("12345678", "why"), "no finding has the ID"), (("leaf1", "why"), "is no ID"),
    (("all", " "), "give a reason"), (("all", "why", "--until", "2026-02-30"), "is no time")])
def test_a_bad_request_writes_nothing(site, args, cause):
    assert cause in site.run("ack", *args, status=2).stderr
    assert not site.known.exists()


def test_a_file_written_by_hand(site):
    [finding] = site.findings(1)
    site.known.write_text(f"\ufeff# ours\r\n\r\n  {finding['id'].upper()}\told cable\r\nslow\r\n")
    done = site.run("problems")
    assert "old cable" in done.stdout and "line 4 is left out" in done.stderr
    site.known.write_text(f"{finding['id']} untill=2020-01-01 old cable\n")
    assert "line 1 is left out" in site.run("problems", status=1).stderr


def test_ack_replaces_its_own_line_and_keeps_the_others(site):
    [finding] = site.findings(1)
    site.known.write_text("# ours\n0123abcd another\nnonsense")
    site.run("ack", finding["id"], "first")
    site.run("ack", finding["id"], "second\nline")
    lines = site.known.read_text().splitlines()
    assert lines[:3] == ["# ours", "0123abcd another", "nonsense"] and len(lines) == 5
    assert lines[4].startswith(finding["id"]) and "second" in lines[4]


def test_acks_at_the_same_moment_are_all_kept(site):
    fabric = cluster()
    for leaf in range(3):
        fabric.cable(f"gpu1-{leaf}", 1, f"leaf{leaf}", 1, "1xHDR")
    runs = [subprocess.Popen([IBSCOPE, *site.options, "ack", finding["id"], "why"],
                             env=environment(), stdout=subprocess.DEVNULL)
            for finding in site.lay(fabric).findings(1)]
    assert [run.wait(PATIENCE_S) for run in runs] == [0, 0, 0]
    site.findings(0)


def test_the_default_file_is_under_etc(site, tmp_path):
    env = {"IBSCOPE_ETC": str(tmp_path)}
    ibscope("-f", site.topology, "ack", "all", "why", env=env)
    assert "why" in (tmp_path / "ibscope/known").read_text()
    ibscope("-f", site.topology, "problems", env=env)


def test_findings_of_routes_can_be_known(site):
    site.lay(Topology().switch("leaf").host("a").host("b")
             .cable("a", 1, "leaf", 1).cable("b", 1, "leaf", 2))
    tables = site.topology.with_name("tables")
    tables.write_text("Unicast lids [0x0-0x3] of switch Lid 1 guid 0x0002c90400000100 (leaf):\n"
                      "0x0001 000\n0x0002 001\n0x0003 005\n3 valid lids dumped\n")
    site.run("-f", tables, "routes", status=1)
    site.run("-f", tables, "ack", "--routes", "all", "why")
    assert "1 known" in site.run("-f", tables, "routes").stdout


def nagios(site, status):
    first = site.run("problems", "--nagios", status=status).stdout.splitlines()[0]
    assert first.startswith(f"IBSCOPE {['OK', 'WARNING', 'CRITICAL', 'UNKNOWN'][status]} - ")
    return first


def test_nagios_statuses(site):
    assert "4X EDR" in nagios(site, 1)
    site.run("ack", "all", "why")
    assert "known=1" in nagios(site, 0)
    site.topology.write_text(site.topology.read_text().replace("# lid 7 lmc", "# lid 8 lmc"))
    assert "errors=1" in nagios(site, 2)
    site.topology.unlink()
    assert "cannot open" in nagios(site, 3)


@pytest.mark.parametrize("words", [["--scope", "nosuchhost"], ["nosuchhost"]])
def test_nagios_warns_of_a_listed_host_that_is_absent(site, words):
    first = site.run("problems", *words, "--nagios", status=1).stdout.splitlines()[0]
    assert first.startswith("IBSCOPE WARNING") and "nosuchhost" in first


@pytest.mark.parametrize("extra", ["--bogus", "--json", "gpu[1-"])
def test_bad_usage_is_not_critical(site, extra):
    assert site.run("problems", extra, "--nagios", status=3).stdout.startswith("IBSCOPE UNKNOWN")


def test_a_name_cannot_start_the_performance_data(site):
    fabric = slow()
    fabric.nodes["leaf1"]["description"] = "leaf|1"
    assert site.lay(fabric).run("problems", "--nagios", status=1).stdout.count("|") == 1
