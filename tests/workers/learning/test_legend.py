from workers.learning.legend import by_cluster, by_genre


def test_rare_genres_and_none_make_the_last_of_twelve_groups():
    genres = [[f"G{n}", "Second"] for n in range(1, 14) for _ in range(n)] + [[], ["Other"]]
    groups, indices = by_genre(genres)
    assert [group.name for group in groups] == [*(f"G{n}" for n in range(13, 2, -1)), "Other"]
    assert groups[-1].count == indices.count(11) == 1 + 2 + 2


def test_a_cluster_is_named_for_what_sets_it_apart():
    genres = [["Drama", "War"]] * 3 + [["Drama", "Noir"]] * 2 + [["Drama", "War"]]
    groups, indices = by_cluster([7, 7, 7, 2, 2, 4], genres)
    assert [(g.name, g.count) for g in groups] == [("War", 3), ("Noir", 2), ("War (2)", 1)]
    assert indices == [0, 0, 0, 1, 1, 2]
    assert by_cluster([5], [[]])[0][0].name == "Cluster 1"
