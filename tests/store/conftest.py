"""One small fabric under ibsim and opensm, shared by the tests that do not change it."""
import pytest
from support.simulator import Simulator
from support.topology import Topology


@pytest.fixture(scope="session")
def plan():
    plan = Topology().host("admin").switch("left").switch("right").switch("top")
    plan.host("dual", 2, description="dual mlx4_0").host("odd", description="#1; it's  a-b")
    plan.host("slow").host("narrow").router("gate")
    plan.cable("admin", 1, "left", 1).cable("dual", 1, "left", 2, "4xQDR")
    plan.cable("dual", 2, "right", 2, "4xDDR").cable("odd", 1, "right", 1, "4xEDR")
    plan.cable("slow", 1, "left", 3, "4xFDR10").cable("narrow", 1, "right", 3, "1xSDR")
    plan.cable("left", 7, "top", 1).cable("right", 7, "top", 2, "4xFDR")
    return plan.cable("gate", 1, "right", 4).cable("top", 5, "top", 6)


@pytest.fixture(scope="session")
def sim(plan):
    with Simulator(plan) as running:
        running.console('PerformanceSet "left"[2] PortCounters.SymbolErrorCounter=65535')
        yield running
