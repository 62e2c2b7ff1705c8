"""Times hsbdiag on MITgcm's binary files, beside the same sums in NumPy.

Usage: mds.py HSBDIAG FOLDER
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

NX, NY, NZ, RECORDS = 720, 360, 50, 6


def write(folder: Path, name: str, values: NDArray[np.float64], step: int | None = None) -> None:
    stem = name if step is None else f"{name}.{step:010d}"
    values.astype(">f4").tofile(folder / f"{stem}.data")
    extents = ", ".join(f"{n}, 1, {n}" for n in reversed(values.shape))
    meta = f"nDims = [ {values.ndim} ]; dimList = [ {extents} ]; dataprec = [ 'float32' ]; nrecords = [ 1 ];"
    (folder / f"{stem}.meta").write_text(meta if step is None else f"{meta} timeStepNumber = [ {step} ];")


def make_run(folder: Path) -> None:
    """Writes the dumps of a run with z*, in which every cell is wet."""
    random = np.random.default_rng(1)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "data").write_text(" &PARM01\n nonlinFreeSurf=4, select_rStar=2,\n &\n &PARM03\n deltaT=1800.,\n &\n")
    write(folder, "RAC", random.uniform(1e9, 2e9, (NY, NX)))
    write(folder, "DRF", np.linspace(10, 150, NZ).reshape(NZ, 1, 1))
    write(folder, "hFacC", random.uniform(0.5, 1, (NZ, NY, NX)))
    for step in range(RECORDS):
        write(folder, "T", random.uniform(0, 20, (NZ, NY, NX)), step)
        write(folder, "S", random.uniform(34, 36, (NZ, NY, NX)), step)
        write(folder, "Eta", random.uniform(-1, 1, (NY, NX)), step)


def last_volume_by_numpy(folder: Path) -> float:
    def read(stem: str) -> NDArray[np.float64]:
        return np.fromfile(folder / f"{stem}.data", ">f4").astype(np.float64)

    rest = read("hFacC").reshape(NZ, -1) * read("DRF")[:, None]
    depth, area = rest.sum(axis=0), read("RAC")
    for step in range(RECORDS):
        weight = area * (1 + read(f"Eta.{step:010d}") / depth)
        for name in "TS":
            np.einsum("kc,kc->c", rest, read(f"{name}.{step:010d}").reshape(NZ, -1)) @ weight
    return float(depth @ weight)


def main() -> None:
    program, folder = sys.argv[1], Path(sys.argv[2])
    make_run(folder)
    ours, theirs = [], []
    for _ in range(5):
        start = time.perf_counter()
        done = subprocess.run([program, "run", folder, "--format", "json"], capture_output=True, check=True)
        middle = time.perf_counter()
        volume = last_volume_by_numpy(folder)
        ours.append(middle - start)
        theirs.append(time.perf_counter() - middle)
        assert abs(json.loads(done.stdout)["records"][-1]["volume_m3"] / volume - 1) < 1e-12
    seconds = statistics.median(ours)
    print(f"MDS, {NX}x{NY}x{NZ}, {RECORDS} records: {seconds:.2f} s, {statistics.median(theirs) / seconds:.1f}x NumPy")


if __name__ == "__main__":
    main()
