from dataclasses import replace

import numpy as np
import pytest

from benchmarks import cinemas, generated, pacing
from schemas.learning import Split
from schemas.viewings import Attribute
from workers.learning import contests, gate
from workers.learning.features import Features
from workers.learning.learnt import Learnt
from workers.learning.lesson import Lesson

MEMBERS = 1500
CINEMA = cinemas.Cinema.of(MEMBERS)
IS_STUDENT = np.arange(MEMBERS) % 3 == 0
MADE = list(generated.films(200, shots=3))
VISITS = CINEMA.visits(MADE, 8, pull=0.8 * IS_STUDENT)
MEMBERS_SEEN = np.unique(VISITS[0])


def trained(catalogue):
    return Learnt(audience=contests.of_audience(Lesson(catalogue), lambda _: None).part)


def verdict(catalogue, candidate, served=None):
    return gate.judge_audience(catalogue, catalogue.turnout, candidate, served or Learnt())


@pytest.fixture(scope="module")
def catalogue():
    crowd, known = generated.crowd(*VISITS), MEMBERS_SEEN
    attributes = {
        "card": Attribute(["Full price", "Student"], IS_STUDENT[known].astype(int)),
        "nickname": Attribute([f"member-{each}" for each in known], np.arange(len(known))),
    }
    return generated.catalogue(MADE, viewings=replace(crowd, attributes=attributes))


@pytest.fixture(scope="module")
def learnt(catalogue):
    return trained(catalogue)


def test_it_passes_the_gate_once_and_not_against_itself(catalogue, learnt):
    first = verdict(catalogue, learnt)
    assert first.passed
    assert first.scores["candidate"] > first.scores["popularity"] + 0.05
    assert first.log_loss["candidate"] < first.log_loss["popularity"]
    assert not verdict(catalogue, learnt, learnt).passed


def test_a_model_that_ranks_well_but_whose_chances_are_wrong_is_refused(catalogue, learnt):
    attendance = learnt.audience.attendance
    inflated = attendance.model_copy(update={"intercept": attendance.intercept + 3})
    wrong = Learnt(audience=learnt.audience.model_copy(update={"attendance": inflated}))
    assert "less true" in verdict(catalogue, wrong).reason


def test_habits_and_attributes_count_and_no_viewer_is_in_the_weights(catalogue, learnt):
    attendance = learnt.audience.attendance
    assert catalogue.turnout.has_openings
    one_each = generated.crowd(np.arange(2), np.zeros(2, int), np.array([0, 1000]))
    lapsed, recent = attendance.chances(one_each, np.zeros(2), 0)
    assert recent > 1.5 * lapsed
    assert attendance.weights["frequency"] > 0.3
    by_group = attendance.group_weights * attendance.weights["attributes"]
    cards = dict(zip(attendance.traits["card"].values, by_group[1:], strict=True))
    assert cards["student"] - cards["full price"] > 0.2
    assert b"member-" not in learnt.to_bytes()


def test_a_new_film_draws_as_many_as_others_did_and_most_from_its_genres_fans(catalogue, learnt):
    tower, attendance = learnt.audience.tower, learnt.audience.attendance
    crowd, known = catalogue.turnout.crowd, tower.vectors(catalogue.features)[:, :-1]

    def chances(**told):
        new = [replace(each.portrait, **told) for each in generated.films(20, shots=3, seed=2)]
        return np.array(
            [
                attendance.chances(crowd, crowd.closeness(known @ vector[:-1]), vector[-1])
                for vector in tower.vectors(Features.of(new))
            ]
        )

    recent = catalogue.turnout.sizes[-30:].mean()
    assert chances().sum(axis=1).mean() == pytest.approx(recent, rel=0.25)
    is_noir_fan = CINEMA.favourites[MEMBERS_SEEN] == generated.GENRES.index("Noir")
    noir, other = (chances(genres=[each])[:, is_noir_fan].sum() for each in ("Noir", "Wuxia"))
    assert noir > 1.2 * other


def test_a_films_vector_depends_on_it_alone_and_survives_being_stored(learnt):
    films = [*generated.films(2, shots=9, seed=1), *generated.films(1, shots=2, seed=3)]
    together = learnt.audience.tower.vectors(Features.of([each.portrait for each in films]))
    stored = Learnt.from_bytes(learnt.to_bytes()).audience.tower
    assert stored.vectors(Features.of([films[2].portrait]))[0] == pytest.approx(
        together[2], abs=1e-4
    )


def test_the_gate_films_viewings_never_reach_it(made):
    fewer = made[:100]
    changed = [replace(m, fans=m.fans[:7]) if n % 10 == 9 else m for n, m in enumerate(fewer)]
    plain, other = (generated.catalogue(each, viewings=True) for each in (fewer, changed))
    assert len(plain.turnout.crowd) == len(other.turnout.crowd)
    assert (plain.turnout.sizes != other.turnout.sizes)[plain.rows(Split.GATE)].all()
    assert trained(plain).to_bytes() == trained(other).to_bytes()


def test_too_few_viewings_are_explained(made):
    catalogue = generated.catalogue([replace(m, fans=m.fans[:2]) for m in made], viewings=True)
    assert "films with 5 viewers each" in verdict(catalogue, trained(catalogue)).reason


def test_the_convolution_tells_pacings_apart_where_mean_pooling_cannot():
    pacings = cinemas.PACINGS["Quickening, or slowing"]
    assert pacing.auc(pacings, 120) > 0.95
    assert pacing.auc(pacings, 120, pooled=True) < 0.65
