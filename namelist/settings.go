package namelist

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Settings are the user's choices, from flags or a YAML file. A zero value
// leaves the choice to the run's own files.
type Settings struct {
	From    string  `yaml:"from"`
	Mesh    string  `yaml:"mesh"`
	Format  string  `yaml:"format"`
	Output  string  `yaml:"output"`
	Ranks   string  `yaml:"ranks"`
	Threads int     `yaml:"threads"`
	Backend string  `yaml:"backend"`
	Sum     string  `yaml:"sum"`
	Rho0    float64 `yaml:"rho0"` // [kg m-3]
	Cp      float64 `yaml:"cp"`   // [J kg-1 K-1]

	HeatTol   *float64 `yaml:"heat-tol"`   // [W m-2]
	SaltTol   *float64 `yaml:"salt-tol"`   // [g m-2 s-1]
	VolumeTol *float64 `yaml:"volume-tol"` // [mm yr-1]
	RTol      *float64 `yaml:"rtol"`       // the relative tolerance of a content in a comparison
	Complete  bool     `yaml:"complete"`   // whether both sides of a comparison must have every record
	Maps      string   `yaml:"maps"`
	JUnit     string   `yaml:"junit"`

	Region            Regions `yaml:"region"`
	Regions           string  `yaml:"regions"` // a NetCDF file
	Layers            Layers  `yaml:"layers"`
	ReferenceSalinity float64 `yaml:"reference-salinity"` // the reference of the fresh-water content [psu]
	Figures           string  `yaml:"figures"`            // a directory for a report's figures

	Annual      bool    `yaml:"annual"`       // whether the records are the means of calendar years
	Base        string  `yaml:"base"`         // the years that anomalies are taken against, as in 1961-1990
	Control     string  `yaml:"control"`      // the path of a run whose drift is removed
	Branch      string  `yaml:"branch"`       // the control's date at which the run left it
	DriftDegree *int    `yaml:"drift-degree"` // of the polynomial that is fitted to the control
	Latitudes   float64 `yaml:"latitudes"`    // the step between the latitudes of northward transports [degrees]

	Ice        bool     `yaml:"ice"`          // whether the sea ice has a budget too
	IceHeatTol *float64 `yaml:"ice-heat-tol"` // [W m-2]
	Tracers    Names    `yaml:"tracers"`      // the passive tracers whose inventories are wanted
	Conserved  Names    `yaml:"conserved"`    // those that are judged too
	TracerTol  *float64 `yaml:"tracer-tol"`   // as a share of the inventory [yr-1]
	// Sums holds, under the name of each sum of tracers that is conserved, the weight of each tracer.
	Sums   map[string]map[string]float64 `yaml:"sums"`
	Trends bool                          `yaml:"trends"` // whether the model's trends are summed, by process

	// OnlyRegions says that a verdict is on the regions alone, and not on the whole ocean too.
	OnlyRegions bool `yaml:"only-regions"`
	Rim         *int `yaml:"rim"` // how many columns at each edge of the grid an open boundary sets

	Cache   string `yaml:"cache"`    // a directory that keeps the totals of the records
	AllRows bool   `yaml:"all-rows"` // whether long tables are printed whole

	Transports bool `yaml:"transports"` // whether `hsbdiag xios` also requests the transports

	FreeSurface string  `yaml:"free-surface"`
	TimeScheme  string  `yaml:"time-scheme"`
	TimeStep    float64 `yaml:"time-step"` // [s]
	Calendar    string  `yaml:"calendar"`
	Sampling    string  `yaml:"sampling"`
	RoundValues string  `yaml:"round-values"` // "exact" if values that look rounded are the model's own
	BudgetStart *int    `yaml:"budget-start"` // the step whose state the restarts' *_ini hold
	WholeOcean  bool    `yaml:"whole-ocean"`  // whether files that seem to have been cut hold all of the ocean

	Topology  *Topology          `yaml:"topology"`
	Processes map[string]bool    `yaml:"processes"`
	Variables map[string]Mapping `yaml:"variables"`
	Terms     map[string]Term    `yaml:"terms"`
}

// Topology says which points of the grid are copies.
type Topology struct {
	Cyclic string `yaml:"cyclic"`
	Fold   string `yaml:"fold"`
	Halo   bool   `yaml:"halo"`
}

