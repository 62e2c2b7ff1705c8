// These kernels are the fused form for files, whose levels come a slab at a time. The running sums
// stay on the device, as six rows: hi and lo of volume, heat and salt.
#include "columns.cuh"

struct Rows {
    double *values;
    i64 stride;

    METHOD Pair get(int sum, i64 c) const { return {values[2 * sum * stride + c], values[(2 * sum + 1) * stride + c]}; }
    METHOD void set(int sum, i64 c, Pair p) const {
        values[2 * sum * stride + c] = p.hi;
        values[(2 * sum + 1) * stride + c] = p.lo;
    }
};

struct Slab {
    i64 columns, first, levels;
    i64 weighted; // whether the tracers have been multiplied by the thickness
    Mask mask;
    Source thickness, temperature, salinity;
    Rows rows;
    // The first two are the bits of the largest thickness and tracer. Bits are in the same order as magnitudes.
    // The third becomes 1 if a thickness is negative.
    u64 *peaks;
};

template <class F> DEVICE void add_slab(const Slab &a) {
    const i64 c = thread_number();
    const auto magnitude = [](double x) { return (i64)bits_of(__builtin_fabs(x)); };
    i64 thickness_peak = 0, tracer_peak = 0;
    bool negative = false;
    if (c < a.columns) {
        Pair volume = a.rows.get(0, c), heat = a.rows.get(1, c), salt = a.rows.get(2, c);
#pragma unroll 1
        for (int l = 0; l < a.levels; l++) {
            const bool wet = a.mask.wet(c, a.first + l);
            const double thickness = a.thickness.get<F>(wet, c, l);
            const double temperature = a.temperature.get<F>(wet, c, l);
            const double salinity = a.salinity.get<F>(wet, c, l);
            thickness_peak = larger(thickness_peak, magnitude(thickness));
            tracer_peak = larger(tracer_peak, larger(magnitude(temperature), magnitude(salinity)));
            negative |= thickness < 0;
            volume.add(thickness);
            heat.add(a.weighted ? 1 : thickness, temperature);
            salt.add(a.weighted ? 1 : thickness, salinity);
        }
        a.rows.set(0, c, volume);
        a.rows.set(1, c, heat);
        a.rows.set(2, c, salt);
    }
    if (negative) atomic_max(a.peaks + 2, 1);
    thickness_peak = warp_max(thickness_peak);
    tracer_peak = warp_max(tracer_peak);
    if (lane() == 0) {
        atomic_max(a.peaks, thickness_peak);
        atomic_max(a.peaks + 1, tracer_peak);
    }
}

PRECISE_KERNELS(add_slab, Slab)

struct Reduction {
    i64 columns;
    const int *chosen; // These are the numbers of the columns. If it is null, they count up from 0.
    Rows rows;
    const double *area;
    i64 *sums; // The accumulators are for volume, heat and salt, and for the area of the columns that have a volume.
};

KERNEL(reduce_columns, Reduction) {
    const i64 n = thread_number();
    const bool inside = n < a.columns;
    const i64 c = inside && a.chosen ? a.chosen[n] : n;
    const double area = load_if(inside, a.area + c);
#pragma unroll 1
    for (int sum = 0; sum < 3; sum++) {
        const Pair p = area != 0 ? a.rows.get(sum, c) : Pair{};
        p.reduce(area, a.sums + sum * accumulator_words);
        if (sum == 0) add_exactly(a.sums + 3 * accumulator_words, p.hi > 0 ? area : 0, 0);
    }
}
