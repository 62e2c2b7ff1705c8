"""The results of check, locate and compare."""

import html
from collections.abc import Sequence

import numpy as np
import xarray as xr

from ._types import Json


class _Result:
    """What the command has found, in its words and in the keys of its JSON."""

    def __init__(self, details: Json, text: str) -> None:
        self.details = details
        self.text = text

    @property
    def verdict(self) -> str:
        """One of "pass", "fail" and "undecided"."""
        return str(self.details["verdict"])

    def __bool__(self) -> bool:
        """Only a pass is true, so that a bare assert cannot let a failure through."""
        return self.verdict == "pass"

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _rows(self) -> list[Sequence[object]]:
        """Returns the table for a notebook, with its heading first."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        def cells(row: Sequence[object], tag: str) -> str:
            texts = (f"{x:.3g}" if isinstance(x, float) else "" if x is None else str(x) for x in row)
            return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

        heading, *rows = self._rows()
        table = cells(heading, "th") + "".join(cells(row, "td") for row in rows)
        return (f"<p><b>{self.verdict.upper()}</b></p><table>{table}</table>"
                f"<details><summary>In full</summary><pre>{html.escape(self.text)}</pre></details>")


def _table(items: list[Json], dim: str, keys: Sequence[str]) -> xr.Dataset:
    return xr.Dataset({key: (dim, np.array([item.get(key, np.nan) for item in items])) for key in keys})


def _closed(interval: Json | None) -> Json:
    """Returns no numbers for an interval that is sure to lack a term, since its residual is then no leak."""
    return {} if not interval or any(gap.get("certain") for gap in interval["missing"]) else interval


class Check(_Result):
    """The verdict on conservation."""

    @property
    def quantities(self) -> xr.Dataset:
        """By quantity: its verdict, its tolerance, and its residual and uncertainty over the whole span."""
        items = [{**_closed(q.get("span")), **q} for q in self.details["quantities"]]
        keys = ("quantity", "verdict", "residual", "uncertainty", "tolerance", "units")
        return _table(items, "quantity", keys)

    def _rows(self) -> list[Sequence[object]]:
        rows: list[Sequence[object]] = [("", "verdict", "residual", "uncertainty", "tolerance", "units")]
        for q in self.details["quantities"]:
            span = _closed(q.get("first_failure") or q.get("span"))
            rows.append((
                q["quantity"], q["verdict"], span.get("residual"), span.get("uncertainty"), q["tolerance"], q["units"]
            ))
        return rows


class Location(_Result):
    """The verdict on each column."""

    @property
    def columns(self) -> xr.Dataset:
        """The columns that leak. Their i and j count from 1, as the command's do."""
        items = [{**leak, **column} for leak in self.details["leaks"] for column in leak["columns"]]
        return _table(items, "column", ("quantity", "i", "j", "lon", "lat", "residual", "uncertainty", "units"))

    def _rows(self) -> list[Sequence[object]]:
        keys = ("quantity", "verdict", "columns_passed", "columns_failed", "columns_undecided")
        heading: Sequence[object] = [key.replace("_", " ") for key in keys]
        return [heading, *([q.get(key) for key in keys] for q in self.details["quantities"])]


class Comparison(_Result):
    """Whether two runs are the same."""

    @property
    def verdict(self) -> str:
        """It is "pass" if they are the same, and otherwise "fail"."""
        return "pass" if self.details["same"] else "fail"

    def _rows(self) -> list[Sequence[object]]:
        keys = ("records_compared", "records_differing", "records_unmatched")
        return [[key.replace("_", " ") for key in keys], [self.details.get(key) for key in keys]]
