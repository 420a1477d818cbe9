import numpy as np

from benchmarks import generated
from workers.learning import gate
from workers.learning.learnt import Learnt, Recommender


def test_a_candidate_that_recommends_the_same_few_films_to_all_is_refused(first, made):
    similarity = first.learnt.similarity
    member, factor = similarity.members[0]
    size = (
        similarity.model_copy(update={"members": [(member, 1)]})
        .encode(generated.catalogue(made[:1]).features)[0]
        .shape[1]
    )
    same_query = member.query.linear(np.zeros((size, size)), np.ones(size))
    members = [(Recommender(query=same_query, item=member.item), factor)]
    candidate = Learnt(similarity=similarity.model_copy(update={"members": members}))
    verdict = gate.judge_similarity(generated.catalogue(made), candidate, Learnt())
    assert not verdict.passed
    assert "recommends only" in verdict.reason
