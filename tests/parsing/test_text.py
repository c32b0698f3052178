import numba
import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from langsift.parsing.emails import distinct_hosts, first_labels
from langsift.parsing.keys import GAP, joined, key_index, keys_at, keys_of, position
from langsift.parsing.text import letters_of

keys = st.integers(0, 2**64 - 2) | st.integers(0, 20)


@numba.njit
def find(index, key):
    return position(index, key)


@given(st.sets(keys), st.lists(keys))
def test_the_index_finds_exactly_the_keys_it_holds(held, others):
    held = sorted(held)
    index = key_index(np.array(held, np.uint64))
    found = [find(index, np.uint64(key)) for key in held + others]
    assert found == [held.index(key) if key in held else -1 for key in held + others]


def test_a_word_has_one_key_wherever_it_stands():
    letters, _ = joined(["johnsmith"])
    assert (
        keys_at(letters, np.array([1, 5]), np.array([5, 10])).tolist() == keys_of(["john", "smith"]).tolist()
    )


def test_keys_are_those_stored_in_the_lookups():
    base = 0x9E3779B97F4A7C15
    assert keys_of(["ab"]).tolist() == [(97 * base + 98 * base**2) % 2**64]


@given(st.lists(st.text("ab@é."), min_size=1))
def test_a_host_is_what_follows_the_first_sign(cells):
    listed = first_labels(cell.partition("@")[2] for cell in cells)
    hosts = distinct_hosts(pa.array(["x@y", *cells])[1:], listed)
    assert hosts.distinct.take(hosts.of_row).to_pylist() == [cell.partition("@")[2] for cell in cells]


def test_only_hosts_with_an_unlisted_first_label_are_merged():
    cells = ["a@one.de", "a@two.de", "a@web.de", "a@WEB.de", "a@one.web.de", "a@one.fr", "a@.de"]
    assert distinct_hosts(pa.array(cells), first_labels(["web.de"])).of_row.tolist() == [0, 0, 1, 2, 3, 4, 5]


@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_categories=["M", "Lo", "Lm", "So", "Po"]), max_size=40)
    )
)
def test_text_is_decoded_as_python_decodes_it(cells):
    letters, bounds = letters_of(pa.array(cells, pa.string()), np.arange(2**16, dtype=np.uint16), len(cells))
    for cell, start, end in zip(cells, bounds, bounds[1:], strict=False):
        assert letters[start : start + len(cell)].tolist() == [ord(c) * (ord(c) < 2**16) for c in cell]
        assert set(letters[start + len(cell) : end]) == {GAP}
