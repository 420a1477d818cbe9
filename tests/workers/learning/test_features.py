import numpy as np
import pytest

from workers.learning.features import SHOTS, VECTOR, Features, Portrait


def test_skip_sampling_pools_every_other_shot_by_its_length():
    shots = np.column_stack([np.eye(4), [3, 1, 4, 1]])
    video, still = (
        Portrait({VECTOR: np.full(4, 0.25)}, {SHOTS: each}) for each in (shots, shots[:1])
    )
    even, odd = (
        Features.of([video, still]).skip_sampled(start, 2).blocks[VECTOR] for start in (0, 1)
    )
    assert even[0] == pytest.approx([0.3, 0, 0.4, 0], abs=1e-3)
    assert odd[1] == pytest.approx([0.5, 0, 0, 0])
