package ocean

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Quantity is something that the ocean should conserve. Its amount is the sum
// over the wet cells of area times thickness times its tracer.
type Quantity struct {
	// Index is the quantity's place in the list of its run. Every slice that is
	// "by quantity" has its value there.
	Index       int
	Name        string // as in "heat"
	Description string // of its content, for a saved result
	// Tracer is nil for the volume, whose amount is that of the cells alone.
	Tracer *Tracer

	Content   Conversion // from an amount
	Rate      Conversion // from an amount for each square metre and second
	Tolerance float64    // unless the settings give one, in the units of Rate
	// Swing is how far the mean input of a whole ocean may swing within a record, though a few records do
	// not show it. It is in the units of Rate, or 0 if it is not known.
	Swing float64
}

// A Tracer is a field in the cells, and what is known of its values in any ocean.
type Tracer struct {
	Name  string // as in "temperature"; it is also its key in the settings
	Units Units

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
	for index, q := range slices.Concat(standard, further) {
		q.Index = index
		list = append(list, &q)
	}
	return list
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
	return slices.DeleteFunc(slices.Clone(list), func(q *Quantity) bool { return q.Tracer == nil })
}

// RateOf spreads an amount over an area [m2] and a time [s], in the units of q.Rate.
func (q *Quantity) RateOf(constants hsb.Constants, amount mpp.DoubleDouble, area, seconds float64) float64 {
	return q.Rate.Apply(constants, amount.Div(area).Div(seconds))
}

// GivenTolerance returns the tolerance that the settings give for a quantity, if they give one.
func GivenTolerance(s namelist.Settings, quantity string) (tolerance float64, given bool) {
	setting := map[string]*float64{Heat: s.HeatTol, Salt: s.SaltTol, Volume: s.VolumeTol}[quantity]
	if setting == nil {
		return 0, false
	}
	return *setting, true
}

// ToleranceIn returns the tolerance that the settings give, or else the quantity's own.
func (q *Quantity) ToleranceIn(s namelist.Settings) float64 {
	if tolerance, given := GivenTolerance(s, q.Name); given {
		return tolerance
	}
	return q.Tolerance
}
