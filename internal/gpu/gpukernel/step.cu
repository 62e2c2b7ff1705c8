// A model's step in the fused form: a thread sums a column, and its warp adds to
// the exact accumulators.
#include "columns.cuh"

// These numbers repeat internal/kernel/step.go.
enum { volume = 1, heat, salt, surface_heat = 5, surface_salt, upwelled_heat = 12, upwelled_salt, num_terms = 15 };
enum { in_thickness, in_temperature, in_salinity, in_upwelling, in_temperature_before, in_salinity_before, in_ssh, num_inputs = 22 };

// Atomic adds to one line of memory hold up the loads that share its part of the
// cache. So the blocks are dealt among many copies of the sums, which gather then
// adds. A copy has the accumulators, and then the words of a bad cell.
constexpr int copies = 32, copy_words = num_terms * accumulator_words + 8;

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
    i64 num_flat;
    struct {
        int input, term;
    } flat[num_inputs - in_ssh]; // the 2-D inputs that there are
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
    constexpr int together = 32 / sizeof(F); // levels whose loads are under way at once
    const i64 c = thread_number();
    const bool inside = c < a.columns;
    const int depth = a.depth;
    const auto accumulator = [&](int term) { return a.sums + (block_index().x % copies * copy_words + term * accumulator_words); };
    const auto byte = [&](int k) { return load_if(inside && k < depth, a.mask.planes + ((k >> 3) * a.mask.stride + c)); };

    Pair v, h, s;
    int top = -1;
    bool bad = false;
    const F *thickness = a.inputs[in_thickness].at<F>(c, 0), *temperature = a.inputs[in_temperature].at<F>(c, 0),
            *salinity = a.inputs[in_salinity].at<F>(c, 0);
    unsigned next = byte(0);
#pragma unroll 1
    for (int k = 0; k < depth; k += together) {
        const unsigned bits = next << k % 8 & 0xff;
        next = byte(k + together);
        if (top < 0 && bits) top = k + __builtin_clz(bits) - 24;
        if (!a.cells) continue;
        F e[together], t[together], x[together];
#pragma unroll
        for (int l = 0; l < together; l++) {
            const unsigned wet = bits & 0x80 >> l;
            e[l] = load_if(wet, thickness), t[l] = load_if(wet, temperature), x[l] = load_if(wet, salinity);
            thickness += a.inputs[in_thickness].stride, temperature += a.inputs[in_temperature].stride, salinity += a.inputs[in_salinity].stride;
        }
        // This keeps the compiler from putting loads off, and the warps on the lines that they share.
        sync_block();
        if (!bits) continue;
#pragma unroll
        for (int l = 0; l < together; l++) { // a dry cell adds 0, which changes no bit
            bad |= unusable(e[l]) | unusable(t[l]) | unusable(x[l]);
            v.add(e[l]), h.add(e[l], t[l]), s.add(e[l], x[l]);
        }
    }
    const bool wet = top >= 0;
    if (!any_lane(wet)) return;
    if (bad) search<F>(a, c);

    // Each 2-D input is loaded while the sum before it is reduced.
    const auto flat = [&](int n) { return n < a.num_flat ? a.inputs[a.flat[n].input].get<F>(wet, c, 0) : 0; };
    const double area = load_if(inside, a.area + c);
    double ahead = flat(0);
    const double ssh = ahead; // if the free surface is linear
    v.reduce(area, accumulator(volume)), h.reduce(area, accumulator(heat)), s.reduce(area, accumulator(salt));
#pragma unroll 1
    for (int n = 0; n < a.num_flat; n++) {
        const Pair value{ahead, 0};
        ahead = flat(n + 1);
        check(a.bad, a.flat[n].input, 0, c, value.hi);
        value.reduce(area, accumulator(a.flat[n].term));
    }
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

PRECISE_KERNELS(step, Step, FOUR_BLOCKS)

struct Gather {
    i64 *sums;
    i64 *result; // on the host
};

// A block adds some words of every copy, and leaves 0 for the next step.
KERNEL(gather, Gather) {
    constexpr int words = 8, groups = block_threads / words;
    SHARED i64 totals[groups][words];
    const int group = thread_index().x / words, place = thread_index().x % words, word = block_index().x * words + place;
    static_assert(groups == copies);
    i64 &mine = a.sums[group * copy_words + word], total = totals[group][place] = mine;
    if (total != 0) mine = 0;
    sync_block();
    if (group > 0) return;
    for (int n = 1; n < groups; n++) total += totals[n][place];
    a.result[word] = total;
}

struct Rectangle {
    i64 nx, ny;
    Source from;
    void *to;
    i64 to_stride, widen; // the copy is float64, whatever the source is
};

template <class F> DEVICE void copy_rectangle(const Rectangle &a) {
    const i64 n = thread_number(), i = n % a.nx, j = n / a.nx;
    if (j >= a.ny) return;
    const F x = *a.from.at<F>(i, j);
    if (a.widen) ((double *)a.to)[j * a.to_stride + i] = x;
    else ((F *)a.to)[j * a.to_stride + i] = x;
}

PRECISE_KERNELS(copy_rectangle, Rectangle)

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
    if (const i64 n = thread_number(); n < a.bytes / (i64)sizeof(Wide))
#pragma unroll
        for (int array = 0; array < 3; array++) {
            const Wide w = ((const Wide *)a.arrays[array])[n];
            all ^= w.x ^ w.y;
        }
    if (all == 0x123456789abcdef) *a.sink = all;
}
