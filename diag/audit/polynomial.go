package audit

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A polynomialFit fits polynomials in time, by least squares, to values at some periods. A value over a period is
// set against the polynomial's mean over that period. It adds in order and fuses nothing, so its bits are portable.
type polynomialFit struct {
	span field.Period // of the periods; it is scaled to run from -1 to 1
	// basis holds polynomials as their coefficients, and values holds each one's mean over each
	// period. The rows of values are orthonormal.
	basis, values [][]float64
}

// newPolynomialFit needs more periods than the degree, in time order.
func newPolynomialFit(periods []field.Period, degree int) *polynomialFit {
	f := &polynomialFit{span: field.Period{Start: periods[0].Start, End: periods[len(periods)-1].End}}
	for power := range degree + 1 {
		coefficients, values := make([]float64, degree+1), make([]float64, len(periods))
		coefficients[power] = 1
		for n, p := range periods {
			values[n] = f.meanOver(coefficients, p)
		}
		for n := range power { // This is the modified Gram-Schmidt method.
			along := dot(values, f.values[n])
			addMultiple(values, -along, f.values[n])
			addMultiple(coefficients, -along, f.basis[n])
		}
		length := math.Sqrt(dot(values, values))
		for _, row := range [][]float64{values, coefficients} {
			for n := range row {
				row[n] /= length
			}
		}
		f.basis, f.values = append(f.basis, coefficients), append(f.values, values)
	}
	return f
}

// addMultiple adds a times x to y.
func addMultiple(y []float64, a float64, x []float64) {
	for n := range y {
		y[n] += float64(a * x[n])
	}
}

// through returns the coefficients of the polynomial that best fits a value for each period. It overwrites the values.
func (f *polynomialFit) through(values []float64) []float64 {
	coefficients := make([]float64, len(f.basis))
	for n := range f.basis {
		along := dot(values, f.values[n])
		addMultiple(values, -along, f.values[n])
		addMultiple(coefficients, along, f.basis[n])
	}
	return coefficients
}

// meanOver returns the mean of a polynomial over a period, or its value at an instant. From a to b,
//
//	mean(x^k) = (a^k + a^(k-1) b + ... + b^k) / (k + 1)
func (f *polynomialFit) meanOver(coefficients []float64, p field.Period) (mean float64) {
	middle, half := f.span.Middle(), f.span.Seconds()/2
	a, b := (p.Start-middle).Seconds()/half, (p.End-middle).Seconds()/half
	powerOfB, sum := 1.0, 1.0
	for k, c := range coefficients {
		mean += c * sum / float64(k+1)
		powerOfB = float64(powerOfB * b)
		sum = float64(sum*a) + powerOfB
	}
	return mean
}
