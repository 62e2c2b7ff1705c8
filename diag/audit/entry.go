package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// An entry is what has entered of one quantity during an interval, as amounts.
type entry struct {
	inputs []namedAmount
	lost   []float64 // the most that the declared precision can have moved each part of the budget
	gaps   []Gap
}

type namedAmount struct {
	name   string
	amount mpp.DoubleDouble
}

// entryOver takes the series' terms or, if it has none of the quantity, the budget of its restarts. A sum that
// has no terms of its own has those of its parts.
func (s *summedSeries) entryOver(in interval, q *ocean.Quantity) entry {
	e := entry{gaps: gapsOf(s.Gaps.Of(q))}
	if water := in.to.state.Water; water != nil && q.IsVolume() {
		e.lost = append(e.lost, water.Error+in.from.state.Water.Error)
		if cells := in.to.Volume.Cells.Hi; math.Abs(water.Volume-cells) > cells/10 {
			gap := ocean.GapOfPart(water.Name + " is of another ocean than the cells, " +
				"whose volume differs by over a tenth")
			gap.Remedy = "give the tracers and the fluxes of the whole ocean"
			e.gaps = append(e.gaps, gapOf(gap))
		}
	}
	switch {
	case s.HasFluxesOf(q):
		for _, inflow := range inflowsOf(q, s.inflows) {
			s.enterInflow(&e, in, inflow)
		}
	case q.Addends != nil:
		for _, part := range q.Addends {
			e.addWeighted(s.entryOver(in, part.Quantity), part.Weight)
		}
	case s.Sampling == ocean.Restart:
		s.enterBudget(&e, in, q)
	}
	return e
}

func (s *summedSeries) enterInflow(e *entry, in interval, inflow *integrate.Inflow) {
	amount, lost, gap := s.inputOver(in, inflow)
	if gap != nil {
		missing := gapOf(*gap)
		missing.isHole = *gap != inflow.Term.Unwritten
		e.gaps = ocean.AppendNew(e.gaps, missing)
	} else if !inflow.Term.Off || amount.Hi != 0 {
		e.inputs = append(e.inputs, namedAmount{inflow.Name(), amount})
	}
	e.lost = append(e.lost, lost)
}

// enterBudget adds what the model's own budget has counted between two restarts.
func (s *summedSeries) enterBudget(e *entry, in interval, q *ocean.Quantity) {
	if input := in.to.input(q); in.isWithinOneBudget() && input.Name != "" {
		e.inputs = append(e.inputs, namedAmount{input.Name, less(input.Amount, in.from.input(q).Amount)})
	} else if !slices.ContainsFunc(e.gaps, func(g Gap) bool { return g.Certain }) {
		lapsed := gapOf(s.run.Advice.BudgetLapsed)
		lapsed.Why = in.to.state.Path() + " has no budget"
		e.gaps = append(e.gaps, lapsed)
	}
}

// addWeighted adds the entry of one part of a sum.
func (e *entry) addWeighted(part entry, weight float64) {
	for _, input := range part.inputs {
		e.inputs = append(e.inputs, namedAmount{input.name, input.amount.Mul(weight)})
	}
	for _, lost := range part.lost {
		e.lost = append(e.lost, lost*math.Abs(weight))
	}
	e.gaps = ocean.AppendNew(e.gaps, part.gaps...)
}

// isWithinOneBudget reports whether the inputs of both ends count from the same initial state.
func (in interval) isWithinOneBudget() bool {
	initial := in.to.initial
	return initial != nil && (in.from == initial || in.from.initial == initial)
}
