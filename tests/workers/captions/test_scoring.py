import pytest
import sacrebleu

from workers.captions.scoring import measures


def test_bleu_is_the_librarys_corpus_figure():
    said = ["a dog runs on the wet grass", "two cats sleep on a bed"]
    first, second = (
        ["a dog runs on the beach", "two cats lie on a big red bed"],
        ["a wet dog", "cats"],
    )
    expected = sacrebleu.corpus_bleu(said, [first, second]).score / 100
    assert measures(said, [*zip(first, second, strict=True)])["BLEU-4"] == pytest.approx(expected)


def test_words_of_any_script_count_and_case_and_punctuation_do_not():
    found = measures(["Собака бежит по траве!"], [["собака спит на траве"]])
    assert (found["BLEU-1"], found["ROUGE-1"]) == pytest.approx((0.5, 0.5))
