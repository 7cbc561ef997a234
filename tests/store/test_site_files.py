"""Values in the files that a site keeps for infiniband-diags may be quoted."""
import pytest
from support.program import ibscope

QUOTES = pytest.mark.parametrize("quote", ['"', "'"])


def site(tmp_path, name, text):
    (tmp_path / "infiniband-diags").mkdir()
    (tmp_path / "infiniband-diags" / name).write_text(text)
    return {"IBSCOPE_ETC": str(tmp_path)}


@QUOTES
def test_a_quoted_setting(sim, tmp_path, quote):
    env = site(tmp_path, "ibdiag.conf", f"CA = {quote}elsewhere0{quote} # ours\n")
    complaint = sim.ibscope("nodes", env=env, status=2).stderr
    assert "elsewhere0" in complaint and "left out" not in complaint
    assert "'elsewhere0'" not in complaint and '""elsewhere0' not in complaint


@QUOTES
def test_a_quoted_threshold(tmp_path, quote):
    text = ('Switch 2 "S-0000000000000001" # "s" base port 0 lid 1\n'
            '[1] "S-0000000000000001"[2] # "s" lid 1 4xHDR\n'
            "# Port counters: Lid 1 port 1\nPortXmitDiscards:....7\n")
    env = site(tmp_path, "error_thresholds", f"PortXmitDiscards={quote}6{quote}\n")
    done = ibscope("--json", "-f", "-", "problems", stdin=text, env=env, status=1)
    assert "over-threshold" in done.stdout and "left out" not in done.stderr
