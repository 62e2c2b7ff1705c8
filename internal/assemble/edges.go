package assemble

import (
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file is for a model whose users choose the times of each stream; see [Model.SharesFluxes]. A budget closes only
// between snapshots that lie at edges, which are the times at which the means of the fluxes start and end.

// preferCompanionsAtStates puts first the companions that have edges at most of the series' snapshots.
func (o *Output) preferCompanionsAtStates() {
	if !o.In.Model.SharesFluxes || o.Series.Sampling.IsMean() {
		return
	}
	meets := map[*Stream]int{}
	for _, c := range o.companions {
		meets[c] = len(statesAtEdges(o.Series, slices.Collect(maps.Keys(periodsOf(c)))))
	}
	slices.SortStableFunc(o.companions, func(a, b *Stream) int { return meets[b] - meets[a] })
}

// fluxPeriods returns those of the series' first term that changes in time, in order.
func (o *Output) fluxPeriods() (periods []field.Period) {
	if at := slices.IndexFunc(o.Series.Terms, func(t *ocean.Term) bool { return !t.Steady }); at >= 0 {
		for _, r := range o.Series.Terms[at].Records {
			periods = append(periods, r.Period)
		}
	}
	return periods
}

// OpenFrom offers the first state of another kind of stream as the opening, whichever series the settings choose.
func (o *Output) OpenFrom(kind string) {
	at := slices.IndexFunc(o.In.streams, func(s *Stream) bool { return s.Kind == kind })
	if at < 0 || o.Series.Sampling.IsMean() {
		return
	}
	// A stream that cannot be read opens nothing. If it is chosen, its error is reported in its own turn.
	if earlier, err := o.In.streams[at].series(); err == nil && earlier.Mesh == o.Series.Mesh {
		o.openWith(earlier.States[0])
	}
}

// openWith makes an earlier state the opening of some snapshots, if their fluxes reach back to that without a break.
func (o *Output) openWith(state *ocean.State) {
	reached := state.Period.End
	for _, p := range o.fluxPeriods() {
		if max(p.Start-reached, reached-p.Start) <= calendar.Second {
			reached = p.End
		}
	}
	series := o.Series
	if first := series.States[0].Period.End; state.Period.End < first && first <= reached {
		series.Opening = new(*state)
		series.Opening.IsWithinRecord = false
		series.Choices.Add("verdict", "from the state in %s", state.Path())
	}
}

// markStatesBetweenEdges makes the intervals step over the snapshots that lie within a record, and over those that the
// user did not ask for, unless they are at an edge.
func (o *Output) markStatesBetweenEdges() {
	series, periods := o.Series, o.fluxPeriods()
	if !o.In.Model.SharesFluxes || series.Sampling.IsMean() || periods == nil {
		return
	}
	markStatesWithinRecords(series, periods)
	atEdges := statesAtEdges(series.WithOpening(), periods)
	if series.IsUnasked {
		for _, state := range series.States {
			state.IsWithinRecord = !slices.Contains(atEdges, state)
		}
		return
	}
	if len(atEdges) < 2 && slices.ContainsFunc(series.States, func(s *ocean.State) bool { return s.IsWithinRecord }) {
		for _, q := range series.Quantities.Of(ocean.Own) {
			series.Gaps.Add(q, ocean.Gap{
				Term: "times", Certain: true, Remedy: o.In.Model.Advice.AlignSnapshots,
				Why: "the snapshots of " + series.Name + " lie within the means of the fluxes, and not at their ends",
			})
		}
	}
}
