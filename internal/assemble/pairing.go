package assemble

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Restarts hold the state exactly, and at the very times between which mean fluxes are written. So the two together
// close a budget far more sharply than the means of the state can.

// completeRestarts gives a series of restarts the terms that it lacks. If parts of the ocean may be
// judged, it also makes the series' [ocean.Series.ByColumn].
func completeRestarts(in *Input, restarts *Stream, series *ocean.Series, outputs []*Stream) error {
	if settings := in.Settings; in.HasOpenEdges() || settings.Region != nil || settings.Regions != "" {
		byColumn := withoutOwnBudget(series)
		o, err := pairWithFluxes(in, restarts, byColumn, outputs)
		if err != nil {
			return err
		}
		if o != nil && byColumn.HasOwnFluxes() {
			o.companions = append(o.companions, streamsBeside(restarts, outputs)...)
			o.offerTransports()
			completeSeries(in, byColumn)
			series.ByColumn = byColumn
		}
	}
	_, err := pairWithFluxes(in, restarts, series, outputs)
	completeSeries(in, series)
	return err
}

// withoutOwnBudget returns a copy of some restarts that lacks all that the model has summed over the whole ocean.
func withoutOwnBudget(series *ocean.Series) *ocean.Series {
	bare := *series
	bare.States, bare.Terms, bare.Gaps = nil, nil, nil
	bare.Files, bare.Choices = slices.Clone(series.Files), nil
	for _, state := range series.States {
		copied := *state
		copied.Budget = nil
		bare.States = append(bare.States, &copied)
	}
	for _, gaps := range series.Gaps {
		bare.Gaps = append(bare.Gaps, slices.Clone(gaps))
	}
	return &bare
}

// pairWithFluxes gives restarts the terms of the run's output, for the quantities of which they carry no budget.
// The ocean's own get them only if the records of some term lie exactly between two restarts. It returns
// nil if there was nothing to look for.
func pairWithFluxes(in *Input, restarts *Stream, series *ocean.Series, outputs []*Stream) (*Output, error) {
	hasBudget := slices.ContainsFunc(series.States, func(s *ocean.State) bool { return s.Budget != nil })
	var sources []*Stream
	if len(series.States) > 1 && (!hasBudget || len(series.Quantities.Of(ocean.Own)) < len(series.Quantities)) {
		sources = fluxStreamsFor(in, restarts, series, outputs)
	}
	wantsOwn := sources != nil && !hasBudget
	budgeted := quantitiesToBudget(series, wantsOwn)
	if len(budgeted) == 0 {
		return nil, nil
	}
	first := Record{Field: series.States[0].FirstTracer(), Period: series.States[0].Period, Set: restarts.Sets[0]}
	// The terms are all looked for in companions. A frequency keeps the model's forcing files out of them.
	stream := &Stream{StreamName: StreamName{Frequency: restarts.Kind}, SeriesName: series.Name}
	o := newOutput(in, stream, series, sources)
	o.TracerRecords, o.MeshChecker, o.budgeted = []Record{first}, NewMeshChecker(in, series.Mesh), budgeted
	var err error
	o.grid, err = NewGridReference(in, first.Set, first.Var, series.Mesh)
	if err != nil {
		return nil, err
	}
	if in.Model.AdjustTerms != nil {
		in.Model.AdjustTerms(o)
	}
	withoutFluxes, own := slices.Clone(series.Gaps), budgeted.Of(ocean.Own)
	for _, q := range own {
		series.Gaps[q.Index] = nil
	}
	if err := (termFinder{o}).find(); err != nil {
		return nil, err
	}
	for _, q := range own {
		if !series.HasOwnFluxes() {
			series.Gaps[q.Index] = withoutFluxes.Of(q)
		}
	}
	if series.Terms == nil {
		return o, nil
	}
	if sources != nil {
		markStatesWithinRecords(series, meanFluxPeriods(in, sources[0], series))
	}
	noteTimeDoubts(o)
	return o, o.checkPlaces(in.Context, false)
}

// mayBeOfExperiment reports whether a stream is of the experiment of some restarts, or either names none.
func mayBeOfExperiment(s, restarts *Stream) bool {
	isOwn := s.Experiment == restarts.Experiment || slices.Contains(s.LaterLegs, restarts.Experiment)
	return isOwn || s.Experiment == "" || restarts.Experiment == ""
}

// streamsBeside returns the streams that may be of the experiment of some restarts.
func streamsBeside(restarts *Stream, outputs []*Stream) []*Stream {
	return slices.DeleteFunc(slices.Clone(outputs), func(s *Stream) bool { return !mayBeOfExperiment(s, restarts) })
}

// fluxStreamsFor returns the streams of the restarts' experiment that have a flux between two of them. Those that
// meet most restarts come first, and of those the ones with the fewest records.
func fluxStreamsFor(in *Input, restarts *Stream, series *ocean.Series, outputs []*Stream) (sources []*Stream) {
	type coverage struct{ states, records int }
	covers := map[*Stream]coverage{}
	var steady []*Stream
	for _, s := range streamsBeside(restarts, outputs) {
		periods := meanFluxPeriods(in, s, series)
		switch states := len(statesAtEdges(series, periods)); {
		case states > 1:
			covers[s] = coverage{states, len(periods)}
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
		return cmp.Or(covers[b].states-covers[a].states, covers[a].records-covers[b].records)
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

// statesAtEdges returns the states of a series that lie where one of some periods starts or ends.
func statesAtEdges(series *ocean.Series, periods []field.Period) []*ocean.State {
	isEdge := map[calendar.Time]bool{}
	for _, p := range periods {
		if !p.IsInstant() {
			isEdge[p.Start.Round(calendar.Second)], isEdge[p.End.Round(calendar.Second)] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(series.States), func(s *ocean.State) bool { return !isEdge[s.Period.End] })
}

// markStatesWithinRecords makes the intervals step over the states that were written in the middle of a record.
// The periods of the records must be in order.
func markStatesWithinRecords(series *ocean.Series, periods []field.Period) {
	for _, state := range series.States {
		t := state.Period.End
		at := sort.Search(len(periods), func(n int) bool { return t < periods[n].End-calendar.Second })
		state.IsWithinRecord = at < len(periods) && periods[at].Start+calendar.Second < t
	}
}
