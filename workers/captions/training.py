"""From captioned pictures and the served captioner to a candidate, its report and a verdict."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from schemas.learning import PartReport, Source, Split, Verdict
from workers.arrays import Array
from workers.batching import batched
from workers.captions import gate, scoring
from workers.captions.anonymity import anonymous
from workers.captions.decoder import Decoder
from workers.captions.examples import Example
from workers.captions.model import EDGE, UNKNOWN, Captioner
from workers.captions.vocabulary import Vocabulary
from workers.captions.words import split
from workers.learning.recipes import descent

RECIPE = "attention LSTM"

_LEAST_PICTURES = 20
_MOST_HELD_OUT = 1000  # pictures of each split
_MOST_ROUNDS = 30
_STEPS_A_ROUND = (25, 400)
_BATCH = 32
_RATE, _LEAST_GAIN = 3e-3, 1e-3
_GRIDS_SAMPLED = 200
_PADDING = -1

_Pair = tuple[Array, list[int]]  # a grid, and one of its captions as numbers


@dataclass(frozen=True)
class Outcome:
    captioner: Captioner | None  # None if there is too little to learn from
    report: PartReport
    curve: list[float]  # by round, the typical chance that it gives a validation caption's words


@dataclass
class _Progress:
    """It is told at every step, since that is also when a training can be called off."""

    tell: Callable[[float], None]
    share: float = 0

    def tick(self) -> None:
        self.tell(self.share)


@descent.sharing_cores()
def train(
    examples: Sequence[Example],
    served: Captioner | None,
    *,
    seed: int,
    progress: Callable[[float], None],
) -> Outcome:
    taught, validation, at_gate = (
        [each for each in examples if each.split is part and each.captions] for part in Split
    )
    if len(taught) < _LEAST_PICTURES or not validation:
        reason = (
            f"it needs {_LEAST_PICTURES} captioned pictures to learn from and one to validate on, "
            f"and has {len(taught)} and {len(validation)}; {gate.unjudged(len(at_gate)).reason}"
        )
        return untrained(reason, len(at_gate))
    random, news = np.random.default_rng(seed), _Progress(progress)
    validation, at_gate = (_some(each, _MOST_HELD_OUT, random) for each in (validation, at_gate))
    captions = [caption for each in taught for caption in each.captions]
    checks = [caption for each in validation for caption in each.captions]
    words = anonymous([split(caption) for caption in captions + checks])
    vocabulary = Vocabulary(words[: len(captions)])
    if vocabulary.is_empty:
        return untrained("no word, other than names, is in two captions", len(at_gate))
    grids = (each.grid for each in taught + validation for _ in each.captions)
    pairs = list(zip(grids, map(vocabulary.numbered, words), strict=True))
    sample = np.stack([each.grid for each in _some(taught, _GRIDS_SAMPLED, random)])

    def learn() -> tuple[Captioner, list[float]]:
        torch.manual_seed(seed)
        decoder = Decoder(vocabulary.words, sample).to(descent.device())
        curve = _fit(decoder, pairs[: len(captions)], pairs[len(captions) :], seed, news)
        return decoder.frozen(), curve

    captioner, curve = descent.wherever_it_fits(learn)
    news.share = _MOST_ROUNDS / (_MOST_ROUNDS + 1)
    said = gate.captions_by(captioner, validation, news.tick)
    figures = {RECIPE: scoring.measures(said, [each.captions for each in validation])}
    verdict = gate.judge(captioner, served, at_gate, captions, news.tick)
    return Outcome(captioner, _report(figures, verdict), curve)


def _fit(
    decoder: Decoder, taught: Sequence[_Pair], checks: Sequence[_Pair], seed: int, news: _Progress
) -> list[float]:
    def losses(pairs: Sequence[_Pair]) -> tuple[Tensor, Tensor]:
        """Of each word, beside the word."""
        news.tick()
        grids, captions = zip(*pairs, strict=True)
        words = nn.utils.rnn.pad_sequence(
            [torch.tensor(each) for each in captions], batch_first=True, padding_value=_PADDING
        ).to(descent.device())
        logits = decoder(torch.stack([*map(descent.tensor, grids)]), words[:, :-1].clamp(EDGE))
        is_word = words[:, 1:] != _PADDING
        wanted = words[:, 1:][is_word]
        return nn.functional.cross_entropy(logits[is_word], wanted, reduction="none"), wanted

    @torch.no_grad()
    def score() -> float:
        """Unknown words do not count, or saying nothing else would look best on a small set."""
        batches = map(losses, batched(checks, _BATCH))
        known = torch.cat([each[wanted != UNKNOWN] for each, wanted in batches])
        return float(known.mean().neg().exp())

    def rounds() -> Iterator[None]:
        endless = descent.adam_rounds(
            decoder,
            np.arange(len(taught)),
            lambda rows: losses([taught[row] for row in rows])[0].mean(),
            _RATE,
            np.random.default_rng(seed),
            _BATCH,
            _STEPS_A_ROUND,
        )
        for done in range(_MOST_ROUNDS):
            news.share = max(news.share, done / (_MOST_ROUNDS + 1))
            yield next(endless)

    return descent.keep_best(decoder, rounds(), score, _LEAST_GAIN)


def _some(examples: list[Example], most: int, random: np.random.Generator) -> list[Example]:
    return [examples[at] for at in np.sort(random.permutation(len(examples))[:most])]


def untrained(reason: str, at_gate: int = 0) -> Outcome:
    return Outcome(None, _report({}, Verdict(passed=False, reason=reason, films=at_gate)), [])


def _report(validation: dict[str, dict[str, float]], verdict: Verdict) -> PartReport:
    return PartReport(
        sources=[Source.CAPTIONS],
        measure="BLEU-4",
        validation=validation,
        winners=list(validation),
        weights=dict.fromkeys(validation, 1),
        gate=verdict,
    )
