// These kernels are the four stages of the staged form: the terms of every cell, the filter, the
// flattening and the DDPDD sum. The benchmarks compare the fused form with them.
#include "columns.cuh"

// A launch has a row of blocks for each level.
DEVICE int level() { return block_index().y; }

struct Terms {
    i64 columns;
    i64 weighted; // whether the tracers have been multiplied by the thickness
    i64 record;   // whether to save this state as the initial one, which then counts as 0 in this launch
    Mask mask;
    i64 first; // the level of the mask that the arrays start at
    const double *area;
    Source thickness, temperature, salinity;
    double *initial_area, *initial[3]; // These are null if the initial state is an empty ocean.
    i64 initial_stride;
    double *work[4]; // the changes of volume, heat and salt, and the volume
    BadCell bad;
};

template <class F> DEVICE void stage_terms(const Terms &a) {
    const i64 c = thread_number(), k = level();
    if (c >= a.columns) return;
    const bool wet = a.mask.wet(c, a.first + k);
    const double thickness = a.thickness.get<F>(wet, c, k);
    const double temperature = a.temperature.get<F>(wet, c, k);
    const double salinity = a.salinity.get<F>(wet, c, k);
    const double area = a.area[c], volume = area * thickness, weight = a.weighted ? area : volume;
    const double contents[3] = {volume, weight * temperature, weight * salinity};
    const double per_area[3] = {thickness, thickness * temperature, thickness * salinity};
    const i64 n = k * a.columns + c, n_initial = k * a.initial_stride + c;
    const bool has_initial = a.initial_area && !a.record;
    const double initial_area = load_if(has_initial, a.initial_area + c);
    double initial[3];
#pragma unroll
    for (int q = 0; q < 3; q++) initial[q] = load_if(has_initial, a.initial[q] + n_initial);
#pragma unroll
    for (int q = 0; q < 3; q++) {
        a.work[q][n] = contents[q] - initial_area * initial[q];
        if (a.record) a.initial[q][n_initial] = per_area[q];
    }
    a.work[3][n] = volume;
    check(a.bad, 0, k, c, thickness);
    check(a.bad, 1, k, c, temperature);
    check(a.bad, 2, k, c, salinity);
    if (a.record && k == 0) a.initial_area[c] = area;
}

PRECISE_KERNELS(stage_terms, Terms)

struct Stage {
    i64 columns;
    double *work, *flat;
    const u8 *counted; // The filter drops the columns whose byte is 0.
};

KERNEL(stage_filter, Stage) {
    const i64 c = thread_number();
    if (c < a.columns) a.work[level() * a.columns + c] *= a.counted[c] ? 1 : 0;
}

KERNEL(stage_flatten, Stage) {
    const i64 c = thread_number(), n = level() * a.columns + c;
    if (c < a.columns) a.flat[n] = a.work[n];
}

// ddpdd is mpp.DoubleDouble.Add.
DEVICE Pair ddpdd(Pair a, Pair b) {
    const double s = a.hi + b.hi, taken = s - a.hi;
    const double rest = ((b.hi - taken) + (a.hi - (s - taken))) + a.lo + b.lo, hi = s + rest;
    return {hi, rest - (hi - s)};
}

struct Sum {
    i64 count;
    const double *flat;
    i64 *sum;
};

// Each thread, and then each warp, adds with DDPDD. The warps' sums are joined
// exactly, so that the result does not depend on which finishes first.
KERNEL(stage_sum, Sum) {
    Pair p;
#pragma unroll 4
    for (i64 n = thread_number(); n < a.count; n += thread_count()) p = ddpdd(p, {a.flat[n], 0});
    for (int bits = 1; bits < warp_threads; bits *= 2) p = ddpdd(p, {across(p.hi, bits), across(p.lo, bits)});
    add_exactly(a.sum, lane() == 0 ? p.hi : 0, lane() == 0 ? p.lo : 0);
}
