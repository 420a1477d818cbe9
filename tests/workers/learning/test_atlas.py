import numpy as np
import pytest
from scipy.spatial.distance import pdist

from schemas.maps import CLUSTERINGS, Projection
from workers.learning.atlas import draw, likeness


def blobs(count=45):
    random = np.random.default_rng(0)
    truth = np.arange(count) % 3
    centres = 4 * random.standard_normal((3, 20))
    return (centres[truth] + random.standard_normal((count, 20))).astype(np.float32), truth


def test_neither_a_bias_nor_the_basis_of_the_items_moves_a_trailer():
    vectors, _ = blobs()
    stretch = np.geomspace(0.1, 10, 20, dtype=np.float32)
    queries = np.column_stack([vectors / stretch, np.ones(len(vectors))])
    items = np.column_stack([vectors * stretch, 100 * np.arange(len(vectors))])
    ratios = pdist(likeness(queries, items)) / pdist(vectors)
    assert ratios == pytest.approx(ratios[0], rel=0.01)


@pytest.mark.parametrize("projection", Projection)
def test_like_trailers_are_neighbours_and_cluster_together_the_same_each_time(projection):
    vectors, truth = blobs()
    places, clusters = draw(vectors, vectors, projection)
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(places))
    assert (truth[gaps.argmin(axis=1)] == truth).all()
    assert np.ptp(places, axis=0).max() == pytest.approx(1)
    for (_, count), labels in zip(CLUSTERINGS, clusters.T, strict=True):
        assert count != 3 or len(set(zip(truth, labels, strict=True))) == len(set(labels)) == 3
    again = draw(vectors, vectors, projection)
    assert (again[0] == places).all()
    assert (again[1] == clusters).all()


def test_both_axes_have_one_scale():
    corners = np.array([[0, 0], [4, 0], [0, 1], [4, 1]], np.float32)
    assert pdist(draw(corners, corners, Projection.PCA)[0]) == pytest.approx(
        pdist(corners) / 4, 0.01
    )


@pytest.mark.parametrize("rows", [[0], [0, 0, 0], [0, 1], [0, 1, 2], [0, 1] * 10])
def test_few_or_identical_trailers(rows):
    vectors = blobs()[0][rows]
    places, clusters = draw(vectors, vectors, Projection.TSNE)
    assert ((places >= 0) & (places <= 1)).all()
    assert len(np.unique(places, axis=0)) == len(set(rows)) == len(set(clusters[:, -1]))