// A Mapping says which variable holds a quantity. In YAML, a bare name will do.
type Mapping struct {
	Name     string `yaml:"name"`     // the variable, or "none" to do without one
	Units    string `yaml:"units"`    // units that replace those in the file
	Positive string `yaml:"positive"` // whether positive values go "in" to the ocean or "out" of it
}

// Limits on the settings.
const (
	maxThreads   = 4096
	maxRanks     = 1 << 16
	maxMagnitude = 1e30 // of a tolerance, a constant term, a factor or a weight
)

// Validate reports the first setting whose value is not allowed.
func (s *Settings) Validate() error {
	// Each check only looks at a value. The order of the list is the order of reporting.
	_, _, ranksErr := s.Layout()
	errs := []error{
		oneOf("format", s.Format, "table", "csv", "json"),
		oneOf("backend", s.Backend, "auto", "go", "simd", "cuda"),
		oneOf("sum", s.Sum, "exact", "ddpdd"),
		oneOf("free-surface", s.FreeSurface, "linear", "nonlinear"),
		oneOf("time-scheme", s.TimeScheme, "rk3", "leapfrog"),
		oneOf("sampling", s.Sampling, "snapshot", "mean", "weighted-mean"),
		oneOf("round-values", s.RoundValues, "doubted", "exact"),
		within("threads", float64(s.Threads), maxThreads),
		within("rho0", s.Rho0, 1e6),
		within("cp", s.Cp, 1e9),
		within("time-step", s.TimeStep, 1e9),
		within("reference-salinity", s.ReferenceSalinity, 1000),
		ranksErr,
		s.Layers.validateRanges(),
		s.validateProducts(),
		s.validateTerms(),
		s.validateTracers(),
		withinIfSet("ice-heat-tol", s.IceHeatTol, maxMagnitude),
		withinIfSet("tracer-tol", s.TracerTol, maxMagnitude),
		withinIfSet("rim", s.Rim, math.MaxInt32),
		withinIfSet("heat-tol", s.HeatTol, maxMagnitude),
		withinIfSet("salt-tol", s.SaltTol, maxMagnitude),
		withinIfSet("volume-tol", s.VolumeTol, maxMagnitude),
		withinIfSet("rtol", s.RTol, maxMagnitude),
		withinIfSet("budget-start", s.BudgetStart, math.MaxInt32),
	}
	if s.Topology != nil {
		errs = append(errs,
			oneOf("cyclic", s.Topology.Cyclic, "none", "x", "y", "xy"),
			oneOf("fold", s.Topology.Fold, "none", "T", "F"))
	}
	for _, quantity := range slices.Sorted(maps.Keys(s.Variables)) {
		errs = append(errs, oneOf(quantity+": positive", s.Variables[quantity].Positive, "in", "out"))
	}
	return cmp.Or(errs...)
}

// Layout reads the ranks setting. A bare number gives nj = 0, which leaves the
// shape open.
func (s *Settings) Layout() (ni, nj int, err error) {
	if s.Ranks == "" {
		return 1, 1, nil
	}
	alongI, alongJ, hasShape := strings.Cut(strings.ToLower(s.Ranks), "x")
	ni, ok := parseCount(alongI)
	if ok && hasShape {
		nj, ok = parseCount(alongJ)
	}
	if !ok || ni > maxRanks/max(nj, 1) {
		return 0, 0, fmt.Errorf("ranks is %q; write it as 3x2 or 6, with at most %d in all", s.Ranks, maxRanks)
	}
	return ni, nj, nil
}

// parseCount reads a whole number that is at least 1.
func parseCount(text string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	return n, err == nil && n >= 1
}

// oneOf returns an error unless value is empty or allowed.
func oneOf(key, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; choose from %s", key, value, strings.Join(allowed, ", "))
}

// withinIfSet is like within, for a setting that may be absent.
func withinIfSet[T int | float64](key string, value *T, limit float64) error {
	if value == nil {
		return nil
	}
	return within(key, float64(*value), limit)
}

// within returns an error unless value is from 0 to limit. For the positiveKeys, 0 means that none was given.
func within(key string, value, limit float64) error {
	if value >= 0 && value <= limit {
		return nil
	}
	if slices.Contains(positiveKeys, key) {
		return fmt.Errorf("%s is %g; give a positive number up to %g", key, value, limit)
	}
	return fmt.Errorf("%s is %g; give a number from 0 to %g", key, value, limit)
}
