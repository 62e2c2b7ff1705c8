// These kernels sum a model's step in the fused form. A thread sums a column, and its warp adds to
// the exact accumulators.
#include "columns.cuh"

// These numbers repeat internal/kernel/step.go.
enum { volume = 1, heat, salt, surface_heat = 5, surface_salt, upwelled_heat = 12, upwelled_salt, num_terms = 15 };
enum { in_thickness, in_temperature, in_salinity, in_upwelling, in_temperature_before, in_salinity_before };
enum { in_stretch = in_salinity_before + 1, in_ssh, num_inputs = 23 };

// The thickness is that of each cell, or else that at rest, of each cell or of each level.
enum Form { plain, stretched, profile };

// Atomic adds to one line of memory hold up the loads that share its part of the
// cache. So the blocks are shared among many copies of the sums, and the kernel gather then
// adds the copies. A copy has the accumulators, and then the words of a bad cell.
constexpr int copies = 32, copy_words = num_terms * accumulator_words + 8;

struct Step {
    i64 columns;
    i64 depth;
    i64 sum_cells;      // This is 0 if the 3-D sums are left to the staged form, or there is no state.
    i64 linear_surface; // whether the free surface is linear
    Mask mask;
    const double *area;
    i64 *sums;
    BadCell bad;
    Source inputs[num_inputs];
    i64 num_2d;
    struct {
        int input, term;
    } inputs_2d[num_inputs - in_ssh]; // the 2-D inputs that are present
};

// load_checked returns a value of an input, or 0 in a dry cell. It records the value if that is unusable.
template <class F> DEVICE double load_checked(const Step &a, int input, bool wet, i64 c, int k) {
    const double x = a.inputs[input].get<F>(wet, c, k);
    check(a.bad, input, k, c, x);
    return x;
}

// The leading bits of magnitudes are in the order of the magnitudes, with NaN last, and a negative number comes later
// still. To compare them spares the units that add float64, which are the busiest.
constexpr unsigned no_sign = ~0u >> 1;
DEVICE unsigned leading_bits(double x) { return bits_of(x) >> 32; }
DEVICE unsigned leading_bits(float x) { return __builtin_bit_cast(unsigned, x); }

// find_bad_cell records the first unusable value of the state in a column, whose thickness has a factor.
template <class F, Form form> DEVICE void find_bad_cell(const Step &a, i64 c, F factor) {
#pragma unroll 1
    for (int input = in_thickness; input <= in_salinity; input++)
#pragma unroll 1
        for (int k = 0; k < a.depth; k++) {
            if (!a.mask.wet(c, k)) continue;
            const bool is_thickness = input == in_thickness;
            F x = *a.inputs[input].at<F>(is_thickness && form == profile ? 0 : c, k);
            if (is_thickness && form != plain) x *= factor;
            check(a.bad, input, k, c, x);
            if (unusable_as(input, x)) return;
        }
}

