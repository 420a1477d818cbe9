"""The captioner as it is served: Bahdanau attention and an LSTM decoder, which numpy runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workers.arrays import Array
from workers.captions.words import SLOT, bare
from workers.learning.algebra import sigmoid
from workers.learning.frozen import Chain
from workers.learning.stored import Stored, Weights

# The first two words of every vocabulary. The edge both starts a caption and ends it.
EDGE, UNKNOWN = 0, 1
MOST_WORDS = 48

_BEAM = 5
_LENGTH_POWER = 0.7
_MISFIT = np.log(100)  # a caption that suits the people wins, unless it is this much less likely


@dataclass(frozen=True)
class Written:
    words: list[str]  # as `words.split` gives them, with slots
    attention: Array  # words, rows, columns; each word's sums to 1

    @property
    def is_babble(self) -> bool:
        """Of a picture unlike any that it learnt from, it may stutter or never end."""
        said = [bare(word) for word in self.words]
        return len(self.words) >= MOST_WORDS or any(
            a == b and a.isalpha() for a, b in pairwise(said)
        )


class Sight(NamedTuple):
    cells: Array
    keys: Array


class _Draft(NamedTuple):
    log_chance: float
    words: tuple[int, ...]
    attention: tuple[Array, ...]


class Captioner(Stored, frozen=True):
    lesson: str = ""  # a digest of what it was taught
    vocabulary: tuple[str, ...]
    embeddings: Weights
    places: Weights  # for each cell of the grid
    see: Chain
    begin: Chain
    key: Chain
    query: Chain
    energy: Chain
    gates: Chain
    say: Chain

    def write(self, grid: Array) -> Written:
        return self.write_for_each(grid, [None])[0]

    def write_for_each(self, grid: Array, cases: Sequence[int | None]) -> list[Written]:
        """A case is how many people were recognised, or None if that is unknown."""

        def merit(people: int | None, draft: _Draft) -> float:
            slots = sum(SLOT in self.vocabulary[word] for word in draft.words)
            suits = people is None or min(people, 1) <= slots <= people
            log_chance = draft.log_chance - (0 if suits else _MISFIT)
            return float(log_chance / (len(draft.words) + 1) ** _LENGTH_POWER)

        drafts = list(self._drafts(grid))
        return [
            Written(
                [self.vocabulary[word] for word in best.words],
                np.reshape(best.attention, (-1, *grid.shape[:2])),
            )
            for best in (max(drafts, key=partial(merit, people)) for people in cases)
        ]

    def look(self, grid: Array) -> tuple[Sight, Array]:
        """What is attended to, and the decoder's first state."""
        seen = self.see.run(grid.reshape(len(self.places), -1).astype(np.float32))
        cells = seen + self.places
        state = np.tanh(self.begin.run(seen.mean(axis=0, keepdims=True)))
        return Sight(cells, self.key.run(cells)), state

    def step(self, sight: Sight, states: Array, words: Array) -> tuple[Array, Array, Array]:
        """After each of `words`: the next one's log chances, the attention, and the new state."""
        hidden, memory = np.split(states, 2, axis=1)
        embedded = self.embeddings[words]
        queries = self.query.run(np.hstack([hidden, embedded]))
        energies = self.energy.run(np.tanh(sight.keys + queries[:, None]))[..., 0]
        attention = np.exp(_log_softmax(energies))
        context = attention @ sight.cells
        gates = self.gates.run(np.hstack([embedded, context, hidden]))
        admit, keep, new, show = np.split(gates, 4, axis=1)
        memory = sigmoid(keep) * memory + sigmoid(admit) * np.tanh(new)
        hidden = sigmoid(show) * np.tanh(memory)
        logits = self.say.run(np.hstack([hidden, context])) @ self.embeddings.T
        return _log_softmax(logits), attention, np.hstack([hidden, memory])

    def _drafts(self, grid: Array) -> Iterator[_Draft]:
        """Beam search. Each caption that ends narrows the beam by one."""
        sight, states = self.look(grid)
        drafts, width = [_Draft(0, (), ())], _BEAM
        for length in range(MOST_WORDS):
            latest = np.array([draft.words[-1] if length else EDGE for draft in drafts])
            chances, attention, states = self.step(sight, states, latest)
            chances[:, UNKNOWN if length else [EDGE, UNKNOWN]] = -np.inf
            totals = (chances + np.array([[draft.log_chance] for draft in drafts])).ravel()
            width = min(width, int(np.isfinite(totals).sum()))
            parents, going_on = [], []
            for choice in np.argpartition(-totals, width - 1)[:width].tolist():
                parent, word = divmod(choice, len(self.vocabulary))
                _, words, looks = drafts[parent]
                if word == EDGE:
                    yield _Draft(totals[choice], words, looks)
                else:
                    parents.append(parent)
                    going_on.append(
                        _Draft(totals[choice], (*words, word), (*looks, attention[parent]))
                    )
            drafts, states, width = going_on, states[parents], len(going_on)
            if not drafts:
                break
        yield from drafts


def _log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
