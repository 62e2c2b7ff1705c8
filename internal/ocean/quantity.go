package ocean

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Quantity is something that the ocean should conserve. Its amount is the sum over the wet cells of area
// times thickness times its tracer, unless it is held outside the cells or is a sum of other quantities.
type Quantity struct {
	// Index is the quantity's place in the list of its run. Every slice that is
	// "by quantity" has its value there.
	Index       int
	Name        string // as in "heat"
	Description string // of its content, for a saved result
	Family      Family
	// OnlyContent says that nobody expects the quantity to be conserved, so that it has no budget and no verdict.
	OnlyContent bool

	// A quantity has one of these three. The volume has none, as its amount is that of the cells alone.
	Tracer  *Tracer
	IsHeld  bool // whether it lies on top of the columns, as ice does; see [Holding]
	Addends []Addend

	Content   Conversion // from an amount
	Rate      Conversion // from an amount for each square metre and second
	Tolerance float64    // unless the settings give one, in the units of Rate
	// YearlyShare, unless it is nil, is the tolerance as a share of the content in a year. Tolerance
	// follows from it, once the content is known.
	YearlyShare *float64
	// Swing is how far the mean input of a whole ocean may swing within a record, though a few records do
	// not show it. It is in the units of Rate, or 0 if it is not known.
	Swing float64
}

// A Family is some quantities that a run has only if the settings ask for them.
type Family string

// The families.
const (
	Own     Family = "" // the quantities that every run of a model has
	Ice     Family = "ice"
	Passive Family = "passive tracers"
)

// An Addend is one part of a quantity that is a weighted sum of others. Those are no sums themselves.
type Addend struct {
	Quantity *Quantity
	Weight   float64 // turns its amount into one of the sum
}

// IsVolume reports whether the quantity's amount is that of the cells alone.
func (q *Quantity) IsVolume() bool { return q.Tracer == nil && !q.IsHeld && q.Addends == nil }

// IsInCells reports whether all of the quantity lies in the cells, so that each layer has its share.
func (q *Quantity) IsInCells() bool {
	return !q.IsHeld && !slices.ContainsFunc(q.Addends, func(a Addend) bool { return a.Quantity.IsHeld })
}

// Parts returns the addends of a sum. Any other quantity is its own only part.
func (q *Quantity) Parts() []Addend {
	if q.Addends == nil {
		return []Addend{{Quantity: q, Weight: 1}}
	}
	return q.Addends
}

// A Tracer is a field in the cells, and what is known of its values in any ocean.
type Tracer struct {
	Name  string // as in "temperature"; it is also its key in the settings
	Units Units

	// AnySize says that no value is too large or too small for the tracer. So only a declared or
	// an obvious fill value is taken for one.
	AnySize bool
	// Limit is a magnitude that no ocean reaches. A value beyond it gets a warning.
	Limit float64
	// BelowZero is how far below 0 the tracer can go.
	BelowZero float64
	// SeaWater, if it is set, holds the values that tell sea water from land.
	SeaWater Range
	// A mean whose magnitude is within OtherUnits shows that the tracer was read in
	// the wrong one of the units that UnitChoice names.
	OtherUnits Range
	UnitChoice string
}

// A Range is the values between two others, which are not included. The zero Range is empty.
type Range struct{ Least, Most float64 }

// Contains reports whether x is within the range.
func (r Range) Contains(x float64) bool { return x > r.Least && x < r.Most }

// The names of the quantities that every run has.
const (
	Heat   = "heat"
	Salt   = "salt"
	Volume = "volume"
)

// The names of the tracers of heat and salt.
const (
	Temperature = "temperature"
	Salinity    = "salinity"
)

// standard is the quantities that every run has, in the order of the results.
var standard = []Quantity{
	{
		Name: Heat, Description: "heat content, relative to 0 degC",
		Tracer: &Tracer{
			Name: Temperature, Units: "degC", Limit: 90, BelowZero: 2,
			OtherUnits: Range{200, 350}, UnitChoice: "kelvin or Celsius",
		},
		Content:   Conversion{Units: "J", Constants: DensityAndHeatCapacity},
		Rate:      Conversion{Units: "W m-2", Constants: DensityAndHeatCapacity},
		Tolerance: hsb.DefaultTolerance().Heat, Swing: 10,
	},
	{
		Name: Salt, Description: "salt content",
		Tracer:    &Tracer{Name: Salinity, Units: "1e-3", Limit: 90, BelowZero: 2, SeaWater: Range{1, 50}},
		Content:   Conversion{Units: "kg", Constants: Density, Over: 1000},
		Rate:      Conversion{Units: "g m-2 s-1", Constants: Density},
		Tolerance: hsb.DefaultTolerance().Salt, Swing: 5e-5,
	},
	{
		Name: Volume, Description: "ocean volume",
		Content:   Conversion{Units: "m3"},
		Rate:      Conversion{Units: "mm " + PerYear, Times: 1000 * hsb.Year},
		Tolerance: hsb.DefaultTolerance().Volume, Swing: 200,
	},
}

// Quantities is the list of a run's quantities.
type Quantities []*Quantity

// NewQuantities returns heat, salt and volume, followed by any further quantities.
func NewQuantities(further ...Quantity) Quantities {
	var list Quantities
	for _, q := range slices.Concat(standard, further) {
		list.Add(q)
	}
	return list
}

// Add appends a quantity, and returns it as the list has it.
func (list *Quantities) Add(q Quantity) *Quantity {
	q.Index = len(*list)
	*list = append(*list, &q)
	return &q
}

// Where returns the quantities that pass a test.
func (list Quantities) Where(passes func(*Quantity) bool) Quantities {
	return slices.DeleteFunc(slices.Clone(list), func(q *Quantity) bool { return !passes(q) })
}

// Of returns the quantities of a family.
func (list Quantities) Of(f Family) Quantities {
	return list.Where(func(q *Quantity) bool { return q.Family == f })
}

// Judged returns the quantities that have a budget and a verdict.
func (list Quantities) Judged() Quantities {
	return list.Where(func(q *Quantity) bool { return !q.OnlyContent })
}

// NeedBudgetOf reports whether a quantity is judged, or is a part of one that is.
func (list Quantities) NeedBudgetOf(q *Quantity) bool {
	isPart := func(a Addend) bool { return a.Quantity == q }
	return slices.ContainsFunc(list, func(other *Quantity) bool {
		return !other.OnlyContent && slices.ContainsFunc(other.Parts(), isPart)
	})
}

// Further returns the quantities beyond those that every run has.
func (list Quantities) Further() Quantities { return list[len(standard):] }

// Named returns the quantity of a name, or nil.
func (list Quantities) Named(name string) *Quantity {
	for _, q := range list {
		if q.Name == name {
			return q
		}
	}
	return nil
}

// WithTracers returns the quantities that have a tracer.
func (list Quantities) WithTracers() Quantities {
	return list.Where(func(q *Quantity) bool { return q.Tracer != nil })
}

// RateOf spreads an amount over an area [m2] and a time [s], in the units of q.Rate.
func (q *Quantity) RateOf(constants hsb.Constants, amount mpp.DoubleDouble, area, seconds float64) float64 {
	return q.Rate.Apply(constants, amount.Div(area).Div(seconds))
}
