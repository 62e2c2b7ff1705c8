"""Lays the records of a run out as a Dataset."""

import re
from collections import Counter
from collections.abc import Hashable

import cftime
import numpy as np
import xarray as xr

from ._errors import HsbdiagError
from ._types import Json
from ._variables import Array

DATE = re.compile(r"(-?\d+)-(\d+)-(\d+)T(\d+):(\d+):([\d.]+)")

# These are the years that datetime64 holds in every version of xarray.
YEARS_OF_NUMPY = range(1678, 2262)


def dataset_of_result(result: Json, columns: list[Json]) -> xr.Dataset:
    """Gives each number a variable. It has an axis of series, regions or layers only if there are several."""
    records = result["records"]
    labels = {
        "series": [r["source"] for r in records], "time": _times_of(records),
        "region": [r["region"] for r in records], "layer": [r["layer"] for r in records],
    }
    axes = {axis: list(dict.fromkeys(values)) for axis, values in labels.items()}
    axes["time"].sort()
    places = tuple(_places(labels[axis], values) for axis, values in axes.items())
    if len(set(zip(*places))) < len(records):
        raise HsbdiagError("two records of a series have one time; use the command, whose tables can show both")

    variables = {}
    for column in columns:
        if any(column["key"] in r for r in records):
            values = np.full([len(axis) for axis in axes.values()], np.nan)
            values[places] = [r.get(column["key"], np.nan) for r in records]
            attrs = {"units": column["units"], "long_name": column["description"]}
            variables[column["key"]] = xr.Variable(list(axes), values, attrs)
    dataset = xr.Dataset(variables, {axis: values for axis, values in axes.items() if axis != "time"})
    if isinstance(axes["time"][0], cftime.datetime):
        dataset = dataset.assign_coords(_time_coordinates(axes["time"]))
        _add_periods(dataset, records, places)
    _add_northward(dataset, result.get("northward_transport", []))
    dataset.attrs = {key: value for key, value in result["provenance"].items() if isinstance(value, (str, float))}
    return dataset.squeeze([axis for axis in ("series", "region", "layer") if len(axes[axis]) == 1])


def parse_date(text: str, calendar: str) -> cftime.datetime:
    """Reads a date as the command writes it."""
    match = DATE.match(text)
    assert match is not None, text
    *whole, seconds = match.groups()
    second, microsecond = divmod(round(float(seconds) * 1e6), 1000000)
    names = {"360_day": "360Day", "noleap": "NoLeap", "all_leap": "AllLeap", "julian": "Julian",
             "standard": "Gregorian", "proleptic_gregorian": "ProlepticGregorian"}
    return getattr(cftime, "Datetime" + names[calendar])(*map(int, whole), second, microsecond)


def _places(labels: list[Hashable], axis: list[Hashable]) -> list[int]:
    place_of = {label: n for n, label in enumerate(axis)}
    return [place_of[label] for label in labels]


def _times_of(records: list[Json]) -> list[Hashable]:
    """Returns the date of each record or, if the run has none, its place in its series."""
    calendars = {r.get("calendar") if r.get("time") else None for r in records}
    if len(calendars) > 1:
        names = ", ".join(dict.fromkeys(r["source"] for r in records))
        raise HsbdiagError(f"the series {names} share no calendar; choose one with series=")
    if None not in calendars:
        return [parse_date(r["time"], r["calendar"]) for r in records]
    counts: Counter[tuple[str, str, str]] = Counter()
    places: list[Hashable] = []
    for r in records:
        places.append(counts[r["source"], r["region"], r["layer"]])
        counts[r["source"], r["region"], r["layer"]] += 1
    return places


def _as_axis(dates: list[cftime.datetime]) -> Array:
    """Gives dates the type that xarray would."""
    is_usual = all(d.calendar in ("standard", "proleptic_gregorian") and d.year in YEARS_OF_NUMPY for d in dates)
    return np.array([d.isoformat() for d in dates], "datetime64[ns]") if is_usual else np.array(dates)


def _time_coordinates(dates: list[cftime.datetime]) -> dict[str, xr.Variable]:
    years = []
    for date in dates:
        start = date.replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
        years.append(date.year + (date - start) / (start.replace(year=date.year + 1) - start))
    return {
        "time": xr.Variable("time", _as_axis(dates), {"standard_name": "time"}, {"calendar": dates[0].calendar}),
        "year": xr.Variable("time", years, {"long_name": "year"}),  # Matplotlib can draw this in any calendar.
    }


def _add_periods(dataset: xr.Dataset, records: list[Json], places: tuple[list[int], ...]) -> None:
    """Gives the times their bounds, if they are those of one series of means."""
    if dataset.sizes["series"] > 1 or not all(r.get("period_start") for r in records):
        return
    at_time = dict(sorted(dict(zip(places[1], records)).items()))
    ends = [parse_date(r[key], r["calendar"]) for r in at_time.values() for key in ("period_start", "period_end")]
    dataset.coords["period_start"] = ("time", _as_axis(ends)[0::2])
    dataset.coords["period_end"] = ("time", _as_axis(ends)[1::2])


def _add_northward(dataset: xr.Dataset, transports: list[Json]) -> None:
    if not transports:
        return
    latitudes = sorted({t["latitude"] for t in transports})
    dataset.coords["latitude"] = ("latitude", latitudes, {"units": "degrees_north"})
    for key, units in [("heat_W", "W"), ("salt_kg_s", "kg s-1")]:
        for name in (key, key.replace("_", "_residual_", 1)):
            known = {(t["source"], t["latitude"]): t[name] for t in transports if name in t}
            values = [[known.get((s, latitude), np.nan) for latitude in latitudes] for s in dataset["series"].values]
            dataset["northward_" + name] = (("series", "latitude"), values, {"units": units})
