import shutil
import subprocess

import numpy as np
import pytest
import xarray as xr
from conftest import CLEAN, COMMAND, DATA, LEAKING, assert_has_bits, command

import hsbdiag

WAYS_TO_OPEN = {
    "path": lambda path: path,
    "lazy": xr.open_dataset,
    "in memory": xr.load_dataset,
    "not decoded": lambda path: xr.load_dataset(path, decode_cf=False),
    "all coordinates": lambda path: xr.open_dataset(path, decode_coords="all"),
    "dask": lambda path: xr.open_dataset(path, chunks={"time_counter": 1, "deptht": 3, "x": 11}),
    "Fortran's order": lambda path: xr.load_dataset(path).pipe(in_fortran_order),
}


def in_fortran_order(dataset):
    for variable in dataset.data_vars.values():
        variable.data = np.asfortranarray(variable)
    return dataset


@pytest.mark.parametrize("way", WAYS_TO_OPEN)
@pytest.mark.parametrize("path", [CLEAN, LEAKING], ids=["clean", "leaking"])
def test_a_dataset_has_the_bits_of_its_file(path, way):
    source = WAYS_TO_OPEN[way](path)
    assert_has_bits(hsbdiag.run(source), path)
    assert hsbdiag.check(source).details["quantities"] == command("check", path)["quantities"]


@pytest.mark.parametrize("chunks", [{"time_counter": 1}, {"time_counter": 5, "deptht": 1}, {"y": 7, "x": 9}])
def test_zarr_has_the_bits_of_the_file(long_run, tmp_path, chunks):
    dataset = xr.open_dataset(long_run)
    for variable in dataset.variables.values():
        variable.encoding = {k: v for k, v in variable.encoding.items() if k in ("units", "calendar", "dtype")}
    store = tmp_path / "run.zarr"
    dataset.chunk(chunks).to_zarr(store)
    settings = tmp_path / "settings.yaml"
    settings.write_text("processes: {}\nfree-surface: nonlinear\ntime-scheme: rk3")
    alone = shutil.copy(long_run, tmp_path)
    mesh = long_run.parent / "mesh_mask.nc"
    for source in store, xr.open_zarr(store), xr.open_dataset(store, engine="zarr"):
        result = hsbdiag.run(source, xr.open_dataset(mesh), processes={}, free_surface="nonlinear", time_scheme="rk3")
        assert_has_bits(result, alone, "--mesh", mesh, "--config", settings)


def test_the_command_sends_zarr_to_the_package(tmp_path):
    xr.Dataset({"a": ("x", [1.0])}).to_zarr(tmp_path / "a.zarr")
    done = subprocess.run([COMMAND, "run", tmp_path / "a.zarr"], capture_output=True, text=True)
    assert done.returncode == 2 and "use the Python package" in done.stderr


def test_packing_is_taken_from_the_encoding(long_run, tmp_path):
    path = shutil.copytree(long_run.parent, tmp_path / "run") / long_run.name
    dataset = xr.load_dataset(long_run)
    packing = {"dtype": "i2", "scale_factor": np.float32(0.001), "add_offset": np.float32(10), "_FillValue": -32768}
    dataset["thetao"].encoding = packing
    dataset.to_netcdf(path)
    packed = xr.load_dataset(path)
    assert_has_bits(hsbdiag.run(packed), path)

    packed["thetao"].values += 0.0004
    with pytest.raises(hsbdiag.HsbdiagError, match="thetao.*encoding is out of date"):
        hsbdiag.run(packed)


def test_packing_is_found_in_the_values_once_the_encoding_is_gone(long_run):
    dataset = xr.load_dataset(long_run)
    exact = hsbdiag.check(dataset).details["quantities"][0]["span"]
    dataset["thetao"].values = np.trunc((dataset["thetao"].values.astype("f8") - 13.3) / 0.00061) * 0.00061 + 13.3
    with xr.set_options(keep_attrs=True):
        masked = dataset.map(lambda v: v.where(v == v) if v.dtype.kind == "f" else v)
    heat = hsbdiag.check(masked).details["quantities"][0]
    assert abs(heat["span"]["residual"] - exact["residual"]) < heat["span"]["uncertainty"]
    assert "steps of 0.00061" in str(heat["missing"])


