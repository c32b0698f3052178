"""IP addresses as numbers. A plain address is valid exactly when Python's `ipaddress` accepts it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from langsift.arrays import Flags, Ints, buffers, numbers, offsets_of

_LONGEST_LIST = 400  # characters of a forwarded list that are read
_HEX = np.full(256, 16, np.uint8)
_HEX[np.frombuffer(b"0123456789abcdefABCDEF", np.uint8)] = [*range(16), *range(10, 16)]
_DOTTED = r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_UNWRAP = (
    (r"(?i)^for=|[/%].*$", ""),  # a Forwarded header; a prefix length or zone
    (r"^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$", r"\1\2"),  # a port
    (rf"(?i)^(?:[0:]*:ffff:|64:ff9b::|::)({_DOTTED})$", r"\1"),  # IPv4 inside IPv6
    (rf":{_DOTTED}$", ":0:0"),  # any other dotted tail, which cannot change the network
)


@dataclass(frozen=True)
class Addresses:
    version: NDArray[np.uint8]  # 4, 6, or 0 for text that is no address
    number: NDArray[np.uint64]  # an IPv4 address, or the network half of an IPv6 one


def locate_first(cells: pa.StringArray, locate: Callable[[Addresses], Ints]) -> Ints:
    """The place of each cell's first address that has one, or 0. Private addresses have none."""
    addresses = parse_addresses(cells)
    places = locate(addresses)
    odd = np.flatnonzero((addresses.version == 0) & (numbers(pc.binary_length(cells)) > 0))
    if len(odd):
        lists = pc.split_pattern_regex(
            pc.utf8_slice_codeunits(cells.take(odd), 0, _LONGEST_LIST), r"[\s\pZ,;|\"'{}]+"
        )
        candidates = lists.flatten()
        for pattern, replacement in _UNWRAP:
            candidates = pc.replace_substring_regex(candidates, pattern, replacement)
        found = locate(_with_integers(parse_addresses(candidates), candidates))
        backwards = np.flatnonzero(found)[::-1]  # so that the first of a list is written last
        places[odd[numbers(lists.value_parent_indices())[backwards]]] = found[backwards]
    return places


def parse_addresses(text: pa.StringArray) -> Addresses:
    valid, number = _ipv4(text)
    version = valid * np.uint8(4)
    rest = np.flatnonzero(~valid)
    lengths = numbers(pc.binary_length(text))[rest]
    rest = rest[(lengths >= 2) & (lengths <= 39)]
    if len(rest):
        valid, high, low = _ipv6(text.take(rest))
        mapped = ((high == 0) & (low >> 32 == 0xFFFF)) | ((high == 0x64FF9B << 32) & (low >> 32 == 0))
        tunnelled = high >> 48 == 0x2002
        version[rest] = valid * np.where(mapped | tunnelled, 4, 6)
        number[rest] = np.select([mapped, tunnelled], [low & 0xFFFFFFFF, high >> 16 & 0xFFFFFFFF], high)
    return Addresses(version, number)


def _with_integers(addresses: Addresses, text: pa.StringArray) -> Addresses:
    """Many tables keep an IPv4 address as its integer."""
    rows = np.flatnonzero(numbers(pc.match_substring_regex(text, r"^[1-9]\d{7,9}$")))
    values = numbers(text.take(rows).cast(pa.uint64()))
    addresses.version[rows] = np.where(values < 2**32, 4, 0)
    addresses.number[rows] = values
    return addresses


def _columns(text: pa.StringArray, width: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Each value's first `width` bytes (then whatever follows it) as one row per position, and its length."""
    data, offsets = buffers(text)
    padded = np.concatenate([data, np.zeros(width, np.uint8)])
    windows = np.ndarray(len(data) + 1, f"V{width}", padded, strides=(1,))
    by_value = windows[offsets[:-1]].view(np.uint8).reshape(-1, width)
    return np.ascontiguousarray(by_value.T), np.minimum(np.diff(offsets), 255).astype(np.uint8)


def _ipv4(text: pa.StringArray) -> tuple[Flags, NDArray[np.uint64]]:
    """Reads all values at once, one character position at a time; the end of a value acts as a dot."""
    characters, lengths = _columns(text, 16)
    positions = np.arange(16, dtype=np.uint8)[:, None]
    inside = positions < lengths
    values = characters - np.uint8(ord("0"))
    digit = (values < 10) & inside
    stop = ((characters == ord(".")) & inside) | (positions == lengths)
    values *= digit

    octets = values.astype(np.uint16)  # the number that ends at each position
    octets[1:] += values[:-1] * np.uint8(10)
    octets[2:] += (values[:-2] * digit[1:-1]) * np.uint16(100)
    opens = digit.copy()
    opens[1:] &= ~digit[:-1]
    wrong = inside & ~digit & ~stop
    wrong[0] |= stop[0]
    wrong[1:] |= stop[1:] & (~digit[:-1] | (octets[:-1] > 255))
    wrong[:-1] |= opens[:-1] & (values[:-1] == 0) & digit[1:]  # a leading zero
    wrong[3:] |= digit[3:] & digit[2:-1] & digit[1:-2] & digit[:-3]
    valid = ~wrong.any(axis=0) & (stop.sum(axis=0, dtype=np.uint8) == 4) & (lengths < 16)

    number = np.zeros(len(text), np.uint32)
    for shift, octet in zip(stop[1:] * np.uint8(8), octets[:-1].astype(np.uint8) * stop[1:], strict=True):
        number <<= shift
        number |= octet
    return valid, number.astype(np.uint64)


def _ipv6(text: pa.StringArray) -> tuple[Flags, NDArray[np.uint64], NDArray[np.uint64]]:
    lists = pc.split_pattern(text, ":")
    counts = numbers(lists.value_lengths())
    firsts = offsets_of(counts)[:-1]
    characters, lengths = _columns(lists.flatten(), 4)
    groups = np.zeros(len(lengths), np.uint16)
    wrong = lengths > 4
    for position, nibbles in enumerate(_HEX.take(characters)):
        inside = position < lengths
        wrong |= inside & (nibbles > 15)
        groups = groups << inside * np.uint8(4) | nibbles * inside

    rows = np.repeat(np.arange(len(text)), counts)
    index = np.arange(len(rows)) - firsts[rows]
    to_end = counts[rows] - index
    empty = lengths == 0
    gap = empty & (index > 0) & (to_end > 1)  # the middle of "::"
    wrong |= empty & (index == 0) & ~np.roll(gap, -1)
    wrong |= empty & (to_end == 1) & ~np.roll(gap, 1)
    gaps, written = (np.add.reduceat(flags, firsts, dtype=np.int8) for flags in (gap, ~empty))
    valid = ~np.logical_or.reduceat(wrong, firsts) & np.where(
        gaps == 1, written < 8, (gaps == 0) & (written == 8)
    )

    gap_at = np.full(len(text), 99)
    gap_at[rows[gap]] = index[gap]
    used = np.flatnonzero(valid[rows] & ~empty)
    address = np.zeros((len(text), 8), ">u2")
    address[rows[used], np.where(index < gap_at[rows], index, 8 - to_end)[used]] = groups[used]
    halves = address.view(">u8").astype(np.uint64)
    return valid, halves[:, 0], halves[:, 1]
