package ocean

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// NoStep is the step of a state for which none is known.
const NoStep = -1

// A State is the ocean at one time, or its mean over a period.
type State struct {
	Period field.Period
	Step   int // the number of the model's time step, or NoStep

	Tracers   FieldsByQuantity // some may be absent
	Weighted  bool             // whether the tracers have been multiplied by the thickness
	Thickness Thickness
	SSH       field.Field // the sea level, which may be absent [m]

	// Mask and Area take the place of the mesh's, where the coast has moved.
	Mask, Area field.Field
	// SurfaceTracers take the place of the sea level times the top cell's tracers.
	SurfaceTracers FieldsByQuantity

	Holdings []Holding

	// Heights is present only if the Thickness is a mass divided by rho0. It is then the true thickness [m].
	Heights field.Field

	// Stated is nil unless the state is only the totals that the model has summed. It then has no fields.
	Stated *StatedTotals

	// IsWithinRecord marks a state that lies where no record of the fluxes starts or ends, so that no interval does.
	IsWithinRecord bool
	// IsInitial marks the state that the model wrote before its first step, whose cells are often round.
	IsInitial bool
	// Water is nil unless the cells are fixed, there is no sea level, and a file gives the water of the whole ocean.
	Water *TotalWater

	Budget *Budget // nil unless this is a restart that carries one
}

// StatedTotals are the amounts in the whole ocean, as a file of the model gives them.
type StatedTotals struct {
	Path    string
	Amounts []mpp.DoubleDouble // for each of the ocean's own quantities
}

// TotalWater is the water of the whole ocean, as the model itself has summed it.
type TotalWater struct {
	Name   string  // of the variable
	Volume float64 // [m3]
	Error  float64 // the most that storage can have moved it [m3]
}

// FieldsByQuantity holds a field for each quantity that has one. The zero value has none.
type FieldsByQuantity []field.Field

// Of returns the field of a quantity, which may be absent.
func (list FieldsByQuantity) Of(q *Quantity) field.Field {
	if q.Index >= len(list) {
		return field.Field{}
	}
	return list[q.Index]
}

// Set gives a quantity its field.
func (list *FieldsByQuantity) Set(q *Quantity, f field.Field) {
	for q.Index >= len(*list) {
		*list = append(*list, field.Field{})
	}
	(*list)[q.Index] = f
}

// Present returns the fields that are there, in order.
func (list FieldsByQuantity) Present() []field.Field {
	return slices.DeleteFunc(slices.Clone(list), func(f field.Field) bool { return !f.Present() })
}

// A Budget is what a model's own budget keeps in a restart.
type Budget struct {
	Initial     *State
	Inputs      []BudgetInput // by quantity
	StepSeconds float64
	// Initial is the state of a step from Earliest to Latest, both included.
	Earliest, Latest int
	// Assumed says that nothing speaks for that start, but that it is the usual one.
	Assumed bool
}

// A BudgetInput is the amount of a quantity that has entered since a budget's initial state.
type BudgetInput struct {
	Name   string // of the variable, or "" if the budget does not cover the quantity
	Amount mpp.DoubleDouble
	// Advected is what has been carried down through z = 0, under a linear free surface.
	Advected mpp.DoubleDouble
}

// Has reports whether the state gives a quantity's content.
func (s *State) Has(q *Quantity) bool {
	switch {
	case s.Stated != nil:
		return q.Family == Own
	case q.Tracer != nil:
		return s.Tracers.Of(q).Present()
	case q.IsHeld:
		return s.PartsHolding(q) != nil
	}
	return !slices.ContainsFunc(q.Addends, func(a Addend) bool { return !s.Has(a.Quantity) })
}

// PartsHolding returns the parts whose holdings add up to a quantity, in order of name.
func (s *State) PartsHolding(q *Quantity) (parts []string) {
	for _, h := range s.Holdings {
		if h.Quantity == q.Index {
			parts = append(parts, h.Part)
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// Fields lists all that is read for the contents of the state's cells. Some may be absent.
func (s *State) Fields() []field.Field {
	return slices.Concat([]field.Field(s.Tracers), s.Thickness.Fields(), []field.Field{s.SSH}, s.SurfaceTracers)
}

// FirstTracer returns the first tracer that is present. It stands for the state in messages.
func (s *State) FirstTracer() field.Field {
	return s.Tracers[slices.IndexFunc(s.Tracers, field.Field.Present)]
}

// Path names the file that holds the state.
func (s *State) Path() string {
	if s.Stated != nil {
		return s.Stated.Path
	}
	return s.FirstTracer().Path()
}

// HasOwnCoast reports whether the state has a mask or an area of its own.
func (s *State) HasOwnCoast() bool { return s.Mask.Present() || s.Area.Present() }

// FitsFloat32 reports whether the state's slabs of some of its tracers can be read as float32.
func (s *State) FitsFloat32(tracers []field.Field) bool {
	for _, f := range tracers {
		if f.Present() && !f.FitsFloat32() {
			return false
		}
	}
	return s.Thickness.AsRead() && s.Thickness.Cells.FitsFloat32()
}
