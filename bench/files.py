"""Times hsbdiag on files, beside CDO and xarray, and checks that they agree.

usage: files.py DIR [speed] [parts] [memory] [scaling] [tiles] [tracers]

The runs are made under DIR by hsbdiag demo, and kept for the next time: about 13 GB in all.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(__file__).resolve().parent.parent / "bin"
RHO0_CP = 1026 * 3991.86795711963

# What every run is made with, unless its own flags, which come later, overrule it.
DEMO = "--size 362x332x75 --records 12 --steps 1 --files contents --float32 --deflate 1"
STREAM = "DEMO_1d_grid_T.nc"
TRACERS = "DEMO_1d_ptrc_T.nc"

CDO = [
    "cdo", "-s", "-L", "--double", "outputf,%.17g,3", "-fldsum", "-mul", "-vertsum",
    "-expr,v=e3t;h=e3t*thetao;s=e3t*so", STREAM, "area.nc",
]  # fmt: skip

XARRAY = f"""
import dask, xarray as xr
run = xr.open_dataset("{STREAM}", chunks={{"time_counter": 1}}, decode_times=False)
volume = run.e3t.astype("f8") * xr.open_dataset("area.nc").area.squeeze(drop=True)
sums = [x.sum(["deptht", "y", "x"]) for x in (volume, volume * run.thetao, volume * run.so)]
print(*(float(x[0]) for x in dask.compute(*sums)))
"""

HSBDIAG = [str(BIN / "hsbdiag"), "run", ".", "--format", "json"]


@dataclass
class Timing:
    seconds: float
    mebibytes: float
    output: str


def run_once(command: list[str], where: Path, any_verdict: bool = False) -> Timing:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=where, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((0, 1, 3) if any_verdict else (0,)):
        sys.exit(f"{command[0]} failed in {where}")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Timing(time.perf_counter() - start, usage.ru_maxrss / unit, output)


def summarise(timings: list[Timing]) -> Timing:
    return Timing(statistics.median(t.seconds for t in timings), max(t.mebibytes for t in timings), timings[0].output)


def measure(where: Path) -> Timing:
    """Warms the cache, and returns the median of five runs."""
    run_once(HSBDIAG, where)
    return summarise([run_once(HSBDIAG, where) for _ in range(5)])


def make(root: Path, name: str, flags: str = "") -> Path:
    """Returns a run's directory. One that was made with other flags is made anew."""
    where, recipe = root / name, f"{DEMO} {flags}"
    done = where / "done"
    if done.exists() and done.read_text() != recipe:
        shutil.rmtree(where)
    if not done.exists():
        print(f"making {where}", file=sys.stderr)
        subprocess.run([str(BIN / "hsbdiag"), "demo", str(where), *recipe.split()], stdout=subprocess.DEVNULL, check=True)
        done.write_text(recipe)
    return where


def speed(root: Path) -> None:
    print("\n362x332x75, 12 float32 records; medians of three rounds, taken in turn")
    print(f"{'':22} {'hsbdiag':>18} {'CDO':>16} {'xarray':>16}")
    for label, name, flags in [("deflated and shuffled", "deflated", ""), ("not compressed", "plain", "--deflate 0")]:
        where = make(root, name, flags)
        # The peers take the areas from a file of their own, which is not timed.
        run_once(["cdo", "-s", "-O", "--double", "-b", "F64", "-expr,area=e1t*e2t", "mesh_mask.nc", "area.nc"], where)
        rounds = [(measure(where), run_once(CDO, where), run_once([sys.executable, "-c", XARRAY], where)) for _ in range(3)]
        ours, *peers = (summarise(list(timings)) for timings in zip(*rounds))
        heat = json.loads(ours.output)["records"][0]["heat_J"]
        for peer in peers:
            if abs(float(peer.output.split()[1]) * RHO0_CP / heat - 1) > 1e-11:
                sys.exit(f"{where}: a peer's heat content is not {heat} J")
        ratios = "".join(f" {p.seconds:6.2f} s, {p.seconds / ours.seconds:5.1f}x" for p in peers)
        print(f"{label:22} {ours.seconds:6.3f} s, {ours.mebibytes:4.0f} MiB{ratios}")


def parts(root: Path) -> None:
    print("\nparts of the deflated run, over the global pass; medians of nine pairs of runs")
    where = make(root, "deflated")
    sectors = [f"--region=r{n}={36 * n - 180},{36 * n - 144},-90,90" for n in range(10)]
    for label, flags in [("ten regions by three layers", [*sectors, "--layers=0,700,2000"]), ("every level", ["--layers=levels"])]:
        pairs = [(run_once(HSBDIAG, where), run_once([*HSBDIAG, *flags], where)) for _ in range(9)]
        cut, ratio = summarise([b for _, b in pairs]), statistics.median(b.seconds / a.seconds for a, b in pairs)
        print(f"{label:28} {cut.seconds:6.3f} s, {cut.mebibytes:4.0f} MiB, {ratio:4.2f}x")


