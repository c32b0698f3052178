"""Cuts an e-mail address in two. `sql/hosts.sql` cleans the host, once for each distinct one."""

import numpy as np
import pyarrow as pa

from langsift.arrays import buffers


def split_addresses(cells: pa.StringArray) -> tuple[pa.StringArray, pa.StringArray]:
    """What stands before each cell's first `@`, and what follows it. Both are empty without one."""
    data, offsets = buffers(cells)
    starts, ends = offsets[:-1], offsets[1:]
    signs = np.append(np.flatnonzero(data == ord("@")), len(data)).astype(np.int32)
    sign = signs[np.searchsorted(signs, starts)]
    found = sign < ends

    # New offsets over the same bytes turn each cell into three values: mailbox, sign, host.
    cuts = np.full(3 * len(cells) + 1, len(data), np.int32)
    cuts[0:-1:3] = starts
    cuts[1::3] = np.where(found, sign, starts)
    cuts[2::3] = np.where(found, sign + 1, ends)
    parts = pa.StringArray.from_buffers(3 * len(cells), pa.py_buffer(cuts), pa.py_buffer(data))
    return parts.take(np.arange(0, len(parts), 3)), parts.take(np.arange(2, len(parts), 3))
