"""Gives the variables of a Dataset back the form that they have in a file, which is what the command reads."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ._chunks import DaskChunks, chunks_of
from ._errors import HsbdiagError
from ._types import Json

Array = NDArray[np.generic]
Loader = Callable[[xr.Variable], Array]

# NetCDF's number for each type.
TYPE_NUMBERS = {"i1": 1, "S1": 2, "i2": 3, "i4": 4, "f4": 5, "f8": 6, "u1": 7, "u2": 8, "u4": 9, "i8": 10, "u8": 11}

# Decoding moves these attributes to the encoding.
LABELS_IN_ENCODING = (
    "bounds", "cell_measures", "climatology", "formula_terms", "least_significant_digit",
    "original_shape",  # It shows that a variable has been cut.
)

LARGEST_BLOCK = 1 << 27  # [bytes]
SMALL_VARIABLE = 1 << 20  # [bytes]


@dataclass
class Packing:
    """How decoded values were stored as integers."""

    dtype: np.dtype[np.generic]
    scale: np.generic
    offset: np.generic
    fill: np.generic

    def pack(self, values: Array) -> Array:
        """Returns the integers that gave some values, and refuses values that no integers gave."""
        exact, scale, offset = values.astype("f8"), self.scale.item(), self.offset.item()
        steps = np.rint((exact - offset) / scale)
        decoding_error = 4 * np.finfo(values.dtype.name).eps * (np.abs(exact) + abs(offset))
        limits = np.iinfo(self.dtype.name)
        is_changed = np.abs(steps * scale + offset - exact) > decoding_error
        if np.any(is_changed | (steps < limits.min) | (steps > limits.max) | (steps == self.fill)):
            raise HsbdiagError("its values have changed since they were unpacked, so its encoding is out of date; "
                               "clear that (.encoding = {})")
        return np.where(np.isnan(steps), self.fill, steps).astype(self.dtype)


@dataclass
class StoredVariable:
    """A variable with its attributes and its values as a file would have them."""

    name: str
    variable: xr.Variable
    attrs: dict[Hashable, object]
    packing: Packing | None
    chunks: DaskChunks | None = None  # None unless Dask's chunks can be computed in this process

    @property
    def dtype(self) -> np.dtype[np.generic]:
        if self.packing:
            return self.packing.dtype
        code = self.variable.dtype.str[1:]
        return np.dtype({"b1": "i1", "f2": "f4"}.get(code, code))

    def whole_array(self) -> Array | None:
        """Returns the values if they lie in memory, in the form and the order of a file."""
        if not self.variable._in_memory or self.packing:
            return None
        values = self.variable.values
        return values if values.flags.c_contiguous and values.dtype == self.dtype else None

    def block(self, start: list[int], count: list[int], load: Loader) -> Array:
        """Returns the values in a box."""
        values = self.chunks.load(start, count) if self.chunks else None
        if values is None:
            values = load(self.variable[tuple(slice(first, first + n) for first, n in zip(start, count))])
        return np.ascontiguousarray(self.packing.pack(values) if self.packing else values, dtype=self.dtype)

    def block_shape(self) -> list[int]:
        """Follows the chunks that Dask or the store has. With none, a block is about one level of one record."""
        variable, most_bytes = self.variable, LARGEST_BLOCK
        stored = variable.encoding.get("preferred_chunks")
        if variable.chunks:
            shape = [max(lengths) for lengths in variable.chunks]
        elif stored and not variable._in_memory:
            shape = [min(int(np.max(stored.get(dim, size))), size) for dim, size in variable.sizes.items()]
        else:
            shape, most_bytes = list(variable.shape), max(SMALL_VARIABLE, math.prod(variable.shape[-2:]) * 8)
        for axis, length in enumerate(shape):
            rest = math.prod(shape[axis + 1:]) * self.dtype.itemsize
            shape[axis] = max(1, min(length, most_bytes // max(1, rest)))
        return shape

    def header(self, number: int, unlimited: set[Hashable]) -> Json:
        """Describes the variable to the command, which will ask for it by a number."""
        dims = [{"Name": str(d), "Len": n, "Unlimited": d in unlimited} for d, n in self.variable.sizes.items()]
        whole = self.whole_array()
        place: Json = {"Chunk": self.block_shape()} if whole is None else {"Address": whole.ctypes.data}
        return {
            "Name": self.name, "Number": number, "Type": TYPE_NUMBERS[self.dtype.str[1:]], "Dims": dims,
            "Attrs": describe_attributes(self.attrs), **place,
        }


def describe_attributes(attrs: Mapping[Hashable, object]) -> Json:
    """Gives each attribute its type. One that no file could hold is given as text."""
    described: Json = {}
    for name, value in attrs.items():
        is_list = isinstance(value, (list, tuple)) and all(isinstance(x, (int, float, np.number)) for x in value)
        is_numeric = is_list or isinstance(value, (int, float, np.number, np.ndarray))
        numbers = np.array(value).ravel() if is_numeric else None
        if numbers is not None and numbers.dtype.kind in "iuf" and numbers.dtype.str[1:] in TYPE_NUMBERS:
            texts = [repr(float(x)) for x in numbers]
            described[str(name)] = {"Type": TYPE_NUMBERS[numbers.dtype.str[1:]], "Numbers": texts}
        else:
            text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
            described[str(name)] = {"Type": TYPE_NUMBERS["S1"], "Text": text.strip("\0 ")}
    return described


def stored_variables(dataset: xr.Dataset, load: Loader) -> list[StoredVariable]:
    """Returns those of a dataset's variables that hold numbers, times or a list of names."""
    variables, _ = xr.conventions.encode_dataset_coordinates(dataset)
    variables = {**variables, **encode_times(variables, load)}
    stored = []
    for name, given in variables.items():
        variable = given.to_base_variable()
        attrs: dict[Hashable, object] = {k: v for k, v in variable.encoding.items() if k in LABELS_IN_ENCODING}
        attrs.update(variable.attrs)
        if variable.dtype.kind in "SUO" and variable.ndim == 1:
            variable = as_characters(str(name), loaded(variable, load))
        elif variable.size == 1 or variable.ndim <= 1 and variable.nbytes <= SMALL_VARIABLE:
            variable = loaded(variable, load)
        packing = packing_of(variable)
        if packing:
            attrs.update(scale_factor=packing.scale, add_offset=packing.offset, _FillValue=packing.fill)
            attrs.pop("missing_value", None)
        candidate = StoredVariable(str(name), variable, attrs, packing, chunks_of(variable))
        if (variable.dtype.kind in "biuf" or variable.dtype == "S1") and candidate.dtype.str[1:] in TYPE_NUMBERS:
            stored.append(candidate)
    return stored


