package assemble

import (
	"cmp"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Restarts hold the state exactly, and at the very times between which mean fluxes are written. So the two together
// close a budget far more sharply than the means of the state can.

// pairWithFluxes gives restarts that carry no budget of their own the terms of the run's output, if the records of
// any lie exactly between two of them.
func pairWithFluxes(in *Input, restarts *Stream, series *ocean.Series, outputs []*Stream) error {
	hasBudget := func(s *ocean.State) bool { return s.Budget != nil }
	if len(series.States) < 2 || slices.ContainsFunc(series.States, hasBudget) {
		return nil
	}
	sources := fluxStreamsFor(in, restarts, series, outputs)
	if sources == nil {
		return nil
	}
	first := Record{Field: series.States[0].FirstTracer(), Period: series.States[0].Period, Set: restarts.Sets[0]}
	// The terms are all looked for in companions. A frequency keeps the model's forcing files out of them.
	stream := &Stream{StreamName: StreamName{Frequency: restarts.Kind}, SeriesName: series.Name}
	o := newOutput(in, stream, series, sources)
	o.TracerRecords, o.MeshChecker = []Record{first}, NewMeshChecker(in, series.Mesh)
	var err error
	o.grid, err = NewGridReference(in, first.Set, first.Var, series.Mesh)
	if err != nil {
		return err
	}
	if in.Model.AdjustTerms != nil {
		in.Model.AdjustTerms(o)
	}
	withoutFluxes := series.Gaps
	series.Gaps = ocean.NewGaps(series.Quantities)
	if err := (termFinder{o}).find(); err != nil {
		return err
	}
	if series.Terms == nil {
		series.Gaps = withoutFluxes
		return nil
	}
	noteTimeDoubts(o)
	return o.checkPlaces(in.Context, false)
}

// fluxStreamsFor returns the streams of the restarts' experiment that have a flux between two of them. Those that
// cover most intervals come first, and of those the ones with the fewest records.
func fluxStreamsFor(in *Input, restarts *Stream, series *ocean.Series, outputs []*Stream) (sources []*Stream) {
	type coverage struct{ intervals, records int }
	covers := map[*Stream]coverage{}
	var steady []*Stream
	for _, s := range outputs {
		isOwn := s.Experiment == restarts.Experiment || slices.Contains(s.LaterLegs, restarts.Experiment)
		if !isOwn && s.Experiment != "" && restarts.Experiment != "" {
			continue
		}
		switch periods := meanFluxPeriods(in, s, series); {
		case intervalsCovered(series, periods) > 0:
			covers[s] = coverage{intervalsCovered(series, periods), len(periods)}
			sources = append(sources, s)
		case s.Frequency == "" && !s.hasTimes():
			steady = append(steady, s)
		}
	}
	named := slices.DeleteFunc(slices.Clone(sources), func(s *Stream) bool { return s.Experiment == "" })
	isOfAnother := func(s *Stream) bool { return s.Experiment != named[0].Experiment }
	if sources == nil || restarts.Experiment == "" && slices.ContainsFunc(named, isOfAnother) {
		return nil // Restarts that name no experiment could be of any.
	}
	slices.SortStableFunc(sources, func(a, b *Stream) int {
		return cmp.Or(covers[b].intervals-covers[a].intervals, covers[a].records-covers[b].records)
	})
	return append(sources, steady...)
}

// meanFluxPeriods returns those of the first term that a stream has as means on the grid of a series, in time order.
func meanFluxPeriods(in *Input, s *Stream, series *ocean.Series) (periods []field.Period) {
	for _, row := range in.Names.rows {
		if row.TermOf == "" || row.Place != ocean.Vertical || row.MayBeSteady {
			continue
		}
		for _, d := range s.Sets {
			for _, v := range in.Names.findAll(d.Header, row.Role) {
				fits := v.Time.Sound() && v.Time.Calendar == series.Calendar && v.FitTo(series.Mesh.Grid)
				if fits && v.Operation != field.Instant {
					periods = append(periods, v.Time.Periods...)
					break
				}
			}
		}
		if periods != nil {
			slices.SortFunc(periods, field.Period.Compare)
			return periods
		}
	}
	return nil
}

// intervalsCovered counts the intervals of a series that start where one of some periods does, and end where one does.
func intervalsCovered(series *ocean.Series, periods []field.Period) (count int) {
	starts, ends := map[calendar.Time]bool{}, map[calendar.Time]bool{}
	for _, p := range periods {
		if !p.IsInstant() {
			starts[p.Start.Round(calendar.Second)], ends[p.End.Round(calendar.Second)] = true, true
		}
	}
	for n := 1; n < len(series.States); n++ {
		if starts[series.States[n-1].Period.End] && ends[series.States[n].Period.End] {
			count++
		}
	}
	return count
}
