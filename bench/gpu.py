"""Times libhsb on CuPy's arrays, in place, beside CuPy's and PyTorch's own sums.

usage: gpu.py LIBHSB.SO

It also shows how a Python model calls the library.
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable

import cupy
import torch

NX, NY, NZ = 1442, 1207, 75
RHO0_CP = 1026 * 3991.86795711963


class Array(ctypes.Structure):
    _fields_ = [("values", ctypes.c_void_p), ("precision", ctypes.c_int), ("shape", ctypes.c_int * 5)]


class State(ctypes.Structure):
    _fields_ = [(name, Array) for name in ("e3t", "ts", "temperature", "salinity", "ssh", "ww")] + [("Kmm", ctypes.c_int), ("Kbb", ctypes.c_int)]


def describe(a: cupy.ndarray) -> Array:
    return Array(a.data.ptr, a.itemsize, a.shape[::-1])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lib = ctypes.CDLL(sys.argv[1])
    lib.hsb_message.restype = ctypes.c_char_p
    budget, stream = ctypes.c_void_p(), cupy.cuda.Stream(non_blocking=True)

    def finish() -> float:
        heat = ctypes.c_double()
        if lib.hsb_finish(budget) or lib.hsb_get(budget, b"heat_J", ctypes.byref(heat)):
            sys.exit(lib.hsb_message().decode())
        return heat.value

    with stream:
        noise = cupy.random.default_rng(1).random
        area, mask = 1e8 * (1 + 9 * noise((NY, NX))), cupy.ones((NZ, NY, NX), "f4")
        e3t, temperature, salinity = (least + spread * noise((NZ, NY, NX)) for least, spread in [(45, 10), (-2, 24), (34, 2)])
        mask[-1] = 0
        state = State(e3t=describe(e3t), temperature=describe(temperature), salinity=describe(salinity))
        lib.hsb_create(ctypes.byref(budget), NX, NY, NZ, 0, 1)
        lib.hsb_use_gpu(budget, 0, ctypes.c_void_p(stream.ptr))
        lib.hsb_put(budget, b"tmask", ctypes.byref(describe(mask)))
        lib.hsb_put(budget, b"e1e2t", ctypes.byref(describe(area)))
        lib.hsb_start(budget, ctypes.byref(state))
        exact = finish()

    def ours() -> float:
        lib.hsb_step(budget, ctypes.c_double(1), ctypes.byref(state))
        return finish()

    # The peers are spared the mask: they just leave out the dry level.
    def plain(a: cupy.ndarray | torch.Tensor, e: cupy.ndarray | torch.Tensor, t: cupy.ndarray | torch.Tensor, s: cupy.ndarray | torch.Tensor) -> float:
        volume = a * e[:-1]
        sums = volume.sum(), (volume * t[:-1]).sum(), (volume * s[:-1]).sum()
        return [float(x) for x in sums][1] * RHO0_CP

    arrays = area, e3t, temperature, salinity
    tensors = [torch.from_dlpack(a) for a in arrays]
    ways: dict[str, Callable[[], float]] = {"libhsb": ours, "CuPy": lambda: plain(*arrays), "PyTorch": lambda: plain(*tensors)}
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(51):
        for name, way in ways.items():
            start = time.perf_counter()
            heat = way()
            seconds[name].append(time.perf_counter() - start)
            if abs(heat / exact - 1) > 1e-12:
                sys.exit(f"{name} gives {heat} J, not {exact} J")
    print(f"{NX}x{NY}x{NZ} in float64 on {torch.cuda.get_device_name()}; medians of rounds taken in turn")
    for name, times in seconds.items():
        print(f"{name:8} {1000 * statistics.median(times):6.3f} ms, {statistics.median(times) / statistics.median(seconds['libhsb']):4.1f}x")
    lib.hsb_destroy(budget)


if __name__ == "__main__":
    main()
