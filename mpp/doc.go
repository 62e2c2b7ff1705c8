// Package mpp adds numbers across the ranks of a parallel model.
//
// It offers two sums. [Exact] loses nothing, so its result is independent of
// the order of the terms and of how they were shared out. [DoubleDouble] is
// the sum that NEMO uses; it keeps about 106 bits and can depend on the order.
//
// Ranks meet through a [Comm]. [Run] starts ranks that are goroutines.
package mpp