@pytest.mark.parametrize("cut", [{"j": slice(2, None)}, {"lev": slice(2, None)}, {"lev": [0]}])
def test_a_part_of_an_ocean_does_not_fail(cut):
    paths = [p for p in DATA.glob("long/cmip/**/historical/**/*.nc") if "_186" not in p.name and "_187" not in p.name]
    whole = xr.merge([xr.open_dataset(path) for path in paths], compat="override")
    heat = hsbdiag.check(whole.isel(cut), processes={"geothermal": True}, rho0=1026, cp=3991.86795711963)
    assert heat.verdict == "undecided" and "only a part of the ocean" in heat.text


def test_a_dataset_from_no_file_gives_numpys_sums():
    rng = np.random.default_rng(1)
    cells, shape = ("time", "lev", "y", "x"), (3, 4, 5, 6)
    temperature, thickness = rng.uniform(0, 25, shape), rng.uniform(5, 50, shape)
    area = rng.uniform(1e8, 1e9, shape[2:])
    temperature[:, 2:, 0, :] = np.nan
    dates = np.array(["2000-01-01", "2000-01-02", "2000-01-03"], "datetime64[ns]")
    variables = {"thetao": (cells, temperature), "thkcello": (cells, thickness), "areacello": (("y", "x"), area)}
    dataset = xr.Dataset(variables, {"time": dates})
    result = hsbdiag.run(dataset, rho0=1000, cp=np.float64(4000))
    np.testing.assert_allclose(result["heat_J"], 4e6 * np.nansum(temperature * thickness * area, (1, 2, 3)), rtol=1e-14)
    np.testing.assert_array_equal(result["time"], dates)
    assert result["heat_J"].dims == ("time",) and result["heat_J"].attrs["units"] == "J"
    turned = hsbdiag.run(dataset.transpose("x", "time", "y", "lev"), rho0=1000, cp=4000)
    xr.testing.assert_equal(turned, result)


def test_several_datasets_make_one_run():
    run = DATA / "mom6/zstar_neutral"
    datasets = [xr.open_dataset(path) for path in sorted(run.glob("*.nc"))]
    assert_has_bits(hsbdiag.run(datasets, series="ocean_snap"), run, "--from", "ocean_snap")
    assert hsbdiag.locate(datasets).details["quantities"] == command("locate", run)["quantities"]


def test_a_failure_to_load_is_reported_with_its_cause(long_run):
    def fail(block):
        raise OSError("the store is gone")

    dataset = xr.open_dataset(long_run, chunks={})
    dataset["so"].data = dataset["so"].data.map_blocks(fail, dtype="f4", meta=np.array((), "f4"))
    with pytest.raises(hsbdiag.HsbdiagError, match="variable so.*the store is gone") as caught:
        hsbdiag.run(dataset)
    assert isinstance(caught.value.__cause__, OSError) and str(long_run) in str(caught.value)


def test_a_cache_never_serves_a_dataset_that_has_changed(long_run, tmp_path):
    dataset = xr.load_dataset(long_run)
    before = hsbdiag.run(dataset, cache=tmp_path)
    dataset["thetao"].values += 1
    after = hsbdiag.run(dataset, cache=tmp_path)
    np.testing.assert_allclose(after["mean_temperature"] - before["mean_temperature"], 1, rtol=1e-6)


def test_slices_make_the_whole():
    dataset = xr.load_dataset(LEAKING, decode_times=False)
    assert_has_bits(hsbdiag.run([dataset.isel(time_counter=[0, 1]), dataset.isel(time_counter=[2, 3])]), LEAKING)
    assert_has_bits(hsbdiag.run(dataset.isel(time_counter=slice(None, None, -1))), LEAKING)
