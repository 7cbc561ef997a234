"""`route` without the SA's word on the path."""
from hardware.test_harm import SA, drop


def test_a_silent_sa_makes_route_partial(kernel, network):
    drop(network["leaf1"], SA)
    said = kernel.ibscope("route", "host11", "host11", status=3)
    assert "Forward" in said.stdout and said.stderr.count("The SA does not answer") == 1
