// Package plotted carries the data of a report's figures from the audit to the
// page, and keeps it out of the public interface of both.
package plotted

import "github.com/hsbdiag/hsbdiag/domain"

// A Holder gives a struct that embeds it some data that only [Of] can reach.
type Holder struct{ data *Data }

func (h Holder) held() *Data { return h.data }

// Hold wraps data.
func Hold(d *Data) Holder { return Holder{d} }

// Of returns the data of whatever embeds a [Holder], or nil.
func Of(h interface{ held() *Data }) *Data { return h.held() }

// Data is what the figures show.
type Data struct {
	Paths  []string // of the run
	Drifts []Drift  // heat, salt and volume, as far as the run has them
	// Section and Change are of the series with the most records. Change is the
	// map of its last record; both are there even if that is the only one.
	Section *Section
	Change  *Map
	// Residual maps the interval in which the first column fails, or else the
	// last that could be closed. It is nil if none could.
	Residual *Map
}

// A Drift is what a quantity has gained, beyond its inputs, since a start.
type Drift struct {
	Quantity, Source, Calendar string
	Units                      string // J/m2, g/m2 or mm
	// Raw is set if the inputs are not known, so that this is the whole change.
	// It then has no uncertainty and no tolerance.
	Raw bool

	Times                          []string // from the start on; a long run is thinned
	Values, Uncertainty, Tolerance []float64
}

// A Section is the mean tracers of each level against time.
type Section struct {
	Source, Calendar string
	Times            []string
	Depths           []float64 // of the levels that have water [m]
	// By time, then level; nil for a tracer that is absent.
	Temperature, Salinity [][]float64
}

// A Map is the heat and salt of every column, at one time or over one interval.
type Map struct {
	Source, Time, Start, End string
	Grid                     domain.Grid

	Content, Change [2][]float64 // [J m-2, kg m-2]
	Residual        [2][]float64 // [W m-2, g m-2 s-1]
}
