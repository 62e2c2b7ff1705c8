// This file sums a water column, with the same operations in the same order as internal/kernel.
#pragma once
#include "exact.cuh"

// A Pair is a double-double. The formulas are in internal/kernel/doc.go.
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
    // The product of two float32s is exact, so fusing changes nothing.
    METHOD void add(float a, float b) {
        const double s = __builtin_fma((double)a, (double)b, hi), t = s - hi;
        lo = lo + ((hi - (s - t)) + __builtin_fma((double)a, (double)b, -t));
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

// These repeat the bit layout of a mask, which domain/maskbits.go defines. A plane has a byte for each column, and
// holds levels_per_byte levels. The uppermost of them is in the highest bit.
constexpr int levels_per_byte = 8;
DEVICE int plane_of(int k) { return k >> 3; }
DEVICE int level_bit(int k) { return 0x80 >> (k & (levels_per_byte - 1)); }
// bits_from returns a byte of the mask, shifted so that level k takes the place of level 0.
DEVICE unsigned bits_from(unsigned byte, int k) { return byte << k % levels_per_byte & 0xff; }
// first_wet returns the first wet level in a byte that has one, if level k is in the place of level 0.
DEVICE int first_wet(unsigned bits, int k) { return k + __builtin_clz(bits) - 24; }

// A Mask is planes of bytes that are a stride apart.
struct Mask {
    const u8 *planes;
    i64 stride;

    METHOD unsigned byte(i64 c, int k) const { return planes[plane_of(k) * stride + c]; }
    METHOD bool wet(i64 c, int k) const { return byte(c, k) & level_bit(k); }
};

// unusable reports whether x is NaN, an infinity or a fill value.
DEVICE bool unusable(double x) { return !(__builtin_fabs(x) < 1e19); }
// unusable_as also reports a value below 0 of input 0, which is the thickness.
DEVICE bool unusable_as(int input, double x) { return unusable(x) | (input == 0 & x < 0); }

// A BadCell is where the first unusable value is reported.
struct BadCell {
    u64 *words; // This is null if nobody looks for one.
    i64 first;  // the place of the launch's first column in the whole grid
};

// check records x if it is the first unusable value. Each of three words keeps a maximum. Its high bits are the
// complement of the cell's input, level and column, so the same cell wins in all three. Its low 22 bits are a third of
// the value.
DEVICE void check(BadCell bad, int input, int k, i64 c, double x) {
    if (!unusable_as(input, x) || !bad.words) return;
    const u64 place = ~((u64)input << 37 | (u64)k << 27 | (u64)(bad.first + c)) << 22;
    for (int n = 0; n < 3; n++) atomic_max(bad.words + n, place | (bits_of(x) >> 22 * n & 0x3fffff));
}
