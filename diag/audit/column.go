package audit

import (
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Column describes one of the numbers of a [Record].
type Column struct {
	Key         string     `json:"key"`
	Units       string     `json:"units"` // as CF spells them
	Description string     `json:"description"`
	Quantity    string     `json:"quantity,omitempty"` // that the number is about, if any
	Kind        ColumnKind `json:"kind,omitempty"`     // "" if nothing is known of the number

	// A content has these two, so that results can be compared within a tolerance.
	// Tolerance is the quantity's default, in the units of its residual. PerRate is
	// what a residual of 1 adds to the content of one square metre in one second.
	Tolerance float64 `json:"tolerance,omitempty"`
	PerRate   float64 `json:"per_rate,omitempty"`
}

// UnitsText returns the column's units as they are shown to people, as in "W/m2".
func (c Column) UnitsText() string { return ocean.Units(c.Units).Text() }

// A ColumnKind says what a number is to its quantity.
type ColumnKind string

// The kinds of column.
const (
	KindGeneral ColumnKind = "general" // about no one quantity, such as the area
	KindContent ColumnKind = "content"
	KindMean    ColumnKind = "mean"   // of the quantity's tracer, by volume
	KindChange  ColumnKind = "change" // in the content, since the first record
	KindDrift   ColumnKind = "drift"  // one of the bg* outputs

	// Only a result whose settings ask for these has them.
	KindAnomaly   ColumnKind = "anomaly"          // the content less its mean over the base years
	KindDedrifted ColumnKind = "dedrifted-change" // the change less that of the control's drift

	// These are over the interval that ends at the record.
	KindInput            ColumnKind = "input"
	KindResidual         ColumnKind = "residual"
	KindUncertainty      ColumnKind = "uncertainty"
	KindTransport        ColumnKind = "transport"
	KindImpliedTransport ColumnKind = "implied-transport"

	// KindProcess is what one process brings during the period of a record of the model's trends.
	KindProcess ColumnKind = "process"

	// These are through the whole series, and only its last record has them.
	KindTrend          ColumnKind = "trend"
	KindTrendError     ColumnKind = "trend-error"
	KindTrendFlux      ColumnKind = "trend-flux" // the trend for each square metre
	KindTrendFluxError ColumnKind = "trend-flux-error"
)

// Columns is a list of columns.
type Columns []Column

// Of returns the column of a kind for a quantity. If there is none, its key is "".
func (list Columns) Of(quantity string, kind ColumnKind) Column {
	for _, c := range list {
		if c.Quantity == quantity && c.Kind == kind {
			return c
		}
	}
	return Column{}
}

// Quantities returns the names of the quantities that have a change, in order.
func (list Columns) Quantities() (names []string) {
	for _, c := range list {
		if c.Kind == KindChange {
			names = append(names, c.Quantity)
		}
	}
	return names
}

// Columns lists every number that the result's records can have. Those of heat, salt
// and volume come first, in an order that does not change. Then come the further
// columns, and last any keys of the records that no column describes, by name.
func (r *Result) Columns() Columns {
	list := slices.Concat(standardColumns, r.FurtherColumns)
	described := map[string]bool{}
	for _, c := range list {
		described[c.Key] = true
	}
	others := map[string]bool{}
	for _, record := range r.Records {
		for key := range record.Values {
			if !described[key] {
				others[key] = true
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(others)) {
		list = append(list, Column{Key: key})
	}
	return list
}
