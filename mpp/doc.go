// Package mpp adds numbers across the ranks of a parallel model.
//
// It offers two sums. [Exact] loses nothing, so its result is independent of
// the order of the terms and of how the ranks share them. [DoubleDouble] is
// the sum that NEMO uses. It keeps about 106 bits and can depend on the order.
//
// Ranks communicate through a [Comm]. [Run] starts ranks that are goroutines.
package mpp
