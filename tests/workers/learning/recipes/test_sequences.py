import numpy as np
import pytest
import torch

from benchmarks import sequences
from workers.learning.recipes.sequences import GruClassifier


def test_the_grus_learn_an_order_that_averaging_cannot():
    measured = sequences.compare(list(sequences.made_up(1000, size=32)), "order")
    precision = {name: each["average_precision"] for name, each in measured.items()}
    assert max(precision["middle frame"], precision["average"]) < 0.65
    assert min(precision["GRU on scores"], precision["GRU on features"]) > 0.85


def test_the_served_gru_equals_torchs_whatever_the_padding():
    torch.manual_seed(0)
    network, frames, lengths = GruClassifier(5, 3).eval(), torch.randn(3, 6, 5), np.array([6, 1, 4])
    with torch.no_grad():
        alone = [
            network(each[None, :n], torch.tensor([n]))[0]
            for each, n in zip(frames, lengths, strict=True)
        ]
    served = network.frozen().run(frames.numpy(), lengths)
    assert served == pytest.approx(torch.stack(alone).sigmoid().numpy(), abs=1e-5)
