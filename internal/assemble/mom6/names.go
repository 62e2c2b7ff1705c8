package mom6

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The roles of the terms that need more than their row.
const (
	geothermalHeat assemble.Role = "geothermal"

	// The net heat flux has a wrong value for the heat that water brings, in some runs. These two put it right.
	trueWaterHeat    assemble.Role = "water-heat"
	countedWaterHeat assemble.Role = "water-heat-in-flux"

	massOfSalt assemble.Role = "salt-mass"
)

// massOfCells is the mass of each cell for each square metre, which a run of either kind may write.
const massOfCells = "masscello"

var saltFluxNames = []string{"sfdsi", "salt_flux"}

var names = slices.Concat([]assemble.Row{
	cf.Row(ocean.Temperature, "bigthetao", "thetao", "temp", "Temp"),
	cf.Row(ocean.Salinity, "so", "salt", "Salt"),
	{
		Role: assemble.Thickness, HasLevels: true, Units: field.LengthUnits,
		Names: []string{"thkcello", "h", massOfCells},
	},
	cf.Row(assemble.CellVolume),
	{Role: assemble.SSH, Units: field.LengthUnits}, // Neither zos nor SSH shows the water that a column holds.
	cf.Row(assemble.Area, "areacello", "Ah"),
	cf.Row(assemble.Mask),

	cf.HeatFluxRow(assemble.Row{Role: cf.HeatFlux, AtSurface: true, SeldomZero: true}, "hfds", "net_heat_surface"),
	cf.HeatFluxRow(assemble.Row{Role: trueWaterHeat}, "Heat_PmE"),
	cf.HeatFluxRow(assemble.Row{Role: countedWaterHeat, Outward: true}, "heat_content_surfwater"),
	cf.HeatFluxRow(assemble.Row{Role: geothermalHeat, Process: geothermal, MayBeSteady: true},
		"hfgeou", "internal_heat"),

	cf.SaltFluxRow(assemble.Row{Role: "salt-flux", IfUnwritten: ocean.Gap{
		Why:    "its driver may have had no flux of salt",
		Remedy: "if the run had none, say so in the settings (variables: {salt-flux: none, salt-mass: none})",
	}}, saltFluxNames...),

	cf.WaterFluxRow(assemble.Row{Role: "water-flux", SeldomZero: true}, "wfo", "PRCmE"),
	cf.WaterFluxRow(assemble.Row{Role: massOfSalt, Process: nonBoussinesq}, saltFluxNames...),

	transport("east-heat-advection", ocean.Heat, ocean.East, "T_adx_2d"),
	transport("east-heat-diffusion", ocean.Heat, ocean.East, "T_diffx_2d"),
	transport("north-heat-advection", ocean.Heat, ocean.North, "T_ady_2d"),
	transport("north-heat-diffusion", ocean.Heat, ocean.North, "T_diffy_2d"),
	transport("east-salt-advection", ocean.Salt, ocean.East, "S_adx_2d"),
	transport("east-salt-diffusion", ocean.Salt, ocean.East, "S_diffx_2d"),
	transport("north-salt-advection", ocean.Salt, ocean.North, "S_ady_2d"),
	transport("north-salt-diffusion", ocean.Salt, ocean.North, "S_diffy_2d"),
	transport("east-water-transport", ocean.Volume, ocean.East, "umo_2d"),
	transport("north-water-transport", ocean.Volume, ocean.North, "vmo_2d"),
}, cf.GivenRows)

var conventions = map[string]assemble.Convention{"sfdsi": {Factor: 1000}}

func transport(role assemble.Role, quantity string, face ocean.Place, name string) assemble.Row {
	row := assemble.Row{Role: role, Names: []string{name}, TermOf: quantity, Place: face, Constants: ocean.Density}
	switch quantity {
	case ocean.Heat:
		row.Units, row.Constants = cf.HeatTransportUnits, ocean.DensityAndHeatCapacity
	case ocean.Salt:
		row.Units = saltTransportUnits(defaultConstants.Rho0)
	default:
		row.Units = field.NewUnitTable("kg s-1", map[float64]string{1: "kgs-1 kg/s"})
	}
	return row
}

