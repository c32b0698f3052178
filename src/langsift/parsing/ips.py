"""IP addresses as numbers. A plain address is valid exactly when Python's `ipaddress` accepts it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from langsift.arrays import Ints, buffers, numbers, taken
from langsift.compiled import loop, step, unsigned, wide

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
            pc.utf8_slice_codeunits(taken(cells, odd), 0, _LONGEST_LIST), r"[\s\x{a0},;|\"'{}]+"
        )
        candidates = lists.flatten()
        for pattern, replacement in _UNWRAP:
            candidates = pc.replace_substring_regex(candidates, pattern, replacement)
        found = locate(_with_integers(parse_addresses(candidates), candidates))
        backwards = np.flatnonzero(found)[::-1]  # so that the first of a list is written last
        places[odd[numbers(lists.value_parent_indices())[backwards]]] = found[backwards]
    return places


def parse_addresses(text: pa.StringArray) -> Addresses:
    addresses = Addresses(np.zeros(len(text), np.uint8), np.zeros(len(text), np.uint64))
    _parse(*buffers(text), _HEX, np.empty(8, np.int64), addresses.version, addresses.number)
    return addresses


def _with_integers(addresses: Addresses, text: pa.StringArray) -> Addresses:
    """Many tables keep an IPv4 address as its integer."""
    rows = np.flatnonzero(numbers(pc.match_substring_regex(text, r"^[1-9]\d{7,9}$")))
    values = numbers(taken(text, rows).cast(pa.uint64()))
    addresses.version[rows] = np.where(values < 2**32, 4, 0)
    addresses.number[rows] = values
    return addresses


@loop
def _parse(data: Ints, offsets: Ints, hexadecimal: Ints, groups: Ints, versions: Ints, numbers: Ints) -> None:
    for row in range(len(versions)):
        start, end = wide(offsets[row]), wide(offsets[row + 1])
        number = _ipv4(data, start, end)
        if number >= 0:
            versions[row], numbers[row] = 4, number
        elif _ipv6(data, start, end, hexadecimal, groups):
            high = groups[0] << 48 | groups[1] << 32 | groups[2] << 16 | groups[3]
            middle = groups[4] << 16 | groups[5]
            if (high == 0 and middle == 0xFFFF) or (high == 0x64FF9B << 32 and middle == 0):  # mapped, NAT64
                versions[row], numbers[row] = 4, groups[6] << 16 | groups[7]
            elif groups[0] == 0x2002:  # 6to4
                versions[row], numbers[row] = 4, groups[1] << 16 | groups[2]
            else:
                versions[row], numbers[row] = 6, high


@step
def _ipv4(data: Ints, start: int, end: int) -> int:
    """The address, or -1."""
    if not 7 <= end - start <= 15:
        return -1
    number = octet = digits = dots = 0
    wrong = False
    for at in range(
        unsigned(start), unsigned(end)
    ):  # without branches, since no processor can predict where the dots fall
        value, dot = wide(data[at]) - 48, data[at] == 46
        wrong |= (digits == 0) if dot else (value < 0) | (value > 9) | (digits > 0) & (octet == 0)
        number = number << 8 | octet if dot else number
        octet = 0 if dot else octet * 10 + value
        digits = 0 if dot else digits + 1
        dots += dot
        wrong |= octet > 255
    return -1 if wrong or dots != 3 or digits == 0 else number << 8 | octet


@step
def _ipv6(data: Ints, start: int, end: int, hexadecimal: Ints, groups: Ints) -> bool:
    """Fills the eight groups, if it is an address."""
    count, gap, at = 0, -1, start  # `gap` is how many groups stand before "::"
    if end - start >= 2 and data[at] == data[at + 1] == 58:  # :
        gap, at = 0, at + 2
    while at < end:
        first, group = at, 0
        while at < min(end, first + 4) and hexadecimal[data[at]] < 16:
            group, at = group << 4 | hexadecimal[data[at]], at + 1
        if at == first or count == 8 or (at < end and (data[at] != 58 or at + 1 == end)):
            return False
        groups[count], count, at = group, count + 1, at + 1
        if at < end and data[at] == 58 and gap < 0:
            gap, at = count, at + 1
    if (gap < 0) != (count == 8):
        return False
    for position in range(7, gap - 1 if gap >= 0 else 7, -1):
        source = position - (8 - count)
        groups[position] = groups[source] if source >= gap else 0
    return True
