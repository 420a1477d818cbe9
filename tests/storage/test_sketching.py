import numpy as np

from storage import sketching
from workers.arrays import unit


def test_a_sketch_is_made_as_the_stored_ones_were():
    packed = sketching.pack([(1, 2, True)], [np.sin(np.arange(32))])
    assert packed.hex() == "010000000200000001dcd96aab1ab93440"


def test_rough_products_follow_exact_ones_however_unlike_the_dimensions_are():
    random = np.random.default_rng(0)
    asked, *vectors = unit(random.standard_normal((301, 512)) * np.geomspace(1, 1e-3, 512))
    _, scanner = sketching.unpack([sketching.pack([(0, 0, False)] * 300, vectors)], 512)
    [rough], [rows] = scanner.search(sketching.spread([asked]), 300)
    assert np.corrcoef(rough, (vectors @ asked)[rows])[0, 1] > 0.98
