// Package kernel integrates thickness and tracers over water columns.
//
// Each column keeps three double-doubles (hi, lo). For every wet cell, top to
// bottom, the products e 1, e T and e S are added to them by
//
//	p  = a b
//	s  = hi + p
//	t  = s - hi
//	lo = lo + ((hi - (s - t)) + fma(a, b, -t))
//	hi = s
//
// This is Knuth's two-sum, except that its p - t is replaced by a fused
// a b - t, which brings in the product's rounding error for free. A finished
// column is multiplied by its area A,
//
//	p = A hi
//	r = fma(A, lo, fma(A, hi, -p))
//
// and p and r go into an exact accumulator. Nothing above depends on which
// columns are neighbours or on how the levels are cut into slabs, so neither
// does the result. The code in portable.go is the definition; the vector
// versions give its bits.
package kernel

//go:generate go run -C asmgen ./kernel -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernel
