"""Times the Python package beside xarray, in memory and from Zarr. The package must be installed.

usage: datasets.py DIR
"""

import shutil
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import dask
import numpy as np
import xarray as xr
from files import RHO0_CP, STREAM, make

import hsbdiag

FIELDS = ["thetao", "so", "e3t"]

# It prints the peak memory of Python.
MEMORY = """
import sys, warnings, xarray, hsbdiag
warnings.simplefilter("ignore")
hsbdiag.run(xarray.open_zarr(sys.argv[1]).isel(time_counter=slice(int(sys.argv[3]))), mesh=sys.argv[2])
own = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(int(own.split()[1]) >> 10, "MiB in Python")
"""


def sum_with_xarray(run: xr.Dataset, area: xr.DataArray) -> list[xr.DataArray]:
    volume = run.e3t.astype("f8") * area
    return [x.sum(["deptht", "y", "x"]) for x in (volume, volume * run.thetao, volume * run.so)]


def only_load(run: xr.Dataset) -> None:
    """Loads every chunk on Dask's threads, and keeps one value of each."""
    dask.compute(*(run[name].data.map_blocks(lambda x: x[:1, :1, :1, :1].copy(), chunks=(1, 1, 1, 1)) for name in FIELDS))


def in_turn(ours: Callable[[], object], peer: Callable[[], object]) -> tuple[float, float]:
    """Returns the median time of each over five rounds [s]."""
    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    rounds = [(seconds(ours), seconds(peer)) for _ in range(5)]
    return statistics.median(r[0] for r in rounds), statistics.median(r[1] for r in rounds)


def main(root: Path) -> None:
    where = make(root, "plain", "--deflate 0")
    mesh, run = where / "mesh_mask.nc", xr.load_dataset(where / STREAM)
    with xr.open_dataset(mesh) as grid:
        area = (grid.e1t * grid.e2t).squeeze(drop=True).load()
    np.testing.assert_allclose(hsbdiag.run(run).heat_J, RHO0_CP * sum_with_xarray(run, area)[1], rtol=1e-11)
    ours, peer = in_turn(lambda: hsbdiag.run(run), lambda: sum_with_xarray(run, area))
    print(f"in memory: {ours:.3f} s, and xarray {peer:.3f} s, {peer / ours:.1f}x")

    for variable in run.variables.values():
        variable.encoding = {k: v for k, v in variable.encoding.items() if k in ("units", "calendar", "dtype")}
    for levels in (75, 15, 1):
        store = root / "year.zarr"
        shutil.rmtree(store, ignore_errors=True)
        run.chunk({"time_counter": 1, "deptht": levels}).to_zarr(store)
        lazy = xr.open_zarr(store)
        ours, peer = in_turn(lambda: hsbdiag.run(lazy, mesh), lambda: only_load(lazy))
        print(f"Zarr, {levels} levels a chunk: {ours:.3f} s, and loading {peer:.3f} s, {ours / peer:.2f} times as long")
        for records in ("3", "12") if levels == 15 else ():
            print(f"  {records} records:", end=" ", flush=True)
            subprocess.run([sys.executable, "-c", MEMORY, store, mesh, records], check=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
