package audit

import "github.com/hsbdiag/hsbdiag/internal/ocean"

// The keys of a record's contents. [Result.Columns] lists them all. They are the same in
// a [Record] as in every saved format.
const (
	KeyStep            = "step"
	KeyDepth           = "depth_m" // of a level
	KeyArea            = "area_m2"
	KeyVolume          = "volume_m3"
	KeyMeanTemperature = "mean_temperature" // [degC]
	KeyMeanSalinity    = "mean_salinity"    // [psu]
	KeyHeat            = "heat_J"
	KeySalt            = "salt_kg"
	KeyFreshWater      = "freshwater_m3"
)

// The region and the layer of the whole ocean.
const (
	Global    = ocean.Global
	AllDepths = ocean.AllDepths
)

// A Record is the results for one stored state, or one annual mean. Its times are dates in
// the model's calendar, as in 0001-01-07T00:00:00, and are "" where there is none.
type Record struct {
	Source, Region, Layer string

	Calendar               string
	Time                   string // of the state; for a mean, the middle of its period
	PeriodStart, PeriodEnd string // of a mean
	IntervalStart          string // where the interval of the residuals starts

	Values map[string]float64 // by key; a value that is not known is left out
}

// Provenance says how a result was made.
type Provenance struct {
	Program           string   `json:"program"`
	Libraries         string   `json:"libraries"`
	Files             []string `json:"files"`
	Rho0              float64  `json:"rho0"`               // [kg m-3]
	Cp                float64  `json:"cp"`                 // [J kg-1 K-1]
	ReferenceSalinity float64  `json:"reference_salinity"` // [psu]
	Sum               string   `json:"sum"`
	Backend           string   `json:"backend"`
	Ranks             string   `json:"ranks"`
	MPIRanks          int      `json:"mpi_ranks,omitempty"`
	Threads           int      `json:"threads"` // of rank 0

	// NotSummed names what lies among the files but is not in the sums, such as the sea ice.
	NotSummed []string `json:"not_summed,omitempty"`

	// These are empty unless the settings ask for them.
	Annual   bool           `json:"annual,omitempty"` // whether the records are the means of calendar years
	Base     string         `json:"base,omitempty"`   // the years that anomalies are taken against
	Controls []ControlMatch `json:"controls,omitempty"`
}

// A ControlMatch says how one series was de-drifted.
type ControlMatch struct {
	Source  string `json:"source"`  // the series
	Control string `json:"control"` // the series that the polynomial was fitted to
	Degree  int    `json:"degree"`
	// RunDate and ControlDate are taken to be the same instant.
	RunDate     string `json:"run_date"`
	ControlDate string `json:"control_date"`
}

// A Result is the records of a run.
type Result struct {
	Records    []Record
	Warnings   []string
	Provenance Provenance
	// FurtherColumns describes the numbers of any quantities beyond heat, salt and volume, and
	// those that only some settings ask for. [Result.Columns] lists them with the rest.
	FurtherColumns Columns
	// NorthwardTransport is nil unless the settings give a step of latitude. It is in the order
	// of the series, and for each of those from south to north.
	NorthwardTransport []NorthwardTransport
}

// A NorthwardTransport is what must cross one latitude, in the mean over a series, to balance
// the columns to its south. That is their input less what they store. Any residual of the whole
// ocean is taken for a source that is spread evenly over its area.
type NorthwardTransport struct {
	Source   string  `json:"source"`   // the series
	Latitude float64 `json:"latitude"` // [degrees north]
	// Each of these is nil if the series lacks the quantity, or one of its inputs.
	Heat *float64 `json:"heat_W,omitempty"`    // [W]
	Salt *float64 `json:"salt_kg_s,omitempty"` // [kg s-1]
	// These are the parts of Heat and Salt that come of spreading the residual.
	HeatResidual *float64 `json:"heat_residual_W,omitempty"`    // [W]
	SaltResidual *float64 `json:"salt_residual_kg_s,omitempty"` // [kg s-1]
	// Start and End are the dates between which the mean is taken, in the calendar of the series.
	Start string `json:"period_start,omitempty"`
	End   string `json:"period_end,omitempty"`
}
