"""No kind of fault gives an all-clear, though the same kind was once acknowledged elsewhere."""
import pytest
from verdicts.faults import FAULTS
from verdicts.trial import SEEDS, Trial, trial_of


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FAULTS)
def test_never_status_0(name, seed, tmp_path):
    earlier = trial_of("slow-link" if FAULTS[name].is_everywhere else name, name, seed, tmp_path)
    known = earlier.acknowledge_all()
    port, scope = earlier.choose(name)

    mended = Trial(earlier.shape, earlier.seed, tmp_path)
    mended.story = [*earlier.story[:-1], "that is mended", earlier.story[-1]]
    mended.expect_no_all_clear(name, mended.fabric[port.node.name][port.number], scope, known)
