import pytest
from support.simulator import Simulator
from support.terminal import Terminal
from support.topology import fat_tree


@pytest.fixture
def terminal():
    with Terminal() as opened:
        yield opened


@pytest.fixture
def demo(terminal):
    return terminal.start("--demo", "--interval", "0.1", until="MAD/s")


@pytest.fixture
def simulator():
    with Simulator(fat_tree(16, 8)) as running:
        yield running


@pytest.fixture
def live(simulator, terminal):
    return terminal.start("--interval", "0.1", env=simulator.environment(), until="MAD/s")
