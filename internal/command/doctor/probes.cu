// These kernels test a card, and measure its peak bandwidth and rate of arithmetic.
#include "device.cuh"

// thread_place returns a thread's index in the whole launch, along each axis.
DEVICE Triple thread_place() {
    const Triple t = thread_index(), b = block_index(), size = block_size();
    return {b.x * size.x + t.x, b.y * size.y + t.y, b.z * size.z + t.z};
}

struct Census {
    // The nine results are the number of threads, the grid's three dimensions, a block's three
    // dimensions, the highest sum of a thread's indices, and the lowest sum with its bits inverted.
    i64 *found;
};

KERNEL(count_threads, Census) {
    const Triple p = thread_place(), grid = grid_size(), block = block_size();
    const u64 sum = p.x + p.y + p.z;
    const int dimensions[] = {grid.x, grid.y, grid.z, block.x, block.y, block.z};
    u64 *largest = (u64 *)a.found + 1;
    atomic_add(a.found, 1);
#pragma unroll
    for (int n = 0; n < 6; n++) atomic_max(largest + n, dimensions[n]);
    atomic_max(largest + 6, sum);
    atomic_max(largest + 7, ~sum);
}

// The state is (nx, ny, nz, fields, 2), and the midpoint has no last dimension.
struct Midpoint {
    i64 nx, ny, nz, fields;
    const double *state;
    double *midpoint;
};

KERNEL(midpoint_3d, Midpoint) {
    const Triple p = thread_place();
    if (p.x >= a.nx || p.y >= a.ny || p.z >= a.nz) return;
    const i64 cells = a.nx * a.ny * a.nz, level = cells * a.fields;
    for (i64 n = (p.z * a.ny + p.y) * a.nx + p.x; n < level; n += cells)
        a.midpoint[n] = (a.state[n] + a.state[level + n]) / 2;
}

KERNEL(midpoint_flat, Midpoint) {
    const i64 n = thread_number(), level = a.nx * a.ny * a.nz * a.fields;
    if (n < level) a.midpoint[n] = (a.state[n] + a.state[level + n]) / 2;
}

// z (rows x columns) = x (rows x inner) y (inner x columns), each stored by rows.
struct Product {
    i64 rows, inner, columns;
    const double *x, *y;
    double *z;
};

// A block of 16 x 16 threads computes a tile of 64 x 64 values. Each thread keeps 4 x 4 of
// them in registers. Tiles are padded with zeros, so the matrices may have any size.
KERNEL(multiply, Product) {
    constexpr int side = 16, each = 4, tile = side * each;
    SHARED double x[tile][side + 1], y[side][tile];
    const int i = thread_index().y, j = thread_index().x;
    const i64 row = (i64)block_index().y * tile + i, column = (i64)block_index().x * tile + j;
    double z[each][each] = {};
    for (i64 start = 0; start < a.inner; start += side) {
#pragma unroll
        for (int n = 0; n < tile; n += side) {
            x[i + n][j] = load_if(row + n < a.rows && start + j < a.inner, a.x + ((row + n) * a.inner + start + j));
            y[i][j + n] = load_if(start + i < a.inner && column + n < a.columns,
                                  a.y + ((start + i) * a.columns + column + n));
        }
        sync_block();
#pragma unroll 4
        for (int k = 0; k < side; k++)
#pragma unroll
            for (int n = 0; n < each * each; n++)
                z[n / each][n % each] =
                    __builtin_fma(x[i + n / each * side][k], y[k][j + n % each * side], z[n / each][n % each]);
        sync_block();
    }
#pragma unroll
    for (int n = 0; n < each * each; n++) {
        const i64 r = row + n / each * side, c = column + n % each * side;
        if (r < a.rows && c < a.columns) a.z[r * a.columns + c] = z[n / each][n % each];
    }
}
