package audit

import "slices"

// A Key names a number in a record, in every output format.
type Key string

// Keys that code refers to. [Columns] has them all.
const (
	KeyStep               Key = "step"
	KeyArea               Key = "area_m2"
	KeyVolume             Key = "volume_m3"
	KeyMeanTemperature    Key = "mean_temperature"
	KeyMeanSalinity       Key = "mean_salinity"
	KeyHeat               Key = "heat_J"
	KeySalt               Key = "salt_kg"
	KeyDepth              Key = "depth_m"
	KeyFreshWater         Key = "freshwater_m3"
	KeyHeatTrendFlux      Key = "heat_trend_W_m2"
	KeyHeatTrendFluxError Key = "heat_trend_stderr_W_m2"
)

// Keys by quantity.
var (
	ContentKeys     = [...]Key{KeyHeat, KeySalt, KeyVolume}
	ChangeKeys      = [...]Key{"heat_change_J", "salt_change_kg", "volume_change_m3"}
	InputKeys       = [...]Key{"heat_input_W_m2", "salt_input_g_m2_s", "volume_input_mm_yr"}
	ResidualKeys    = [...]Key{"heat_residual_W_m2", "salt_residual_g_m2_s", "volume_residual_mm_yr"}
	UncertaintyKeys = [...]Key{"heat_uncertainty_W_m2", "salt_uncertainty_g_m2_s", "volume_uncertainty_mm_yr"}

	TransportKeys        = [...]Key{"heat_transport_W_m2", "salt_transport_g_m2_s"}
	ImpliedTransportKeys = [...]Key{"heat_implied_transport_W_m2", "salt_implied_transport_g_m2_s", "volume_implied_transport_mm_yr"}
	TrendKeys            = [...]Key{"heat_trend_J_yr", "salt_trend_kg_yr", "volume_trend_m3_yr"}
	TrendErrorKeys       = [...]Key{"heat_trend_stderr_J_yr", "salt_trend_stderr_kg_yr", "volume_trend_stderr_m3_yr"}

	// RateUnits are those of inputs, residuals, uncertainties and tolerances.
	RateUnits = [...]string{"W/m2", "g/m2/s", "mm/yr"}
)

// A Column describes one of the numbers of a record.
type Column struct {
	Key         Key
	Units       string // as CF spells them
	Description string
}

// Columns lists every number that a record can have, in order.
var Columns = []Column{
	{KeyStep, "1", "time step (kt)"},
	{KeyDepth, "m", "mean depth of the level"},
	{KeyArea, "m2", "ocean area"},
	{KeyVolume, "m3", "ocean volume"},
	{KeyMeanTemperature, "degC", "volume-mean temperature"},
	{KeyMeanSalinity, "1e-3", "volume-mean salinity"},
	{KeyHeat, "J", "heat content, relative to 0 degC"},
	{KeySalt, "kg", "salt content"},
	{KeyFreshWater, "m3", "fresh-water content, against the reference salinity"},
	{ChangeKeys[0], "J", "change in heat content since the first record"},
	{ChangeKeys[1], "kg", "change in salt content since the first record"},
	{ChangeKeys[2], "m3", "change in volume since the first record"},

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

	{InputKeys[0], "W m-2", "heat input over the interval"},
	{ResidualKeys[0], "W m-2", "change in heat less its input, over the interval"},
	{UncertaintyKeys[0], "W m-2", "uncertainty of the heat residual"},
	{InputKeys[1], "g m-2 s-1", "salt input over the interval"},
	{ResidualKeys[1], "g m-2 s-1", "change in salt less its input, over the interval"},
	{UncertaintyKeys[1], "g m-2 s-1", "uncertainty of the salt residual"},
	{InputKeys[2], "mm Julian_year-1", "volume input over the interval"},
	{ResidualKeys[2], "mm Julian_year-1", "change in volume less its input, over the interval"},
	{UncertaintyKeys[2], "mm Julian_year-1", "uncertainty of the volume residual"},

	{TransportKeys[0], "W m-2", "heat carried in through the region's sides"},
	{TransportKeys[1], "g m-2 s-1", "salt carried in through the region's sides"},
	{ImpliedTransportKeys[0], "W m-2", "change in the region's heat less its surface input"},
	{ImpliedTransportKeys[1], "g m-2 s-1", "change in the region's salt less its surface input"},
	{ImpliedTransportKeys[2], "mm Julian_year-1", "change in the region's volume less its surface input"},

	{KeyHeatTrendFlux, "W m-2", "linear trend of heat content, per unit area of the region"},
	{KeyHeatTrendFluxError, "W m-2", "standard error of that trend"},
	{TrendKeys[0], "J Julian_year-1", "linear trend of heat content, through the whole series"},
	{TrendErrorKeys[0], "J Julian_year-1", "standard error of the trend of heat content"},
	{TrendKeys[1], "kg Julian_year-1", "linear trend of salt content, through the whole series"},
	{TrendErrorKeys[1], "kg Julian_year-1", "standard error of the trend of salt content"},
	{TrendKeys[2], "m3 Julian_year-1", "linear trend of volume, through the whole series"},
	{TrendErrorKeys[2], "m3 Julian_year-1", "standard error of the trend of volume"},
}

func column(key Key) Column {
	return Columns[slices.IndexFunc(Columns, func(c Column) bool { return c.Key == key })]
}

// The region and layer of the whole ocean.
const (
	Global    = "global"
	AllDepths = "all"
)

// A Record is the results for one stored state. Times are dates in the model's
// calendar, as in 0001-01-07T00:00:00, and are "" where there is none.
type Record struct {
	Source, Region, Layer string

	Calendar               string
	Time                   string // the middle of the period, for a mean
	PeriodStart, PeriodEnd string // of a mean
	IntervalStart          string // where the interval of the residuals starts

	Values map[Key]float64 // an unknown value is left out
}

// A Label is one of the texts of a record.
type Label struct {
	Key    string
	IsTime bool
	Of     func(*Record) *string
}

// Labels lists them in order.
var Labels = []Label{
	{"source", false, func(r *Record) *string { return &r.Source }},
	{"time", true, func(r *Record) *string { return &r.Time }},
	{"calendar", false, func(r *Record) *string { return &r.Calendar }},
	{"region", false, func(r *Record) *string { return &r.Region }},
	{"layer", false, func(r *Record) *string { return &r.Layer }},
	{"period_start", true, func(r *Record) *string { return &r.PeriodStart }},
	{"period_end", true, func(r *Record) *string { return &r.PeriodEnd }},
	{"interval_start", true, func(r *Record) *string { return &r.IntervalStart }},
}

// Provenance says how a result was made.
type Provenance struct {
	Program           string   `json:"program"`
	Libraries         string   `json:"libraries"`
	Files             []string `json:"files"`
	Rho0              float64  `json:"rho0"`
	Cp                float64  `json:"cp"`
	ReferenceSalinity float64  `json:"reference_salinity"`
	Sum               string   `json:"sum"`
	Backend           string   `json:"backend"`
	Ranks             string   `json:"ranks"`
	MPIRanks          int      `json:"mpi_ranks,omitempty"`
	Threads           int      `json:"threads"` // of rank 0
}

// A Result is the records of a run.
type Result struct {
	Records    []Record
	Warnings   []string
	Provenance Provenance
}
