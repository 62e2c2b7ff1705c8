package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Balance is the budget of one quantity over one interval. Its numbers are rates, in
// W/m2 for heat, g/m2/s for salt and mm/yr for volume. Gains are positive.
//
//	Residual = Change - Input
type Balance struct {
	Change      float64     `json:"change"`
	Inputs      []Input     `json:"inputs"`
	Input       float64     `json:"input"`
	Residual    float64     `json:"residual"`
	Uncertainty float64     `json:"uncertainty"`
	Parts       Uncertainty `json:"uncertainty_parts"`
	// Gaps are the reasons why the inputs may not be complete.
	Gaps []Gap `json:"missing"`

	inputAmount mpp.DoubleDouble
}

// An Input is one term of a balance.
type Input struct {
	Name string  `json:"name"`
	Rate float64 `json:"rate"`
}

// Uncertainty itemises the residual that a model which conserves could show.
type Uncertainty struct {
	Rounding   float64 `json:"rounding"`    // from the rounding of the stored values
	Means      float64 `json:"means"`       // from having time means in place of snapshots
	Covariance float64 `json:"covariance"`  // from that of tracer and thickness, which plain means miss
	Early      float64 `json:"early_state"` // from states that leapfrog wrote one step early
	Start      float64 `json:"start"`       // from not knowing when a restart's budget began
}

// Known reports whether the balance has a true residual, which is so if nothing is known to be left out.
func (b *Balance) Known() bool {
	return !slices.ContainsFunc(b.Gaps, func(g Gap) bool { return g.Certain })
}

func (s *summedSeries) balance(in interval, q *ocean.Quantity) Balance {
	rate := func(amount mpp.DoubleDouble) float64 { return s.rateOver(in, q, amount) }
	bound := func(amount float64) float64 { return rate(mpp.DoubleDouble{Hi: amount}) }
	entered, change := s.entryOver(in, q), in.change(q)
	b := Balance{Inputs: []Input{}, Gaps: entered.gaps}
	for _, input := range entered.inputs {
		b.Inputs = append(b.Inputs, Input{Name: input.name, Rate: rate(input.amount)})
		b.inputAmount = mpp.Total(b.inputAmount, input.amount)
	}

	rounding := s.roundingOver(in, q, nil)
	var means, covariance, early float64
	for _, part := range q.Parts() {
		of, weight := part.Quantity, math.Abs(part.Weight)
		held := math.Abs(in.from.amount(of).Hi) + math.Abs(in.to.amount(of).Hi)
		rounding.certain += float64(weight * 0x1p-53 * held)
		means += float64(weight * s.meansError(in, of))
		covariance += float64(weight * (in.from.covariance[of.Index] + in.to.covariance[of.Index]))
		early += float64(weight * s.earlyError(in, of))
	}
	if q.Addends != nil && s.HasFluxesOf(q) { // The fluxes of the sum itself vary too.
		means, early = means+s.meansError(in, q), early+s.earlyError(in, q)
	}
	for _, lost := range entered.lost {
		rounding.certain += lost
	}

	b.Change = rate(change)
	b.Input = rate(b.inputAmount)
	b.Residual = rate(less(change, b.inputAmount))
	b.Parts = Uncertainty{
		Rounding: bound(rounding.given(s.run, less(change, b.inputAmount).Hi)),
		Means:    bound(means), Covariance: bound(covariance), Early: bound(early),
	}
	if !in.hasKnownStart() {
		b.allowForUnknownStart(in.seconds(), (in.to.time - in.from.latest).Seconds())
	}
	b.Uncertainty = b.Parts.Rounding + b.Parts.Means + b.Parts.Covariance + b.Parts.Early + b.Parts.Start
	return b
}

// allowForUnknownStart takes a residual that was spread over the longest time that it can
// have built up in. It puts the residual half way to that of the shortest time [s].
func (b *Balance) allowForUnknownStart(longest, shortest float64) {
	fastest := b.Residual * longest / shortest
	b.Parts.Start = math.Abs(fastest-b.Residual) / 2
	b.Residual = (fastest + b.Residual) / 2
	b.Parts.Rounding *= longest / shortest
}
