"""A healthy fabric of any shape gives no warning, and no check fails to run."""
import pytest
from verdicts.fabrics import SHAPES
from verdicts.trial import SEEDS, Trial

FABRICS_A_SEED = 4


@pytest.mark.parametrize("seed", range(FABRICS_A_SEED * len(SEEDS)))
@pytest.mark.parametrize("shape", SHAPES)
def test_no_warning(shape, seed, tmp_path):
    trial = Trial(shape, seed, tmp_path)
    scope = ",".join(trial.chance.choice([pair for pairs in trial.routes.values()
                                          for pair in pairs]))
    for source in (), trial.save(), trial.record(2):
        for args in [], [scope]:
            done = trial.ask(source, "problems", *args)
            assert done.returncode == 0, f"{source} {args}: {done.stdout}{done.stderr}"