template <class F, Form form> DEVICE void step_as(const Step &a) {
    // The loads of so many levels are under way at once. A profile is in the cache, so its loads can wait.
    constexpr int together = 32 / sizeof(F);
    const i64 c = thread_number();
    const bool inside = c < a.columns;
    const int depth = a.depth;
    const auto accumulator = [&](int term) {
        return a.sums + (block_index().x % copies * copy_words + term * accumulator_words);
    };
    const auto byte = [&](int k) {
        return load_if(inside && k < depth, a.mask.planes + (plane_of(k) * a.mask.stride + c));
    };

    Pair volume_sum, heat_sum, salt_sum;
    int top = -1;
    unsigned peak = 0; // of the values' leading bits
    const bool stretches = form != plain && inside && a.inputs[in_stretch].values;
    const F factor = 1 + load_if(stretches, a.inputs[in_stretch].at<F>(c, 0));
    const F *thickness = a.inputs[in_thickness].at<F>(form == profile ? 0 : c, 0);
    const F *temperature = a.inputs[in_temperature].at<F>(c, 0);
    const F *salinity = a.inputs[in_salinity].at<F>(c, 0);
    unsigned next = byte(0);
#pragma unroll 1
    for (int k = 0; k < depth; k += together) {
        const unsigned bits = bits_from(next, k);
        next = byte(k + together);
        if (top < 0 && bits) top = first_wet(bits, k);
        if (!a.sum_cells) continue;
        F e[together], t[together], s[together]; // thickness, temperature and salinity
#pragma unroll
        for (int l = 0; l < together; l++) {
            const unsigned wet = bits & level_bit(l);
            if (form != profile) e[l] = load_if(wet, thickness);
            t[l] = load_if(wet, temperature);
            s[l] = load_if(wet, salinity);
            if (form != profile) thickness += a.inputs[in_thickness].stride;
            temperature += a.inputs[in_temperature].stride;
            salinity += a.inputs[in_salinity].stride;
        }
        // This stops the compiler from delaying the loads. It also keeps the warps together, as they share cache lines.
        sync_block();
        if (!bits) continue;
#pragma unroll
        for (int l = 0; l < together; l++) { // A dry cell adds 0, which changes no bit.
            if (form == profile) e[l] = load_if(bits & level_bit(l), thickness + k + l);
            if (form != plain) e[l] *= factor;
            const unsigned of_tracers = larger(leading_bits(t[l]) & no_sign, leading_bits(s[l]) & no_sign);
            peak = larger(larger(peak, leading_bits(e[l])), of_tracers);
            volume_sum.add(e[l]);
            heat_sum.add(e[l], t[l]);
            salt_sum.add(e[l], s[l]);
        }
    }
    const bool wet = top >= 0;
    if (!any_lane(wet)) return;
    if (peak >= leading_bits(F(1e19))) find_bad_cell<F, form>(a, c, factor);

    // Each 2-D input is loaded while the sum before it is reduced.
    const auto load_2d = [&](int n) { return n < a.num_2d ? a.inputs[a.inputs_2d[n].input].get<F>(wet, c, 0) : 0; };
    const double area = load_if(inside, a.area + c);
    double ahead = load_2d(0);
    const double ssh = ahead; // With a linear free surface, the first 2-D input is the sea level.
    volume_sum.reduce(area, accumulator(volume));
    heat_sum.reduce(area, accumulator(heat));
    salt_sum.reduce(area, accumulator(salt));
#pragma unroll 1
    for (int n = 0; n < a.num_2d; n++) {
        const Pair value{ahead, 0};
        ahead = load_2d(n + 1);
        check(a.bad, a.inputs_2d[n].input, 0, c, value.hi);
        value.reduce(area, accumulator(a.inputs_2d[n].term));
    }
    if (!a.linear_surface) return;

    // The first two products are the sea level times the tracers in the top cell.
    // The other two are the upwelling times the tracers of the time level before.
    const bool advected = a.inputs[in_upwelling].values;
    const double w = load_checked<F>(a, in_upwelling, wet && advected, c, top);
#pragma unroll 1
    for (int n = a.inputs[in_ssh].values ? 0 : 2; n < (advected ? 4 : 2); n++) {
        Pair product;
        product.add(n < 2 ? ssh : w,
                    load_checked<F>(a, n < 2 ? in_temperature + n : in_temperature_before + n - 2, wet, c, top));
        product.reduce(area, accumulator(n < 2 ? surface_heat + n : upwelled_heat + n - 2));
    }
}

template <class F> DEVICE void step(const Step &a) { step_as<F, plain>(a); }
template <class F> DEVICE void step_stretched(const Step &a) { step_as<F, stretched>(a); }
template <class F> DEVICE void step_profile(const Step &a) { step_as<F, profile>(a); }

PRECISE_KERNELS(step, Step, FOUR_BLOCKS)
PRECISE_KERNELS(step_stretched, Step, FOUR_BLOCKS)
PRECISE_KERNELS(step_profile, Step, FOUR_BLOCKS)

struct Gather {
    i64 *sums;
    i64 *result; // This is in the memory of the host.
};

// A block adds some words of every copy, and leaves 0 for the next step.
KERNEL(gather, Gather) {
    constexpr int words = 8, groups = block_threads / words;
    SHARED i64 totals[groups][words];
    const int group = thread_index().x / words, place = thread_index().x % words;
    const int word = block_index().x * words + place;
    static_assert(groups == copies);
    i64 &mine = a.sums[group * copy_words + word];
    i64 total = mine;
    totals[group][place] = total;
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
    i64 to_stride;
    i64 widen; // whether the copy is float64, whatever the source is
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
    i64 bytes;             // the size of each array
    const void *arrays[3]; // The first may be null.
    i64 *sink;
};

// plain_read loads three arrays and does next to nothing with them. No budget
// can cost less. They must be aligned to 16 bytes.
KERNEL(plain_read, Read) {
    struct alignas(16) Wide {
        i64 x, y;
    };
    i64 all = 0;
    if (const i64 n = thread_number(); n < a.bytes / (i64)sizeof(Wide))
#pragma unroll
        for (int array = 0; array < 3; array++) {
            if (array == 0 && !a.arrays[0]) continue;
            const Wide w = ((const Wide *)a.arrays[array])[n];
            all ^= w.x ^ w.y;
        }
    if (all == 0x123456789abcdef) *a.sink = all;
}
