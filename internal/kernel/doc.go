// Package kernel integrates thickness and tracers over water columns.
//
// # Devices
//
// A [Device] does the sums. It is the [Processor], or a GPU from package gpukernel, and all devices give the same
// bits. A device makes two things:
//
//   - [Columns] holds the running sums of a [Block] of columns. Code that reads files gives it one [Slab] of levels
//     after another.
//   - A [Summer] makes all the sums of one step of a model, from whole arrays.
//
// Both have a fused form, which is described below, and a staged form. The staged form makes a term for every cell,
// filters and flattens the terms, and adds them in order. It is the reference, and its last bits depend on that order.
//
// # The fused form
//
// Each column keeps three double-doubles (hi, lo). For every wet cell, from top to bottom, the thickness e and the
// products e T and e S are added to them. A product a b is added by
//
//	p  = a b
//	s  = hi + p
//	t  = s - hi
//	lo = lo + ((hi - (s - t)) + fma(a, b, -t))
//	hi = s
//
// This is Knuth's two-sum, except that a fused a b - t replaces its p - t. That brings in the rounding error of the
// product at no cost. A finished column is multiplied by its area A,
//
//	p = A hi
//	r = fma(A, lo, fma(A, hi, -p))
//
// and p and r go into an exact accumulator. None of this depends on which columns are neighbours, or on how the
// levels are cut into slabs, so the result does not either. The code in portable.go is the definition, and the vector
// versions give its bits.
//
// The thickness may be formed on the way, from that at rest and the stretch of each column. See [Slab].
package kernel

//go:generate go run -C asmgen ./kernel -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernel
//go:generate go run -C asmgen ./neon ../vector_arm64.s
