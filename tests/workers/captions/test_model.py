import numpy as np
import pytest
import torch

from workers.captions.decoder import Decoder
from workers.captions.model import EDGE, MOST_WORDS, UNKNOWN, Captioner, Written
from workers.captions.words import split

VOCABULARY = ["", "?", " a", " dog", " runs", "."]
GRIDS = np.random.default_rng(0).normal(2, 3, (4, 2, 3, 8)).astype(np.float16)


@pytest.fixture
def decoder():
    torch.manual_seed(0)
    return Decoder(VOCABULARY, GRIDS).eval().requires_grad_(False)


def test_numpy_serves_what_torch_trained(decoder):
    words = [EDGE, 2, 3, 4, 3, 5]
    expected = decoder(torch.tensor(GRIDS[:1]).float(), torch.tensor([words])).log_softmax(2)[0]
    captioner = Captioner.from_bytes(decoder.frozen().to_bytes())
    sight, state = captioner.look(GRIDS[0])
    for word, chances in zip(words, expected, strict=True):
        found, _, state = captioner.step(sight, state, np.array([word]))
        assert found[0] == pytest.approx(chances.numpy(), abs=1e-5)


@pytest.mark.parametrize("favourite", [EDGE, UNKNOWN, 3])
def test_a_caption_is_never_empty_endless_or_unknown(decoder, favourite):
    decoder.say[1].bias += 30 * decoder.embeddings[favourite]
    written = decoder.frozen().write(GRIDS[0])
    assert 1 <= len(written.words) <= MOST_WORDS
    assert set(written.words) <= set(VOCABULARY[2:])
    assert written.attention.shape == (len(written.words), 2, 3)
    assert written.attention.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "is_babble"),
    [("A dog waits...", False), ("Three three dogs run.", True), ("a dog " * MOST_WORDS, True)],
)
def test_a_stutter_or_a_caption_without_an_end_is_babble(text, is_babble):
    assert Written(split(text), np.zeros(0)).is_babble == is_babble
