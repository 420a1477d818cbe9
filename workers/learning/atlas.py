"""Laying trailers out on a plane, and clustering them, by how a model scores them."""

import warnings

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE
from sklearn.mixture import GaussianMixture

from schemas.maps import CLUSTERINGS, Colouring, Projection
from workers.arrays import Array

_AXES, _SPARE_AXES, _PASSES = 32, 16, 4
_FAINTEST_AXIS = 1e-5  # as a share of the strongest; what is fainter is rounding
_PERPLEXITY = 30
_FEWEST_FOR_TSNE = 10
_TSNE_STEPS = 500


def draw(queries: Array, items: Array, projection: Projection) -> tuple[Array, Array]:
    """Each trailer's place in the unit square, and its cluster in each of CLUSTERINGS."""
    # Copies count once, so they share a place and a cluster.
    _, distinct, copies = np.unique(items, axis=0, return_index=True, return_inverse=True)
    points = likeness(queries[distinct], items[distinct]) if len(distinct) > 1 else None
    if points is None or not points.any():
        return np.full((len(items), 2), 0.5), np.zeros((len(items), len(CLUSTERINGS)), int)
    return _in_square(_flattened(points, projection))[copies], _clustered(points)[copies]


def likeness(queries: Array, items: Array) -> Array:
    """Coordinates in which near means alike, the widest first.

    An item's own coordinates may hold a bias or a norm, and count only as far as queries use them.
    So these are the axes of the centred matrix of scores, which is never formed. Where queries and
    items are the same, they are the principal components.
    """
    queries, items = (each - each.mean(axis=0) for each in (queries, items))
    shape = len(items), min(_AXES + _SPARE_AXES, len(items))
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(_PASSES):
        basis = np.linalg.qr(items @ (queries.T @ basis)).Q
        basis = np.linalg.qr(queries @ (items.T @ basis)).Q
    axes, strengths, _ = np.linalg.svd(items @ (queries.T @ basis), full_matrices=False)
    points = axes * np.sqrt(strengths * (strengths > _FAINTEST_AXIS * strengths[0]))
    # A sign is arbitrary. Fixing it keeps the map from flipping when a trailer is added.
    points *= np.where((points**3).sum(axis=0) < 0, -1, 1)
    return np.asarray(points[:, :_AXES] / (points[:, 0].std() or 1), float)


def _flattened(points: Array, projection: Projection) -> Array:
    if projection == Projection.PCA or len(points) < _FEWEST_FOR_TSNE:
        return points[:, :2]
    perplexity = min(_PERPLEXITY, (len(points) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=_TSNE_STEPS, random_state=0)
    return np.asarray(tsne.fit_transform(points))


def _in_square(places: Array) -> Array:
    low, high = places.min(axis=0), places.max(axis=0)
    return np.asarray((0.5 + (places - (low + high) / 2) / (high - low).max()).clip(0, 1))


def _clustered(points: Array) -> Array:
    tree = ward(points)

    def labels(method: Colouring, count: int) -> Array:
        if method == Colouring.HIERARCHICAL:
            return np.asarray(fcluster(tree, count, "maxclust") - 1)
        if method == Colouring.KMEANS:
            return np.asarray(KMeans(count, n_init=3, random_state=0).fit_predict(points))
        mixture = GaussianMixture(count, covariance_type="diag", reg_covar=1e-3, random_state=0)
        return np.asarray(mixture.fit_predict(points))

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.column_stack([labels(way, min(count, len(points))) for way, count in CLUSTERINGS])
