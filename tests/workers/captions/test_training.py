from dataclasses import replace

import numpy as np
import pytest

from schemas.learning import Split
from workers.captions import gate, training
from workers.captions.examples import Example
from workers.captions.words import SLOT

THINGS = ["red car", "big dog", "old boat", "tall tree"]
SPLITS = [Split.TRAINING] * 96 + [Split.VALIDATION] * 12 + [Split.GATE] * 24


def grid_of(thing):
    grid = np.zeros((2, 2, len(THINGS)), np.float16)
    grid[0, 1, thing] = 1
    return grid


def example(number, split):
    """Nothing in the grid says who is there."""
    thing, who = number % 4, [SLOT, "A man", "Meg Ryan"][number % 3]
    return Example(grid_of(thing), [f"{who} stands by the {THINGS[thing]}."], split)


EXAMPLES = [example(*each) for each in enumerate(SPLITS)]


def train(examples, rounds=2, seed=0, progress=lambda _: None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "_MOST_ROUNDS", rounds)
        return training.train(examples, None, seed=seed, progress=progress)


def judge(candidate, served, examples=EXAMPLES):
    held_out = [each for each in examples if each.split is Split.GATE]
    return gate.judge(candidate, served, held_out, EXAMPLES[0].captions, lambda: None)


@pytest.fixture(scope="module")
def outcome():
    return train(EXAMPLES)


def test_it_learns_to_say_what_it_sees_and_passes(outcome):
    for number, thing in enumerate(THINGS):
        assert "".join(outcome.captioner.write(grid_of(number)).words).endswith(f" {thing}.")
    assert outcome.report.gate.passed
    figures = outcome.report.validation[training.RECIPE]
    assert list(figures) == ["BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "ROUGE-1"]
    assert min(figures.values()) > 0.7


def test_it_cannot_say_a_name_that_no_list_knew(outcome):
    assert not {" Meg", " Ryan"} & set(outcome.captioner.vocabulary)


def test_it_has_a_slot_only_for_people_who_were_recognised(outcome):
    firsts = [each.words[0] for each in outcome.captioner.write_for_each(grid_of(0), [0, 2])]
    assert firsts == [" A", f" {SLOT}"]


def test_the_gate_refuses_what_is_no_better_than_the_served(outcome):
    assert "not clearly better" in judge(outcome.captioner, outcome.captioner).reason


def test_the_gate_refuses_what_ignores_the_picture(outcome):
    blind = [replace(each, grid=grid_of(0)) for each in EXAMPLES]
    vocabulary = [word.replace("a", "x") for word in outcome.captioner.vocabulary]
    worse = outcome.captioner.model_copy(update={"vocabulary": vocabulary})
    assert "fit any other picture" in judge(outcome.captioner, worse, blind).reason


def test_a_small_set_gives_a_repeatable_candidate_that_the_gate_cannot_judge():
    few, shares = EXAMPLES[76:111], []
    first, again = (train(few, 1, progress=each) for each in (shares.append, lambda _: None))
    assert first.captioner.to_bytes() == again.captioner.to_bytes()
    assert "needs 10 held-out pictures" in first.report.gate.reason
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] < 1


def test_too_few_pictures_give_no_candidate_and_say_how_many_would():
    outcome = train(EXAMPLES[90:])
    assert outcome.captioner is None
    assert "needs 20 captioned pictures" in outcome.report.gate.reason
