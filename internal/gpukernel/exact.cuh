// The exact sum. An accumulator holds a signed integer for each 32 bits of
// float64's range, from 2^-1074 up, and then a flag for NaN and infinities.
#pragma once
#include "device.cuh"

constexpr int digits = 68, accumulator_words = 72;

// Digits is a float64 cut at the boundaries of the accumulator.
struct Digits {
    int first; // the place of the lowest of three
    i64 low, middle, high;

    METHOD explicit Digits(double x) {
        const u64 bits = bits_of(x);
        int exponent = bits >> 52 & 0x7ff;
        u64 mantissa = bits & ((1ull << 52) - 1);
        if (exponent > 0) mantissa |= 1ull << 52, exponent--;
        const u64 upper = mantissa >> (32 - exponent % 32);
        first = exponent / 32;
        low = (unsigned)(mantissa << exponent % 32), middle = (unsigned)upper, high = upper >> 32;
        if (bits >> 63) low = -low, middle = -middle, high = -high;
    }
    METHOD i64 at(int place) const { return place == first ? low : place == first + 1 ? middle : place == first + 2 ? high : 0; }
};

// add_exactly adds x and y of every lane. The warp adds each digit by itself, so
// that it makes one atomic add to a line of memory.
DEVICE void add_exactly(i64 *accumulator, double x, double y) {
    const Digits a(x), b(y);
    const int none = -2 * digits;
    const int lowest = -warp_max(larger(x != 0 ? -a.first : none, y != 0 ? -b.first : none));
    const int highest = warp_max(larger(x != 0 ? a.first : none, y != 0 ? b.first : none)) + 2;
    if (!((x + y) - (x + y) == 0)) accumulator[digits] = 1;
    i64 mine = 0;
    int my_place = 0;
#pragma unroll 1
    for (int place = lowest; place <= highest; place++) {
        const i64 sum = warp_sum(a.at(place) + b.at(place));
        if (lane() == place % warp_threads) {
            if (mine != 0) atomic_add(accumulator + my_place, mine);
            mine = sum, my_place = place;
        }
    }
    if (mine != 0) atomic_add(accumulator + my_place, mine);
}
