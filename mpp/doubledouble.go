package mpp

import "math"

// A DoubleDouble is the unevaluated sum Hi + Lo, where Hi is that sum rounded
// to float64. The zero value is zero.
type DoubleDouble struct {
	Hi, Lo float64
}

// Add returns a + b by the DDPDD operator of He and Ding (2001). It adds the high
// parts with Knuth's two-sum, and adds the rounding error of that to the low parts.
func (a DoubleDouble) Add(b DoubleDouble) DoubleDouble {
	sum := a.Hi + b.Hi
	fromB := sum - a.Hi
	remainder := ((b.Hi - fromB) + (a.Hi - (sum - fromB))) + a.Lo + b.Lo
	return renormalise(sum, remainder)
}

// Neg returns -a.
func (a DoubleDouble) Neg() DoubleDouble {
	return DoubleDouble{-a.Hi, -a.Lo}
}

// Mul returns a * x, to about 104 bits.
func (a DoubleDouble) Mul(x float64) DoubleDouble {
	product := float64(a.Hi * x)
	return renormalise(product, math.FMA(a.Lo, x, math.FMA(a.Hi, x, -product)))
}

// Div returns a / x, to about 104 bits.
func (a DoubleDouble) Div(x float64) DoubleDouble {
	quotient := a.Hi / x
	return renormalise(quotient, (math.FMA(-quotient, x, a.Hi)+a.Lo)/x)
}

// renormalise returns large + small with Hi rounded to float64.
func renormalise(large, small float64) DoubleDouble {
	hi := large + small
	return DoubleDouble{hi, small - (hi - large)}
}

// Total adds the terms exactly and rounds once, however much they cancel.
func Total(terms ...DoubleDouble) DoubleDouble {
	var sum Exact
	for _, term := range terms {
		sum.Add(term.Hi)
		sum.Add(term.Lo)
	}
	return sum.DoubleDouble()
}
