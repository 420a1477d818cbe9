"""BLEU and ROUGE from their usual libraries, on words without case or punctuation."""

from collections.abc import Sequence

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU

from workers.arrays import Array
from workers.captions.words import bare, is_punctuation, split

References = Sequence[Sequence[str]]  # the team's captions of each picture

_ORDER = 4


def tokens(text: str) -> list[str]:
    """In place of the libraries' own, which drop slots and words that are not ASCII."""
    return [bare(word) for word in split(text) if not is_punctuation(word)]


class _Tokeniser:
    tokenize = staticmethod(tokens)


def tallies(said: Sequence[str], references: References) -> Array:
    """For each picture, the counts that corpus BLEU sums."""
    metric = BLEU(tokenize="none", effective_order=True)
    scores = (
        metric.sentence_score(" ".join(tokens(own)), [" ".join(tokens(each)) for each in theirs])
        for own, theirs in zip(said, references, strict=True)
    )
    return np.array([[*each.counts, *each.totals, each.sys_len, each.ref_len] for each in scores])


def bleu(by_picture: Array, draws: Array, order: int = _ORDER) -> Array:
    """Corpus BLEU from 0 to 1, for each row of `draws`, which say how often a picture counts."""

    def score(sums: list[int]) -> float:
        hits, totals, (length, wanted) = sums[:order], sums[_ORDER:][:order], sums[-2:]
        return BLEU.compute_bleu(hits, totals, length, wanted, "exp", max_ngram_order=order).score

    return np.array([score(sums) / 100 for sums in (draws @ by_picture).astype(int).tolist()])


def measures(said: Sequence[str], references: References) -> dict[str, float]:
    by_picture, once = tallies(said, references), np.ones((1, len(said)))
    found = {f"BLEU-{n}": float(bleu(by_picture, once, n)[0]) for n in range(1, _ORDER + 1)}
    rouge = RougeScorer(["rouge1"], tokenizer=_Tokeniser())
    best = [each["rouge1"].fmeasure for each in map(rouge.score_multi, references, said)]
    return found | {"ROUGE-1": float(np.mean(best))}
