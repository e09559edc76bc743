import numpy as np
import pytest
from notebooks.item2vec import genres


def test_nearest_is_by_cosine_and_never_the_item_itself():
    vectors = np.array([[1, 0], [100, 1], [1, 1], [-1, 0.1]])
    assert genres.nearest(vectors, 2).tolist() == [[1, 2], [0, 2], [1, 0], [2, 1]]


def test_votes_are_split_and_a_tie_earns_its_share():
    flags = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]], float)
    neighbours = np.array([[1, 2], [0, 3], [1, 0], [0, 1]])
    assert genres.votes(flags, neighbours)[0].tolist() == [0.5, 1.5, 0]
    assert genres.consistency(flags, neighbours).tolist() == [0, 0.5, 0, 0]
    assert genres.jaccard(flags, neighbours).tolist() == [0.25, 0.25, 0.25, 0]


def test_nothing_can_be_tuned_on_genres():
    with pytest.raises(ValueError, match="test data"):
        genres.GenreConsistency(validation=True)
