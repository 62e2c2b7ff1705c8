package ocean

import (
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// The names of the quantities of sea ice, with its snow and ponds, and of their totals with the ocean.
const (
	IceHeat   = "ice_heat"
	IceSalt   = "ice_salt"
	IceMass   = "ice_mass"
	PondMass  = "ice_pond_mass"
	TotalHeat = "total_heat"
	TotalSalt = "total_salt"
	TotalMass = "total_mass"
)

// massOfMillimetreAYear is about that of 1 mm of water a year [kg m-2 s-1].
const massOfMillimetreAYear = 3e-8

// AddIce appends the quantities of sea ice, and their totals with the ocean. Their amounts are in J, g and kg.
func (list *Quantities) AddIce(constants hsb.Constants) {
	heat := Quantity{
		Content: Conversion{Units: "J"}, Rate: Conversion{Units: "W m-2"}, Tolerance: 1e-3, Swing: 10,
	}
	salt := Quantity{
		Content: Conversion{Units: "kg", Over: 1000}, Rate: Conversion{Units: "g m-2 s-1"},
		Tolerance: hsb.DefaultTolerance().Salt, Swing: 5e-5,
	}
	mass := Quantity{
		Content: Conversion{Units: "kg"}, Rate: Conversion{Units: "kg m-2 s-1"}, Tolerance: 3e-11, Swing: 1e-5,
	}
	add := func(q Quantity, name, description string, addends ...Addend) *Quantity {
		q.Name, q.Description, q.Family = name, description, Ice
		q.IsHeld, q.Addends = addends == nil, addends
		return list.Add(q)
	}
	iceHeat := add(heat, IceHeat, "heat content of sea ice and snow, relative to water at 0 degC")
	iceSalt := add(salt, IceSalt, "salt content of sea ice")
	iceMass := add(mass, IceMass, "mass of sea ice, snow and ponds")
	add(mass, PondMass, "mass of the ponds on sea ice, with their lids").OnlyContent = true

	add(heat, TotalHeat, "heat content of the ocean and its sea ice",
		Addend{list.Named(Heat), constants.Rho0 * constants.Cp}, Addend{iceHeat, 1})
	add(salt, TotalSalt, "salt content of the ocean and its sea ice",
		Addend{list.Named(Salt), constants.Rho0}, Addend{iceSalt, 1})
	add(mass, TotalMass, "mass of the ocean and its sea ice",
		Addend{list.Named(Volume), constants.Rho0}, Addend{iceMass, 1})
}

// A Holding is one of the fields that add up to a quantity which is held on top of the columns. It is an
// amount for each square metre of the column. All its levels count, as they are classes of ice and no depths.
type Holding struct {
	Quantity int    // its index
	Part     string // what holds it, as in "snow"
	Field    field.Field
	// Blanked is the most that the writer may have set to 0 as a mere trace, in the mean over the ocean.
	Blanked float64
}
