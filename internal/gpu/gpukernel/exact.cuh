// The exact sum. An accumulator holds a signed integer, a digit, for each 32 bits of
// float64's range from 2^-1074 up, and then a flag for what is not finite.
#pragma once
#include "device.cuh"

constexpr int digits = 68, accumulator_words = 72;

// Adding this and taking it away rounds a smaller number to whole units of a digit.
// In between, the sum's low bits are the count of them.
DEVICE double rounder(int place) { return __builtin_bit_cast(double, (u64)(32 * place + 1) << 52 | 1ull << 51); }

DEVICE double take_digit(double &x, double rounder) {
    const double part = (x + rounder) - rounder;
    x -= part;
    return part;
}

// add_exactly adds x and y of every lane. Each lane cuts them into the eight digits
// below the warp's largest, which nearly always uses them up. Such parts add with no
// error, so the warp sums them itself and makes one atomic add.
DEVICE void add_exactly(i64 *accumulator, double x, double y) {
    constexpr int window = 8, highest_place = 63;
    const auto exponent = [](double v) { return (int)(bits_of(v) >> 52 & 0x7ff); };
    do {
        const int top = larger((warp_max(larger(exponent(x), exponent(y))) + 51) / 32, window - 1);
        if (top > highest_place) { // from 2^974, which only a fill value reaches
            accumulator[digits] = 1;
            return;
        }
        double parts[window];
#pragma unroll
        for (int n = 0; n < window; n++) parts[n] = take_digit(x, rounder(top - n)) + take_digit(y, rounder(top - n));

        // At each exchange a lane hands over half of its digits, until it has the one that its number gives.
#pragma unroll
        for (int round = 1; round <= 3; round++) {
            const int kept = window >> round;
            const bool upper = lane() & kept;
#pragma unroll
            for (int n = 0; n < window / 2; n++) {
                if (n >= kept) continue;
                const double first = parts[n], second = parts[kept + n];
                parts[n] = (upper ? second : first) + across(upper ? first : second, kept);
            }
        }
        for (int bits = window; bits < warp_threads; bits *= 2) parts[0] += across(parts[0], bits);
        if (lane() < window && parts[0] != 0) {
            const int place = top - lane();
            atomic_add(accumulator + place, bits_of(parts[0] + rounder(place)) - bits_of(rounder(place)));
        }
    } while (any_lane(x != 0 || y != 0));
}
