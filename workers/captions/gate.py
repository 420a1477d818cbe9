"""Is a captioner better than the served one, on pictures that neither has seen?"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from schemas.learning import Verdict
from workers.captions import scoring
from workers.captions.examples import Example
from workers.captions.model import Captioner
from workers.learning.bootstrap import SHUFFLES, Measure, decide
from workers.learning.catalogue import ENOUGH_FOR_GATE, LEAST_AT_GATE

_CONSTANTS_TRIED = 10


def judge(
    candidate: Captioner,
    served: Captioner | None,
    held_out: Sequence[Example],
    taught: Sequence[str],
    tick: Callable[[], None],
) -> Verdict:
    """With none served, it has to beat the best of the `taught` captions, said of every picture."""
    if len(held_out) < LEAST_AT_GATE:
        return unjudged(len(held_out))
    references, random = [each.captions for each in held_out], np.random.default_rng(0)

    def measure(said: Sequence[str]) -> Measure:
        tick()
        return partial(scoring.bleu, scoring.tallies(said, references))

    own = captions_by(candidate, held_out, tick)
    constants = (measure([each] * len(own)) for each in _most_typical(taught))
    constant = max(constants, key=lambda each: each(np.ones((1, len(own))))[0])
    measures = {
        "candidate": measure(own),
        "served": measure(captions_by(served, held_out, tick)) if served else constant,
        "constant": constant,
    }
    dealt = [measure([own[at] for at in random.permutation(len(own))]) for _ in range(SHUFFLES)]
    return decide(measures | {"chance": dealt[0]}, dealt, len(own), "picture")


def unjudged(pictures: int) -> Verdict:
    reason = (
        f"the gate needs {LEAST_AT_GATE} held-out pictures "
        f"(about {ENOUGH_FOR_GATE} captioned pictures in all), and has {pictures}"
    )
    return Verdict(passed=False, reason=reason, films=pictures)


def captions_by(
    captioner: Captioner, examples: Sequence[Example], tick: Callable[[], None]
) -> list[str]:
    """It is not told who is in the pictures, which would give away whether there is a slot."""
    said = []
    for example in examples:
        tick()
        said.append("".join(captioner.write(example.grid).words))
    return said


def _most_typical(captions: Sequence[str]) -> list[str]:
    """Those whose pairs of words are the most common."""

    def pairs(caption: str) -> list[tuple[str, str]]:
        words = scoring.tokens(caption)
        return list(zip(["", *words], [*words, ""], strict=True))

    counts = Counter(pair for caption in captions for pair in pairs(caption))
    typicality = {each: np.mean([counts[pair] for pair in pairs(each)]) for each in captions}
    return sorted(typicality, key=typicality.__getitem__, reverse=True)[:_CONSTANTS_TRIED]
