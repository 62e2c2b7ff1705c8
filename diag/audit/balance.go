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
	b := Balance{Inputs: []Input{}, Gaps: gapsOf(s.Gaps.Of(q))}
	addInput := func(name string, amount mpp.DoubleDouble) {
		b.Inputs = append(b.Inputs, Input{Name: name, Rate: rate(amount)})
		b.inputAmount = mpp.Total(b.inputAmount, amount)
	}

	ofFloat64 := float64(0x1p-53 * (math.Abs(in.from.amount(q).Hi) + math.Abs(in.to.amount(q).Hi)))
	rounding := s.roundingOver(in, q, nil)
	rounding.certain += ofFloat64
	if water := in.to.state.Water; water != nil && q.Tracer == nil {
		rounding.certain += water.Error + in.from.state.Water.Error
		if cells := in.to.Volume.Cells.Hi; math.Abs(water.Volume-cells) > cells/10 {
			b.Gaps = append(b.Gaps, Gap{
				Term: "the rest of the ocean", Certain: true,
				Remedy: "give the tracers and the fluxes of the whole ocean",
				Why:    water.Name + " is of another ocean than the cells, whose volume differs by over a tenth",
			})
		}
	}
	if s.Sampling == ocean.Restart && s.inflows == nil {
		if input := in.to.input(q); in.isWithinOneBudget() && input.Name != "" {
			addInput(input.Name, less(input.Amount, in.from.input(q).Amount))
		} else if b.Known() {
			lapsed := gapOf(s.run.Advice.BudgetLapsed)
			lapsed.Why = in.to.state.Path() + " has no budget"
			b.Gaps = append(b.Gaps, lapsed)
		}
	}
	for _, inflow := range inflowsOf(q, s.inflows) {
		amount, lost, gap := s.inputOver(in, inflow)
		if gap != nil {
			missing := gapOf(*gap)
			missing.isHole = *gap != inflow.Term.Unwritten
			b.Gaps = append(b.Gaps, missing)
		} else if !inflow.Term.Off || amount.Hi != 0 {
			addInput(inflow.Term.Name, amount)
		}
		rounding.certain += lost
	}

	change := in.change(q)
	b.Change = rate(change)
	b.Input = rate(b.inputAmount)
	b.Residual = rate(less(change, b.inputAmount))
	b.Parts = Uncertainty{
		Rounding:   bound(s.allowanceGiven(rounding, less(change, b.inputAmount).Hi)),
		Means:      bound(s.meansError(in, q)),
		Covariance: bound(in.from.covariance[q.Index] + in.to.covariance[q.Index]),
		Early:      bound(s.earlyError(in, q)),
	}
	if !in.hasKnownStart() {
		b.allowForUnknownStart(in.seconds(), (in.to.time - in.from.latest).Seconds())
	}
	b.Uncertainty = b.Parts.Rounding + b.Parts.Means + b.Parts.Covariance + b.Parts.Early + b.Parts.Start
	return b
}

// isWithinOneBudget reports whether the inputs of both ends count from the same initial state.
func (in interval) isWithinOneBudget() bool {
	initial := in.to.initial
	return initial != nil && (in.from == initial || in.from.initial == initial)
}

// allowForUnknownStart takes a residual that was spread over the longest time that it can
// have built up in. It puts the residual half way to that of the shortest time [s].
func (b *Balance) allowForUnknownStart(longest, shortest float64) {
	fastest := b.Residual * longest / shortest
	b.Parts.Start = math.Abs(fastest-b.Residual) / 2
	b.Residual = (fastest + b.Residual) / 2
	b.Parts.Rounding *= longest / shortest
}
