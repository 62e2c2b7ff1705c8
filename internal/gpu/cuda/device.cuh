// This file gives the kernels what they need of a GPU, with none of CUDA's own headers.
// The simulator that the tests use has its own version of all that is inside the #ifdef.
#pragma once

typedef long long i64;
typedef unsigned long long u64;
typedef unsigned char u8;

constexpr int block_threads = 256, warp_threads = 32;

struct Triple {
    int x, y, z;
};

#ifdef __CUDA__
#define DEVICE static inline __attribute__((device, always_inline))
#define METHOD inline __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
// A kernel takes one struct, which its body knows as a.
#define KERNEL(name, Args, ...) extern "C" __attribute__((global)) __VA_ARGS__ void name(const Args a)
// This keeps a kernel to so few registers that four blocks fit a multiprocessor.
#define FOUR_BLOCKS __attribute__((launch_bounds(block_threads, 4)))

#define TRIPLE(name) \
    {__nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(), __nvvm_read_ptx_sreg_##name##_z()}
DEVICE Triple thread_index() { return TRIPLE(tid); }
DEVICE Triple block_size() { return TRIPLE(ntid); }
DEVICE Triple block_index() { return TRIPLE(ctaid); }
DEVICE Triple grid_size() { return TRIPLE(nctaid); }

DEVICE void sync_block() { __syncthreads(); }
DEVICE void atomic_add(i64 *to, i64 x) { __nvvm_atom_add_gen_ll(to, x); }
DEVICE void atomic_max(u64 *to, u64 x) { __nvvm_atom_max_gen_ull(to, x); }

// A lane is a thread of a warp. across returns the x of the lane whose number differs from the caller's in the given
// bits. The whole warp must call it.
DEVICE int across(int x, int bits) { return __nvvm_shfl_sync_bfly_i32(~0u, x, bits, warp_threads - 1); }
DEVICE i64 across(i64 x, int bits) {
    return (i64)((u64)across((int)(x >> 32), bits) << 32 | (unsigned)across((int)x, bits));
}
DEVICE bool any_lane(bool x) { return __nvvm_vote_any_sync(~0u, x); }

// load_if returns 0, and touches no memory, unless wet is set. It has no branch,
// so that many loads can be under way at once.
DEVICE double load_if(unsigned wet, const double *from) {
    double x = 0;
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p ld.global.nc.f64 %0, [%2]; }" : "+d"(x) : "r"(wet), "l"(from));
    return x;
}
DEVICE float load_if(unsigned wet, const float *from) {
    float x = 0;
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p ld.global.nc.f32 %0, [%2]; }" : "+f"(x) : "r"(wet), "l"(from));
    return x;
}
DEVICE unsigned load_if(unsigned wet, const u8 *from) {
    unsigned x = 0;
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p ld.global.nc.u8 %0, [%2]; }" : "+r"(x) : "r"(wet), "l"(from));
    return x;
}
#else
#include "simulated.h"
#endif

DEVICE i64 thread_number() { return (i64)block_index().x * block_threads + thread_index().x; }
DEVICE i64 thread_count() { return (i64)grid_size().x * block_threads; }
DEVICE int lane() { return thread_index().x % warp_threads; }

DEVICE u64 bits_of(double x) { return __builtin_bit_cast(u64, x); }
DEVICE double across(double x, int bits) { return __builtin_bit_cast(double, across((i64)bits_of(x), bits)); }
template <class T> DEVICE T larger(T a, T b) { return a > b ? a : b; }

template <class T> DEVICE T warp_max(T x) {
    for (int bits = 1; bits < warp_threads; bits *= 2) x = larger(x, across(x, bits));
    return x;
}

// This makes the kernels name32 and name64 from the template name<F>.
#define PRECISE_KERNELS(name, Args, ...)                    \
    KERNEL(name##32, Args, __VA_ARGS__) { name<float>(a); } \
    KERNEL(name##64, Args, __VA_ARGS__) { name<double>(a); }