def memory(root: Path) -> None:
    print("\nother layouts, deflated unless they say")
    for label, name, flags in [
        ("with ssh and three fluxes", "fluxes", "--files budget"),
        ("libnetcdf's own chunks", "library", "--chunks library"),
        ("a record to a chunk", "record", "--chunks record"),
        ("classic, not compressed", "classic", "--chunks classic --deflate 0"),
        ("1442x1207x75, 2 records", "quarter", "--size 1442x1207x75 --records 2"),
    ]:
        t = measure(make(root, name, flags))
        print(f"{label:28} {t.seconds:6.3f} s, {t.mebibytes:4.0f} MiB")


def scaling(root: Path) -> None:
    print("\nten times as many, deflated")
    for label, small, large in [
        ("cells", "--size 362x332x75 --records 2", "--size 1145x1050x75 --records 2"),
        ("records", "--records 6", "--records 60"),
        ("tiles of 18x16x75", "--size 360x320x75 --tiles 20x20 --records 1", "--size 1440x800x75 --tiles 80x50 --records 1"),
    ]:
        a, b = (measure(make(root, f"{label.split()[0]}-{n}", flags)) for n, flags in [(1, small), (10, large)])
        print(f"{label:20} {a.seconds:6.3f} to {b.seconds:6.3f} s, {b.seconds / a.seconds:4.1f}x; {a.mebibytes:4.0f} to {b.mebibytes:4.0f} MiB")


def tiles(root: Path) -> None:
    print(f"\n2 deflated records in many files, on {os.cpu_count()} cores; medians of 15 rounds, taken in turn")
    whole = make(root, "two-records", "--records 2")
    for across in (20, 32):
        where = make(root, f"tiles-{across}x{across}", f"--records 2 --tiles {across}x{across}")
        commands = [(HSBDIAG, whole), (HSBDIAG, where), ([*HSBDIAG, "--threads", "1"], where)]
        rounds = [[run_once(*command) for command in commands] for _ in range(15)]
        many = summarise([timings[1] for timings in rounds])
        over_one_file = statistics.median(tiled.seconds / one_file.seconds for one_file, tiled, _ in rounds)
        over_one_thread = statistics.median(one_thread.seconds / tiled.seconds for _, tiled, one_thread in rounds)
        print(f"{across * across:5} files {many.seconds:6.3f} s, {many.mebibytes:4.0f} MiB, "
              f"{over_one_file:4.2f} times as long as one file, {over_one_thread:5.2f} times as fast as one thread")


ADD_TRACERS = f"""
import netCDF4
with netCDF4.Dataset("{STREAM}") as ocean, netCDF4.Dataset("{TRACERS}", "w") as tracers:
    ocean.set_auto_mask(False)
    tracers.setncatts(ocean.__dict__)
    for name, dimension in ocean.dimensions.items():
        tracers.createDimension(name, None if dimension.isunlimited() else len(dimension))
    sources = {{name: v for name, v in ocean.variables.items() if v.ndim < 4}}
    sources |= {{f"DYE{{n}}": ocean[("thetao", "so")[n % 2]] for n in range(20)}}
    for name, v in sources.items():
        attributes, filters = dict(v.__dict__), v.filters()
        copy = tracers.createVariable(
            name, v.dtype, v.dimensions, fill_value=attributes.pop("_FillValue", None), complevel=1,
            zlib=filters["zlib"], shuffle=filters["shuffle"], chunksizes=v.chunking() if v.ndim == 4 else None)
        if v.ndim == 4:
            attributes.pop("standard_name", None)
            attributes["units"] = "mmol/m3"
        copy.setncatts(attributes)
        copy[:] = v[:]
"""


def tracers(root: Path) -> None:
    print("\npassive tracers, 3 records: the time for each field, over that of the main benchmark; medians of nine pairs")
    for label, name, flags in [("deflated", "deflated", ""), ("not compressed", "plain", "--deflate 0")]:
        benchmark, where = make(root, name, flags), make(root, f"tracers-{name}", f"{flags} --records 3")
        if not (where / TRACERS).exists():
            subprocess.run([sys.executable, "-c", ADD_TRACERS], cwd=where, check=True)
        for count in (4, 20):
            command = [*HSBDIAG, "--tracers", ",".join(f"DYE{n}" for n in range(count))]
            pairs = [(run_once(HSBDIAG, benchmark), run_once(command, where)) for _ in range(9)]
            share_of_fields = 3 * (3 + count) / (12 * 3)
            ratio = statistics.median(b.seconds / a.seconds for a, b in pairs) / share_of_fields
            t = summarise([b for _, b in pairs])
            print(f"{label:16} {count:2} tracers {t.seconds:6.3f} s, {t.mebibytes:4.0f} MiB, {ratio:4.2f}x")


def main() -> None:
    named = {part.__name__: part for part in (speed, parts, memory, scaling, tiles, tracers)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(named):
        sys.exit(__doc__)
    for name in sys.argv[2:] or named:
        named[name](Path(sys.argv[1]).resolve())


if __name__ == "__main__":
    main()
