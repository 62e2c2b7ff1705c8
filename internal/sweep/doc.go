// Package sweep decides the order in which fields are read.
//
// A [Pass] visits every wet column of some fields. A [Sweeper] cuts the grid into
// bands, each a box of hundreds or thousands of columns, and hands a band to the pass in
// slabs of four levels, which fit the cache of a core. The bands follow the edges of tiles and
// chunks, so that each compressed chunk is inflated once. Large chunks are shared by all
// threads. Where they are small and many, each thread takes a block of them for itself.
// With MPI, each rank takes a share of the passes and of the grid.
//
// The order never changes a result, because all sums are exact.
package sweep
