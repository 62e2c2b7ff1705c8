package nemo

import (
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The densities that SI3 uses [kg m-3].
const (
	iceDensity  = 917
	snowDensity = 330
	pondDensity = 1000
)

// What holds the quantities of the ice.
const (
	inIce   = "ice"
	inSnow  = "snow"
	inPonds = "ponds"
)

// The output is 0 where the ice covers less than 1e-6 of a cell, or the snow is less than 1e-6 m thick. These are
// the masses of such traces, for ice of 1 m [kg m-2], and what a kilogram of them may hold [J] and [g].
const (
	traceOfIce, traceOfSnow = 1e-6 * iceDensity, 1e-6 * snowDensity
	heatOfIce, saltOfIce    = 3.9e5, 10
)

// The roles of the ice's two fluxes of water.
const (
	iceMelt  assemble.Role = "ice-melt"
	iceToAir assemble.Role = "ice-to-air"
)

// iceNames has the rows of SI3's output. All its fields are for each square metre of the cell, and not of the ice.
var iceNames = []assemble.Row{
	held("ice-heat", inIce, ocean.IceHeat, heatContentUnits, traceOfIce*heatOfIce, "icehc"),
	held("snow-heat", inSnow, ocean.IceHeat, heatContentUnits, traceOfSnow*heatOfIce, "snwhc"),
	held("ice-salt", inIce, ocean.IceSalt, saltContentUnits, traceOfIce*saltOfIce, "icesalm", "sisaltmass"),
	held("ice-mass", inIce, ocean.IceMass, massUnits(iceDensity), traceOfIce, "icemass", "icevolu", "sivolu"),
	held("snow-mass", inSnow, ocean.IceMass, massUnits(snowDensity), traceOfSnow, "snwmass", "snwvolu", "snvolu"),
	pond("pond-mass", "icevpnd", "sivpnd"),
	pond("pond-lid-mass", "icevlid", "sivlid"),

	{
		Role: "heat-from-air", TermOf: ocean.IceHeat, Names: []string{"qt_atm_oi"}, Units: cf.HeatFluxUnits,
		Meaning: "the heat from the air into the ice and the ocean",
	},
	{
		Role: "heat-to-ocean", TermOf: ocean.IceHeat, Names: []string{"qt_oce_ai"}, Units: cf.HeatFluxUnits,
		Meaning: "the heat from the air and the ice into the ocean", Outward: true,
	},
	{
		Role: "salt-to-ocean", TermOf: ocean.IceSalt, Names: []string{"sfxice"}, Units: cf.SaltFluxUnits,
		Meaning: "the salt from the ice into the ocean", Outward: true,
	},
	iceWater(assemble.Row{
		Role: iceMelt, IsSumOfParts: true, Meaning: "the water from the ice into the ocean",
	}, "fwfice"),
	iceWater(assemble.Row{Role: "melt-of-ice", PartOf: iceMelt}, "vfxice"),
	iceWater(assemble.Row{Role: "melt-of-snow", PartOf: iceMelt}, "vfxsnw"),
	iceWater(assemble.Row{Role: "pond-drainage", PartOf: iceMelt, Process: meltPonds}, "vfxpnd"),
	iceWater(assemble.Row{Role: "excess-sublimation", PartOf: iceMelt}, "vfxsub_err"),
	iceWater(assemble.Row{
		Role: iceToAir, IsSumOfParts: true, Meaning: "the sublimation less the snowfall on the ice",
	}, "emp_ice"),
	iceWater(assemble.Row{Role: "ice-sublimation", PartOf: iceToAir}, "vfxsub"),
	iceWater(assemble.Row{Role: "snow-sublimation", PartOf: iceToAir}, "vfxsnw_sub"),
	iceWater(assemble.Row{Role: "snowfall", PartOf: iceToAir}, "vfxsnw_pre"),
}

var (
	heatContentUnits = field.NewUnitTable("J m-2", map[float64]string{1: "j/m2 jm-2"})
	saltContentUnits = field.NewUnitTable("g m-2", map[float64]string{1: "g/m2 gm-2", 1000: "kg/m2 kgm-2"})
)

// massUnits are those of a mass, or else of the thickness of something that has a density [kg m-3].
func massUnits(density float64) *field.UnitTable {
	return field.NewUnitTable("kg m-2", map[float64]string{1: "kg/m2 kgm-2", density: "m m3/m2"})
}

func held(
	role assemble.Role, part, quantity string, units *field.UnitTable, blanked float64, names ...string,
) assemble.Row {
	return assemble.Row{
		Role: role, Names: names, Units: units, HeldOf: []string{quantity}, Part: part, Blanked: blanked,
	}
}

func pond(role assemble.Role, names ...string) assemble.Row {
	row := held(role, inPonds, ocean.IceMass, massUnits(pondDensity), 0, names...)
	row.HeldOf, row.Process = append(row.HeldOf, ocean.PondMass), meltPonds
	return row
}

// iceWater completes the row of a flux of water out of the ice [kg m-2 s-1].
func iceWater(row assemble.Row, name string) assemble.Row {
	row.TermOf, row.Names, row.Units, row.Outward = ocean.IceMass, []string{name}, cf.WaterFluxUnits, true
	return row
}

var iceRules = assemble.IceRules{
	Process:       seaIce,
	SaltSources:   []string{runoffSalt, saltRestoring, wetAndDry},
	Restoring:     surfaceRestoring,
	SaltRestoring: saltRestoring,
	Files:         "the restart_ice files beside the restarts, or the output that hsbdiag xios asks for",
}
