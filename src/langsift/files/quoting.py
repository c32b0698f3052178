"""Cuts blocks of lines into blocks of whole CSV rows, with every quote in order.

Arrow's parser lets an unclosed quote swallow the rows after it without a word, and takes a quote
after padding for text. So it is given only rows that have passed through here.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from langsift.errors import InputError
from langsift.files.text import LINE_LIMIT, MAX_LINE_BYTES, Block, line_ends


def whole_rows(path: Path, blocks: Iterable[Block], delimiter: str) -> Iterator[Block]:
    unfinished = None
    for block in blocks:
        if unfinished:
            block, unfinished = Block(unfinished.data + block.data, unfinished.line), None
        if b'"' not in block.data:
            yield block
            continue
        quotes = _quotes(block.data)
        if not _is_standard(block.data, quotes, delimiter):
            block = _standardised(path, block, delimiter)
            quotes = _quotes(block.data)
        end = _end_of_last_row(block.data, quotes)
        if end < len(block.data):
            unfinished = Block(block.data[end:], block.line_at(end))
            if len(unfinished.data) > MAX_LINE_BYTES:
                raise _unclosed(path, unfinished.line, f"within the limit of {LINE_LIMIT} for a row")
        if end:
            yield Block(block.data[:end], block.line)
    if unfinished:
        raise _unclosed(path, unfinished.line, "before the file ends")


def first_line_of(block: Block, row: bytes) -> int:
    """The line on which a row with this text starts."""
    quotes = _quotes(block.data)
    for match in re.finditer(rb"(?<![^\r\n])(?=%b[\r\n])" % re.escape(row), block.data):
        if np.searchsorted(quotes, match.start()) % 2 == 0:
            return block.line_at(match.start())
    return block.line


def _quotes(data: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord('"'))


def _is_standard(data: bytes, quotes: NDArray[np.intp], delimiter: str) -> bool:
    """Whether quotes open and close only at the edges of cells, or stand doubled."""
    view = np.frombuffer(data, np.uint8)
    is_edge = np.zeros(256, bool)
    is_edge[list(b'"\r\n' + delimiter.encode())] = True
    # Position -1 is the block's final line end, which serves for a quote at position 0.
    return bool(
        is_edge.take(view.take(quotes[::2] - 1)).all() & is_edge.take(view.take(quotes[1::2] + 1)).all()
    )


def _standardised(path: Path, block: Block, delimiter: str) -> Block:
    """Drops padding around quoted cells, and quotes the cells that use quotes as text (`Al "Bo" Li`)."""
    cell_with_quote = rb"""(?x) (?<![^%(edge)b]) (?:
        [ ]*+ (?P<quoted> "(?:[^"]++|"")*+ (?:"|\Z) ) [ ]*+ (?![^%(edge)b])
        | [^"%(edge)b]*+ " [^%(edge)b]*+
    )""" % {b"edge": re.escape(delimiter).encode() + rb"\r\n"}

    def standardise(cell: re.Match[bytes]) -> bytes:
        if cell["quoted"]:
            return cell["quoted"]
        if cell[0].lstrip().startswith(b'"') and cell[0].count(b'"') % 2:
            raise _unclosed(path, block.line_at(cell.start()), "at the end of its cell")
        return b'"' + cell[0].replace(b'"', b'""') + b'"'

    return Block(re.sub(cell_with_quote, standardise, block.data), block.line)


def _end_of_last_row(data: bytes, quotes: NDArray[np.intp]) -> int:
    """Just past the last line end that has an even number of quotes before it."""
    if len(quotes) % 2 == 0:
        return len(data)
    ends = np.flatnonzero(line_ends(data))
    outside = ends[np.searchsorted(quotes, ends) % 2 == 0]
    return int(outside[-1]) + 1 if len(outside) else 0


def _unclosed(path: Path, line: int, where: str) -> InputError:
    return InputError(
        f"{path}, line {line}, opens a quote that is not closed {where}.\n"
        'Close it, and write any quote inside a quoted cell twice ("").'
    )
