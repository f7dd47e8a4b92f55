import pytest

from ensemble_workbench.catalogue import entries
from tests.helpers import blobs, small

POOLS = [id for id, one in entries().items() if one.kind == "classifier" and one.role == "pool"]


@pytest.mark.parametrize("over", ["single-best", "knora-u", "stackingc"])
@pytest.mark.parametrize("id", POOLS)
def test_every_pool_serves_under_selectors_and_stackers(id, over):
    pool = small(id).pool
    model = small(over).set_params(pool=pool).fit(*blobs(300))
    assert model.score(*blobs(seed=1)) > 0.6
    assert len(model.explain(blobs()[0][:1])) == len(model.members_) <= pool.size()
    assert pool.describe()
