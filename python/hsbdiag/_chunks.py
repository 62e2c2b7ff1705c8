"""Computes single chunks of a Dask array. Slicing it would go through its whole graph for each one."""

import functools
import itertools
import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from numpy.typing import NDArray

if TYPE_CHECKING:
    import dask.array


class DaskChunks:
    """The chunks of one array."""

    def __init__(self, array: "dask.array.core.Array") -> None:
        self._array = array
        # For each axis, the number of the chunk that has some start and length.
        self._numbers = [
            {place: n for n, place in enumerate(zip(itertools.accumulate(lengths, initial=0), lengths))}
            for lengths in array.chunks
        ]

    @functools.cached_property
    def _tasks(self) -> dict[Hashable, object]:
        return dict(self._array.__dask_graph__())

    def load(self, start: list[int], count: list[int]) -> NDArray[np.generic] | None:
        """Returns the values in a box, or None unless that is exactly one chunk."""
        import dask.local
        import dask.optimization

        index = [numbers.get(place) for numbers, place in zip(self._numbers, zip(start, count))]
        if None in index:
            return None
        key = (self._array.name, *index)
        values = dask.local.get_sync(dask.optimization.cull(self._tasks, [key])[0], key)
        return np.asarray(xr.Variable([str(n) for n in range(len(index))], values))  # That makes masked values NaN.


def chunks_of(variable: xr.Variable) -> DaskChunks | None:
    """Returns None if a variable is no Dask array, or if a cluster holds any of its chunks."""
    if not variable.chunks or not hasattr(variable.data, "__dask_graph__"):
        return None
    distributed = sys.modules.get("distributed")
    return None if distributed and distributed.futures_of(variable.data) else DaskChunks(variable.data)
