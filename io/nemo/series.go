package nemo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Series describes one set of restarts, or one stream of output.
type Series struct {
	Name          string // as in "restart" or "5d_grid_T"
	Sampling      Sampling
	Calendar      string // as CF names it, or "" if the series has no dates
	LinearSurface bool   // whether the cells keep their thickness when the sea level moves
	// Records are in time order. If the files hold one time twice, both are here.
	Records []Record
}

// Sampling is how the records of a series stand for the ocean.
type Sampling string

// These are the kinds of record.
const (
	Restart      Sampling = "restart"
	Snapshot     Sampling = "snapshot"
	Mean         Sampling = "mean"
	WeightedMean Sampling = "weighted-mean" // The means of the tracers are weighted by the thickness.
)

// A Record says when a state was stored. Its times are dates in the calendar of its
// series, as in 0001-01-07T00:00:00, and are "" where there is none.
type Record struct {
	Time                   string // of the state; for a mean, the middle of its period
	PeriodStart, PeriodEnd string // of a mean
	Step                   int    // the number of the model's time step (kt), or NoStep
}

// NoStep stands for a step whose number is not known.
const NoStep = -1

// Series lists the series of the run, with the restarts first. A mesh alone has none.
//
// The methods that read take the name of a series. They also take any part of the name
// that no other series has, so "" is enough for a run with one series.
func (r *Run) Series() []Series {
	var list []Series
	for _, s := range r.seriesWithFields() {
		series := Series{
			Name: s.Name, Sampling: Sampling(s.Sampling), Calendar: s.CalendarName(), LinearSurface: s.Linear,
		}
		for _, state := range s.States {
			series.Records = append(series.Records, recordOf(s, state))
		}
		list = append(list, series)
	}
	return list
}

// seriesWithFields leaves out the series that are only the model's own totals.
func (r *Run) seriesWithFields() []*ocean.Series {
	return slices.DeleteFunc(slices.Clone(r.run.Series), (*ocean.Series).IsStated)
}

func recordOf(s *ocean.Series, state *ocean.State) Record {
	record := Record{Time: s.Date(state.Period.Middle()), Step: NoStep}
	if state.Step != ocean.NoStep {
		record.Step = state.Step
	}
	if !state.Period.IsInstant() {
		record.PeriodStart = s.Date(state.Period.Start)
		record.PeriodEnd = s.Date(state.Period.End)
	}
	return record
}

// matchSeries returns the series that has a name, or else all whose names hold that text. It returns at least one.
func (r *Run) matchSeries(name string) ([]*ocean.Series, error) {
	if r.run.NoSeries != nil {
		return nil, r.run.NoSeries
	}
	var matches []*ocean.Series
	for _, s := range r.seriesWithFields() {
		if s.Name == name {
			return []*ocean.Series{s}, nil
		}
		if strings.Contains(s.Name, name) {
			matches = append(matches, s)
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("nemo: no series has %q in its name; choose among %s",
			name, namesOf(r.seriesWithFields()))
	}
	return matches, nil
}

func namesOf(list []*ocean.Series) string {
	var names []string
	for _, s := range list {
		names = append(names, s.Name)
	}
	return strings.Join(names, ", ")
}

// findState returns the one series that a name stands for, and one of its states.
func (r *Run) findState(name string, record int) (*ocean.Series, *ocean.State, error) {
	if r.closed {
		return nil, nil, errClosed
	}
	matches, err := r.matchSeries(name)
	if err != nil {
		return nil, nil, err
	}
	if len(matches) > 1 {
		return nil, nil, fmt.Errorf("nemo: %q fits several series; choose among %s", name, namesOf(matches))
	}
	s := matches[0]
	if record < 0 || record >= len(s.States) {
		return nil, nil, fmt.Errorf("nemo: the series %s has no record %d; choose from 0 to %d",
			s.Name, record, len(s.States)-1)
	}
	return s, s.States[record], nil
}
