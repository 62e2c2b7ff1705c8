"""Shares the sums among the workers of a Dask cluster.

Each worker runs the command on a part of the records, and sends back the totals that it has saved in a cache. The
command then runs here, finds those totals, and reads whatever they lack. So no worker can change a result.
"""

import sys
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from ._process import execute
from ._server import Server, load_here
from ._types import OneSource, Setting
from ._variables import Array, Loader

if TYPE_CHECKING:
    from distributed import Client


def current_client() -> "Client | None":
    """Returns the client that Dask computes with, unless this is one of its workers."""
    distributed = sys.modules.get("distributed")
    try:
        client = distributed.default_client() if distributed else None
    except ValueError:  # There is none.
        return None
    return None if client is None or client.id.startswith("Client-worker") else client


def lazy_datasets(sources: Sequence[object]) -> list[xr.Dataset]:
    """Returns those of some sources that Dask computes."""
    return [s for s in sources if isinstance(s, xr.Dataset) and any(v.chunks for v in s.variables.values())]


def loader_on(client: "Client") -> Loader:
    """Returns a loader that fetches the blocks which the cluster holds already, and computes any others itself."""
    from distributed import futures_of

    def load(variable: xr.Variable) -> Array:
        if variable.chunks and futures_of(variable.data):
            return np.asarray(variable.compute(scheduler=client.get))
        return load_here(variable)

    return load


@dataclass
class Job:
    """What a worker needs to sum a part. Dask sends it as it is, and does not compute the Datasets in it."""

    sources: Sequence[OneSource]
    settings: Mapping[str, Setting]
    tokens: list[str]  # one for each Dataset
    parts: int

    def datasets(self) -> list[xr.Dataset]:
        return [x for x in (*self.sources, *self.settings.values()) if isinstance(x, xr.Dataset)]


def sum_part(pickled_job: bytes, part: int) -> dict[str, bytes]:
    """Runs on a worker. It returns the files of the cache, by name."""
    import cloudpickle
    from distributed import get_worker, worker_client

    threads = get_worker().state.nthreads
    with ExitStack() as stack:
        client = stack.enter_context(worker_client())
        job = cloudpickle.loads(pickled_job)
        server = stack.enter_context(Server(loader_on(client)))
        for dataset, token in zip(job.datasets(), job.tokens):
            server.shares[id(dataset)] = {"Token": token, "Part": part, "Parts": job.parts}
        cache = server.folder / "cache"
        execute(server, ["run", "--", *server.place(job.sources)], {**job.settings, "cache": cache, "threads": threads})
        files = {path.name: path.read_bytes() for path in cache.glob("*.totals")}
    return files


def sum_on_cluster(
    client: "Client", server: Server, sources: Sequence[OneSource], settings: Mapping[str, Setting]
) -> None:
    """Fills the folder "cache" of a server with the totals of some sources."""
    import cloudpickle

    outputs = ("output", "maps", "junit", "control")
    job = Job(sources, {k: v for k, v in settings.items() if k not in outputs}, [], max(1, len(client.nthreads())))
    for dataset in job.datasets():
        job.tokens.append(server.shares.setdefault(id(dataset), {"Token": uuid.uuid4().hex})["Token"])
    pickled = cloudpickle.dumps(job)
    futures = [client.submit(sum_part, pickled, part, pure=False) for part in range(job.parts)]
    try:
        (server.folder / "cache").mkdir(exist_ok=True)
        for files in client.gather(futures):
            for name, totals in files.items():
                (server.folder / "cache" / name).write_bytes(totals)
    finally:
        client.cancel(futures)
