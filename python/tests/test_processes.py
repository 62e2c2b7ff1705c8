import concurrent.futures
import multiprocessing
import os
import signal
import subprocess
import sys

import pytest
import xarray as xr
from conftest import CLEAN, command, small_ocean

import hsbdiag


def heat_both_ways(_=None):
    area, mask, *state = small_ocean()
    for _ in range(200):  # That is enough garbage for Go to need its other threads.
        budget = hsbdiag.Budget(area, mask, threads=2)
        budget.start(*state)
    return float(hsbdiag.run(xr.open_dataset(CLEAN, chunks={"time_counter": 1}))["heat_J"][0]), budget["heat_J"]


def test_threads_and_forked_workers_agree():
    want = heat_both_ways()
    assert want[0] == command("run", CLEAN)["records"][0]["heat_J"]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(heat_both_ways, range(3)).get(120) == [want] * 3
    loaded = xr.load_dataset(CLEAN)
    with concurrent.futures.ThreadPoolExecutor(3) as threads:
        assert set(threads.map(lambda _: float(hsbdiag.run(loaded)["heat_J"][0]), range(6))) == {want[0]}


@pytest.mark.parametrize("imports", ["netCDF4, h5py, hsbdiag", "hsbdiag, h5py, netCDF4"])
def test_other_copies_of_hdf5_do_no_harm(imports):
    code = f"import {imports}\nwith netCDF4.Dataset({str(CLEAN)!r}): print(hsbdiag.check({str(CLEAN)!r}).verdict)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "pass\n"


STUCK = f"""
import os, time, xarray, hsbdiag
def wait(block):
    os.write(1, b"loading\\n")
    time.sleep(600)
dataset = xarray.open_dataset({str(CLEAN)!r}, chunks={{}})
data = dataset["e3t"].data
dataset["e3t"].data = data.map_blocks(wait, dtype=data.dtype, meta=data._meta)
hsbdiag.run(dataset)
"""


def test_ctrl_c_stops_the_work_and_leaves_nothing(tmp_path):
    pipe, environment = subprocess.PIPE, {**os.environ, "TMPDIR": str(tmp_path)}
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # A background job ignores it.
    with subprocess.Popen([sys.executable, "-c", start + STUCK], stdout=pipe, stderr=pipe, env=environment) as process:
        assert process.stdout.readline() == b"loading\n"
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert list(tmp_path.iterdir()) == []


PRIVATE = f"""
import ctypes, xarray, hsbdiag
libc = ctypes.CDLL(None)
libc.prctl(24, 19, 0, 0, 0)  # No child may have CAP_SYS_PTRACE, which matters only to root.
libc.prctl(4, 0, 0, 0, 0)  # PR_SET_DUMPABLE: no other process may read this one's memory.
for opened in xarray.load_dataset, xarray.open_dataset:
    print(float(hsbdiag.run(opened({str(CLEAN)!r}))["heat_J"][0]))
"""


def test_values_are_sent_where_memory_cannot_be_read():
    done = subprocess.run([sys.executable, "-c", PRIVATE], capture_output=True, text=True, check=True)
    assert list(map(float, done.stdout.split())) == [command("run", CLEAN)["records"][0]["heat_J"]] * 2
