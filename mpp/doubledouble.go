package mpp

import "math"

// A DoubleDouble is the unevaluated sum Hi + Lo, where Hi is that sum rounded
// to float64. The zero value is zero.
type DoubleDouble struct {
	Hi, Lo float64
}

// Add returns a + b by the DDPDD operator of He and Ding (2001): Knuth's
// two-sum of the high parts, whose error joins the low parts.
func (a DoubleDouble) Add(b DoubleDouble) DoubleDouble {
	s := a.Hi + b.Hi
	taken := s - a.Hi
	rest := ((b.Hi - taken) + (a.Hi - (s - taken))) + a.Lo + b.Lo
	return renormalise(s, rest)
}

// Neg returns -a.
func (a DoubleDouble) Neg() DoubleDouble {
	return DoubleDouble{-a.Hi, -a.Lo}
}

// Mul returns a x, to about 104 bits.
func (a DoubleDouble) Mul(x float64) DoubleDouble {
	p := float64(a.Hi * x)
	return renormalise(p, math.FMA(a.Lo, x, math.FMA(a.Hi, x, -p)))
}

// Div returns a / x, to about 104 bits.
func (a DoubleDouble) Div(x float64) DoubleDouble {
	q := a.Hi / x
	return renormalise(q, (math.FMA(-q, x, a.Hi)+a.Lo)/x)
}

func renormalise(large, small float64) DoubleDouble {
	hi := large + small
	return DoubleDouble{hi, small - (hi - large)}
}

// Total adds the terms exactly and rounds once, however much they cancel.
func Total(terms ...DoubleDouble) DoubleDouble {
	var sum Exact
	for _, t := range terms {
		sum.Add(t.Hi)
		sum.Add(t.Lo)
	}
	return sum.DoubleDouble()
}
