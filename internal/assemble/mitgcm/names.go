package mitgcm

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The roles of the terms that need more than their row.
const (
	waterFlux      assemble.Role = "water-flux"
	geothermalHeat assemble.Role = "geothermal"

	// These leave a linear free surface upward, through z = 0.
	risingHeat assemble.Role = "heat-through-top"
	risingSalt assemble.Role = "salt-through-top"

	// Adams-Bashforth carries a part of each tendency over into the next step.
	carriedHeat assemble.Role = "heat-carried-over"
	carriedSalt assemble.Role = "salt-carried-over"
)

// geothermalFlux is the name that the input of geothermal heat is given.
const geothermalFlux = "geothermalFile"

// These are the units of a tracer times a velocity, and times a flow of volume.
var (
	velocityUnits = field.NewUnitTable("m s-1", map[float64]string{1: "degcm/s g/kgm/s psum/s"})
	flowUnits     = field.NewUnitTable("m3 s-1", map[float64]string{1: "degcm3/s g/kgm3/s psum3/s m3/s"})
)

var names = slices.Concat([]assemble.Row{
	{Role: ocean.Temperature, TracerOf: ocean.Heat, HasLevels: true, Names: []string{"THETA"}},
	{Role: ocean.Salinity, TracerOf: ocean.Salt, HasLevels: true, Names: []string{"SALT"}},
	{Role: assemble.Thickness, HasLevels: true, Units: field.LengthUnits},
	{Role: assemble.SSH, Units: field.LengthUnits, Names: []string{"ETAN"}},
	{Role: assemble.Area, Units: field.AreaUnits, Names: []string{"RAC", "rA"}},
	{Role: assemble.Mask, HasLevels: true, Names: []string{"hFacC", "HFacC"}},

	cf.HeatFluxRow(assemble.Row{Role: cf.HeatFlux}, "TFLUX"),
	cf.HeatFluxRow(assemble.Row{Role: geothermalHeat, Process: geothermal, MayBeSteady: true}, geothermalFlux),
	rising(risingHeat, ocean.Heat, "WTHMASS"),
	carried(carriedHeat, ocean.Heat, heatExtrapolation, "GtNm1"),

	cf.SaltFluxRow(assemble.Row{Role: "salt-flux"}, "SFLUX"),
	rising(risingSalt, ocean.Salt, "WSLTMASS"),
	carried(carriedSalt, ocean.Salt, saltExtrapolation, "GsNm1"),

	cf.WaterFluxRow(assemble.Row{Role: waterFlux, Process: realFreshWater}, "oceFWflx"),

	transport("east-heat-advection", ocean.Heat, ocean.East, "ADVx_TH"),
	transport("east-heat-diffusion", ocean.Heat, ocean.East, "DFxE_TH"),
	transport("north-heat-advection", ocean.Heat, ocean.North, "ADVy_TH"),
	transport("north-heat-diffusion", ocean.Heat, ocean.North, "DFyE_TH"),
	transport("east-salt-advection", ocean.Salt, ocean.East, "ADVx_SLT"),
	transport("east-salt-diffusion", ocean.Salt, ocean.East, "DFxE_SLT"),
	transport("north-salt-advection", ocean.Salt, ocean.North, "ADVy_SLT"),
	transport("north-salt-diffusion", ocean.Salt, ocean.North, "DFyE_SLT"),
	transport("east-water-transport", ocean.Volume, ocean.East, "UVELMASS"),
	transport("north-water-transport", ocean.Volume, ocean.North, "VVELMASS"),
}, cf.GivenRows)

func rising(role assemble.Role, quantity, name string) assemble.Row {
	return assemble.Row{
		Role: role, TermOf: quantity, Names: []string{name}, Units: velocityUnits, Outward: true, OnlyLinear: true,
		Meaning: "at level 1, which is what crosses z = 0",
	}
}

func carried(role assemble.Role, quantity, process, name string) assemble.Row {
	return assemble.Row{
		Role: role, TermOf: quantity, Names: []string{name}, Units: velocityUnits, Process: process,
		IfUncovered: extrapolationGap(quantity),
	}
}

// extrapolationGap is what Adams-Bashforth leaves, wherever the pickups do not correct it.
func extrapolationGap(quantity string) ocean.Gap {
	return ocean.Gap{
		Term: "adams-bashforth", Certain: true,
		Why: "Adams-Bashforth carries some " + quantity + " from each step into the next, and that amount is known " +
			"only with a linear free surface and a pickup at both ends of an interval",
		Remedy: "write a pickup at the end of each mean (pChkptFreq) and judge the pickups alone (--from pickup), " +
			"or set tempAdvScheme and saltAdvScheme to 30 or 33, which do not use Adams-Bashforth",
	}
}

func transport(role assemble.Role, quantity string, face ocean.Place, name string) assemble.Row {
	return assemble.Row{
		Role: role, TermOf: quantity, Place: face, Names: []string{name}, Units: flowUnits, HasLevels: true,
	}
}

// The names of MITgcm's processes, which are also their keys in the settings.
const (
	geothermal        = "geothermal"
	realFreshWater    = "real-fresh-water"
	heatExtrapolation = "adams-bashforth-heat"
	saltExtrapolation = "adams-bashforth-salt"
	surfaceCorrection = "surface-correction" // which returns all that crosses z = 0
	unstaggered       = "unstaggered-step"
	laggingCells      = "lagging-cells"
	laggingWater      = "lagging-fresh-water"
	movingTop         = "moving-top-cell"
	panels            = "cubed-sphere"
	filters           = "filters"
	boundaryLayer     = "bottom-boundary-layer"
	openBoundaries    = "open-boundaries"
	damping           = "damping"
	iceShelf          = "ice-shelf"
	freezing          = "freezing"
	innerWater        = "inner-water"
	acceleration      = "acceleration"
	otherCells        = "other-cells"
	frozenTracers     = "prescribed-tracers"
)

var (
	tracers       = []string{ocean.Heat, ocean.Salt}
	allQuantities = []string{ocean.Heat, ocean.Salt, ocean.Volume}
)

const untested = "whose budget has not been tested"

var processes = []assemble.Process{
	{Name: geothermal}, {Name: realFreshWater}, {Name: heatExtrapolation}, {Name: saltExtrapolation},
	{Name: surfaceCorrection, SpoilsTransports: tracers},
	{Name: unstaggered, SpoilsTransports: []string{ocean.Volume}},
	{Name: panels, SpoilsTransports: allQuantities},
	{Name: filters, BypassesTransports: true},
	{Name: boundaryLayer, BypassesTransports: true},
	{Name: laggingCells, Opens: tracers, Effect: "in which the cells follow another sea level than the one written"},
	{Name: laggingWater, Opens: allQuantities, Effect: "in which the water enters at another step than its flux"},
	{Name: movingTop, Opens: tracers, Effect: "whose share of the contents is left out"},
	{Name: openBoundaries, Opens: allQuantities, Lateral: true},
	{Name: damping, Opens: tracers},
	{Name: iceShelf, Opens: allQuantities, Effect: untested},
	{Name: freezing, Opens: []string{ocean.Heat}, Effect: "which warms cells to the freezing point"},
	{Name: innerWater, Opens: allQuantities},
	{Name: acceleration, Opens: allQuantities, Effect: "which gives the tracers time steps of their own"},
	{Name: otherCells, Opens: allQuantities, Effect: "whose volumes are not RAC times DRF times hFacC"},
	{Name: frozenTracers, Opens: allQuantities, Effect: "in which the fluxes do not step the ocean"},
}
