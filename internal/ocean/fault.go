package ocean

import (
	"context"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A Fault is a way in which a model is known not to conserve.
type Fault struct {
	Name string
	// Decisive says that a match is strong evidence, which is preferred to a flux that
	// is merely in proportion to the residual. Other faults are tried last of all.
	Decisive bool
	// Explain words the cause if the evidence fits the fault. Otherwise it returns "".
	Explain func(ctx context.Context, e *Evidence) (string, error)
}

// Evidence is what is known of the intervals in which one series fails to conserve one
// quantity. Rates are in the units of the quantity's Rate, over the whole ocean's area.
type Evidence struct {
	Run       *Run
	Series    *Series
	Quantity  *Quantity
	Residuals []Residual
	Largest   string // the largest residual with its units, for a message
	// Amount is that of the quantity at the end of the series, and AmountPerArea is that for each square metre.
	Amount, AmountPerArea float64
	// Extremes holds the lowest and the largest value of each tracer of the quantity, in a sample of the last state.
	Extremes []Range
}

// A Residual is one interval that fails.
type Residual struct {
	Period                       field.Period
	Residual, Uncertainty, Input float64 // rates
	// TermRates returns, for each series of the run, those of its terms that cover the interval.
	TermRates func() [][]TermRate
	// ChangeIn returns the rate at which some of the columns change, and their share
	// of the ocean's area. It reads the two states again.
	ChangeIn func(ctx context.Context, columns *domain.Mask) (rate, shareOfArea float64, err error)
}

// A TermRate is what a term brings over an interval, in the units of its own quantity's Rate.
type TermRate struct {
	Term *Term
	Rate float64
}

// Within reports whether the residuals, less their uncertainties, add up to no more than their bounds.
func (e *Evidence) Within(bound func(n int, r Residual) float64) bool {
	var residuals, bounds float64
	for n, r := range e.Residuals {
		residuals = residuals + math.Abs(r.Residual) - r.Uncertainty
		bounds += float64(bound(n, r))
	}
	return residuals <= bounds
}
