from dataclasses import replace

import numpy as np

from benchmarks import generated
from workers.learning.inputs import Inputs


def test_a_trailer_unlike_a_very_uniform_catalogue_stays_in_range(made):
    features = generated.catalogue(made).features
    inputs = Inputs.fit(replace(features, shapes=np.append(np.full(199, 1.778), 1.78)))
    assert np.linalg.norm(inputs.see(features).matrix, axis=1).max() < 5
