package audit

import (
	"context"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// knownFaults tries those of the model's known faults that are decisive, or else those that are not.
func (s *causeSearch) knownFaults(ctx context.Context, decisive bool) (causes []cause, err error) {
	evidence := s.evidence()
	for _, fault := range s.run.Faults {
		if fault.Decisive != decisive {
			continue
		}
		text, err := fault.Explain(ctx, evidence)
		if err != nil {
			return nil, err
		}
		if text != "" {
			causes = append(causes, cause{fault.Name, text})
		}
	}
	return causes, nil
}

// evidence describes the failing intervals to a model's package.
func (s *causeSearch) evidence() *ocean.Evidence {
	e := &ocean.Evidence{Run: s.run, Series: s.Series, Quantity: s.quantity, Largest: s.largestResidual()}
	last := s.byInterval[len(s.byInterval)-1].ends.to
	e.Amount = last.amount(s.quantity).Hi
	e.AmountPerArea = e.Amount / last.Area.Hi
	for _, part := range s.quantity.Parts() {
		if at := part.Quantity.Index; last.Storage != nil && part.Weight > 0 {
			extremes := ocean.Range{Least: last.Storage.Lowest[at], Most: last.Storage.Tracers[at].Largest}
			e.Extremes = append(e.Extremes, extremes)
		}
	}
	for _, j := range s.failing {
		e.Residuals = append(e.Residuals, ocean.Residual{
			Period: j.ends.period(), Residual: j.Residual, Uncertainty: j.Uncertainty, Input: j.Input,
			TermRates: func() [][]ocean.TermRate { return s.termRates(j) },
			ChangeIn: func(ctx context.Context, columns *domain.Mask) (float64, float64, error) {
				return s.changeIn(ctx, j.ends, columns)
			},
		})
	}
	return e
}

// termRates is [ocean.Residual.TermRates].
func (s *causeSearch) termRates(j *Judgement) [][]ocean.TermRate {
	bySeries := make([][]ocean.TermRate, len(s.allSeries))
	for n, series := range s.allSeries {
		for _, inflow := range series.inflows {
			if rates, known := s.ratesOf(inflow, []*Judgement{j}); known {
				bySeries[n] = append(bySeries[n], ocean.TermRate{Term: inflow.Term, Rate: rates[0]})
			}
		}
	}
	return bySeries
}

// changeIn is [ocean.Residual.ChangeIn].
func (s *causeSearch) changeIn(
	ctx context.Context, in interval, columns *domain.Mask,
) (rate, shareOfArea float64, err error) {
	basin, err := s.summer.BasinWithin(s.Mesh, columns)
	if err != nil {
		return 0, 0, err
	}
	var states []*ocean.State
	for _, p := range []*point{in.from, in.to} {
		state := *p.state
		state.Mask, state.Area = field.Field{}, field.Field{} // Its own coast would replace the basin.
		states = append(states, &state)
	}
	var ends [2]*point
	err = s.summer.States(ctx, basin, states, integrate.Want{Linear: s.Linear}, func(n int, t *integrate.Totals) error {
		ends[n] = newPoint(states[n], t)
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	change := interval{ends[0], ends[1]}.change(s.quantity)
	return s.rateOver(in, s.quantity, change), basin.Area.Hi / in.to.Area.Hi, nil
}
