import pytest
from hardware.network import tree

from physical.nvidia import VendorKernel


@pytest.fixture
def network():
    return tree()


@pytest.fixture
def kernel(network):
    return VendorKernel(network["host11"][1])
