"""Writes the files with filters, indexes and headers that make.py does not.

Run it in this folder. It needs h5py, hdf5plugin, h5netcdf, netCDF4 and h5repack and ncgen, all built on HDF5 2.
"""
import os
import subprocess

import h5netcdf
import h5py
import hdf5plugin
import netCDF4
import numpy as np

os.environ["HDF5_PLUGIN_PATH"] = hdf5plugin.PLUGIN_PATH  # for ncgen
ramp = np.arange(24, dtype="f4").reshape(4, 6)
steps = (np.arange(360) // 7).reshape(12, 30)

# libnetcdf puts the checksum first, and h5py puts it last.
ZSTD, BZIP2, DEFLATE = "32015,3", "307,9", "1,4"
declarations = values = ""
for name, kind, filters in [
    ("zstd", "float", ZSTD), ("shuffle_zstd", "float", ZSTD), ("sum_zstd", "short", ZSTD),
    ("sum_shuffle_zstd", "double", ZSTD), ("bzip2", "float", BZIP2), ("sum_shuffle_bzip2", "float", BZIP2),
    ("sum_shuffle_deflate", "double", DEFLATE), ("shuffle_deflate_zstd", "float", DEFLATE + "|" + ZSTD),
    ("zstd_deflate", "float", ZSTD + "|" + DEFLATE),
]:
    declarations += f'{kind} {name}(y, x); {name}:_ChunkSizes = 7, 25; {name}:_Filter = "{filters}";\n'
    declarations += f'{name}:_Shuffle = "true";\n' * ("shuffle" in name)
    declarations += f'{name}:_Fletcher32 = "true";\n' * ("sum" in name)
    values += f"{name} = {', '.join(map(str, steps.flat))};\n"
subprocess.run(["ncgen", "-4", "-o", "filters_netcdf.nc"], check=True, text=True, input=f"""netcdf f {{
dimensions: y = 12; x = 30;
variables: {declarations}
double x(x); x:_ChunkSizes = 30; x:_Filter = "{ZSTD}";
char labels(y, x); labels:_ChunkSizes = 12, 30; labels:_Filter = "{ZSTD}";
data: {values}
x = {', '.join(map(str, steps[0]))};
labels = {', '.join(['"' + 'a' * 30 + '"'] * 12)};
}}""")

with h5py.File("filters_h5py.nc", "w", libver=("v110", "v110")) as f:
    for name, options in {
        "zstd": hdf5plugin.Zstd(), "shuffle_zstd_sum": hdf5plugin.Zstd(), "shuffle_bzip2": hdf5plugin.BZip2(),
        "shuffle_deflate_sum": dict(compression="gzip"), "shuffle_sum": {}, "lzf": dict(compression="lzf"),
    }.items():
        f.create_dataset(name, data=steps.astype("f4"), chunks=(7, 25), shuffle="shuffle" in name,
                         fletcher32="sum" in name, **options)
    f.create_dataset("sum", data=steps.astype("i1"), chunks=(7, 25), fletcher32=True)  # of an odd size

# The filters that are built into HDF5, under headers that have no checksums.
with h5py.File("filters_builtin.nc", "w", libver="earliest") as f:
    for name, kind, options in [
        ("szip", "f4", dict(compression="szip")),
        ("szip_sum", "f8", dict(compression="szip", shuffle=True, fletcher32=True)),
        ("scaled", "i2", dict(scaleoffset=0)),
        ("scaled_whole", "i2", dict(scaleoffset=16)),
        ("scaled_float", "f4", dict(scaleoffset=2)),
        ("scaled_deflated", "i4", dict(scaleoffset=0, compression="gzip")),
    ]:
        f.create_dataset(name, data=steps.astype(kind), chunks=(7, 25), **options)
    for name, bits in {"nbit": 24, "nbit_whole": 32}.items():
        kind, creation = h5py.h5t.STD_I32LE.copy(), h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        kind.set_precision(bits)
        creation.set_chunk((7, 25))
        creation.set_filter(h5py.h5z.FILTER_NBIT)
        space = h5py.h5s.create_simple(steps.shape)
        h5py.Dataset(h5py.h5d.create(f.id, name.encode(), kind, space, creation))[...] = steps

# Every index of chunks, with enough chunks for pages and for inner nodes.
for file, version in {"indexes.nc": "v110", "indexes_hdf5_2.nc": "latest"}.items():
    with h5py.File(file, "w", libver=(version, version)) as f:
        def add(name, shape, chunks, maxshape=None, **options):
            counts = (np.arange(np.prod(shape)) % 100).astype("i1").reshape(shape)
            v = f.create_dataset(name, shape, "i1", chunks=chunks, maxshape=maxshape, fillvalue=-1, **options)
            if name.startswith("sparse"):
                v[:6], v[-6:] = counts[:6], counts[-6:]
            else:
                v[...] = counts

        for suffix, options in {"": {}, "_deflated": dict(compression="gzip")}.items():
            add("single" + suffix, (4, 6), (4, 6), **options)
            add("fixed" + suffix, (5, 7), (2, 3), (9, 11), **options)
            add("extensible" + suffix, (5, 7, 3), (2, 3, 2), (8, None, 3), **options)
            add("tree" + suffix, (5, 7), (2, 3), (None, None), **options)
        early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
        add("implicit", (5, 7), (2, 3), (5, 12), dcpl=early)
        add("sparse_fixed", (2100,), (1,))
        if version == "v110":
            add("long_extensible", (300,), (1,), (None,))
            add("deep_tree", (10, 20), (1, 1), (None, None))
            add("sparse_extensible", (140000,), (1,), (None,))

# Lists that are long enough for heaps of several blocks, and attributes of every kind.
with netCDF4.Dataset("headers.nc", "w") as f:
    f.createDimension("time", None)
    f.createDimension("y", 4)
    f.createDimension("x", 6)
    f.createDimension("no_variable", 2)
    f.history = "A long history. " * 400
    f.setncatts({f"number_{n}": n for n in range(70)})
    f.setncatts({kind: np.array([1, 100], kind) for kind in "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split()})
    f.setncatts({"negative": np.int16(-3), "nan": np.nan, "empty": "", "none": np.array([], "f4"), "accent": "°C"})
    f.setncattr_string("strings", ["one", "", "three"])
    f.createVariable("time", "f8", ("time",), chunksizes=(4,))[:] = range(3)
    f.createVariable("x", "f4", ("x", "y"))[:] = ramp.T  # a coordinate with two dimensions
    f.createVariable("y", "f4", ("x",))[:] = ramp[0]  # no coordinate, despite its name
    f.createVariable("short", "i2", ("time", "no_variable"), chunksizes=(1, 2), fill_value=-9)[:1] = 5
    f.createVariable("big_endian", ">f8", ("y", "x"), endian="big", fill_value=1e20)[:] = ramp
    f.createVariable("scalar", "i8")[...] = -7
    f.createVariable("words", str, ("no_variable",))[:] = np.array(["a", "b"], object)
    f.createVariable("choice", f.createEnumType("u1", "kinds", {"land": 0, "sea": 1}), ("y",), fill_value=0)
    f.createVariable("rounded", "f4", ("y", "x"), significant_digits=3)[:] = ramp

with h5netcdf.File("h5netcdf.nc", "w") as f:
    f.dimensions = {"time": None, "y": 4, "x": 6}
    f.resize_dimension("time", 1)
    f.attrs.update(title="by h5netcdf", half=np.float16(-0.375), fixed=np.array([b"ab", b"cde"]))
    f.create_variable("x", ("x",), "f8", data=ramp[0]).attrs["units"] = "degrees_east"
    f.create_variable("v", ("time", "y", "x"), "f4", data=ramp[None], chunks=(1, 2, 6), compression="gzip")
    f.create_group("inner").create_variable("w", ("y", "x"), "f4", data=ramp)

with h5py.File("links.nc", "w") as f:
    f["inner/plain"] = ramp
    f["inner/top"] = f["/"]
    f["relative"] = h5py.SoftLink("inner/plain")
    f["elsewhere"] = h5py.ExternalLink("earliest.nc", "/packed")

small = h5py.h5p.create(h5py.h5p.FILE_CREATE)
small.set_sizes(4, 4)
with h5py.File(h5py.h5f.create(b"small_addresses.nc", fcpl=small)) as f:
    f.create_dataset("packed", data=ramp, chunks=(2, 4), compression="gzip").attrs["units"] = "m"

with h5py.File("unshared.nc", "w", libver=("v108", "v108")) as f:
    for name in "first", "second":
        f.create_dataset(name, data=ramp, chunks=(2, 4), compression="gzip").attrs["range"] = [0.0, 23.0]
subprocess.run(["h5repack", "--ssize=8", "--low=1", "--high=1", "unshared.nc", "shared_messages.nc"], check=True)
os.remove("unshared.nc")
