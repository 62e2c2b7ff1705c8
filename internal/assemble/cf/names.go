package cf

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// stateRows are the rows of the variables that make up a state.
var stateRows = []assemble.Row{
	{
		Role: ocean.Temperature, TracerOf: ocean.Heat, HasLevels: true, Convert: temperatureInCelsius,
		Names: []string{"bigthetao", "thetao", "THETA", "temp", "Temp", "temperature", "water_temp", "TEMP"},
		StandardNames: []string{
			"sea_water_conservative_temperature", "sea_water_potential_temperature", "sea_water_temperature",
		},
	},
	{
		Role: ocean.Salinity, TracerOf: ocean.Salt, HasLevels: true, Convert: salinityInGramsPerKilogram,
		Names:         []string{"so", "SALT", "salt", "Salt", "salinity"},
		StandardNames: []string{"sea_water_absolute_salinity", "sea_water_practical_salinity", "sea_water_salinity"},
	},
	{
		Role: assemble.Thickness, HasLevels: true, Units: field.LengthUnits,
		Names: []string{"thkcello", "dzt", "dht", "h"}, ArchiveName: "thkcello",
	},
	{Role: assemble.CellVolume, HasLevels: true, Units: field.VolumeUnits, Names: []string{"volcello"}},
	{Role: assemble.SSH, Units: field.LengthUnits, Names: []string{"zos", "SSH"}, ArchiveName: "zos"},
	{
		Role: assemble.Area, Units: field.AreaUnits,
		Names: []string{"areacello", "rA", "RAC", "area_t", "Ah", "cell_area", "area", "TAREA", areaOfROMS},
	},
	{Role: assemble.Mask, HasLevels: true, Names: []string{"maskC", "hFacC", "HFacC", derivedMask}},
}

// Row returns the row of a variable of the state, with a model's own names before the common ones.
// The role must be temperature, salinity, or one of those that package assemble declares.
func Row(role assemble.Role, ownNames ...string) assemble.Row {
	row := stateRows[slices.IndexFunc(stateRows, func(r assemble.Row) bool { return r.Role == role })]
	isOwn := func(name string) bool { return slices.Contains(ownNames, name) }
	row.Names = slices.Concat(ownNames, slices.DeleteFunc(slices.Clone(row.Names), isOwn))
	return row
}

// The common names of the positions of the columns.
var (
	Longitudes = []string{"longitude", "lon", "geolon", "TLONG"}
	Latitudes  = []string{"latitude", "lat", "geolat", "TLAT"}
)

// HeatFluxRow completes the row of a heat flux [W m-2].
func HeatFluxRow(row assemble.Row, names ...string) assemble.Row {
	row.TermOf, row.Names = ocean.Heat, names
	row.Units, row.Constants = HeatFluxUnits, ocean.DensityAndHeatCapacity
	return row
}

// SaltFluxRow completes the row of a salt flux [g m-2 s-1].
func SaltFluxRow(row assemble.Row, names ...string) assemble.Row {
	row.TermOf, row.Names = ocean.Salt, names
	row.Units, row.Constants = SaltFluxUnits, ocean.Density
	return row
}

// WaterFluxRow completes the row of a water flux [kg m-2 s-1].
func WaterFluxRow(row assemble.Row, names ...string) assemble.Row {
	row.TermOf, row.Names = ocean.Volume, names
	row.Units, row.Constants = WaterFluxUnits, ocean.Density
	return row
}

// GivenRows are those of the fluxes that only the settings give. Every model has them.
var GivenRows = []assemble.Row{
	HeatFluxRow(assemble.Row{Role: "other-heat", OnlyIfGiven: true, MayBeSteady: true}),
	SaltFluxRow(assemble.Row{Role: "other-salt", OnlyIfGiven: true, MayBeSteady: true}),
	WaterFluxRow(assemble.Row{Role: "other-water", OnlyIfGiven: true, MayBeSteady: true}),
}
