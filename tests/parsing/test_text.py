import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from langsift.parsing.emails import split_addresses
from langsift.parsing.text import Hashes, KeyIndex, joined, keys_of

keys = st.integers(0, 2**64 - 2) | st.integers(0, 20)


@given(st.sets(keys), st.lists(keys))
def test_the_index_finds_exactly_the_keys_it_holds(held, others):
    held = sorted(held)
    found = KeyIndex(np.array(held, np.uint64)).find(np.array(held + others, np.uint64))
    assert found.tolist() == [held.index(key) if key in held else -1 for key in held + others]


def test_a_word_has_one_key_wherever_it_stands():
    letters, _ = joined(["johnsmith"])
    assert (
        Hashes(letters).keys(np.array([1, 5]), np.array([5, 10])).tolist()
        == keys_of(["john", "smith"]).tolist()
    )


def test_keys_are_those_stored_in_the_lookups():
    base = 0x9E3779B97F4A7C15
    assert keys_of(["ab"]).tolist() == [(97 * base + 98 * base**2) % 2**64]


@given(st.lists(st.text("a@é."), min_size=1))
def test_an_address_is_cut_at_its_first_sign(cells):
    mailboxes, hosts = split_addresses(pa.array(["x@y", *cells])[1:])
    expected = [cell.partition("@")[::2] if "@" in cell else ("", "") for cell in cells]
    assert list(zip(mailboxes.to_pylist(), hosts.to_pylist(), strict=True)) == expected
