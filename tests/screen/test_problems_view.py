"""The Problems view: the evidence under the list, and acknowledging."""
import pytest


@pytest.fixture(name="problems")
def _problems(terminal):
    terminal.start("--demo", "--interval", "0.1", "--known", terminal.folder / "known",
                   until="MAD/s")
    terminal.press("3")
    terminal.expect("both ends allow")
    terminal.search("both ends allow")
    terminal.expect_selected("both ends allow")
    return terminal


def test_the_evidence_of_the_selected_finding_leads_to_its_ports(problems):
    problems.expect(r"(?s)Evidence for [0-9a-f]{8}.*It carries.*To do: Reseat.*gpu007 mlx5_1 +1 ")
    problems.press("Tab", "End")
    problems.expect_selected("^gpu007 mlx5_1")
    problems.press("Enter")
    problems.expect_gone("Evidence for")


def test_a_key_acknowledges(problems):
    finding = problems.expect("Evidence for ([0-9a-f]{8})")[1]
    problems.press("a")
    problems.expect(f"^:ack {finding}")
    problems.type("cable on order")
    problems.press("Enter")
    problems.expect(f"known +{finding}")
    problems.expect(r"Acknowledged \(cable on order\)")
    (problems.folder / "known").write_text("")
    problems.expect(f"warning +{finding}")


def test_a_finding_of_deep_has_evidence_and_can_be_acknowledged(terminal):
    terminal.start("--demo", "--interval", "0.1", "--known", terminal.folder / "known",
                   until="MAD/s")
    terminal.type(":problems --deep")
    terminal.press("Enter")
    terminal.expect("with PSID")
    terminal.search("with PSID")
    terminal.expect_selected("with PSID")
    finding = terminal.expect(r"(?s)Evidence for ([0-9a-f]{8}).*Esc back.*a acknowledge")[1]
    terminal.press("a")
    terminal.type("on order")
    terminal.press("Enter")
    terminal.expect("Acknowledged")
    assert f"{finding} severity=note mixed-firmware" in (terminal.folder / "known").read_text()
