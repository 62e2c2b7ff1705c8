// These kernels are the parts of an Engine's step that come before and after the products.
#include "device.cuh"

struct Ocean {
    i64 columns, levels;
    double *thickness, *temperature, *salinity, *ssh;
    const double *depth, *heat, *salt, *evaporation, *leak_pattern;
    double *qt, *sfx, *emp;
    double season, leak, water, heating; // the fields of StepFactors
};

// Each thread multiplies the tracers of one cell by its thickness.
KERNEL(to_contents, Ocean) {
    const i64 n = thread_number();
    if (n >= a.columns * a.levels) return;
    a.temperature[n] *= a.thickness[n];
    a.salinity[n] *= a.thickness[n];
}

// Each thread takes one column. It adds the fluxes to the top cell, turns the contents
// back into tracers, and sets the sea level.
KERNEL(force_and_divide, Ocean) {
    const i64 c = thread_number();
    if (c >= a.columns) return;
    const double qt = a.season * a.heat[c];
    const double sfx = a.season * a.salt[c];
    const double emp = a.season * a.evaporation[c];
    a.qt[c] = qt;
    a.sfx[c] = sfx;
    a.emp[c] = emp;
    a.thickness[c] -= emp * a.water;
    a.temperature[c] += (qt + a.leak * a.leak_pattern[c]) * a.heating;
    a.salinity[c] += sfx * a.water;

    double total = 0;
#pragma unroll 1
    for (i64 n = c; n < a.columns * a.levels; n += a.columns) {
        const double h = a.thickness[n];
        if (h > 0) {
            a.temperature[n] /= h;
            a.salinity[n] /= h;
        }
        total += h;
    }
    a.ssh[c] = total - a.depth[c];
}
