import pytest
from plan.room import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