// saltTransportUnits takes rho0, since a Boussinesq run gives a salinity times a volume.
func saltTransportUnits(rho0 float64) *field.UnitTable {
	return field.NewUnitTable("psu kg s-1", map[float64]string{1: "psukgs-1 pptkgs-1", rho0: "psum3s-1 pptm3s-1"})
}

// The names of MOM6's processes, which are also their keys in the settings.
const (
	geothermal       = "geothermal"
	nonBoussinesq    = "non-boussinesq"
	subSteps         = "tracer-sub-steps" // several steps of the tracers for each of the forcing
	neutralDiffusion = "neutral-diffusion"
	boundaryMixing   = "boundary-diffusion"
	densityLayers    = "density-layers"
	openBoundaries   = "open-boundaries"
	damping          = "damping"
	assimilation     = "assimilation"
	iceShelf         = "ice-shelf"
	boundedSalinity  = "bounded-salinity"
	perturbations    = "stochastic-physics"
)

var allQuantities = []string{ocean.Heat, ocean.Salt, ocean.Volume}

var processes = []assemble.Process{
	{Name: geothermal}, {Name: nonBoussinesq}, {Name: subSteps}, {Name: neutralDiffusion}, {Name: densityLayers},
	{Name: boundaryMixing, BypassesTransports: true},
	{Name: openBoundaries, Opens: allQuantities, Lateral: true},
	{Name: damping, Opens: allQuantities},
	{Name: assimilation, Opens: allQuantities},
	{Name: iceShelf, Opens: allQuantities, Effect: "whose budget has not been tested"},
	{Name: boundedSalinity, Opens: []string{ocean.Salt}, Effect: "which adds salt to the freshest cells"},
	{Name: perturbations, Opens: allQuantities, Effect: "which perturbs the tendencies"},
}

// trends are the tendencies that add up to the change in each cell.
var trends = []assemble.TrendRow{
	trend(ocean.Heat, "total", "opottemptend"),
	trend(ocean.Heat, "lateral advection", "T_advection_xy"),
	inColumn(trend(ocean.Heat, "vertical remapping", "Th_tendency_vert_remap")),
	trend(ocean.Heat, "neutral diffusion", "opottemppmdiff"),
	inColumn(trend(ocean.Heat, "vertical mixing", "opottempdiff")),
	trend(ocean.Heat, "surface fluxes", "boundary_forcing_heat_tendency"),
	trend(ocean.Heat, "geothermal heating", "internal_heat_heat_tendency"),
	trend(ocean.Heat, "frazil", "frazil_heat_tendency"),

	trend(ocean.Salt, "total", "osalttend"),
	trend(ocean.Salt, "lateral advection", "S_advection_xy"),
	inColumn(trend(ocean.Salt, "vertical remapping", "Sh_tendency_vert_remap")),
	trend(ocean.Salt, "neutral diffusion", "osaltpmdiff"),
	inColumn(trend(ocean.Salt, "vertical mixing", "osaltdiff")),
	trend(ocean.Salt, "surface fluxes", "boundary_forcing_salt_tendency"),

	trend(ocean.Volume, "total", "dhdt"),
	trend(ocean.Volume, "lateral advection", "dynamics_h_tendency"),
	inColumn(trend(ocean.Volume, "vertical remapping", "vert_remap_h_tendency")),
	trend(ocean.Volume, "surface fluxes", "boundary_forcing_h_tendency"),
}

func trend(quantity, process, name string) assemble.TrendRow {
	row := assemble.TrendRow{Quantity: quantity, Process: process, Weighted: name, Constants: ocean.Density}
	switch quantity {
	case ocean.Heat:
		row.Units, row.Constants = cf.HeatFluxUnits, ocean.DensityAndHeatCapacity
	case ocean.Salt:
		row.Units = cf.SaltFluxUnits
	default:
		row.Units = thicknessTrendUnits(defaultConstants.Rho0)
	}
	return row
}

func thicknessTrendUnits(rho0 float64) *field.UnitTable {
	return field.NewUnitTable("kg m-2 s-1", map[float64]string{1: field.PerAreaAndSecond("kg"), rho0: "ms-1 m/s"})
}

// inColumn marks a process that only moves things up and down. With layers of density, the surface fluxes are in it.
func inColumn(row assemble.TrendRow) assemble.TrendRow {
	row.StaysInColumn, row.Unless = true, densityLayers
	return row
}
