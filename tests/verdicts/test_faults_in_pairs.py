"""A second fault gives no all-clear beside a first, whether or not that one is acknowledged."""
import random

import pytest
from verdicts.faults import FAULTS
from verdicts.trial import SEEDS, Trial, trial_of


def pairs(seed):
    """Each kind comes once as the first, and once as the second."""
    names = random.Random(seed).sample(list(FAULTS), len(FAULTS))
    return [(first, second, seed) for first, second in zip(names, names[1:] + names[:1])]


@pytest.mark.parametrize("first, second, seed", [pair for seed in SEEDS for pair in pairs(seed)])
def test_never_status_0(first, second, seed, tmp_path):
    trial = trial_of(first, second, seed, tmp_path)
    known = trial.acknowledge_all()
    trial.expect_no_all_clear(second, *trial.choose(second), known)


def test_one_spine_silent_and_the_only_other_lost(tmp_path):
    """Then only our own blade is in sight, and it has no peer to be compared with."""
    trial = Trial("director", 73019, tmp_path)
    trial.plant("mute-switch", trial.fabric["S02"][1])
    known = trial.acknowledge_all()
    port = trial.fabric["S01"][1]
    trial.expect_no_all_clear("lost-upper-switch", port, ",".join(trial.routes[port][0]), known)