def loaded(variable: xr.Variable, load: Loader) -> xr.Variable:
    """Returns a variable in memory. Dask's own pool of threads is left alone, as it does not survive a fork."""
    return variable.copy(deep=False, data=load(variable))


def encode_times(variables: Mapping[Hashable, xr.Variable], load: Loader) -> dict[Hashable, xr.Variable]:
    """Turns dates and durations back into numbers, in the units that they came in."""
    times = {}
    for name, variable in variables.items():
        if variable.dtype.kind in "mMO" and 0 < variable.nbytes <= 64 * SMALL_VARIABLE:
            dates = loaded(variable.to_base_variable(), load)
            if dates.dtype.kind != "O" or hasattr(dates.values.flat[0], "calendar"):
                # The type and the fill of the file do not matter here, and might round times that have been changed.
                dates.encoding = {k: v for k, v in dates.encoding.items() if k in ("units", "calendar", "bounds")}
                times[name] = dates
    for variable in times.values():
        if "units" in variable.encoding and variable.dtype.kind == "M":
            variable.encoding.setdefault("calendar", "standard")  # That is what a file means by naming none.
        elif "units" not in variable.encoding and variable.dtype.kind != "m":  # An axis and its bounds must agree.
            variable.encoding["units"] = "seconds since 1970-01-01"
        variable.encoding["dtype"] = np.dtype("f8")
        variable.encoding["_FillValue"] = None
    encoded: dict[Hashable, xr.Variable] = xr.conventions.cf_encoder(times, {})[0]
    return encoded


def as_characters(name: str, names: xr.Variable) -> xr.Variable:
    """Returns a list of names as rows of characters."""
    rows = np.array([x if isinstance(x, bytes) else str(x).encode() for x in names.values], dtype="S")
    return xr.Variable((*names.dims, name + "_length"), rows.view("S1").reshape(len(rows), rows.itemsize))


def packing_of(variable: xr.Variable) -> Packing | None:
    """Returns None unless xarray has unpacked the variable from integers."""
    encoding = variable.encoding
    dtype = np.dtype(encoding.get("dtype", "f8"))
    if variable.dtype.kind != "f" or dtype.kind not in "iu" or not {"scale_factor", "add_offset"} & set(encoding):
        return None
    fills = [encoding[key] for key in ("_FillValue", "missing_value") if encoding.get(key) is not None]
    kind = "u" if str(encoding.get("_Unsigned")).lower() == "true" else dtype.kind
    dtype = np.dtype(f"{kind}{dtype.itemsize}")
    if not fills:  # No value is missing, so a wider type can lend a fill value that is not in use.
        dtype = np.dtype(f"i{min(8, 2 * dtype.itemsize)}")
        fills = [np.iinfo(dtype).min]
    scale, offset = np.ravel(encoding.get("scale_factor", 1.0))[0], np.ravel(encoding.get("add_offset", 0.0))[0]
    return Packing(dtype, scale, offset, np.ravel(fills[0]).astype(dtype)[0])
