import json
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import hsbdiag

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "testdata"
COMMAND = Path(hsbdiag.__file__).parent / "native" / "bin" / "hsbdiag"
CLEAN = DATA / "nemo-5.0/full_T_nomelt/FULL_6h_00010101_00010101_budget_T.nc"
LEAKING = DATA / "nemo-5.0/gyre_leak/GYRE_3d_00010101_00010112_budget_T.nc"


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@pytest.fixture(scope="session")
def long_run(tmp_path_factory):
    """Twelve records of float32 with their fluxes, and the mesh beside them."""
    folder = tmp_path_factory.mktemp("demo") / "run"
    flags = "--size 40x30x6 --records 12 --steps 1 --files budget --float32".split()
    subprocess.run([COMMAND, "demo", folder, *flags], check=True, capture_output=True)
    return next(path for path in sorted(folder.glob("*_T.nc")) if "thetao" in xr.open_dataset(path))


def small_ocean(dtype="f8"):
    rng = np.random.default_rng(2)
    mask = rng.random((4, 6, 7)) < 0.8
    mask[0] = True
    temperature = np.where(mask, rng.uniform(0, 25, mask.shape), np.nan).astype(dtype)
    area = rng.uniform(1e8, 1e9, (6, 7))
    return area, mask, temperature, np.full(mask.shape, 35, dtype), np.full(mask.shape, 10, dtype)


def command(*arguments):
    """Returns the JSON that the command prints."""
    return json.loads(subprocess.run([COMMAND, *arguments, "--format", "json"], capture_output=True).stdout)


def assert_has_bits(result, *arguments):
    """Compares every number of a result of one series with those that the command prints."""
    records = command("run", *arguments)["records"]
    times = list(dict.fromkeys(r.get("time") for r in records))
    assert result.sizes["time"] == len(times)
    count = 0
    for r in records:
        labels = {axis: r[axis] for axis in ("region", "layer") if axis in result.dims}
        part = result.isel(time=times.index(r.get("time"))).sel(labels)
        numbers = {key: value for key, value in r.items() if not isinstance(value, str)}
        assert {key: float(part[key]) for key in numbers} == numbers
        count += len(numbers)
    assert count == sum(int(np.isfinite(v).sum()) for v in result.data_vars.values())
