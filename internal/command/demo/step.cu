// The parts of an Engine's step that come before and after the products.
#include "device.cuh"

struct Ocean {
    i64 columns, levels;
    double *thickness, *temperature, *salinity, *ssh;
    const double *depth, *heat, *salt, *evaporation, *leak_pattern;
    double *qt, *sfx, *emp;
    double season, leak, water, heating; // the Drive
};

KERNEL(to_contents, Ocean) {
    const i64 n = thread_number();
    if (n >= a.columns * a.levels) return;
    a.temperature[n] *= a.thickness[n], a.salinity[n] *= a.thickness[n];
}

KERNEL(force_and_divide, Ocean) {
    const i64 c = thread_number();
    if (c >= a.columns) return;
    const double qt = a.season * a.heat[c], sfx = a.season * a.salt[c], emp = a.season * a.evaporation[c];
    a.qt[c] = qt, a.sfx[c] = sfx, a.emp[c] = emp;
    a.thickness[c] -= emp * a.water;
    a.temperature[c] += (qt + a.leak * a.leak_pattern[c]) * a.heating;
    a.salinity[c] += sfx * a.water;

    double total = 0;
#pragma unroll 1
    for (i64 n = c; n < a.columns * a.levels; n += a.columns) {
        const double h = a.thickness[n];
        if (h > 0) a.temperature[n] /= h, a.salinity[n] /= h;
        total += h;
    }
    a.ssh[c] = total - a.depth[c];
}
