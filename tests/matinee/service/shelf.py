"""A catalogue of made-up films that the untrained model serves."""

from benchmarks import generated
from benchmarks.stocking import stock
from storage import models, pointer
from tasks import serving
from tests.storage.driving import do


def stocked(count, first=0):
    """The films' own ids count up from `first`."""
    model = do(models.untrained, {"objects": "1"})
    do(pointer.want, model)
    ids = do(stock, list(generated.films(count, seed=first)), first)
    serving.fill(model)
    return ids
