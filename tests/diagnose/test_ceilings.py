"""Counts that no peer excuses, and what ibqueryerrors and iblinkinfo say by leaving things out."""
import pytest
from diagnose.test_counts import _check, at, database  # noqa: F401
from diagnose.test_problems import faults, only_fault
from support.program import ibscope, ibscope_json


def kinds(answer):
    return {finding["kind"] for finding in faults(answer)}


@pytest.mark.parametrize("counter, ceiling, kind", [
    ("LinkDownedCounter", 100, "link-downs-high"), ("SymbolErrorCounter", 10000, "errors-high"),
    ("LinkErrorRecoveryCounter", 100, "errors-high"), ("PortXmitDiscards", 65535, "discards-high"),
    ("PortRcvConstraintErrors", 255, "discards-high")])
def test_peers_excuse_nothing_from_the_ceiling_on(check, counter, ceiling, kind):
    check(database(lambda *_: {counter: ceiling - 1}), 0)
    assert kinds(check(database(lambda *_: {counter: ceiling}), 1)) == {kind}


@pytest.mark.parametrize("counter", [
    "VL15Dropped", "PortRcvConstraintErrors", "PortXmitConstraintErrors",
    "PortRcvSwitchRelayErrors", "PortRcvRemotePhysicalErrors"])
def test_a_rising_count_is_never_normal(check, counter):
    port = "leaf2", 5
    text = database(at(port, usual=9, PortRcvConstraintErrors=9),
                    at(port, PortRcvConstraintErrors=1)).replace("PortRcvConstraintErrors", counter)
    assert f"{counter} 9 (+1)" in only_fault(check(text, 1), "discards-rising")["evidence"]


@pytest.mark.parametrize("errors, bits, is_fault", [
    (100, 101 * 10 ** 12, False), (100, 99 * 10 ** 12, True), (10, 32, False), (11, 32, True)])
def test_more_than_ten_errors_and_one_in_a_trillion_bits(errors, bits, is_fault):
    text = (f"# Port counters: Lid 2 port 1\nSymbolErrorCounter:....{errors}\n"
            f"# Port extended counters: Lid 2 port 1\nPortRcvData:....{bits // 32}\n")
    answer = ibscope_json("-f", "-", "problems", stdin=text, status=1 if is_fault else 3)
    assert kinds(answer) == ({"errors-high"} if is_fault else set())


def error_report(ports, nodes=21, checked=48, thresholds="", suppressed="", failures=""):
    """For database(), whose first leaf has the GUID 0x2000."""
    return "".join(f'Errors for 0x2000 "leaf1"\n GUID 0x2000 port {port}: [{counter} == {count}]\n'
                   for port, counter, count in ports) + (
        f"\n## Summary: {nodes} nodes checked, {int(bool(ports))} bad nodes found\n"
        f"##          {checked} ports checked, {len(ports)} ports have errors beyond threshold\n"
        f"## Thresholds: {thresholds}\n{failures}## Suppressed:{suppressed}\n")


@pytest.fixture(name="beside")
def _beside(tmp_path):
    (tmp_path / "topology").write_text(database().split("START_PM_INFO")[0])
    return lambda text, *words, status=0: ibscope_json(
        "-f", tmp_path / "topology", "-f", "-", *words, stdin=text, status=status)


def unchecked(answer):
    return [each["check"] for each in answer["not_run"] if each["check"].startswith("errors")]


@pytest.mark.parametrize("marks", ["##", ""])
def test_the_ports_that_ibqueryerrors_leaves_out_are_clean(beside, marks):
    text = error_report([(port, "LinkDownedCounter", 31) for port in (5, 6)]).replace("##", marks)
    answer = beside(text, "problems", status=1)
    assert (len(faults(answer)), unchecked(answer)) == (2, [])
    assert unchecked(beside(error_report([]).replace("##", marks), "problems")) == []


@pytest.mark.parametrize("text, skipped", [
    (error_report([], nodes=5, checked=32), "errors at 16 ports"),
    (error_report([], nodes=1, checked=6), "errors and congestion"),
    (error_report([], failures="##          2 PMA query failures\n"), "errors and congestion"),
    (error_report([]).replace(" 0 ports have", " 3 ports have"), "errors and congestion")],
    ids=["switches", "one node", "failures", "cut"])
def test_what_ibqueryerrors_did_not_check_is_not_clean(beside, text, skipped):
    assert unchecked(beside(text, "problems")) == [skipped]


def test_a_count_under_a_threshold_or_suppressed_is_unknown(beside):
    text = error_report([], thresholds="[SymbolErrorCounter = 10][PortRcvErrors = 0]",
                        suppressed=" VL15Dropped")
    counters = beside(text, "counters", "leaf1", 1)["ports"][0]["counters"]
    assert [counters.get(name) for name in ("SymbolErrorCounter", "VL15Dropped", "PortRcvErrors")
            ] == [None, None, 0]


def test_bad_ports_do_not_excuse_each_other(beside):
    text = error_report([(port, "SymbolErrorCounter", 900) for port in (5, 6)]).split("\n##")[0]
    assert len(faults(beside(text, "problems", status=1))) == 2
    assert len(faults(ibscope_json("-f", "-", "problems", stdin=text, status=1))) == 2


def test_a_clean_report_opens_alone(tmp_path):
    assert "checked 48 ports" in ibscope("-f", "-", "problems", stdin=error_report([]),
                                         status=3).stderr
    ibscope("-f", "-", "save", tmp_path / "saved", stdin=error_report([]), status=3)
    ibscope("-f", tmp_path / "saved", "nodes", status=3)


@pytest.mark.parametrize("rate, remark, allowed", [
    ("4X 25.78125", "Could be 53.125 Gbps", "4X HDR"), ("1X 10.0", "Could be 4X", "4X QDR"),
    ("1X 10.0", "Could be 12X Could be 14.0625 Gbps", "4X FDR"),
    ("4X 10.0", "Could be FDR10", "4X FDR10"), ("4X 10.0", "Could be 12X", None)])
def test_what_iblinkinfo_says_a_link_could_be(rate, remark, allowed):
    text = (f'Switch: 0x100 edge:\n 1 1[  ] ==( {rate} Gbps Active/ LinkUp)==> 2 1[  ] '
            f'"n1 HCA-1" ( {remark})\n')
    answer = ibscope_json("-f", "-", "problems", stdin=text, status=1 if allowed else 3)
    assert not allowed or f"both ends allow {allowed}" in only_fault(answer, "slow-link")["message"]


def test_cables_with_errors_come_first(tmp_path):
    counts = {("node32", 1): 65535, ("leaf4", 6): 7}
    (tmp_path / "fabric").write_text(
        database(lambda *port: {"SymbolErrorCounter": counts.get(port, 0)}))
    (tmp_path / "cables").write_text(
        "Port=1 Lid=0x0001 GUID=0x2000 Port Name=leaf1/U1/P1\n-------\n"
        "Vendor: Mellanox\nOUI: 0x2c9\nPN: X\nSN: S1\n")
    cables = ibscope_json("-f", tmp_path / "fabric", "-f", tmp_path / "cables", "cables",
                          status=None)["cables"]
    assert [(cable["b"]["name"], cable["b"]["port"]) for cable in cables[:2]] == list(counts)
