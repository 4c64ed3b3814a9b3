import dask
import pytest


@pytest.fixture
def local():
    """Dask without a cluster, where a pass over small data costs far less."""
    with dask.config.set(scheduler="synchronous"):
        yield
