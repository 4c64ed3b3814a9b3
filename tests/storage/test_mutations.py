"""Whatever is done to a file, loading gives a valid value or one of our errors."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sumtoone import ContractError, Distribution, SumToOneError, load, save
from tests.storage.samples import annotation, answers, samples
from tests.support.saved import pack, unpack

ODD_VALUES = [
    *(None, True, 0, 1, -1, 2.5, 1e308, 10**400, "", "auto", "low", [], [[]], [0, 0], ["a", 1], {}),
    {"float": "nan"},
    {"float": "-inf"},
    {"shape": [0], "offset": 0},
    {"shape": [], "offset": 0},
    {"enum": "Color", "name": "RED", "value": "red"},
    {"kind": "l2", "fields": {}},
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("mutations") / "thing"


@pytest.fixture(scope="module")
def contents(path):
    made = {}
    for name, thing in samples().items():
        save(thing, path)
        made[name] = path.read_bytes()
    return made


def check(content, name, path):
    path.write_bytes(content)
    try:
        thing = load(path, annotation(samples()[name]))
    except SumToOneError:
        return
    assert type(thing) is type(samples()[name])
    assert repr(thing)
    with suppress(SumToOneError):  # a model may be valid, and yet not suit the probe
        assert not np.isnan(answers(thing)[1]).any()
    if isinstance(thing, Distribution):
        assert np.allclose(thing.values.sum(axis=1), 1)


def places(node):
    """Each (container, key) of a manifest. A long list is stood for by its first items."""
    for key in list(node) if isinstance(node, dict) else range(min(len(node), 2)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@given(name=st.sampled_from(list(samples())), data=st.data())
def test_any_change_of_bytes_is_noticed(name, data, contents, path):
    content = bytearray(contents[name])
    start = data.draw(st.integers(0, len(content)))
    content[start : start + data.draw(st.integers(0, 4))] = data.draw(st.binary(max_size=4))
    if content != contents[name]:
        path.write_bytes(content)
        with pytest.raises(ContractError):
            load(path, annotation(samples()[name]))


@pytest.mark.parametrize("name", samples())
def test_any_manifest_value_gives_a_valid_thing_or_our_error(name, contents, path):
    manifest, arrays = unpack(contents[name])
    every = list(places(manifest))
    rng = np.random.default_rng(0)
    for node, key in every:
        original = node[key]
        # The root's own fields meet every value. Deeper parts are the roots of other samples.
        count = len(ODD_VALUES) if node is manifest["fields"] else 2
        for choice in rng.permutation(len(ODD_VALUES))[:count]:
            node[key] = ODD_VALUES[choice]
            check(pack(manifest, arrays), name, path)
        if isinstance(node, dict):
            del node[key]
            check(pack(manifest, arrays), name, path)
        node[key] = original


@pytest.mark.parametrize("name", samples())
def test_any_array_cell_gives_a_valid_thing_or_our_error(name, contents, path):
    manifest, arrays = unpack(contents[name])
    cells = np.frombuffer(arrays)
    for place in np.random.default_rng(0).permutation(len(cells))[:12]:
        for value in (np.nan, np.inf, -np.inf, -1.0, 0.0, 1e308):
            changed = cells.copy()
            changed[place] = value
            check(pack(manifest, changed.tobytes()), name, path)
