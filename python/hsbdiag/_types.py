"""The types that several modules share."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, Union

import numpy as np
import xarray as xr
from numpy.typing import NDArray

OneSource: TypeAlias = Union[str, os.PathLike[str], xr.Dataset]
Source: TypeAlias = Union[OneSource, Sequence[OneSource]]

Setting: TypeAlias = Union[
    None, bool, float, OneSource, NDArray[np.generic], Sequence["Setting"], Mapping[str, "Setting"]
]

# An object of JSON. The manual's page on commands lists the keys of those that the command writes.
Json: TypeAlias = dict[str, Any]
