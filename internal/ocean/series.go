package ocean

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// Sampling is how the records of a series stand for the ocean.
type Sampling string

// The kinds of record.
const (
	Restart      Sampling = "restart"
	Snapshot     Sampling = "snapshot"
	Mean         Sampling = "mean"
	WeightedMean Sampling = "weighted-mean" // the tracers' means are weighted by the thickness
)

// IsMean reports whether a record covers a period rather than an instant.
func (s Sampling) IsMean() bool { return s == Mean || s == WeightedMean }

// A Series is the states of one set of restarts, or of one stream of output.
type Series struct {
	Name       string
	Simulation string // tells it from the series of other experiments, or is "" if the run has only one
	Lineage    Lineage
	Quantities Quantities
	Mesh       *Mesh
	// Nest is "" unless the series is of a further grid, which lies inside that of the run's first series.
	// It then has no part in the verdict on that grid.
	Nest string
	// Region has no name and no columns, unless the series stands for only that part of its mesh.
	Region Region
	// OnlyPassive says that its stream has passive tracers and no others, so it has no part in the ocean's verdict.
	OnlyPassive bool

	Sampling Sampling
	Calendar calendar.Calendar
	Dated    bool // false for a series of one state that has no time
	Linear   bool // whether the free surface is linear, so that the cells do not follow the sea level
	// HasFixedCells says that the cells do not follow the sea level, and that a term counts what crosses their top.
	// Linear is then false, since no layer above them is counted.
	HasFixedCells bool

	// IsUnasked says that the model writes these states by itself, as it does at the end of a job. A verdict
	// need not reach those that no fluxes do.
	IsUnasked bool

	// Early says whether the states may be one step earlier than their times say.
	Early bool
	// StepSeconds is the model's time step or a bound on it, or 0 if it is not known.
	StepSeconds float64

	// States are in time order. Two that are stored for one time are both here.
	States []*State
	// Opening may be nil. It is an earlier state of another series, from which a verdict starts. It has no record.
	Opening *State

	// Terms are the fluxes that enter a column from above or below. A series with no flux
	// that changes in time has none.
	Terms []*Term
	// Gaps says why the inputs of each quantity may not be complete.
	Gaps Gaps
	// DefaultConstants is nil unless the density or the heat capacity is only a default, which may not be the model's.
	DefaultConstants *Gap
	// WhyCut is "" unless the states are known to be a part of a larger ocean. It then says what shows that.
	WhyCut string
	// MayBeCut is nil unless the states seem to be a part of a larger ocean.
	// A budget that does not close is then no leak.
	MayBeCut *Gap
	// FindTransports may be nil. See [Series.Transports].
	FindTransports func() ([]*Term, Gaps, error)
	// FindInterior is nil unless the edges of the ocean are open. It returns the columns that
	// those do not set, and says how it found them.
	FindInterior func() (interior Region, how string, err error)
	// ByColumn may be nil. It has the states of some restarts with the fluxes and the transports of the run's
	// output, as a budget of a part of the ocean needs them.
	ByColumn *Series

	Files   []string
	Choices Choices
}

// NewSeries returns a series that has no states yet.
func NewSeries(name string, quantities Quantities) *Series {
	return &Series{Name: name, Quantities: quantities, Gaps: NewGaps(quantities)}
}

// IsStated reports whether the series is only the totals that the model has summed, and has no fields.
func (s *Series) IsStated() bool { return s.States[0].Stated != nil }

// WithOpening returns the series with any opening as its first state.
func (s *Series) WithOpening() *Series {
	if s.Opening == nil {
		return s
	}
	opened := *s
	opened.States, opened.Opening = append([]*State{s.Opening}, s.States...), nil
	return &opened
}

// Date writes a time of the series, or "" if the series has no dates.
func (s *Series) Date(t calendar.Time) string {
	if !s.Dated {
		return ""
	}
	return s.Calendar.Date(t).String()
}

// CalendarName returns the name of the calendar, or "" if the series has no dates.
func (s *Series) CalendarName() string {
	if !s.Dated {
		return ""
	}
	return s.Calendar.String()
}

// Has reports whether any of the states gives a quantity's content. Of the [Own] quantities, all or none do.
func (s *Series) Has(q *Quantity) bool {
	if q.Family == Own {
		return s.States[0].Has(q)
	}
	return slices.ContainsFunc(s.States, func(state *State) bool { return state.Has(q) })
}

// HasFluxesOf reports whether the series' terms give the input of a quantity, or some of it. The [Own]
// quantities have theirs together, so that holds for all of them or for none.
func (s *Series) HasFluxesOf(q *Quantity) bool {
	return slices.ContainsFunc(s.Terms, func(t *Term) bool {
		return t.Quantity == q || t.Quantity.Family == Own && q.Family == Own
	})
}

// HasOwnFluxes is [Series.HasFluxesOf] for the [Own] quantities.
func (s *Series) HasOwnFluxes() bool { return s.HasFluxesOf(s.Quantities[0]) }

// Transports returns the terms through the sides of the columns, and what is wrong with
// those that the series lacks. Few commands need them, so a fault in their files shows
// here and not when the run is opened.
func (s *Series) Transports() ([]*Term, Gaps, error) {
	if s.FindTransports == nil {
		return nil, NewGaps(s.Quantities), nil
	}
	return s.FindTransports()
}

// A Gap is a reason why a budget cannot be closed from the files, or not sharply enough.
type Gap struct {
	Term   string // a short name for what is lacking
	Why    string
	Remedy string
	// Certain says that something is known to be left out, and is not merely not known to be there.
	Certain bool
	// Open says that no output of the model could close the gap.
	Open bool
	// OfContent says that the gap lies in the content of the quantity, and not in its input.
	OfContent bool
	// Lateral says that what is left out crosses the sides of the ocean. A region's
	// budget counts that as transport, so it is no gap there.
	Lateral bool
}

// Gaps holds a list of gaps for each quantity.
type Gaps [][]Gap

// NewGaps returns an empty list for each of some quantities.
func NewGaps(quantities Quantities) Gaps { return make(Gaps, len(quantities)) }

// Add appends to the list of a quantity.
func (g Gaps) Add(q *Quantity, gaps ...Gap) { g[q.Index] = append(g[q.Index], gaps...) }

// Of returns the list of a quantity.
func (g Gaps) Of(q *Quantity) []Gap { return g[q.Index] }
