package ocean

import (
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Place is where a term enters a column.
type Place int

// The places. The east and north faces belong to the column that lies west or south of them.
const (
	// Vertical is through the sea surface, the sea floor or the base of an ice shelf.
	// Such a term is for each square metre of the column, and is positive into the ocean.
	Vertical Place = iota
	// A term through the East or North face is summed over that face, from top to bottom, or
	// else over each of its levels. It is positive toward the east or the north.
	East
	North
)

// A Term is a flux that adds to one quantity.
type Term struct {
	Name     string // of the variable
	Role     string // its key in the settings
	Quantity *Quantity
	Place    Place
	Process  string // that makes it, or "" if every run has it
	// Constants are those by which its values are divided to give an amount.
	Constants Constants

	// Records are means over their periods, in time order.
	Records []TermRecord
	// Steady says that the term does not change. It then has one record, or else none
	// and a Uniform rate: the amount for each square metre and second.
	Steady  bool
	Uniform float64

	// IsTotal says that the model has summed the term over the whole ocean. Its records have a Total and no field.
	IsTotal bool
	// Off says that the run is known not to have the term's process. The term then
	// counts as zero where it was never written.
	Off bool
	// Unwritten is the gap that the term leaves where it holds only fill values.
	Unwritten Gap

	// Uncovered may be set. It is the gap that the term leaves where it has no records.
	Uncovered Gap
}

// A TermRecord is a term over one period.
type TermRecord struct {
	Field  field.Field
	Period field.Period
	// ToAmount turns the field's values into the amount that is gained in a second.
	ToAmount float64
	// Total is the amount that the period brings, and TotalError the most that storage can have moved that.
	Total      mpp.DoubleDouble
	TotalError float64
}
