// Package keys names the numbers of a record, for every format alike.
package keys

import "slices"

// The trend of heat content as a flux, and its standard error.
const (
	HeatTrendFlux      = "heat_trend_W_m2"
	HeatTrendFluxError = "heat_trend_stderr_W_m2"
)

// Keys by quantity: heat, salt and, if it has one, volume.
var (
	Content     = [...]string{"heat_J", "salt_kg", "volume_m3"}
	Change      = [...]string{"heat_change_J", "salt_change_kg", "volume_change_m3"}
	Input       = [...]string{"heat_input_W_m2", "salt_input_g_m2_s", "volume_input_mm_yr"}
	Residual    = [...]string{"heat_residual_W_m2", "salt_residual_g_m2_s", "volume_residual_mm_yr"}
	Uncertainty = [...]string{"heat_uncertainty_W_m2", "salt_uncertainty_g_m2_s", "volume_uncertainty_mm_yr"}

	Transport        = [...]string{"heat_transport_W_m2", "salt_transport_g_m2_s"}
	ImpliedTransport = [...]string{"heat_implied_transport_W_m2", "salt_implied_transport_g_m2_s", "volume_implied_transport_mm_yr"}
	Trend            = [...]string{"heat_trend_J_yr", "salt_trend_kg_yr", "volume_trend_m3_yr"}
	TrendError       = [...]string{"heat_trend_stderr_J_yr", "salt_trend_stderr_kg_yr", "volume_trend_stderr_m3_yr"}

	// Those of maps. The layered ones have "layer_" before them.
	MapContent = [...]string{"heat_J_m2", "salt_kg_m2"}
	MapChange  = [...]string{"heat_change_J_m2", "salt_change_kg_m2"}

	// RateUnits are those of inputs, residuals, uncertainties and tolerances.
	RateUnits = [...]string{"W/m2", "g/m2/s", "mm/yr"}
)

// A Column describes one of the numbers of a record.
type Column struct {
	Key         string
	Units       string // as CF spells them
	Description string
}

// Columns lists every number that a record can have, in order.
var Columns = []Column{
	{"step", "1", "time step (kt)"},
	{"depth_m", "m", "mean depth of the level"},
	{"area_m2", "m2", "ocean area"},
	{"volume_m3", "m3", "ocean volume"},
	{"mean_temperature", "degC", "volume-mean temperature"},
	{"mean_salinity", "1e-3", "volume-mean salinity"},
	{"heat_J", "J", "heat content, relative to 0 degC"},
	{"salt_kg", "kg", "salt content"},
	{"freshwater_m3", "m3", "fresh-water content, against the reference salinity"},
	{Change[0], "J", "change in heat content since the first record"},
	{Change[1], "kg", "change in salt content since the first record"},
	{Change[2], "m3", "change in volume since the first record"},

	{"bgfrcvol", "km3", "volume from forcing"},
	{"bgfrctem", "1e20 J", "heat from forcing"},
	{"bgfrchfx", "W m-2", "mean heat flux from forcing"},
	{"bgfrcsal", "1e-3 km3", "salt from forcing"},
	{"bgtemper", "K", "drift in mean temperature"},
	{"bgsaline", "1e-3", "drift in mean salinity"},
	{"bgheatco", "1e20 J", "drift in heat content"},
	{"bgheatfx", "W m-2", "drift in heat content, as a flux"},
	{"bgsaltco", "1e-3 km3", "drift in salt content"},
	{"bgvolssh", "km3", "drift in volume, from the sea level"},
	{"bgvole3t", "km3", "drift in volume, from the cell thicknesses"},
	{"bgmistem", "K", "temperature misfit of the linear free surface"},
	{"bgmissal", "1e-3", "salinity misfit of the linear free surface"},

	{Input[0], "W m-2", "heat input over the interval"},
	{Residual[0], "W m-2", "change in heat less its input, over the interval"},
	{Uncertainty[0], "W m-2", "uncertainty of the heat residual"},
	{Input[1], "g m-2 s-1", "salt input over the interval"},
	{Residual[1], "g m-2 s-1", "change in salt less its input, over the interval"},
	{Uncertainty[1], "g m-2 s-1", "uncertainty of the salt residual"},
	{Input[2], "mm Julian_year-1", "volume input over the interval"},
	{Residual[2], "mm Julian_year-1", "change in volume less its input, over the interval"},
	{Uncertainty[2], "mm Julian_year-1", "uncertainty of the volume residual"},

	{Transport[0], "W m-2", "heat carried in through the region's sides"},
	{Transport[1], "g m-2 s-1", "salt carried in through the region's sides"},
	{ImpliedTransport[0], "W m-2", "change in the region's heat less its surface input"},
	{ImpliedTransport[1], "g m-2 s-1", "change in the region's salt less its surface input"},
	{ImpliedTransport[2], "mm Julian_year-1", "change in the region's volume less its surface input"},

	{HeatTrendFlux, "W m-2", "linear trend of heat content, per unit area of the region"},
	{HeatTrendFluxError, "W m-2", "standard error of that trend"},
	{Trend[0], "J Julian_year-1", "linear trend of heat content, through the whole series"},
	{TrendError[0], "J Julian_year-1", "standard error of the trend of heat content"},
	{Trend[1], "kg Julian_year-1", "linear trend of salt content, through the whole series"},
	{TrendError[1], "kg Julian_year-1", "standard error of the trend of salt content"},
	{Trend[2], "m3 Julian_year-1", "linear trend of volume, through the whole series"},
	{TrendError[2], "m3 Julian_year-1", "standard error of the trend of volume"},
}

// Describe returns the column of a key.
func Describe(key string) Column {
	return Columns[slices.IndexFunc(Columns, func(c Column) bool { return c.Key == key })]
}
