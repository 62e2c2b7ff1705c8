"""Writes the files of foreign_test.go, with storage that Create cannot make.

Run it in this folder. It needs h5py and netCDF4.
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

for name, options in {"latest": dict(libver="latest"), "userblock": dict(userblock_size=512)}.items():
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
