import os
import signal

import pytest
import xarray as xr
from conftest import assert_has_bits, command
from distributed import Client

import hsbdiag


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


def watched(path, on_load):
    """Opens a run whose temperature calls a function with the number of each record that is loaded."""
    def watch(block, block_id):
        on_load(block_id[0])
        return block

    dataset = xr.open_dataset(path, chunks={"time_counter": 1})
    data = dataset["thetao"].data
    dataset["thetao"].data = data.map_blocks(watch, dtype=data.dtype, meta=data._meta)
    return dataset


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_the_workers_do_the_sums(client, long_run, tmp_path, workers):
    client.cluster.scale(workers)
    client.wait_for_workers(workers)
    dataset = watched(long_run, lambda record: (tmp_path / f"{os.getpid()}.{record}").touch())
    assert_has_bits(hsbdiag.run(dataset, layers=[0, 500]), long_run, "--layers", "0,500")
    assert hsbdiag.check(dataset).details["quantities"] == command("check", long_run)["quantities"]
    loads = [tuple(map(int, path.name.split("."))) for path in tmp_path.iterdir()]
    assert {record for process, record in loads if process != os.getpid()} == set(range(12))
    assert {record for process, record in loads if process == os.getpid()} <= {0, 11}


def test_chunks_that_the_cluster_holds_are_summed(client, long_run):
    assert_has_bits(hsbdiag.run(xr.open_dataset(long_run, chunks={"time_counter": 2}).persist()), long_run)


def test_a_worker_that_is_killed_changes_nothing(client, long_run, tmp_path):
    test_process, sign = os.getpid(), tmp_path / "killed"

    def die_once(record):
        if record == 6 and os.getpid() != test_process and not sign.exists():
            sign.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    assert_has_bits(hsbdiag.run(watched(long_run, die_once)), long_run)
    assert sign.exists()
