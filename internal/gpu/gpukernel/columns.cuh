// The sums of a water column, in the order of operations of internal/kernel.
#pragma once
#include "exact.cuh"

struct Pair {
    double hi = 0, lo = 0;

    METHOD void add(double a) {
        const double s = hi + a, t = s - hi;
        lo = lo + ((hi - (s - t)) + (a - t));
        hi = s;
    }
    METHOD void add(double a, double b) {
        const double s = hi + a * b, t = s - hi;
        lo = lo + ((hi - (s - t)) + __builtin_fma(a, b, -t));
        hi = s;
    }
    // reduce adds the pair of every lane, times its area, to an accumulator.
    METHOD void reduce(double area, i64 *accumulator) const {
        const double p = area * hi;
        add_exactly(accumulator, p, __builtin_fma(area, lo, __builtin_fma(area, hi, -p)));
    }
};

// A Source is an array in which level k of a launch's column c is at k stride + c.
struct Source {
    const void *values;
    i64 stride;

    template <class F> METHOD const F *at(i64 c, i64 k) const { return (const F *)values + (k * stride + c); }
    template <class F> METHOD double get(bool wet, i64 c, i64 k) const { return load_if(wet, at<F>(c, k)); }
};

// A Mask has a plane of bytes for each eight levels, the uppermost in the highest bit.
struct Mask {
    const u8 *planes;
    i64 stride;

    METHOD unsigned byte(i64 c, int k) const { return planes[(k >> 3) * stride + c]; }
    METHOD bool wet(i64 c, int k) const { return byte(c, k) & 0x80 >> (k & 7); }
};

// unusable reports NaN, an infinity or a fill value.
DEVICE bool unusable(double x) { return !(__builtin_fabs(x) < 1e19); }

struct BadCell {
    u64 *words; // null if none is looked for
    i64 first;  // the place of the launch's first column in the whole grid
};

// check keeps the first unusable value. Its input, level and column lead each of
// three words, so the same cell wins in all, and a third of the value follows.
DEVICE void check(BadCell bad, int input, int k, i64 c, double x) {
    if (!unusable(x) || !bad.words) return;
    const u64 place = ~((u64)input << 37 | (u64)k << 27 | (u64)(bad.first + c)) << 22;
    for (int n = 0; n < 3; n++) atomic_max(bad.words + n, place | (bits_of(x) >> 22 * n & 0x3fffff));
}
