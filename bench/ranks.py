"""Times hsbdiag-mpi on one rank and on two, and estimates larger runs from that.

usage: ranks.py DIR

The run is DIR/deflated, as files.py makes it. Both cores must be idle.
"""

import json
import math
import os
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from files import BIN, HSBDIAG, Timing, make, run_once

ROUNDS = 9
CELLS = 362 * 332 * 75 * 12

# What the estimate assumes.
RECORDS, LEVELS, CORES = 73, 75, 64
READ_RATE_OF_NODE, READ_RATE_IN_ALL = 2e9, 50e9  # [bytes/s]
GRIDS = {"1/12 degree": (4322, 3606), "1/36 degree": (12960, 10842)}
NODES = [1, 4, 16, 64]


@dataclass
class Rates:
    start: float  # [s]
    cells: float  # on a core that has a busy neighbour [1/s]
    bytes_per_cell: float  # in the files


def mpirun(ranks: int, *args: str) -> list[str]:
    return ["mpirun", "-n", str(ranks), str(BIN / "hsbdiag-mpi"), *args]


def median(timings: list[Timing]) -> float:
    return statistics.median(t.seconds for t in timings)


def measure(where: Path) -> Rates:
    run = [*HSBDIAG[1:], "--threads", "1"]
    commands = {
        "hsbdiag, one thread": [HSBDIAG[0], *run],
        "one rank": mpirun(1, *run),
        "two ranks": mpirun(2, *run),
        "two ranks, start and stop": mpirun(2, "--version"),
    }
    want = json.loads(run_once(HSBDIAG, where).output)["records"]
    print(f"\n362x332x75, 12 deflated records; medians of {ROUNDS} rounds, taken in turn; load {os.getloadavg()[0]:.1f}")
    rounds = [[run_once(command, where) for command in commands.values()] for _ in range(ROUNDS)]
    plain, one, two, start = columns = [list(column) for column in zip(*rounds)]
    if any(json.loads(t.output)["records"] != want for t in one + two):
        sys.exit("hsbdiag-mpi does not give hsbdiag's records")
    for label, timings in zip(commands, columns):
        print(f"{label:28} {median(timings):6.3f} s")
    for label, slower in [("one rank", one), ("hsbdiag", plain)]:
        ratios = [a.seconds / b.seconds for a, b in zip(slower, two)]
        print(f"{'two ranks over ' + label:28} {statistics.median(ratios):6.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")
    return Rates(median(start), CELLS / 2 / (median(two) - median(start)), next(where.glob("*grid_T.nc")).stat().st_size / CELLS)


def estimate(rates: Rates) -> None:
    print(f"\nan estimate, from {rates.cells / 1e6:.0f} million cells a second on a core and {rates.bytes_per_cell:.1f} bytes a cell")
    print(f"{'':32}" + "".join(f"{n:6} nodes" for n in NODES))
    for name, (nx, ny) in GRIDS.items():
        cells = nx * ny * LEVELS
        size = cells * rates.bytes_per_cell
        computing, reading = [], []
        for nodes in NODES:
            turns = math.ceil(RECORDS / nodes)  # a rank to a node, and whole records
            computing.append(rates.start + turns * cells / (CORES * rates.cells))
            reading.append(max(computing[-1], turns * size / READ_RATE_OF_NODE, RECORDS * size / READ_RATE_IN_ALL))
        for label, seconds in [("cores alone", computing), (f"reading {RECORDS * size / 1e12:.1f} TB", reading)]:
            print(f"{name + ', ' + label:32}" + "".join(f"{s:10.1f} s" for s in seconds))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    estimate(measure(make(Path(sys.argv[1]).resolve(), "deflated")))


if __name__ == "__main__":
    main()
