// This kernel computes Matrix.Mul on a GPU. Each warp takes a hack, and each thread takes a row.
#include "device.cuh"

struct Product {
    i64 rows;
    const int *hack_offsets, *diag_offsets;
    const double *values, *x;
    double *y;
};

KERNEL(hdiag_mul, Product) {
    const i64 row = thread_number(), hack = row / warp_threads;
    if (row >= a.rows) return;
    double sum = 0;
    for (i64 d = a.hack_offsets[hack]; d < a.hack_offsets[hack + 1]; d++) {
        const double v = a.values[d * warp_threads + lane()];
        sum += v * load_if(v != 0, a.x + (row + a.diag_offsets[d]));
    }
    a.y[row] = sum;
}
