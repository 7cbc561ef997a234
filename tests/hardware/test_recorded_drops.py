"""A rise of the unusual drops is a warning for a minute, in a recording as it is live."""
import pytest
from support.program import ibscope_json

START = 1000000000


@pytest.mark.parametrize("interval", [2, 10])
def test_each_rise_is_a_warning_for_a_minute(kernel, network, tmp_path, interval):
    """The second rise follows the first too soon to make an event."""
    path, port = tmp_path / "night.db", network["leaf1"][3]
    kernel.at(25, port.counters.update, {"VL15Dropped": 5})
    kernel.at(65, port.counters.update, {"VL15Dropped": 9})
    kernel.ibscope("record", path, "--for", 170, "--interval", interval)

    def warns(second):
        answer = ibscope_json("-f", path, "--at", f"@{START + second}", "problems", status=None)
        return any(finding["severity"] == "warning" and "management packets" in str(finding)
                   for finding in answer["findings"])

    assert [warns(second) for second in (20, 45, 60, 100, 120, 150)] == [
        False, True, True, True, True, False]
