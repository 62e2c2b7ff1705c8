package mpp_test

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// Three ranks each hold one term. Plain addition would lose the middle one.
func Example() {
	terms := []float64{1e100, 1.5, -1e100}
	err := mpp.Run(len(terms), func(c mpp.Comm) error {
		sums := make([]mpp.Exact, 1)
		sums[0].Add(terms[c.Rank()])
		if err := mpp.GlobalSum(c, sums); err != nil {
			return err
		}
		if c.Rank() == 0 {
			fmt.Println(sums[0].Float64())
		}
		return nil
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output: 1.5
}

func ExampleDoubleDouble_Add() {
	sum := mpp.DoubleDouble{Hi: 1e20}.Add(mpp.DoubleDouble{Hi: 3})
	fmt.Println(sum.Hi, sum.Lo)
	// Output: 1e+20 3
}
