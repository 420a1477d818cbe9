import pytest

from benchmarks import generated
from workers.learning import cycle
from workers.learning.learnt import Learnt


@pytest.fixture(scope="session")
def made():
    return list(generated.films(200, shots=3))


@pytest.fixture(scope="session")
def first(made):
    """A first training, which compares every recipe."""
    return cycle.train(generated.catalogue(made), Learnt())
