package mpp

import "unsafe"

// A Comm joins the ranks of one computation. Every rank must make the same
// calls in the same order, with slices of the same length.
type Comm interface {
	// Rank returns this rank's number, from 0 to Size()-1.
	Rank() int
	// Size returns the number of ranks.
	Size() int
	// SumIntegers replaces v, on every rank, with its total over the ranks.
	SumIntegers(v []int64) error
	// SumDoubleDoubles is like SumIntegers, but adds with [DoubleDouble.Add].
	SumDoubleDoubles(v []DoubleDouble) error
}

// Single is the communicator of a model that has one rank.
type Single struct{}

// Rank returns 0.
func (Single) Rank() int { return 0 }

// Size returns 1.
func (Single) Size() int { return 1 }

// SumIntegers leaves its argument as it is.
func (Single) SumIntegers([]int64) error { return nil }

// SumDoubleDoubles leaves its argument as it is.
func (Single) SumDoubleDoubles([]DoubleDouble) error { return nil }

// GlobalSum replaces each of sums with its total over the ranks, in one
// reduction and without allocating.
func GlobalSum(c Comm, sums []Exact) error {
	if len(sums) == 0 || c.Size() == 1 {
		return nil
	}
	for i := range sums {
		sums[i].carry()
	}
	// An Exact holds only integers, so the sums are reduced in place as one slice.
	words := unsafe.Slice(&sums[0].words[0], len(sums)*ExactWords)
	if err := c.SumIntegers(words); err != nil {
		return err
	}
	for i := range sums {
		sums[i].carry()
	}
	return nil
}
