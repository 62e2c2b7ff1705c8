// This file adds numbers exactly. An accumulator has a digit, which is a signed integer, for each 32 bits of
// float64's range from 2^-1074 up. After the digits comes a word that is set if a number was not finite.
#pragma once
#include "device.cuh"

constexpr int digits = 68, accumulator_words = 72;

// Adding a rounder and taking it away again rounds a smaller number to whole units of the digit at some place.
// Before it is taken away, the low bits of the sum count those units.
DEVICE double rounder(int place) { return __builtin_bit_cast(double, (u64)(32 * place + 1) << 52 | 1ull << 51); }

// take_digit removes from x the part that is whole units of a digit, and returns that part.
DEVICE double take_digit(double &x, double rounder) {
    const double part = (x + rounder) - rounder;
    x -= part;
    return part;
}

// add_exactly adds x and y of every lane. Each lane cuts them into the eight digits
// below the warp's largest number, and nearly always nothing is left over. Such parts add with no
// error, so the warp sums them itself and makes one atomic add.
DEVICE void add_exactly(i64 *accumulator, double x, double y) {
    constexpr int window = 8, highest_place = 63;
    const auto exponent = [](double v) { return (int)(bits_of(v) >> 52 & 0x7ff); };
    do {
        const int top = larger((warp_max(larger(exponent(x), exponent(y))) + 51) / 32, window - 1);
        if (top > highest_place) { // This is from 2^974 up, which only a fill value reaches.
            accumulator[digits] = 1;
            return;
        }
        double parts[window];
#pragma unroll
        for (int n = 0; n < window; n++) parts[n] = take_digit(x, rounder(top - n)) + take_digit(y, rounder(top - n));

        // In each round a lane gives half of its digits to another. It ends with the digit at top - lane() % window.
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
