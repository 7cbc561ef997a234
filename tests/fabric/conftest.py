import pytest
from support.simulator import Simulator
from support.topology import fat_tree


@pytest.fixture(scope="package")
def tree():
    """16 hosts under 4 leaves and 2 spines, with an SM. Tests must leave it as it is."""
    with Simulator(fat_tree(16, 8)) as simulator:
        yield simulator
