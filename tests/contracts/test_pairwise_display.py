import pytest

from sumtoone import PairwiseScores, WrongKindError

LONG = PairwiseScores([[0.9]], ["billing question", "a question about a parcel"])


def test_a_long_header_still_names_both_classes():
    assert repr(LONG).splitlines()[1].strip() == "billing question vs a question~ a parcel"


def test_a_bad_index_points_to_pair():
    with pytest.raises(WrongKindError, match=r"not \(0, 1\)\. For one pair use \.pair\("):
        LONG[0, 1]
