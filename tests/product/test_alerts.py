"""The manual's alert rules, run by promtool on the recorder's textfile."""
import json
import re

import pytest
from diagnose.test_jams import busy_tree, kernel_of, slow_receiver
from hardware.agents import LFT
from support.program import ROOT, ibscope, run

RULES = re.search(r"```yaml\n(.*?)```", (ROOT / "doc/alerts.md").read_text(), re.DOTALL)[1]
ALERTS = re.findall(r"alert: (\w+)", RULES)


def textfile(network, folder, *options):
    kernel = kernel_of(network)
    kernel.ibscope(*options, "record", folder / "db", "--interval", 10, "--for", 25,
                   "--prometheus", folder / "ib.prom")
    assert not kernel.sent(LFT)
    return (folder / "ib.prom").read_text()


def expect_firing(text, folder, firing, keeps_running=True):
    """The file is scraped each minute for half an hour. promtool's clock starts at 0."""
    series = dict(line.rsplit(" ", 1) for line in text.splitlines()
                  if not line.startswith(("#", "ibscope_port")))
    values = {name: f"{value}+0x30" for name, value in series.items()}
    values["ibscope_last_round_timestamp_seconds"] = f"0+{60 if keeps_running else 0}x30"
    (folder / "rules.yml").write_text(RULES)
    (folder / "test.yml").write_text(json.dumps({"rule_files": ["rules.yml"], "tests": [{
        "interval": "1m",
        "input_series": [{"series": name, "values": value} for name, value in values.items()],
        "promql_expr_test": [{
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "30m",
            "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1}
                            for name in firing]}]}]}))
    run("promtool", "test", "rules", folder / "test.yml")


@pytest.fixture(name="network")
def _network():
    return busy_tree("NDR")


def test_promtool_accepts_the_rules(tmp_path):
    (tmp_path / "rules.yml").write_text(RULES)
    run("promtool", "check", "rules", tmp_path / "rules.yml")


def test_a_healthy_fabric_is_quiet_until_the_recorder_stops(network, tmp_path):
    text = textfile(network, tmp_path)
    expect_firing(text, tmp_path, [])
    expect_firing(text, tmp_path, ["FabricNotWatched"], keeps_running=False)


def test_each_fault_fires_its_rule(network, tmp_path):
    slow_receiver(network, "host21", "host12")
    network["host43"].description = b'gpu7 mlx5_0 "\\\n'
    network["host43"][1].lid = network["host44"][1].lid
    network["host34"].script = lambda request, reply: reply if request.mgmt_class != 4 else None
    text = textfile(network, tmp_path)
    run("promtool", "check", "metrics", stdin=text)
    assert 'ibscope_findings{severity="warning",kind="congestion"} 1\n' in text
    assert re.search(r'ibscope_port_stalled_ratio{.*port="1".*,name="leaf2".*} 0\.(60|59)', text)
    assert re.search(r'ibscope_node_info{.*,name="host21",host="host21"} 1', text)
    expect_firing(text, tmp_path, set(ALERTS) - {"FabricNotWatched"})


def test_a_known_finding_does_not_count(network, tmp_path):
    slow_receiver(network, "host21", "host12")
    known = "--known", tmp_path / "known"
    kernel_of(network).ibscope(*known, "ack", "all", "a slow disk")
    assert 'severity="warning",kind="congestion"} 0\n' in textfile(network, tmp_path, *known)
    exported = ibscope("-f", tmp_path / "db", "--at", "-0s", "export", "prometheus").stdout
    assert 'severity="warning",kind="congestion"} 1\n' in exported
