package ocean

import "github.com/hsbdiag/hsbdiag/internal/field"

// A TrendSet is the model's own account of how each process changes the tracers, from one stream of output.
// It may be sampled at only some steps, so it closes no budget.
type TrendSet struct {
	Name    string
	Beside  *Series // a series on the same mesh
	Periods []field.Period
	Trends  []*Trend
	// Cells holds, for each period, the thickness and the sea level that the plain trends are weighed with.
	Cells []*State
}

// A Trend is the rate at which one process changes one tracer in each cell.
type Trend struct {
	Quantity *Quantity
	Process  string // as in "vertical mixing"
	// Weighted says that it has been multiplied by the thickness.
	Weighted bool
	// StaysInColumn says that the process only moves the tracer up and down, so that it sums to 0 in each column.
	StaysInColumn bool
	// Fields has one for each period of the set. A field with no levels is of the first level.
	Fields []field.Field
}
