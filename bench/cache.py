"""Times a run that grows by one year, with --cache and without, and checks that both give the same results.

usage: cache.py DIR [--years 100] [--deflate 1]

The run has a file of yearly means for each year, at 362x332x75. It is made under DIR from one record of hsbdiag demo,
and kept for the next time: 4.3 GB for the usual 100 years and the one that is added, or 11 GB with --deflate 0.
Needs netCDF4.
"""

import argparse
import shutil
import statistics
import sys
from pathlib import Path

import netCDF4

from files import BIN, STREAM, Timing, make, run_once

YEAR = 360 * 86400  # the demo's calendar [s]
ROUNDS = 3
COMMANDS = [
    ["run"],
    ["check"],
    ["run", "--layers=0,700,2000", "--region=north=-180,180,0,90"],
    ["report", "-o", "report.html"],
]


def relabel_as_means(path: Path, mesh: Path) -> None:
    """Makes a snapshot a yearly mean, and gives it the positions that XIOS writes to every file."""
    with netCDF4.Dataset(path, "a") as file, netCDF4.Dataset(mesh) as grid:
        for name, source, units in ("nav_lon", "glamt", "degrees_east"), ("nav_lat", "gphit", "degrees_north"):
            position = file.createVariable(name, "f4", ("y", "x"), zlib=True, complevel=1)
            position.units = units
            position[:] = grid[source][:].squeeze()
        for variable in file.variables.values():
            if "online_operation" in variable.ncattrs():
                variable.setncatts(dict(online_operation="average", cell_methods="time: mean", interval_write="1 yr"))
                variable.coordinates = "time_centered nav_lat nav_lon"


def path_of(run: Path, year: int) -> Path:
    return run / f"DEMO_1y_{year:04d}0101_{year:04d}1230_grid_T.nc"


def write_year(template: Path, run: Path, year: int) -> None:
    shutil.copyfile(template, path_of(run, year))
    with netCDF4.Dataset(path_of(run, year), "a") as file:
        file["time_counter"][0] = file["time_centered"][0] = (year - 0.5) * YEAR
        file["time_centered_bounds"][0] = [(year - 1) * YEAR, year * YEAR]
        file["ssh"][0] += 1e-4 * year  # No two years have the same totals.


def make_years(root: Path, years: int, deflate: int) -> tuple[Path, Path]:
    """Returns the run's directory, and the file that each year is a copy of."""
    seed = make(root, f"one-record-{deflate}", f"--records 1 --files budget --deflate {deflate}")
    run = root / f"years-{years}-{deflate}"
    template, done = seed / "year.nc", run / "done"
    if not done.exists():
        print(f"making {run}", file=sys.stderr)
        run.mkdir(exist_ok=True)
        shutil.copyfile(seed / STREAM, template)
        relabel_as_means(template, seed / "mesh_mask.nc")
        for name in "mesh_mask.nc", "namelist_cfg":
            shutil.copyfile(seed / name, run / name)
        for year in range(1, years + 1):
            write_year(template, run, year)
        done.touch()
    return run, template


def time_one_more_year(arguments: list[str], run: Path, template: Path, years: int) -> list[tuple[Timing, Timing]]:
    """Returns pairs of runs over all the years: a full read, and one whose cache lacks the last year."""
    cache = run.parent / "totals"
    full = [str(BIN / "hsbdiag"), *arguments, "."] + (["--format=json"] if arguments[0] != "report" else [])
    cached = [*full, "--cache", str(cache)]
    shutil.rmtree(cache, ignore_errors=True)
    path_of(run, years + 1).unlink(missing_ok=True)
    run_once(cached, run, any_verdict=True)
    pairs = []
    for _ in range(ROUNDS):
        write_year(template, run, years + 1)  # It is a new file each time.
        pairs.append((run_once(full, run, any_verdict=True), run_once(cached, run, any_verdict=True)))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--years", type=int, default=100)
    parser.add_argument("--deflate", type=int, default=1)
    given = parser.parse_args()
    root, years = given.dir.resolve(), given.years
    run, template = make_years(root, years, given.deflate)
    print(f"\none year added to {years}, 362x332x75; medians of {ROUNDS} pairs of runs")
    for arguments in COMMANDS:
        pairs = time_one_more_year(arguments, run, template, years)
        if any(full.output != cached.output for full, cached in pairs):
            sys.exit(f"{arguments[0]}: the cache has changed the results")
        full, cached = (statistics.median(t.seconds for t in timings) for timings in zip(*pairs))
        share = statistics.median(b.seconds / a.seconds for a, b in pairs)
        size = sum(path.stat().st_size for path in (root / "totals").iterdir())
        times = f"{full:6.2f} s to {cached:5.2f} s, {share:5.3f} of it"
        print(f"{' '.join(arguments):56} {times}; {size / 1e6:4.1f} MB kept", flush=True)


if __name__ == "__main__":
    main()
