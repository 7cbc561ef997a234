import pytest
from hardware.kernel import Kernel
from hardware.network import tree


@pytest.fixture
def network():
    return tree()


@pytest.fixture
def kernel(network):
    return Kernel(network["host11"][1])
