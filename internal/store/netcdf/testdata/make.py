"""Writes the files of foreign_test.go, with storage that Create cannot make.

Run it in this folder. It needs h5py and netCDF4, built on HDF5 2.
"""
import zlib

import h5py
import netCDF4
import numpy as np

ramp = np.arange(24, dtype="f4").reshape(4, 6)
packed = dict(chunks=(2, 4), compression="gzip", shuffle=True)

# Version 1 object headers.
with h5py.File("earliest.nc", "w", libver="earliest") as f:
    f.create_dataset("packed", data=ramp, **packed)
    f.create_dataset("scaled", data=ramp.astype("i4"), chunks=(2, 4), scaleoffset=0)
    compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    compact.set_layout(h5py.h5d.COMPACT)
    f.create_dataset("compact", data=ramp, dcpl=compact)

    # Row n skips the filters whose bits are set in n.
    skipped = f.create_dataset("skipped", (4, 6), "f4", **{**packed, "chunks": (1, 6)})
    for n, row in enumerate(ramp):
        data = row.tobytes() if n & 1 else row.view("u1").reshape(6, 4).T.tobytes()
        skipped.id.write_direct_chunk((n, 0), data if n & 2 else zlib.compress(data), n)

    f.create_dataset("own_fill", (4, 6), "f4", fillvalue=-5, **packed)[:2] = ramp[:2]
    f.create_dataset("zero_fill", (4, 6), "f4", **packed)[:2] = ramp[:2]

for name, options in {"latest": dict(libver=("v110", "v110")), "userblock": dict(userblock_size=512)}.items():
    with h5py.File(name + ".nc", "w", **options) as f:
        f.create_dataset("packed", data=ramp, **packed)
        f.create_dataset("contiguous", data=ramp)

with netCDF4.Dataset("nofill.nc", "w") as f:
    f.set_fill_off()
    f.setncattr_string("one", "degC")
    f.setncattr_string("several", ["time: mean", "area: sum"])
    f.createDimension("y", 4)
    f.createDimension("x", 6)
    f.createDimension("t", None)
    f.createVariable("deflated", "f4", ("y", "x"), chunksizes=(2, 6), zlib=True)[:2] = ramp[:2]
    f.createVariable("checksum", "f4", ("y", "x"), chunksizes=(2, 6), fletcher32=True)[:2] = ramp[:2]
    f.createVariable("untouched", "f4", ("y", "x"))
    f.createVariable("t", "i4", ("t",), chunksizes=(6,))[:] = range(6)
    f.createVariable("lagging", "f4", ("y", "t"), chunksizes=(2, 4))[:, :3] = ramp[:, :3]

# Storage that looks plain, and is not.
with h5py.File("unusual.nc", "w") as f:
    biased = h5py.h5t.IEEE_F32LE.copy()
    biased.set_ebias(126)
    f.create_dataset("biased", data=ramp, dtype=h5py.Datatype(biased))
    f.create_dataset("half", data=ramp.astype("f2"))
    ramp.tofile("ramp.bin")
    f.create_dataset("external", (4, 6), "f4", external=[("testdata/ramp.bin", 0, ramp.nbytes)])
    f["plain"] = ramp
    f["linked"] = h5py.SoftLink("/plain")
    virtual = h5py.VirtualLayout((4, 6), "f4")
    virtual[:] = h5py.VirtualSource(".", "plain", (4, 6))
    f.create_virtual_dataset("virtual", virtual)
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)  # as parallel writers do
    f.create_dataset("early", (4, 6), "f4", chunks=(2, 4), fillvalue=-5, dcpl=early)[:2] = ramp[:2]
    shrunk = f.create_dataset("shrunk", (7, 6), "f4", maxshape=(9, 6), **{**packed, "chunks": (3, 4)})
    shrunk[:] = np.arange(42).reshape(7, 6)
    shrunk.resize((4, 6))
    f.create_dataset("unknown_filter", (4, 6), "f4", chunks=(4, 6), compression=400, allow_unknown_filter=True).id.write_direct_chunk(
        (0, 0), ramp.tobytes())

with h5py.File("longname.nc", "w") as f:
    f.create_dataset("v" * 700, data=ramp).attrs["a" * 700] = 1

# What libnetcdf 4.10 writes on HDF5 2, and a format that no HDF5 1 reads.
assert h5py.version.hdf5_version_tuple[0] >= 2
with netCDF4.Dataset("hdf5_2.nc", "w") as f:
    f.createDimension("t", None)
    f.createDimension("y", 4)
    f.createDimension("x", 6)
    f.createVariable("contiguous", "f4", ("y", "x"))[:] = ramp
    f.createVariable("packed", "f4", ("y", "x"), chunksizes=(2, 4), zlib=True)[:] = ramp
    f.createVariable("records", "f4", ("t", "x"))[:] = ramp
with h5py.File("hdf5_2_latest.nc", "w", libver="latest") as f:
    f.create_dataset("packed", data=ramp, **packed)

# A variable that lags its dimension, where addresses do not count from byte 0.
with open("nofill.nc", "rb") as inner, open("shifted.nc", "wb") as f:
    f.write(bytes(512) + inner.read())
