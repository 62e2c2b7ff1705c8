// A model's step in the fused form: a thread sums a column, and its warp adds to
// the exact accumulators.
#include "columns.cuh"

// As in internal/terms.
enum { volume = 1, heat, salt, surface_heat = 5, surface_salt, upwelled_heat = 12, upwelled_salt };
enum { in_thickness, in_temperature, in_salinity, in_upwelling, in_temperature_before, in_salinity_before, in_ssh, num_inputs = 22 };

struct Step {
    i64 columns;
    i64 depth;
    i64 cells;  // 0 if the 3-D sums are left to the staged form
    i64 linear; // the free surface is
    Mask mask;
    const double *area;
    i64 *sums;
    BadCell bad;
    Source inputs[num_inputs];
    i64 terms[num_inputs];
};

template <class F> DEVICE double checked(const Step &a, int input, bool wet, i64 c, int k) {
    const double x = a.inputs[input].get<F>(wet, c, k);
    check(a.bad, input, k, c, x);
    return x;
}

template <class F> DEVICE void search(const Step &a, i64 c) {
#pragma unroll 1
    for (int input = in_thickness; input <= in_salinity; input++)
#pragma unroll 1
        for (int k = 0; k < a.depth; k++)
            if (unusable(checked<F>(a, input, a.mask.wet(c, k), c, k))) return;
}

template <class F> DEVICE void step(const Step &a) {
    constexpr int together = 4; // levels whose loads are under way at once
    const i64 c = thread_number();
    const bool inside = c < a.columns;
    const double area = load_if(inside, a.area + c);
    const auto accumulator = [&](i64 term) { return a.sums + term * accumulator_words; };

    Pair v, h, s;
    int top = -1;
    bool bad = false;
    const F *thickness = a.inputs[in_thickness].at<F>(c, 0), *temperature = a.inputs[in_temperature].at<F>(c, 0),
            *salinity = a.inputs[in_salinity].at<F>(c, 0);
    unsigned next = inside && a.depth > 0 ? a.mask.byte(c, 0) : 0;
#pragma unroll 1
    for (int k = 0; k < a.depth; k += 8) {
        unsigned wet = next;
        if (inside && k + 8 < a.depth) next = a.mask.byte(c, k + 8);
        if (top < 0 && wet) top = k + __builtin_clz(wet) - 24;
        if (!a.cells) continue;
#pragma unroll
        for (int pass = 0; pass < 8; pass += together) {
            F e[together], t[together], x[together];
#pragma unroll
            for (int l = 0; l < together; l++) {
                const unsigned bit = wet & 0x80 >> (pass + l);
                e[l] = load_if(bit, thickness), t[l] = load_if(bit, temperature), x[l] = load_if(bit, salinity);
                thickness += a.inputs[in_thickness].stride, temperature += a.inputs[in_temperature].stride, salinity += a.inputs[in_salinity].stride;
            }
#pragma unroll
            for (int l = 0; l < together; l++) { // a dry cell adds 0, which changes no bit
                bad |= unusable(e[l]) | unusable(t[l]) | unusable(x[l]);
                v.add(e[l]), h.add(e[l], t[l]), s.add(e[l], x[l]);
            }
        }
    }
    const bool wet = top >= 0;
    const double ssh = checked<F>(a, in_ssh, wet && a.inputs[in_ssh].values, c, 0);
    if (bad) search<F>(a, c);
    if (!warp_max((int)wet)) return;
    v.reduce(area, accumulator(volume)), h.reduce(area, accumulator(heat)), s.reduce(area, accumulator(salt));

#pragma unroll 1
    for (int input = in_ssh; input < num_inputs; input++)
        if (a.inputs[input].values) Pair{input == in_ssh ? ssh : checked<F>(a, input, wet, c, 0), 0}.reduce(area, accumulator(a.terms[input]));
    if (!a.linear) return;

    // The two tracers at the top, times the sea level, and then the earlier two times the upwelling.
    const bool advected = a.inputs[in_upwelling].values;
    const double w = checked<F>(a, in_upwelling, wet && advected, c, top);
#pragma unroll 1
    for (int n = 0; n < (advected ? 4 : 2); n++) {
        Pair product;
        product.add(n < 2 ? ssh : w, checked<F>(a, n < 2 ? in_temperature + n : in_temperature_before + n - 2, wet, c, top));
        product.reduce(area, accumulator(n < 2 ? surface_heat + n : upwelled_heat + n - 2));
    }
}

PRECISE_KERNELS(step, Step)

struct Read {
    i64 bytes; // of each array
    const void *arrays[3];
    i64 *sink;
};

// plain_read loads three arrays and does next to nothing with them: the least
// that any budget can cost. They must be aligned to 16 bytes.
KERNEL(plain_read, Read) {
    struct alignas(16) Wide {
        i64 x, y;
    };
    i64 all = 0;
    for (i64 n = thread_number(); n < a.bytes / (i64)sizeof(Wide); n += thread_count())
#pragma unroll
        for (int array = 0; array < 3; array++) {
            const Wide w = ((const Wide *)a.arrays[array])[n];
            all ^= w.x ^ w.y;
        }
    if (all == 0x123456789abcdef) *a.sink = all;
}
