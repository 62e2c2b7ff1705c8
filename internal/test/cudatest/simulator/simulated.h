// This file is the part of device.cuh that the simulator replaces.
#pragma once

struct Kernel {
    unsigned long argument_bytes;
    void (*run)(const void *);
};

#define DEVICE static inline
#define METHOD inline
#define SHARED static
#define KERNEL(name, Args, ...)                                             \
    static void name##_body(const Args &);                                  \
    extern "C" const Kernel kernel_##name = {                               \
        sizeof(Args), [](const void *a) { name##_body(*(const Args *)a); }}; \
    static void name##_body(const Args &a)

Triple thread_index(), block_size(), block_index(), grid_size();
void sync_block();
i64 across(i64 x, int bits);

DEVICE int across(int x, int bits) { return across((i64)x, bits); }
DEVICE bool any_lane(bool x) {
    for (int bits = 1; bits < warp_threads; bits *= 2) x |= across((int)x, bits);
    return x;
}
DEVICE void atomic_add(i64 *to, i64 x) { *to += x; }
DEVICE void atomic_max(u64 *to, u64 x) { *to = x > *to ? x : *to; }
template <class F> DEVICE F load_if(unsigned wet, const F *from) { return wet ? *from : 0; }

void run_kernel(const Kernel &, Triple grid, Triple block, const void *arguments);
